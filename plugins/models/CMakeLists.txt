cebag_library(models SOURCES common.cpp gemma3.cpp granite.cpp llama.cpp llava.cpp smolvlm.cpp
  PUBLIC cebag_extension PRIVATE cebag_json)
