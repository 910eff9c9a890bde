// Many small kernels, compiled together, and what is made of their arrays, in words.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "sim/shapes/block_tiles.hpp"
#include "tests/support/support.hpp"

namespace warpchalk::shapes {

// The body of a kernel `(float* a, float* b, int n, int m)`, in which `x`, `y` and `z` are the thread's place in the
// grid, and `tx` and `ty` that in its block.
struct KernelRow {
    std::string body;
    std::string launch;  // "grid = 2, block = 8"
    u64 a = 0;           // The arrays' lengths.
    u64 b = 0;
    int n = 0;
    int m = 0;
    std::string expected;
};

inline std::shared_ptr<const Recording> record_rows(const std::vector<KernelRow>& rows, std::string source,
                                                    Build build) {
    std::string buffers;
    std::string launches;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const KernelRow& row = rows[i];
        source += fmt::format(
            "\n__global__ void k{}(float* a, float* b, int n, int m) {{\nint tx = threadIdx.x, ty = threadIdx.y;\n"
            "int x = blockIdx.x * blockDim.x + tx, y = blockIdx.y * blockDim.y + ty;\n"
            "int z = blockIdx.z * blockDim.z + threadIdx.z;\n{}\n}}\n",
            i, row.body);
        buffers += fmt::format("{{name = 'a{0}', size = {1}, fill = 1}}, {{name = 'b{0}', size = {2}, fill = 0}},\n", i,
                               row.a, row.b);
        launches +=
            fmt::format("{{kernel = 'k{0}', {1}, args = ['a{0}', 'b{0}', {2}, {3}]}},\n", i, row.launch, row.n, row.m);
    }
    return std::make_shared<const Recording>(testing::record_inline(
        source, fmt::format("machine = 'h100'\nbuffer = [{}]\nlaunch = [{}]", buffers, launches), {.build = build}));
}

// "8x32+1", with its padding; "line" if it has no rows.
inline std::string shape_text(const inspect::Array& array, const Shape& shape) {
    if (shape.width == 0) return "line";
    const u64 rows = array.bytes / array.element_size(1) / shape.width;
    return fmt::format(
        "{}x{}{}",
        shape.layer_rows != 0 ? fmt::format("{}x{}", rows / shape.layer_rows, shape.layer_rows) : std::to_string(rows),
        shape.width - shape.padding, shape.padding != 0 ? fmt::format("+{}", shape.padding) : "");
}

// The global arrays in order, and then the shared ones by name.
inline std::string shapes_text(Replay& replay, inspect::Inspector& inspector, const LaunchSpan& span) {
    const Launch& launch = *span.launch;
    replay.seek(span.steps.end);
    LaunchShapes shapes(replay, inspector, launch);
    std::vector<std::string> parts;
    for (const inspect::Array& array : inspect::launch_arrays(launch, replay.allocations()))
        parts.push_back(shape_text(array, shapes.shape(array)));
    for (const inspect::Array& whole : inspect::shared_arrays(launch)) {
        const std::vector<inspect::Array>& tiles = inspector.tiles(launch, whole.id);
        for (const inspect::Array& array : tiles.empty() ? std::vector{whole} : tiles)
            parts.push_back(array.name + " " + shape_text(array, shapes.shape(array)));
    }
    return fmt::format("{}", fmt::join(parts, ", "));
}

// "4x6 at 3,5"
inline std::string boxes_text(const ElementSet& set, u64 width) {
    std::vector<std::string> parts;
    for (const CellBox& box : set.boxes(width))
        parts.push_back(fmt::format("{}x{} at {},{}", box.rows, box.columns, box.row, box.column));
    return fmt::format("{}", fmt::join(parts, " and "));
}

// As the block ends.
inline std::string sources_text(Replay& replay, inspect::Inspector& inspector, const Launch& launch, u64 block) {
    LaunchShapes shapes(replay, inspector, launch);
    const auto shape = [&](const inspect::Array& array) { return shapes.shape(array); };
    std::vector<std::string> parts;
    const Position end = replay.span_of_blocks(launch.index, block, block).end;
    for (const TileSource& source : BlockTiles(replay, inspector, launch, block, shape).at(end)) {
        const u64 width = shape(*source.array).width;
        parts.push_back(fmt::format("{}: {}", source.tile->name, boxes_text(source.loaded, width)));
        if (!source.own.empty())
            parts.back() += fmt::format(", own {}, {} halo", boxes_text(source.own, width), source.halo_in_tile.size());
    }
    std::ranges::sort(parts);
    return fmt::format("{}", fmt::join(parts, "; "));
}

}  // namespace warpchalk::shapes
