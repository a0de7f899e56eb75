cebag_test(ask LIBRARIES cebag_test_models FIXTURES model patient_references)
cebag_test(network LIBRARIES cebag_mock_hub cebag_test_models FIXTURES model)
add_test(NAME layers
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/layers.cmake)

# The program against transformers, on real weights.
set(compare ${oracle} ${PROJECT_SOURCE_DIR}/tests/oracle/compare.py $<TARGET_FILE:cebag>)
add_test(NAME parity COMMAND ${compare} ${small_model} --cases 2)
set_tests_properties(parity PROPERTIES FIXTURES_REQUIRED model SKIP_RETURN_CODE 77 COST 200)
cebag_on_avx2(parity ${compare} ${small_model} --cases 2)

set(starter_model HuggingFaceTB/SmolVLM-500M-Instruct)
add_test(NAME fetch_starter COMMAND cebag pull ${starter_model})
set_tests_properties(fetch_starter PROPERTIES FIXTURES_SETUP starter LABELS long)
add_test(NAME parity_starter COMMAND ${compare} ${starter_model} --cases 20)
set_tests_properties(parity_starter PROPERTIES
  FIXTURES_REQUIRED starter SKIP_RETURN_CODE 77 LABELS long)
