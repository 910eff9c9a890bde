if(NOT EMSCRIPTEN)
    find_package(LibArchive REQUIRED)
    find_package(nlohmann_json REQUIRED)
    find_package(tomlplusplus REQUIRED)
    find_library(WARPCHALK_CMARK cmark-gfm REQUIRED)
    find_library(WARPCHALK_CMARK_EXTENSIONS cmark-gfm-extensions REQUIRED)
    add_library(cmark_gfm INTERFACE IMPORTED)
    target_link_libraries(cmark_gfm INTERFACE ${WARPCHALK_CMARK_EXTENSIONS} ${WARPCHALK_CMARK})
endif()

warpchalk_folder(scenarios/markdown USES sim/base LIBRARIES cmark_gfm)
warpchalk_folder(scenarios/scenario/knobs USES sim/source)
warpchalk_folder(scenarios/scenario USES scenarios/scenario/knobs sim/replay)
warpchalk_folder(scenarios/scenario/load USES scenarios/scenario LIBRARIES tomlplusplus::tomlplusplus)
warpchalk_folder(scenarios/scenario/recorder USES scenarios/scenario sim/compare sim/compiled
    LIBRARIES nlohmann_json::nlohmann_json)
warpchalk_folder(scenarios/bare USES scenarios/scenario/load scenarios/scenario/recorder sim/guess/indices
    sim/guess/launcher)
warpchalk_folder(scenarios/site USES scenarios/scenario/recorder sim/format LIBRARIES nlohmann_json::nlohmann_json)
warpchalk_folder(scenarios/course USES scenarios/markdown scenarios/scenario/load)
warpchalk_folder(scenarios/course/lecture USES scenarios/course)
warpchalk_folder(scenarios/grading/exercise USES scenarios/course sim/compiled sim/format sim/report
    LIBRARIES nlohmann_json::nlohmann_json)
warpchalk_folder(scenarios/grading/marker USES scenarios/grading/exercise scenarios/scenario/recorder
    sim/reference/numbers)
set(shared_folder ${CMAKE_CURRENT_SOURCE_DIR})
if(EMSCRIPTEN)
    set(shared_folder /share/warpchalk)  # Among the page's files in memory.
endif()
set_property(SOURCE scenario/load/folders.cpp APPEND PROPERTY COMPILE_DEFINITIONS
    WARPCHALK_LESSONS="${shared_folder}/lessons")

# The rest need the toolchain.
if(EMSCRIPTEN)
    return()
endif()
warpchalk_folder(scenarios/scenario/launch
    USES scenarios/bare cuda/runner cuda/toolchain/nvrtc)
warpchalk_folder(scenarios/scenario/gpu USES scenarios/scenario/launch cuda/device)
warpchalk_folder(scenarios/standalone USES scenarios/scenario/launch)
warpchalk_folder(scenarios/grading/program WARM USES scenarios/grading/marker cuda/handover cuda/runner)
warpchalk_folder(scenarios/grading USES scenarios/grading/program scenarios/scenario/launch)
warpchalk_folder(scenarios/grading/submission USES scenarios/grading)
warpchalk_folder(scenarios/grading/results USES scenarios/grading/exercise cuda/toolchain/nvrtc
    LIBRARIES nlohmann_json::nlohmann_json)
warpchalk_folder(scenarios/grading/class USES scenarios/grading/results scenarios/grading/submission
    LIBRARIES LibArchive::LibArchive nlohmann_json::nlohmann_json)
warpchalk_folder(scenarios/targets USES scenarios/grading/exercise cuda/runner)
warpchalk_folder(scenarios/site/pack
    USES scenarios/course/lecture scenarios/grading/class scenarios/scenario/gpu scenarios/site scenarios/targets
    LIBRARIES nlohmann_json::nlohmann_json)
