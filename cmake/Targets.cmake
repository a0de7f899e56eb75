# How every target of the project is declared.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)

add_library(cebag_options INTERFACE)
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH CEBAG_ROOT)
target_include_directories(cebag_options INTERFACE ${CEBAG_ROOT})
# Qt's `slots` macro breaks torch's headers.
target_compile_definitions(cebag_options INTERFACE QT_NO_KEYWORDS)
if(MSVC)
  target_compile_options(cebag_options INTERFACE /W4 /utf-8)
else()
  target_compile_options(cebag_options INTERFACE
    -Wall -Wextra -Wpedantic -Wshadow -Wnon-virtual-dtor -Woverloaded-virtual
    -Wno-missing-field-initializers)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_link_options(cebag_options INTERFACE LINKER:--as-needed)
endif()

# cebag_library(name SOURCES ... [PUBLIC libraries] [PRIVATE libraries]) makes cebag_<name>.
function(cebag_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(cebag_${name} STATIC ${arg_SOURCES})
  target_link_libraries(cebag_${name} PUBLIC cebag_options ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# cebag_test(name [SOURCES ...] [LIBRARIES ...] [FIXTURES ...]) makes a Qt Test of <name>_test.cpp.
function(cebag_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;FIXTURES")
  add_executable(${name}_test ${name}_test.cpp ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE cebag_test_support ${arg_LIBRARIES})
  set_target_properties(${name}_test PROPERTIES
    AUTOMOC ON RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/bin)
  # Tests spend their time in the libraries, so compiling them quickly matters more.
  target_compile_options(${name}_test PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)
  add_test(NAME ${name} COMMAND ${name}_test)
  set_tests_properties(${name} PROPERTIES
    FIXTURES_REQUIRED "${arg_FIXTURES}"
    ENVIRONMENT "CEBAG_REFERENCES=${CMAKE_BINARY_DIR}/references;CEBAG_BIN=${CMAKE_BINARY_DIR}/bin")
endfunction()
