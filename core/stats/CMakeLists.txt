cebag_library(stats SOURCES bootstrap.cpp cebag.cpp lambda.cpp ranking.cpp
  PUBLIC cebag_domain PRIVATE Threads::Threads)
