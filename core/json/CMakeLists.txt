cebag_library(json SOURCES config.cpp json_file.cpp
  PUBLIC cebag_domain nlohmann_json::nlohmann_json)
