cebag_test(plan LIBRARIES cebag_experiment)

# These drive the program itself, and read what it wrote with Python's own libraries.
function(cebag_command_test name script fixtures)
  add_test(NAME ${name} COMMAND ${oracle} ${CMAKE_CURRENT_SOURCE_DIR}/${script}.py)
  set_tests_properties(${name} PROPERTIES
    FIXTURES_REQUIRED "${fixtures}" ENVIRONMENT CEBAG_BIN=${CMAKE_BINARY_DIR}/bin ${ARGN})
endfunction()
cebag_command_test(commands commands_test "model;nli;patient_references")
set_property(TEST commands APPEND PROPERTY ENVIRONMENT CEBAG_REFERENCES=${CMAKE_BINARY_DIR}/references)
cebag_command_test(interruptions interruptions_test "model;nli" LABELS long)
cebag_command_test(slurm slurm_test model LABELS long)
