cebag_library(test_support SOURCES main.cpp support.cpp
  PUBLIC cebag_domain Qt6::Test nlohmann_json::nlohmann_json)
cebag_library(test_models SOURCES models.cpp PUBLIC cebag_app cebag_inference cebag_test_support)
