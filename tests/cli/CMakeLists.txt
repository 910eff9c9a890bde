find_package(nlohmann_json REQUIRED)
warpchalk_test(cli warpchalk_test_support ${WARPCHALK_SECCOMP} nlohmann_json::nlohmann_json)
add_dependencies(test_cli warpchalk)
target_compile_definitions(test_cli PRIVATE
    WARPCHALK_BIN="$<TARGET_FILE_DIR:warpchalk>" WARPCHALK_GUI=$<BOOL:${WARPCHALK_GUI}>)
