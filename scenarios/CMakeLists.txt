find_package(LibArchive REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)

add_library(warpchalk_scenarios STATIC)
warpchalk_sources(warpchalk_scenarios FOLDERS . grading)
target_link_libraries(warpchalk_scenarios PUBLIC warpchalk_cuda warpchalk_device
    PRIVATE LibArchive::LibArchive nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
set_property(SOURCE catalogue.cpp APPEND PROPERTY COMPILE_DEFINITIONS
    WARPCHALK_LESSONS="${CMAKE_CURRENT_SOURCE_DIR}/lessons")
