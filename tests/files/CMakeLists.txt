cebag_references(zip)

cebag_test(zip LIBRARIES cebag_files FIXTURES zip_references)
