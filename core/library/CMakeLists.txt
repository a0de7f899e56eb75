find_package(Eigen3 REQUIRED)

cebag_library(library SOURCES index.cpp library.cpp passages.cpp
  PUBLIC cebag_documents PRIVATE cebag_database cebag_digest cebag_text Eigen3::Eigen Qt6::Core)
