cebag_library(made_up_run SOURCES made_up_run.cpp PUBLIC cebag_report PRIVATE cebag_detectors)

cebag_test(report LIBRARIES cebag_made_up_run)
cebag_test(report_files LIBRARIES cebag_exchange cebag_figures cebag_made_up_run cebag_tables)
set_property(TEST report_files APPEND PROPERTY ENVIRONMENT QT_QPA_PLATFORM=offscreen)

add_executable(cebag-report-bench ../benchmarks/report_bench.cpp)
target_link_libraries(cebag-report-bench PRIVATE cebag_figures cebag_made_up_run)

foreach(part figures programs)
  add_test(NAME report_${part} COMMAND ${oracle} ${PROJECT_SOURCE_DIR}/tests/oracle/report_check.py
                                       $<TARGET_FILE:cebag-report-bench> ${part})
endforeach()
set_tests_properties(report_programs PROPERTIES SKIP_RETURN_CODE 77 LABELS long)
