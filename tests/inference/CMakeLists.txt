cebag_test(prompts LIBRARIES cebag_test_models FIXTURES model)
cebag_test(model LIBRARIES cebag_test_models FIXTURES model)
cebag_threaded(model)
cebag_test(worker LIBRARIES cebag_inference)

add_test(NAME fetch_nli COMMAND cebag pull cross-encoder/nli-deberta-v3-small)
add_test(NAME fetch_nli_base COMMAND cebag pull cross-encoder/nli-deberta-v3-base)
add_test(NAME fetch_judge COMMAND cebag pull HuggingFaceTB/SmolLM2-135M-Instruct)
foreach(fixture nli nli_base judge)
  set_tests_properties(fetch_${fixture} PROPERTIES FIXTURES_SETUP ${fixture})
endforeach()

cebag_references(nli nli)
cebag_test(nli LIBRARIES cebag_inference cebag_tiny_models FIXTURES nli_references)
add_test(NAME nli_portable COMMAND inference_tests nli everyVariantOfTheNetworkMatches)
set_tests_properties(nli_portable PROPERTIES FIXTURES_REQUIRED nli_references
  ENVIRONMENT "CEBAG_REFERENCES=${CMAKE_BINARY_DIR}/references;${portable_kernels}")
cebag_on_avx2(nli inference_tests nli)

# The default NLI model, of which the small one is a twin with half the layers.
add_test(NAME nli_base_references
  COMMAND ${oracle} ${PROJECT_SOURCE_DIR}/tests/oracle/nli_references.py
          ${CMAKE_BINARY_DIR}/references/base/nli cross-encoder/nli-deberta-v3-base)
set_tests_properties(nli_base_references PROPERTIES
  FIXTURES_SETUP nli_base_references FIXTURES_REQUIRED nli_base)
add_test(NAME nli_base COMMAND inference_tests nli realWeightsGiveTransformersProbabilities)
set_tests_properties(nli_base PROPERTIES FIXTURES_REQUIRED nli_base_references
  ENVIRONMENT "CEBAG_REFERENCES=${CMAKE_BINARY_DIR}/references/base")

cebag_references(judge judge model)
cebag_test(judge LIBRARIES cebag_inference cebag_models FIXTURES judge_references)

set_tests_properties(fetch_nli_base nli_base_references nli_base judge_references judge
  PROPERTIES LABELS long)
