find_package(Parquet REQUIRED)
cebag_library(tables
  SOURCES cells.cpp column_finder.cpp csv.cpp grid.cpp json.cpp names.cpp parquet.cpp
    parquet_file.cpp span_cell.cpp table.cpp tally.cpp text.cpp workbook.cpp xlsx.cpp
  PUBLIC cebag_files
  PRIVATE cebag_json cebag_text Parquet::parquet_shared Qt6::Core)
