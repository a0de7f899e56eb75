cebag_references(audit)
cebag_test(library LIBRARIES cebag_library cebag_text FIXTURES audit_references)
cebag_test(claims LIBRARIES cebag_audit)
cebag_command_test(audit_commands audit_commands_test "model;nli;embedder;audit_references")
