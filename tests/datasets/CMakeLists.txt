cebag_test(vqa_rad LIBRARIES cebag_datasets)
