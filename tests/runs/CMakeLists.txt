cebag_test(csv LIBRARIES cebag_runs)
cebag_test(run_file LIBRARIES cebag_runs)
