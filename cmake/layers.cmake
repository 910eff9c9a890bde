# A folder of the product is a library that uses only folders declared before it, so no two can depend on each other.
#
#   warpchalk_folder(FOLDER [HOT|WARM] [USES folder...] [LIBRARIES private...] [SHARES public...]
#                    [PROGRAM target | SHARED target])
#
# FOLDER is from the project's root, without its subfolders, and its target has `_` for `/`. It may include the folders
# that it uses, and those that they use. The build fails on any other include. It is a static library, unless it
# is named as a program or a shared one.
function(warpchalk_folder folder)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "PROGRAM;SHARED" "USES;LIBRARIES;SHARES")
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
    set(check ${target}_includes)
    set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${target}.includes)
    add_custom_command(OUTPUT ${stamp} DEPENDS ${files} COMMENT "Checking the includes of ${folder}" VERBATIM
        COMMAND ${CMAKE_COMMAND} "-Dfiles=${files}" "-Dvisible=${visible}" "-Dleft_out=${WARPCHALK_LEFT_OUT}"
            -Dstamp=${stamp} -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_includes.cmake)
    add_custom_target(${check} DEPENDS ${stamp})

    if(arg_PROGRAM)
        set(target ${arg_PROGRAM})
        add_executable(${target})
    elseif(arg_SHARED)
        set(target ${arg_SHARED})
        add_library(${target} SHARED)
    else()
        add_library(${target} STATIC ${files})
    endif()
    add_dependencies(${target} ${check})
    set_target_properties(${target} PROPERTIES WARPCHALK_VISIBLE "${visible}")
    set_property(GLOBAL APPEND PROPERTY WARPCHALK_FOLDERS ${folder})
    warpchalk_compile(${target} ${PROJECT_SOURCE_DIR}/${folder} ${arg_UNPARSED_ARGUMENTS})
    target_link_libraries(${target} PUBLIC ${used_targets} ${arg_SHARES} PRIVATE ${arg_LIBRARIES})
endfunction()

# Fails if a folder within the arguments has C++ files and is neither declared nor within one of WARPCHALK_LEFT_OUT.
function(warpchalk_require_declared)
    get_property(declared GLOBAL PROPERTY WARPCHALK_FOLDERS)
    list(TRANSFORM ARGN APPEND /*.[ch]pp)
    file(GLOB_RECURSE folders CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${ARGN})
    foreach(absent IN LISTS WARPCHALK_LEFT_OUT)
        list(FILTER folders EXCLUDE REGEX "^${absent}/")
    endforeach()
    list(TRANSFORM folders REPLACE "/[^/]*$" "")
    list(REMOVE_DUPLICATES folders)
    list(REMOVE_ITEM folders ${declared})
    if(folders)
        message(FATAL_ERROR "No warpchalk_folder declares ${folders}")
    endif()
endfunction()
