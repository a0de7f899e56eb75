cebag_library(domain SOURCES array.cpp bytes.cpp decoding.cpp error.cpp evidence.cpp
  image_source.cpp run.cpp run_settings.cpp states.cpp trace.cpp)
