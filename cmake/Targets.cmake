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
    -Wno-missing-field-initializers
    # GCC takes a source that a unit includes for a header.
    $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_link_options(cebag_options INTERFACE LINKER:--as-needed)
endif()

# cebag_sources(target sources...) adds sources, of which each folder's are compiled as one unit:
# most of a compiler's time goes on the libraries' headers. With -DCEBAG_UNITY=OFF each source
# stands alone. Clang's analyser looks into included sources only under a unit with this name.
option(CEBAG_UNITY "Compile each folder's sources together" ON)
function(cebag_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD ${CEBAG_UNITY} UNITY_BUILD_MODE GROUP UNITY_BUILD_RELOCATABLE ON)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER "${folder}" folder)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP UnifiedSource_${folder})
  endforeach()
endfunction()

# cebag_library(name SOURCES ... [PUBLIC libraries] [PRIVATE libraries]) makes cebag_<name>.
function(cebag_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(cebag_${name} STATIC)
  cebag_sources(cebag_${name} ${arg_SOURCES})
  target_link_libraries(cebag_${name} PUBLIC cebag_options ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# cebag_test(name [LIBRARIES ...] [FIXTURES ...]) adds the Qt Test in <name>_test.cpp to its folder's
# program, <folder>_tests.
function(cebag_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LIBRARIES;FIXTURES")
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  set(program ${folder}_tests)
  if(NOT TARGET ${program})
    add_executable(${program})
    set_target_properties(${program} PROPERTIES
      AUTOMOC ON RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/bin)
    # Tests spend their time in the libraries, so compiling them quickly matters more.
    target_compile_options(${program} PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)
  endif()
  cebag_sources(${program} ${name}_test.cpp)
  target_link_libraries(${program} PRIVATE cebag_test_support ${arg_LIBRARIES})
  add_test(NAME ${name} COMMAND ${program} ${name})
  set_tests_properties(${name} PROPERTIES
    FIXTURES_REQUIRED "${arg_FIXTURES}"
    ENVIRONMENT "CEBAG_REFERENCES=${CMAKE_BINARY_DIR}/references;CEBAG_BIN=${CMAKE_BINARY_DIR}/bin")
endfunction()
