cebag_library(mock_hub SOURCES ../support/mock_hub.cpp
  PUBLIC cebag_hub
  PRIVATE Qt6::Network nlohmann_json::nlohmann_json)

cebag_test(hub_cache LIBRARIES cebag_hub)
cebag_test(hub_dataset LIBRARIES cebag_mock_hub)
cebag_test(hub_download LIBRARIES cebag_mock_hub)
cebag_test(hub_refusal LIBRARIES cebag_mock_hub Qt6::Network)
cebag_test(hub_resume LIBRARIES cebag_mock_hub)
cebag_test(hub_settings LIBRARIES cebag_hub)
