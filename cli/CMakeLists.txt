find_package(CLI11 REQUIRED)
find_package(ZLIB REQUIRED)
# Only the header: its CMake package would bring in OpenSSL, and TLS is a proxy's work.
find_path(WARPCHALK_HTTPLIB_INCLUDE httplib.h REQUIRED)

warpchalk_folder(cli/serve/worker USES scenarios/site/pack)
warpchalk_folder(cli/serve USES cli/serve/worker LIBRARIES ZLIB::ZLIB)
warpchalk_folder(cli/serve/http USES cli/serve)
target_include_directories(cli_serve_http SYSTEM PRIVATE ${WARPCHALK_HTTPLIB_INCLUDE})

if(WARPCHALK_GUI)
    set(window gui/desktop)
endif()
warpchalk_folder(cli PROGRAM warpchalk LIBRARIES CLI11::CLI11
    USES cli/serve/http scenarios/grading/class scenarios/scenario/gpu scenarios/site/pack scenarios/standalone
    sim/reference sim/trace ${window})
add_dependencies(warpchalk warpchalk_cudart)
target_compile_definitions(warpchalk PRIVATE
    WARPCHALK_VERSION="${PROJECT_VERSION}" WARPCHALK_GUI=$<BOOL:${WARPCHALK_GUI}>)
# CLI11 takes as long to optimise as the rest of this folder does to compile, and runs once.
set_source_files_properties(command_line.cpp PROPERTIES
    COMPILE_OPTIONS -O0 SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
