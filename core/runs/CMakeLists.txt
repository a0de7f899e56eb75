find_package(SQLite3 3.37 REQUIRED)

cebag_library(runs
  SOURCES answered.cpp csv.cpp database.cpp image_cells.cpp question_table.cpp run_file.cpp
          run_rows.cpp token_table.cpp
  PUBLIC cebag_extension cebag_identity PRIVATE cebag_tables Qt6::Core SQLite3::SQLite3)
