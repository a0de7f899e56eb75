cebag_library(datasets
  SOURCES columns.cpp draft.cpp entry.cpp image_finder.cpp names.cpp own_rows.cpp own_table.cpp
    path_vqa.cpp place.cpp published.cpp shards.cpp slake.cpp vqa_rad.cpp
  PUBLIC cebag_extension
  PRIVATE cebag_identity cebag_json cebag_tables cebag_text Qt6::Core)
