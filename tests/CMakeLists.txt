add_subdirectory(benchmarks)
if(CEBAG_ENGINE_ONLY)
  return()
endif()

find_package(Qt6 REQUIRED COMPONENTS Test)
set(small_model HuggingFaceTB/SmolVLM-256M-Instruct)
set(oracle ${PROJECT_SOURCE_DIR}/run oracle python)

add_test(NAME fetch_model COMMAND cebag pull ${small_model})
set_tests_properties(fetch_model PROPERTIES FIXTURES_SETUP model)

# cebag_references(name [fixtures]) makes the fixture <name>_references, in which
# oracle/<name>_references.py fills references/<name> with what the outside libraries give.
function(cebag_references name)
  add_test(NAME ${name}_references
    COMMAND ${oracle} ${PROJECT_SOURCE_DIR}/tests/oracle/${name}_references.py
            ${CMAKE_BINARY_DIR}/references/${name})
  set_tests_properties(${name}_references PROPERTIES
    FIXTURES_SETUP ${name}_references FIXTURES_REQUIRED "${ARGN}" SKIP_RETURN_CODE 77)
endfunction()

# A test that drives the program itself, and reads what it wrote with Python's own libraries.
function(cebag_command_test name script fixtures)
  add_test(NAME ${name} COMMAND ${oracle} ${CMAKE_CURRENT_SOURCE_DIR}/${script}.py)
  set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED "${fixtures}" SKIP_RETURN_CODE 77
    ENVIRONMENT "CEBAG_BIN=${CMAKE_BINARY_DIR}/bin;CEBAG_REFERENCES=${CMAKE_BINARY_DIR}/references"
    ${ARGN})
endfunction()

add_subdirectory(support)
add_subdirectory(engine)
add_subdirectory(stats)
add_subdirectory(text)
add_subdirectory(files)
add_subdirectory(tables)
add_subdirectory(imaging)
add_subdirectory(dicom)
add_subdirectory(hub)
add_subdirectory(identity)
add_subdirectory(inference)
add_subdirectory(checkpoints)
add_subdirectory(runs)
add_subdirectory(report)
add_subdirectory(exchange)
add_subdirectory(experiment)
add_subdirectory(datasets)
add_subdirectory(detectors)
add_subdirectory(labellers)
add_subdirectory(ui)
add_subdirectory(app)
add_subdirectory(plugin)
