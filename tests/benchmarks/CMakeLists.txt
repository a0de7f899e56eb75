add_executable(cebag-engine-bench engine_bench.cpp)
target_link_libraries(cebag-engine-bench PRIVATE cebag_engine cebag_models)
