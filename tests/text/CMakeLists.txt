cebag_references(text model)

cebag_test(tokenizer LIBRARIES cebag_text FIXTURES text_references)
cebag_test(tokenizer_file LIBRARIES cebag_text)
cebag_test(unicode LIBRARIES cebag_text)
