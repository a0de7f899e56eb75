find_package(Eigen3 REQUIRED)

cebag_library(learn
  SOURCES experts.cpp familiarity.cpp kernel_ridge.cpp sketch.cpp stack.cpp term_index.cpp
  PUBLIC cebag_extension cebag_stats PRIVATE cebag_json cebag_text Eigen3::Eigen Qt6::Core)
