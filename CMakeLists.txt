cmake_minimum_required(VERSION 3.25)
project(CebagWorkbench VERSION 0.1.0 LANGUAGES CXX)

option(CEBAG_ENGINE_ONLY "Build only the engine, the model families and their benchmark" OFF)
option(BUILD_TESTING "Build the tests" ON)

include(cmake/Targets.cmake)
find_package(nlohmann_json 3.11 REQUIRED)

# Each folder is a target, and uses only those above it.
add_subdirectory(core/domain)
add_subdirectory(core/json)
add_subdirectory(core/engine)
add_subdirectory(core/extension)
add_subdirectory(plugins/models)

if(NOT CEBAG_ENGINE_ONLY)
  find_package(Threads REQUIRED)
  find_package(Qt6 6.8 REQUIRED COMPONENTS Charts Concurrent Network Svg Widgets)

  add_subdirectory(core/stats)
  add_subdirectory(core/text)
  add_subdirectory(core/files)
  add_subdirectory(core/tables)
  add_subdirectory(core/imaging)
  add_subdirectory(core/hub)
  add_subdirectory(core/identity)
  add_subdirectory(core/inference)
  add_subdirectory(core/runs)
  add_subdirectory(plugins/datasets)
  add_subdirectory(resources)
  add_subdirectory(ui)
  add_subdirectory(app)
endif()

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
