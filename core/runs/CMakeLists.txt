cebag_library(runs SOURCES csv.cpp question_table.cpp token_table.cpp
  PUBLIC cebag_identity PRIVATE cebag_tables)
