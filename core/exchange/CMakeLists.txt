find_package(Parquet 25 REQUIRED)
cebag_library(exchange
  SOURCES evidence_table.cpp header_json.cpp
  PUBLIC cebag_identity
  PRIVATE cebag_json cebag_tables cebag_text Parquet::parquet_shared Qt6::Core)
