cebag_library(inference
  SOURCES case_selection.cpp catalogue.cpp dataset_source.cpp
    model.cpp model_source.cpp prompts.cpp protocol.cpp worker.cpp
  PUBLIC cebag_engine cebag_extension cebag_hub cebag_imaging cebag_text
  PRIVATE cebag_tables Threads::Threads)
