add_executable(cebag-engine-bench engine_bench.cpp)
target_link_libraries(cebag-engine-bench PRIVATE cebag_engine cebag_models)

if(NOT CEBAG_ENGINE_ONLY)
  add_executable(cebag-ask-bench ask_bench.cpp)
  target_link_libraries(cebag-ask-bench PRIVATE cebag_app cebag_inference cebag_stats)

  add_executable(cebag-nli-bench nli_bench.cpp)
  target_link_libraries(cebag-nli-bench PRIVATE cebag_inference)

  add_executable(cebag-library-bench library_bench.cpp)
  target_link_libraries(cebag-library-bench PRIVATE cebag_app cebag_experiment Qt6::Core)

  find_package(Qt6 REQUIRED COMPONENTS Test)
  foreach(name inspect run window)
    add_executable(cebag-${name}-bench ${name}_bench.cpp)
    target_link_libraries(cebag-${name}-bench PRIVATE cebag_app cebag_resources cebag_ui Qt6::Test)
  endforeach()
endif()
