# The sample images are scikit-image's, taken from its package; samples.cpp gives their credits.
set(CEBAG_SAMPLES "" CACHE PATH "A prefix in which scikit-image is installed")
file(GLOB sample_folder
  ${CEBAG_SAMPLES}/lib/python*/site-packages/skimage/data ${CEBAG_SAMPLES}/Lib/site-packages/skimage/data)
if(NOT sample_folder)
  message(FATAL_ERROR "CEBAG_SAMPLES must be a prefix with scikit-image; ./run sets one up.")
endif()
list(GET sample_folder 0 sample_folder)

cebag_library(resources SOURCES samples.cpp PUBLIC cebag_domain PRIVATE Qt6::Core)
qt_add_resources(cebag_resources samples PREFIX /samples BASE ${sample_folder} OPTIONS --no-compress
  FILES ${sample_folder}/retina.jpg ${sample_folder}/ihc.png ${sample_folder}/phantom.png)
qt_add_resources(cebag_resources icon PREFIX / FILES icon.svg)
