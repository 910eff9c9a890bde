find_library(WARPCHALK_SECCOMP seccomp REQUIRED)
find_path(WARPCHALK_SECCOMP_INCLUDE seccomp.h REQUIRED)
find_program(WARPCHALK_BUBBLEWRAP bwrap REQUIRED)
find_package(Threads REQUIRED)

add_library(warpchalk_sandbox STATIC)
warpchalk_sources(warpchalk_sandbox FOLDERS .)
target_include_directories(warpchalk_sandbox SYSTEM PRIVATE ${WARPCHALK_SECCOMP_INCLUDE})
target_link_libraries(warpchalk_sandbox PUBLIC warpchalk_sim PRIVATE ${WARPCHALK_SECCOMP} Threads::Threads)

add_executable(warpchalk_launcher)
warpchalk_sources(warpchalk_launcher FOLDERS ../launcher)
target_link_libraries(warpchalk_launcher PRIVATE warpchalk_sandbox)
target_compile_definitions(warpchalk_launcher PRIVATE WARPCHALK_BUBBLEWRAP="${WARPCHALK_BUBBLEWRAP}")
set_target_properties(warpchalk_launcher PROPERTIES
    OUTPUT_NAME sandbox RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/warpchalk)
