find_package(nlohmann_json REQUIRED)
warpchalk_test(runtime warpchalk_test_support nlohmann_json::nlohmann_json sim_device sim_format)
# Its folder's library would stand in for this program's clocks.
target_sources(test_runtime PRIVATE ${PROJECT_SOURCE_DIR}/cuda/runtime/clock/thread_time.cpp)
add_dependencies(test_runtime warpchalk)
target_compile_definitions(test_runtime PRIVATE WARPCHALK_BIN="$<TARGET_FILE_DIR:warpchalk>")
