cebag_library(test_support SOURCES support.cpp
  PUBLIC cebag_domain Qt6::Test nlohmann_json::nlohmann_json)
