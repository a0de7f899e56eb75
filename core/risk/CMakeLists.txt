cebag_library(risk SOURCES assessment.cpp fit.cpp folds.cpp risk_file.cpp risk_model.cpp signals.cpp
    token_labels.cpp
  PUBLIC cebag_learn PRIVATE cebag_digest cebag_files cebag_json cebag_tables cebag_text)
