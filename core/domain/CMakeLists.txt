cebag_library(domain SOURCES bytes.cpp decoding.cpp error.cpp image_source.cpp run.cpp
  run_settings.cpp states.cpp)
