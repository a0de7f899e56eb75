cebag_library(app SOURCES outside_plugins.cpp startup.cpp
  PUBLIC cebag_extension PRIVATE cebag_models cebag_datasets cebag_detectors cebag_labellers cebag_exchange Qt6::Core)
target_compile_definitions(cebag_app PRIVATE CEBAG_VERSION="${PROJECT_VERSION}")

find_package(CLI11 2.4 REQUIRED)
set(commands
  ask.cpp audit.cpp audit_record.cpp bench.cpp dataset.cpp dataset_options.cpp doctor.cpp
  evaluate.cpp experiment_options.cpp image_options.cpp import.cpp import_options.cpp label.cpp
  library.cpp main.cpp merge.cpp method_options.cpp
  model_options.cpp pull.cpp regions.cpp render.cpp report.cpp reproduce.cpp results.cpp risk.cpp
  study.cpp submit.cpp terminal.cpp token_options.cpp train.cpp)
list(TRANSFORM commands PREPEND cli/)
add_executable(cebag)
cebag_sources(cebag ${commands})
target_link_libraries(cebag PRIVATE cebag_app cebag_experiment cebag_figures cebag_resources
  cebag_files cebag_tables CLI11::CLI11 nlohmann_json::nlohmann_json Qt6::Widgets)

add_executable(cebag-workbench WIN32 workbench_main.cpp)
target_link_libraries(cebag-workbench PRIVATE cebag_app cebag_resources cebag_ui)
