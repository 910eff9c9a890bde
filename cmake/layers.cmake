# A folder of the product is a library that uses only folders declared before it, so no two can depend on each other.
#
#   warpchalk_folder(FOLDER [HOT|WARM] [USES folder...] [LIBRARIES private...] [SHARES public...])
#
# FOLDER is from the project's root, without its subfolders, and its target has `_` for `/`. It may include the folders
# that it uses, and those that they use. The build fails on any other include.
function(warpchalk_folder folder)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LIBRARIES;SHARES")
    string(REPLACE / _ target ${folder})
    set(visible ${folder})
    set(used_targets)
    foreach(used IN LISTS arg_USES)
        string(REPLACE / _ used_target ${used})
        if(NOT TARGET ${used_target})
            message(FATAL_ERROR "${folder} cannot use ${used}, which is not declared before it")
        endif()
        get_target_property(seen ${used_target} WARPCHALK_VISIBLE)
        list(APPEND visible ${seen})
        list(APPEND used_targets ${used_target})
    endforeach()
    list(REMOVE_DUPLICATES visible)

    file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.[ch]pp)
    set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${target}.includes)
    add_custom_command(OUTPUT ${stamp} DEPENDS ${files} COMMENT "Checking the includes of ${folder}" VERBATIM
        COMMAND ${CMAKE_COMMAND} "-Dfiles=${files}" "-Dvisible=${visible}" -Dstamp=${stamp}
            -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_includes.cmake)

    add_library(${target} STATIC ${stamp})
    set_target_properties(${target} PROPERTIES WARPCHALK_VISIBLE "${visible}" LINKER_LANGUAGE CXX
        UNITY_BUILD_BATCH_SIZE 0)
    list(FILTER files INCLUDE REGEX "\\.cpp$")
    target_sources(${target} PRIVATE ${files})
    warpchalk_compile_options(${target} ${arg_UNPARSED_ARGUMENTS})
    target_link_libraries(${target} PUBLIC ${used_targets} ${arg_SHARES} PRIVATE ${arg_LIBRARIES})
endfunction()
