find_package(CLI11 REQUIRED)

if(WARPCHALK_GUI)
    set(window gui/desktop)
endif()
warpchalk_folder(cli PROGRAM warpchalk LIBRARIES CLI11::CLI11
    USES scenarios/grading/class scenarios/scenario/gpu scenarios/site/pack scenarios/standalone sim/trace ${window})
target_compile_definitions(warpchalk PRIVATE
    WARPCHALK_VERSION="${PROJECT_VERSION}" WARPCHALK_GUI=$<BOOL:${WARPCHALK_GUI}>)
# CLI11 takes as long to optimise as the rest of this folder does to compile, and runs once.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_UNITY_BUILD_INCLUSION ON)
