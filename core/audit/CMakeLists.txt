cebag_library(audit
  SOURCES assessment.cpp audit.cpp bare_answer.cpp citations.cpp components.cpp conflicts.cpp
          dosing.cpp evidence.cpp export.cpp extraction.cpp markers.cpp pattern.cpp
          statements.cpp summary.cpp verification.cpp
  PUBLIC cebag_identity cebag_library PRIVATE cebag_clinical cebag_text Qt6::Core)
