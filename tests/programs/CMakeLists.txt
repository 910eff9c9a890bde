find_package(nlohmann_json REQUIRED)
warpchalk_test(programs warpchalk_test_support nlohmann_json::nlohmann_json APART bugs)
add_dependencies(test_programs warpchalk)
target_compile_definitions(test_programs PRIVATE WARPCHALK_BIN="$<TARGET_FILE_DIR:warpchalk>")
