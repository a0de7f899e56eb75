cebag_test(cebag_score LIBRARIES cebag_stats)
