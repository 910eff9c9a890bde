find_package(nlohmann_json REQUIRED)
warpchalk_test(runtime warpchalk_test_support nlohmann_json::nlohmann_json)
add_dependencies(test_runtime warpchalk)
target_compile_definitions(test_runtime PRIVATE WARPCHALK_BIN="$<TARGET_FILE_DIR:warpchalk>")
