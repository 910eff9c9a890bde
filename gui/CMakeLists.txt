if(NOT WARPCHALK_GUI)
    return()
endif()
find_package(GIF REQUIRED)
find_package(glad REQUIRED)
find_package(glfw3 REQUIRED)
find_package(imgui REQUIRED)
find_package(implot REQUIRED)
find_package(PNG REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_path(WARPCHALK_FONT_DIR IBMPlexSans-Text.ttf PATH_SUFFIXES fonts share/fonts
    HINTS ${CMAKE_PREFIX_PATH} ENV CONDA_PREFIX DOC "The folder that holds IBM Plex Sans and Source Code Pro" REQUIRED)

add_subdirectory(model)

add_library(warpchalk_gui STATIC)
warpchalk_sources(warpchalk_gui FOLDERS draw panels shell views)
target_link_libraries(warpchalk_gui PUBLIC gui_model_files gui_model_views Threads::Threads
    PRIVATE glad::glad glfw imgui::imgui implot::implot GIF::GIF PNG::PNG ZLIB::ZLIB)
target_compile_definitions(warpchalk_gui PRIVATE WARPCHALK_FONT_DIR="${WARPCHALK_FONT_DIR}")
