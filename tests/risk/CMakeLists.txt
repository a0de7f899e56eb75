find_package(Eigen3 REQUIRED)

add_test(NAME fetch_embedder COMMAND cebag pull sentence-transformers/all-MiniLM-L6-v2)
set_tests_properties(fetch_embedder PROPERTIES FIXTURES_SETUP embedder)

cebag_references(risk)
cebag_references(signals nli embedder)
cebag_test(fits LIBRARIES cebag_learn cebag_exchange Eigen3::Eigen FIXTURES risk_references)
cebag_test(signals LIBRARIES cebag_inference cebag_risk FIXTURES signals_references)
cebag_test(risk_model LIBRARIES cebag_app cebag_risk)

add_test(NAME embedder_parity COMMAND ${oracle} ${PROJECT_SOURCE_DIR}/tests/oracle/compare.py
  $<TARGET_FILE:cebag> sentence-transformers/all-MiniLM-L6-v2)
set_tests_properties(embedder_parity PROPERTIES FIXTURES_REQUIRED embedder LABELS long)

cebag_command_test(risk_commands risk_commands_test "model;nli;embedder")
