cebag_library(training
  SOURCES guides.cpp span_study.cpp token_folds.cpp trained.cpp word_marks.cpp
  PUBLIC cebag_networks cebag_risk cebag_spans
  PRIVATE cebag_digest cebag_files cebag_json cebag_text Qt6::Core)
qt_add_resources(cebag_training span PREFIX / FILES span.cebag-detector)
