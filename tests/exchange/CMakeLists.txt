cebag_references(exchange)

cebag_test(import LIBRARIES cebag_exchange FIXTURES exchange_references)
cebag_test(round_trip LIBRARIES cebag_detectors cebag_exchange cebag_experiment cebag_files
  cebag_report FIXTURES exchange_references)

# Python reads what round_trip exported, and runs the examples on it.
add_test(NAME exchange_check
  COMMAND ${oracle} ${PROJECT_SOURCE_DIR}/tests/oracle/exchange_check.py
          ${CMAKE_BINARY_DIR}/references/exchange)
set_tests_properties(round_trip PROPERTIES FIXTURES_SETUP exported)
set_tests_properties(exchange_check PROPERTIES FIXTURES_REQUIRED exported)
