cebag_test(csv LIBRARIES cebag_runs)
