find_path(POPPLER_HEADERS poppler/cpp/poppler-document.h REQUIRED)
find_library(POPPLER_LIBRARY poppler-cpp REQUIRED)

cebag_library(documents SOURCES document.cpp markdown.cpp pdf.cpp rows.cpp
  PUBLIC cebag_files PRIVATE cebag_imaging cebag_tables cebag_text ${POPPLER_LIBRARY} Qt6::Core)
target_include_directories(cebag_documents SYSTEM PRIVATE ${POPPLER_HEADERS})
