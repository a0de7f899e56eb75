find_package(Eigen3 REQUIRED)

cebag_library(stats
  SOURCES bootstrap.cpp calibration.cpp cebag.cpp decision.cpp lambda.cpp logistic.cpp ranking.cpp
  PUBLIC cebag_domain PRIVATE Eigen3::Eigen Threads::Threads)
