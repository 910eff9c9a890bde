find_package(TBB REQUIRED)
find_package(xbyak REQUIRED)

warpchalk_folder(sim/accelerate/fusion HOT USES sim/isa/vector LIBRARIES xbyak::xbyak)
warpchalk_folder(sim/accelerate/trace HOT USES sim/accelerate/fusion sim/analysis/common sim/assembled/counting
    LIBRARIES hwy::hwy)
warpchalk_folder(sim/accelerate/cores HOT USES sim/accelerate/trace sim/analysis/race sim/as_written
    LIBRARIES TBB::tbb)
warpchalk_folder(sim/accelerate WARM USES sim/accelerate/cores)

# Highway compiles it once per target, by including it in itself.
set_property(SOURCE trace/step_handlers.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
# ThreadSanitizer would take the bookkeeping in oneTBB's headers for races. The work that they run is still checked.
set_property(SOURCE cores/on_cores.cpp APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=thread)
