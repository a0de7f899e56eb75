find_package(Eigen3 REQUIRED)

cebag_library(networks SOURCES layouts.cpp parameters.cpp recurrence.cpp training.cpp
  PUBLIC cebag_extension
  PRIVATE cebag_engine cebag_stats Eigen3::Eigen ${TORCH_CPU_LIBRARY} ${TORCH_C10_LIBRARY})
target_include_directories(cebag_networks SYSTEM PRIVATE
  ${TORCH_INCLUDE_DIR} ${TORCH_INCLUDE_DIR}/torch/csrc/api/include)
