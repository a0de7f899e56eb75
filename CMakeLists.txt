cmake_minimum_required(VERSION 3.25)
project(CebagWorkbench VERSION 0.1.0 LANGUAGES CXX)

option(CEBAG_ENGINE_ONLY "Build only the engine, the model families and their benchmark" OFF)
option(BUILD_TESTING "Build the tests" ON)

include(cmake/Targets.cmake)
find_package(nlohmann_json 3.11 REQUIRED)

# Each folder uses only those above it.
add_subdirectory(core/domain)
add_subdirectory(core/json)
add_subdirectory(core/engine)
add_subdirectory(core/extension)
add_subdirectory(plugins/models)
add_subdirectory(tests/benchmarks)
