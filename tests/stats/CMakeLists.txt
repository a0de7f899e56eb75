cebag_test(cebag_score LIBRARIES cebag_stats)

cebag_references(stats)
cebag_test(ranking LIBRARIES cebag_stats FIXTURES stats_references)
