cebag_library(stats SOURCES cebag.cpp PUBLIC cebag_domain)
