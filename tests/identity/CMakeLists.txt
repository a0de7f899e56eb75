cebag_references(patient)
cebag_test(identity LIBRARIES cebag_files cebag_runs FIXTURES patient_references)
