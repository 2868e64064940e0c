sluice_layer(nlohmann_json::nlohmann_json)
