cebag_library(domain SOURCES bytes.cpp case.cpp decoding.cpp error.cpp)
