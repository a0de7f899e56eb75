cebag_library(extension SOURCES registry.cpp PUBLIC cebag_domain PRIVATE cebag_json)
