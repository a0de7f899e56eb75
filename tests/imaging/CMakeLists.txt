cebag_references(imaging)

cebag_test(raster LIBRARIES cebag_imaging FIXTURES imaging_references)
cebag_test(views LIBRARIES cebag_imaging FIXTURES imaging_references)
if(UNIX) # It listens to the C libraries' stderr.
  cebag_test(damaged_image LIBRARIES cebag_imaging FIXTURES imaging_references)
endif()

cebag_references(perturb)
cebag_test(perturb LIBRARIES cebag_imaging FIXTURES perturb_references)
