cebag_test(learning LIBRARIES cebag_app cebag_training)
cebag_test(token_labels LIBRARIES cebag_tables cebag_training)
cebag_test(recurrence LIBRARIES cebag_networks ${TORCH_CPU_LIBRARY} ${TORCH_C10_LIBRARY})
target_include_directories(tokens_tests SYSTEM PRIVATE ${TORCH_INCLUDE_DIR})

cebag_command_test(traces traces_test "model;checkpoints_references" COST 200)
cebag_command_test(span span_test "model;nli;embedder;judge")

add_test(NAME traces_granite
  COMMAND ${oracle} ${CMAKE_CURRENT_SOURCE_DIR}/traces_test.py -k mixture_of_experts)
set(environment CEBAG_BIN=${CMAKE_BINARY_DIR}/bin CEBAG_REFERENCES=${CMAKE_BINARY_DIR}/references
    CEBAG_MIXTURE=ibm-granite/granite-3.1-1b-a400m-instruct)
set_tests_properties(traces_granite PROPERTIES ENVIRONMENT "${environment}" LABELS long)
