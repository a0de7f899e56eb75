find_package(QuaZip-Qt6 1.5 REQUIRED)
cebag_library(files SOURCES contents.cpp file.cpp save.cpp zip.cpp zip_writer.cpp
  PUBLIC cebag_domain PRIVATE QuaZip::QuaZip Qt6::Core)
