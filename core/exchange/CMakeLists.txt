find_package(Parquet REQUIRED)
cebag_library(exchange
  SOURCES authors.cpp completions.cpp evidence_table.cpp forecast_table.cpp header_json.cpp
    identities.cpp import.cpp imported_labeller.cpp input.cpp join.cpp join_scores.cpp
    label_columns.cpp lookup.cpp notes.cpp observation.cpp roles.cpp score_columns.cpp sheet.cpp
  PUBLIC cebag_extension cebag_identity
  PRIVATE cebag_json cebag_report cebag_runs cebag_stats cebag_tables cebag_text Parquet::parquet_shared
    Qt6::Core)
