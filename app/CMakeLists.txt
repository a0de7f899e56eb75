cebag_library(app SOURCES startup.cpp
  PUBLIC cebag_extension PRIVATE cebag_models cebag_datasets Qt6::Core)
set_source_files_properties(startup.cpp PROPERTIES
  COMPILE_DEFINITIONS CEBAG_VERSION="${PROJECT_VERSION}")

find_package(CLI11 2.4 REQUIRED)
add_executable(cebag cli/main.cpp cli/ask.cpp cli/doctor.cpp cli/model_options.cpp cli/pull.cpp
  cli/dataset.cpp cli/dataset_options.cpp cli/image_options.cpp cli/render.cpp cli/study.cpp
  cli/terminal.cpp)
target_link_libraries(cebag PRIVATE cebag_app cebag_inference cebag_resources cebag_runs
  cebag_files cebag_imaging cebag_stats CLI11::CLI11 nlohmann_json::nlohmann_json Qt6::Core)

add_executable(cebag-workbench WIN32 workbench_main.cpp)
target_link_libraries(cebag-workbench PRIVATE cebag_app cebag_resources cebag_ui)
