cebag_test(rules LIBRARIES cebag_labellers cebag_tables)
cebag_test(judges LIBRARIES cebag_labellers)

add_executable(cebag-label-lines label_lines.cpp)
target_link_libraries(cebag-label-lines PRIVATE cebag_inference cebag_labellers cebag_models
  nlohmann_json::nlohmann_json)
target_compile_options(cebag-label-lines PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)

add_test(NAME label_agreement
  COMMAND ${oracle} ${PROJECT_SOURCE_DIR}/tests/oracle/label_agreement.py
          --program $<TARGET_FILE:cebag-label-lines>)
set_tests_properties(label_agreement PROPERTIES
  FIXTURES_REQUIRED nli_base SKIP_RETURN_CODE 77 LABELS long)
