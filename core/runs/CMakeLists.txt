cebag_library(runs
  SOURCES answered.cpp audit_rows.cpp csv.cpp image_cells.cpp question_table.cpp run_file.cpp
          run_rows.cpp token_rows.cpp token_table.cpp
  PUBLIC cebag_database cebag_extension cebag_identity PRIVATE cebag_tables Qt6::Core)
