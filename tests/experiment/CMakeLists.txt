cebag_test(plan LIBRARIES cebag_experiment)

cebag_command_test(commands commands_test "model;nli;patient_references")
cebag_command_test(interruptions interruptions_test "model;nli" LABELS long)
cebag_command_test(slurm slurm_test model LABELS long)
