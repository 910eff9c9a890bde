find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(zstd REQUIRED)

add_library(warpchalk_sim STATIC)
warpchalk_sources(warpchalk_sim FOLDERS base ptx inspect replay report)
warpchalk_sources(warpchalk_sim HOT FOLDERS isa machine analysis)
target_link_libraries(warpchalk_sim
    PUBLIC fmt::fmt
    PRIVATE hwy::hwy nlohmann_json::nlohmann_json zstd::libzstd_shared)
