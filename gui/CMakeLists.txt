warpchalk_folder(gui/model/base USES sim/source)
warpchalk_folder(gui/model/run USES gui/model/base sim/explain sim/replay)
warpchalk_folder(gui/model/session USES gui/model/run scenarios/course/lecture scenarios/grading/exercise sim/origin)
warpchalk_folder(gui/model/debugging USES gui/model/session sim/reference)
warpchalk_folder(gui/model/editing USES gui/model/session)
warpchalk_folder(gui/model/course USES gui/model/editing)
warpchalk_folder(gui/model/files USES gui/model/course gui/model/debugging)
warpchalk_folder(gui/model/threads USES gui/model/debugging sim/shapes)
warpchalk_folder(gui/model/views USES gui/model/threads sim/compare)
warpchalk_folder(gui/model/timing USES gui/model/threads)
warpchalk_folder(gui/model/registers USES gui/model/threads)
warpchalk_folder(gui/model/waiting USES gui/model/threads)
warpchalk_folder(gui/draw USES gui/model/base scenarios/markdown)
warpchalk_folder(gui/views/threads USES gui/draw gui/model/threads)
warpchalk_folder(gui/views/timing USES gui/draw gui/model/timing)
warpchalk_folder(gui/views/registers USES gui/draw gui/model/registers)
warpchalk_folder(gui/views/waiting USES gui/draw gui/model/waiting)
warpchalk_folder(gui/views USES gui/views/threads gui/views/timing gui/views/registers gui/views/waiting
    gui/model/files gui/model/views)
warpchalk_folder(gui/panels USES gui/views gui/model/files)
warpchalk_folder(gui/paper USES gui/panels)
warpchalk_folder(gui/shell USES gui/panels scenarios/site)

if(EMSCRIPTEN)
    warpchalk_folder(gui/web PROGRAM warpchalk_web
        USES gui/paper gui/shell scenarios/bare scenarios/grading/marker LIBRARIES embind)
    # clang-tidy cannot read a header that Emscripten has precompiled.
    set_target_properties(warpchalk_web PROPERTIES OUTPUT_NAME warpchalk SUFFIX .mjs DISABLE_PRECOMPILE_HEADERS ON)
    target_link_options(warpchalk_web PRIVATE --no-entry -sENVIRONMENT=worker -sDYNAMIC_EXECUTION=0
        -sFORCE_FILESYSTEM -sEXPORTED_RUNTIME_METHODS=FS,getExceptionMessage -sEXPORT_EXCEPTION_HANDLING_HELPERS)
    return()
endif()

find_library(WARPCHALK_CAIRO cairo REQUIRED)
find_package(Freetype REQUIRED)
find_package(GIF REQUIRED)
find_package(glad REQUIRED)
find_package(glfw3 REQUIRED)
find_package(harfbuzz REQUIRED)
find_package(imgui REQUIRED)
find_package(PNG REQUIRED)
find_package(Threads REQUIRED)
find_path(WARPCHALK_FONT_DIR IBMPlexSans-Text.ttf PATH_SUFFIXES fonts share/fonts
    HINTS ${CMAKE_PREFIX_PATH} ENV CONDA_PREFIX DOC "The folder that holds our fonts" REQUIRED)

warpchalk_folder(gui/export USES gui/paper
    LIBRARIES ${WARPCHALK_CAIRO} Freetype::Freetype GIF::GIF PNG::PNG harfbuzz::subset harfbuzz::harfbuzz)
warpchalk_folder(gui/desktop
    USES gui/export gui/shell scenarios/grading/class scenarios/scenario/gpu scenarios/standalone scenarios/targets
    LIBRARIES glad::glad glfw imgui::imgui SHARES Threads::Threads)
target_compile_definitions(gui_export PRIVATE WARPCHALK_FONT_DIR="${WARPCHALK_FONT_DIR}")
