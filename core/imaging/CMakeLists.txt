find_package(OpenCV 5 REQUIRED COMPONENTS core imgproc)
find_package(JPEG REQUIRED)
find_package(TIFF 4.5 REQUIRED)
# FindPNG insists on zlib's headers, which a user of the shared library does not need.
find_path(PNG_HEADERS png.h REQUIRED)
find_library(PNG_LIBRARY NAMES png16 libpng16 REQUIRED)
find_package(DCMTK 3.7 CONFIG REQUIRED)
find_package(OpenJPEG 2.5 CONFIG REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(ZLIB REQUIRED)

set(dicom_sources
  catalogue.cpp character_sets.cpp codecs.cpp colours.cpp dicom_file.cpp dicomdir.cpp display.cpp
  fragments.cpp frames.cpp functional_groups.cpp geometry.cpp greys.cpp inflate.cpp instance.cpp
  item.cpp jpeg2000_codec.cpp jpeg_codec.cpp lookup_table.cpp parser.cpp pixel_format.cpp
  report.cpp slice_order.cpp study.cpp tags.cpp technical_tags.cpp toolkit.cpp)
list(TRANSFORM dicom_sources PREPEND dicom/)

cebag_library(imaging
  SOURCES decoders.cpp formats.cpp image.cpp image_cache.cpp jpeg_decoder.cpp perturb.cpp
          png_decoder.cpp png_encoder.cpp raster.cpp region.cpp resize.cpp tiff_decoder.cpp
          tiff_file.cpp views.cpp ${dicom_sources}
  PUBLIC cebag_domain
  PRIVATE cebag_files opencv_core opencv_imgproc JPEG::JPEG TIFF::TIFF ${PNG_LIBRARY}
          DCMTK::dcmdata DCMTK::dcmjpeg DCMTK::dcmjpls openjp2 ICU::uc ZLIB::ZLIB Threads::Threads)
target_include_directories(cebag_imaging SYSTEM PRIVATE ${PNG_HEADERS})
