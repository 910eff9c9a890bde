find_package(nlohmann_json REQUIRED)
warpchalk_test(report sim_report nlohmann_json::nlohmann_json)
