cebag_library(detectors
  SOURCES audit.cpp cebag.cpp formula.cpp learnt.cpp sampling_baselines.cpp signals.cpp
          token_baselines.cpp
  PUBLIC cebag_extension PRIVATE cebag_risk)
