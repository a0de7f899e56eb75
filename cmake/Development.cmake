# The component `development`: what an outside plugin is built against.
foreach(folder domain extension json)
  install(DIRECTORY core/${folder} DESTINATION include/cebag/core COMPONENT development
    FILES_MATCHING PATTERN *.h)
endforeach()
install(TARGETS cebag_domain cebag_json ARCHIVE DESTINATION lib COMPONENT development)
install(FILES cmake/CebagConfig.cmake DESTINATION lib/cmake/Cebag COMPONENT development)
