cmake_minimum_required(VERSION 3.25)
project(warpchalk VERSION 0.1.0 LANGUAGES CXX)

option(WARPCHALK_GUI "Build the window and picture export; turn off for servers" ON)
option(WARPCHALK_TESTS "Offer the tests (target `tests`)" ON)

include(cmake/targets.cmake)
enable_testing()

foreach(folder sim cuda scenarios gui cli tests)
    if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
        add_subdirectory(${folder})
    endif()
endforeach()
