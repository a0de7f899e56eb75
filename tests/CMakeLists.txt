add_subdirectory(benchmarks)
if(CEBAG_ENGINE_ONLY)
  return()
endif()

find_package(Qt6 REQUIRED COMPONENTS Test)
set(small_model HuggingFaceTB/SmolVLM-256M-Instruct)
set(oracle ${PROJECT_SOURCE_DIR}/run oracle python)

# Environments that give the kernels of a GPU or a build without oneDNN, of a processor with only
# AVX2, and the loops of one with neither.
set(portable_kernels CEBAG_KERNELS=portable)
set(avx2_kernels ONEDNN_MAX_CPU_ISA=AVX2 ATEN_CPU_CAPABILITY=avx2 MKL_ENABLE_INSTRUCTIONS=AVX2)
set(scalar_kernels ATEN_CPU_CAPABILITY=default)

# cebag_on_avx2(name command...) repeats a test, held to AVX2, as the long test <name>_avx2.
function(cebag_on_avx2 name)
  get_test_property(${name} FIXTURES_REQUIRED fixtures)
  add_test(NAME ${name}_avx2 COMMAND ${ARGN})
  set(environment CEBAG_BIN=${CMAKE_BINARY_DIR}/bin CEBAG_REFERENCES=${CMAKE_BINARY_DIR}/references
      ${avx2_kernels})
  set_tests_properties(${name}_avx2 PROPERTIES FIXTURES_REQUIRED "${fixtures}"
    ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 LABELS long)
endfunction()

# The quick tests run side by side, with a thread each. These get their threads back.
function(cebag_threaded)
  set_tests_properties(${ARGN} PROPERTIES
    PROCESSORS 2 ENVIRONMENT_MODIFICATION OMP_NUM_THREADS=unset:)
endfunction()

add_test(NAME fetch_model COMMAND cebag pull ${small_model})
set_tests_properties(fetch_model PROPERTIES FIXTURES_SETUP download)

# cebag_references(name [fixtures]) makes the fixture <name>_references, in which
# oracle/<name>_references.py fills references/<name> with what the outside libraries give.
function(cebag_references name)
  add_test(NAME ${name}_references
    COMMAND ${oracle} ${PROJECT_SOURCE_DIR}/tests/oracle/${name}_references.py
            ${CMAKE_BINARY_DIR}/references/${name})
  set_tests_properties(${name}_references PROPERTIES
    FIXTURES_SETUP ${name}_references FIXTURES_REQUIRED "${ARGN}" SKIP_RETURN_CODE 77)
endfunction()

cebag_references(coarse download)
set_tests_properties(coarse_references PROPERTIES FIXTURES_SETUP model)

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
add_subdirectory(risk)
add_subdirectory(audit)
add_subdirectory(tokens)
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
