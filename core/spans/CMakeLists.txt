cebag_library(spans SOURCES context.cpp corpus.cpp features.cpp remembered.cpp
  PUBLIC cebag_database
  PRIVATE cebag_files cebag_identity cebag_json cebag_tables cebag_text)
