find_package(nlohmann_json REQUIRED)
warpchalk_test(report warpchalk_sim nlohmann_json::nlohmann_json)
