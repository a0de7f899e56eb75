cebag_library(experiment
  SOURCES auditor.cpp clustering.cpp consulting.cpp experiment.cpp fitting.cpp grid.cpp merge.cpp
          outside.cpp pace.cpp plan.cpp reproduction.cpp runner.cpp schedule.cpp scoring.cpp
          serving.cpp settings.cpp single_case.cpp start.cpp station.cpp teaching.cpp toolkit.cpp
          viewing.cpp
  PUBLIC cebag_audit cebag_exchange cebag_inference cebag_risk cebag_runs cebag_training
  PRIVATE cebag_digest cebag_json cebag_stats cebag_tables nlohmann_json::nlohmann_json
          Qt6::Concurrent)
