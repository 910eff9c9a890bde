find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)
find_package(xbyak REQUIRED)
find_package(zstd REQUIRED)

add_library(warpchalk_sim STATIC)
warpchalk_sources(warpchalk_sim WARM FOLDERS base compare fusion ptx inspect replay report)
warpchalk_sources(warpchalk_sim HOT FOLDERS isa machine analysis parallel)
target_link_libraries(warpchalk_sim
    PUBLIC fmt::fmt
    PRIVATE hwy::hwy nlohmann_json::nlohmann_json TBB::tbb xbyak::xbyak zstd::libzstd_shared)

# Highway compiles these once per target by including them in themselves.
file(GLOB vector_sources CONFIGURE_DEPENDS isa/vector/*.cpp)
set_source_files_properties(${vector_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# ThreadSanitizer would take the bookkeeping in oneTBB's headers for races. The work that they run is still checked.
set_property(SOURCE parallel/on_cores.cpp APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=thread)
