find_package(nlohmann_json REQUIRED)
warpchalk_test(bare warpchalk_test_support nlohmann_json::nlohmann_json)
add_dependencies(test_bare warpchalk)
target_compile_definitions(test_bare PRIVATE WARPCHALK_BIN="$<TARGET_FILE_DIR:warpchalk>")
