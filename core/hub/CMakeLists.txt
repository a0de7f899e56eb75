cebag_library(hub
  SOURCES cache.cpp download.cpp file_lock.cpp http.cpp listing.cpp refusal.cpp retry.cpp
    selection.cpp settings.cpp transfer.cpp
  PUBLIC cebag_domain
  PRIVATE cebag_digest Qt6::Network nlohmann_json::nlohmann_json)
