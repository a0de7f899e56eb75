# The paper's models, as stand-ins with random weights.
cebag_references(vocabularies)
cebag_references(checkpoints)

cebag_test(vocabularies LIBRARIES cebag_text FIXTURES vocabularies_references)
foreach(name stand_ins weights)
  cebag_test(${name} LIBRARIES cebag_app cebag_inference cebag_stats cebag_tiny_models
    FIXTURES checkpoints_references)
endforeach()
cebag_on_avx2(stand_ins checkpoints_tests stand_ins)

cebag_test(memory LIBRARIES cebag_inference cebag_tiny_models ${TORCH_C10_LIBRARY}
  FIXTURES engine_references checkpoints_references)

cebag_command_test(models models_test checkpoints_references)
cebag_command_test(oracle_script oracle_script_test "checkpoints_references;judge" LABELS long)
cebag_command_test(full_size full_size_test "" LABELS long)
