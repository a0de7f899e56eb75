cebag_references(dicom)

cebag_test(dicom_pixels LIBRARIES cebag_files cebag_imaging FIXTURES dicom_references)
cebag_test(dicom_study LIBRARIES cebag_imaging FIXTURES dicom_references)
cebag_test(dicom_tags LIBRARIES cebag_imaging FIXTURES dicom_references)
cebag_test(dicom_commands LIBRARIES cebag_imaging FIXTURES dicom_references)
if(UNIX) # It listens to the C libraries' stderr.
  cebag_test(dicom_damaged LIBRARIES cebag_imaging FIXTURES dicom_references)
endif()
