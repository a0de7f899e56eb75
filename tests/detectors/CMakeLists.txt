cebag_test(detectors LIBRARIES cebag_app)
