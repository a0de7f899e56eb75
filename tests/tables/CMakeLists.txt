cebag_references(tables)

cebag_test(table LIBRARIES cebag_runs cebag_tables FIXTURES tables_references)
