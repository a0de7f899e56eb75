find_package(OpenCV 5 REQUIRED COMPONENTS core imgcodecs imgproc)

cebag_library(imaging SOURCES image.cpp image_cache.cpp raster.cpp resize.cpp views.cpp
  PUBLIC cebag_domain PRIVATE opencv_core opencv_imgcodecs opencv_imgproc)
