warpchalk_test(serve warpchalk_test_support cli_serve ${WARPCHALK_SECCOMP})
add_dependencies(test_serve warpchalk)
target_compile_definitions(test_serve PRIVATE WARPCHALK_BUILD="${PROJECT_BINARY_DIR}")
