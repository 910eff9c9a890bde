find_package(nlohmann_json REQUIRED)
warpchalk_test(export warpchalk_test_support nlohmann_json::nlohmann_json)
add_dependencies(test_export warpchalk)
target_compile_definitions(test_export PRIVATE
    WARPCHALK_BIN="$<TARGET_FILE_DIR:warpchalk>" WARPCHALK_GUI=$<BOOL:${WARPCHALK_GUI}>
    WARPCHALK_CMAKE="${CMAKE_COMMAND}" WARPCHALK_BUILD_DIR="${PROJECT_BINARY_DIR}")
if(WARPCHALK_GUI)
    find_package(GIF REQUIRED)
    find_package(PNG REQUIRED)
    target_link_libraries(test_export PRIVATE GIF::GIF PNG::PNG)
endif()
