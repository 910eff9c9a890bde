cmake_minimum_required(VERSION 3.25)
project(warpchalk VERSION 0.1.0 LANGUAGES CXX)

option(WARPCHALK_GUI "Build the window and picture export; turn off for servers" ON)
option(WARPCHALK_ACCELERATE "Build the shortcuts, which change no result and need xbyak and oneTBB" ON)
option(WARPCHALK_TESTS "Offer the tests (target `tests`)" ON)

include(cmake/targets.cmake)
include(cmake/layers.cmake)
enable_testing()

add_subdirectory(sim)
add_subdirectory(cuda)
add_subdirectory(scenarios)
add_subdirectory(gui)
add_subdirectory(cli)
add_subdirectory(packaging)
add_subdirectory(tests)
