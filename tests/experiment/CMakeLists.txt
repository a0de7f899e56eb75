cebag_test(plan LIBRARIES cebag_experiment)

cebag_command_test(commands commands_test "model;nli;patient_references" COST 300)
cebag_command_test(interruptions interruptions_test "model;nli;embedder" LABELS long)
cebag_on_avx2(interruptions ${oracle} ${CMAKE_CURRENT_SOURCE_DIR}/interruptions_test.py)
cebag_command_test(slurm slurm_test model LABELS long)
