cebag_library(datasets SOURCES vqa_rad.cpp PUBLIC cebag_extension PRIVATE cebag_json cebag_text)
