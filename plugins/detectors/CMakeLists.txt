cebag_library(detectors SOURCES cebag.cpp formula.cpp sampling_baselines.cpp token_baselines.cpp
  PUBLIC cebag_extension PRIVATE cebag_stats)
