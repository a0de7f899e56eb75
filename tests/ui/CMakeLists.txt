cebag_library(test_workbench SOURCES workbench.cpp
  PUBLIC cebag_mock_hub cebag_test_models cebag_ui PRIVATE cebag_resources)

foreach(name benchmark inspect study privacy export failures paper risk audit tokens)
  cebag_test(${name} LIBRARIES cebag_test_workbench FIXTURES model patient_references)
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT QT_QPA_PLATFORM=offscreen
    XDG_CONFIG_HOME=${CMAKE_CURRENT_BINARY_DIR}/config/${name})
endforeach()
target_link_libraries(ui_tests PRIVATE cebag_labellers)
set_tests_properties(paper PROPERTIES FIXTURES_REQUIRED checkpoints_references)
set_tests_properties(audit PROPERTIES FIXTURES_REQUIRED "model;nli;embedder;audit_references")
