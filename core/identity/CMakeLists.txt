cebag_library(identity SOURCES groups.cpp ids.cpp image_index.cpp
  PUBLIC cebag_imaging PRIVATE cebag_digest cebag_files nlohmann_json::nlohmann_json Qt6::Core)
