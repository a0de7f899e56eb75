cebag_library(detectors
  SOURCES audit.cpp cebag.cpp d_score.cpp formula.cpp internal_states.cpp learnt.cpp
          sampling_baselines.cpp signals.cpp span.cpp token_baselines.cpp
  PUBLIC cebag_extension PRIVATE cebag_networks cebag_risk)
