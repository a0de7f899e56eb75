cebag_library(labellers
  SOURCES alternatives.cpp automatic.cpp common.cpp finding.cpp green.cpp judge.cpp rules.cpp
  PUBLIC cebag_clinical cebag_extension
  PRIVATE cebag_files cebag_text nlohmann_json::nlohmann_json Qt6::Core)
