cebag_library(inference
  SOURCES catalogue.cpp model.cpp model_source.cpp prompts.cpp protocol.cpp worker.cpp
  PUBLIC cebag_engine cebag_extension cebag_hub cebag_imaging cebag_text
  PRIVATE Threads::Threads)
