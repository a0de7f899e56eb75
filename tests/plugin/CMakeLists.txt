# The example is built as its users build it: outside the tree, against what is installed.
set(sdk ${CMAKE_CURRENT_BINARY_DIR}/sdk)
set(built ${CMAKE_CURRENT_BINARY_DIR}/example)
add_test(NAME install_sdk
  COMMAND ${CMAKE_COMMAND} --install ${CMAKE_BINARY_DIR} --component development --prefix ${sdk})
add_test(NAME build_example_plugin
  COMMAND ${CMAKE_CTEST_COMMAND} --build-and-test ${PROJECT_SOURCE_DIR}/examples/plugin ${built}
          --build-generator ${CMAKE_GENERATOR} --build-makeprogram ${CMAKE_MAKE_PROGRAM}
          --build-options -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DCebag_ROOT=${sdk}
          -DCMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH} --fresh)
set_tests_properties(install_sdk PROPERTIES FIXTURES_SETUP sdk)
set_tests_properties(build_example_plugin PROPERTIES FIXTURES_REQUIRED sdk FIXTURES_SETUP plugin)

# Here too, so that the compiler's warnings and clang-tidy see it.
add_library(example_plugin OBJECT ${PROJECT_SOURCE_DIR}/examples/plugin/worst_shift.cpp)
target_link_libraries(example_plugin PRIVATE cebag_options Qt6::Core)
set_target_properties(example_plugin PROPERTIES AUTOMOC ON)

cebag_test(plugin LIBRARIES cebag_test_workbench FIXTURES plugin checkpoints_references)
set_property(TEST plugin APPEND PROPERTY ENVIRONMENT QT_QPA_PLATFORM=offscreen
  XDG_CONFIG_HOME=${CMAKE_CURRENT_BINARY_DIR}/config CEBAG_PLUGINS=${built})
