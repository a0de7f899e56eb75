cebag_library(models SOURCES common.cpp llama.cpp smolvlm.cpp
  PUBLIC cebag_extension PRIVATE cebag_json)
