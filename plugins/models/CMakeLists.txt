cebag_library(models SOURCES common.cpp smolvlm.cpp PUBLIC cebag_extension PRIVATE cebag_json)
