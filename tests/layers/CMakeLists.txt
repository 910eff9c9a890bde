warpchalk_test(layers warpchalk_test_support)
set(configure "'${CMAKE_COMMAND}' -G '${CMAKE_GENERATOR}' '-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}'")
string(APPEND configure " '-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}' '-Dours=${PROJECT_SOURCE_DIR}'")
target_compile_definitions(test_layers PRIVATE WARPCHALK_CMAKE="${CMAKE_COMMAND}" WARPCHALK_CONFIGURE="${configure}")
