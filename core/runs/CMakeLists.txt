cebag_library(runs SOURCES csv.cpp token_table.cpp PUBLIC cebag_domain)
