cebag_library(inference
  SOURCES case_selection.cpp catalogue.cpp chat_model.cpp checkup.cpp dataset_source.cpp demands.cpp
    embedder.cpp helpers.cpp model.cpp model_source.cpp nli.cpp occlusion.cpp prompts.cpp
    protocol.cpp resident.cpp worker.cpp
  PUBLIC cebag_engine cebag_extension cebag_hub cebag_imaging cebag_text
  PRIVATE cebag_json cebag_stats cebag_tables Threads::Threads)
