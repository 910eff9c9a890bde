find_package(LibArchive REQUIRED)
find_package(nlohmann_json REQUIRED)
warpchalk_test(grading scenarios_grading_class warpchalk_test_support LibArchive::LibArchive
    nlohmann_json::nlohmann_json)
add_dependencies(test_grading warpchalk)
target_compile_definitions(test_grading PRIVATE
    WARPCHALK_BIN="$<TARGET_FILE_DIR:warpchalk>" WARPCHALK_GUI=$<BOOL:${WARPCHALK_GUI}>)
