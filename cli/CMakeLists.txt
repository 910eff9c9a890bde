find_package(CLI11 REQUIRED)

add_executable(warpchalk)
warpchalk_sources(warpchalk FOLDERS .)
target_compile_definitions(warpchalk PRIVATE
    WARPCHALK_VERSION="${PROJECT_VERSION}" WARPCHALK_GUI=$<BOOL:${WARPCHALK_GUI}>)
target_link_libraries(warpchalk PRIVATE warpchalk_scenarios warpchalk_cuda CLI11::CLI11)
if(WARPCHALK_GUI)
    target_link_libraries(warpchalk PRIVATE gui_desktop)
endif()
# CLI11 takes as long to optimise as the rest of this folder does to compile, and runs once.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_UNITY_BUILD_INCLUSION ON)
