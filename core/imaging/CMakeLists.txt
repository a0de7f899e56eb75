find_package(OpenCV 5 REQUIRED COMPONENTS core imgproc)
find_package(JPEG REQUIRED)
find_package(TIFF 4.5 REQUIRED)
# FindPNG insists on zlib's headers, which a user of the shared library does not need.
find_path(PNG_HEADERS png.h REQUIRED)
find_library(PNG_LIBRARY NAMES png16 libpng16 REQUIRED)

cebag_library(imaging
  SOURCES decoders.cpp image.cpp image_cache.cpp jpeg_decoder.cpp png_decoder.cpp raster.cpp
          resize.cpp tiff_decoder.cpp tiff_file.cpp views.cpp
  PUBLIC cebag_domain
  PRIVATE opencv_core opencv_imgproc JPEG::JPEG TIFF::TIFF ${PNG_LIBRARY})
target_include_directories(cebag_imaging SYSTEM PRIVATE ${PNG_HEADERS})
