cebag_test(prompts LIBRARIES cebag_test_models FIXTURES model)
cebag_test(model LIBRARIES cebag_test_models FIXTURES model)
cebag_test(worker LIBRARIES cebag_inference)
