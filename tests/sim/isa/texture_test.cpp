#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <numeric>

#include "sim/isa/formats/texture_descriptor.hpp"
#include "tests/sim/isa/bench.hpp"
#include "tests/sim/isa/vector_targets.hpp"

using namespace warpchalk;
using namespace warpchalk::testing;

namespace {

// Each thread's four words hold its coordinates, and then its texel.
std::string lookup_kernel(u64 dimensions) {
    const std::array lookups{"1d.v4.u32.s32 {x, y, z, w}, [texture, {x}]", "1d.v4.u32.f32 {x, y, z, w}, [texture, {x}]",
                             "2d.v4.u32.f32 {x, y, z, w}, [texture, {x, y}]"};
    return std::string{R"(.visible .entry lookup(.param .u64 handle, .param .u64 words) {
        .reg .b64 texture, mine; .reg .b32 x, y, z, w;
        ld.param.u64 texture, [handle]; ld.param.u64 mine, [words];
        mov.u32 x, %tid.x; mad.wide.u32 mine, x, 16, mine; ld.v2.u32 {x, y}, [mine];
        tex.)"} +
           lookups.at(dimensions) + "; st.v4.u32 [mine], {x, y, z, w}; ret; }";
}

// The fields of a heading in textures.txt are listed in that folder's README.
TextureDescriptor upload_texels(Bench& bench, const std::vector<u64>& fields) {
    const auto field = [&](std::size_t index) { return static_cast<u8>(fields[index]); };
    std::vector<u8> texels;
    for (std::size_t index = 11; index < fields.size(); ++index)
        for (u32 byte = 0; byte < field(2); ++byte) texels.push_back(static_cast<u8>(fields[index] >> (8 * byte)));
    using Addressing = TextureDescriptor::Addressing;
    return {.channel = TextureDescriptor::Channel{field(1)},
            .channel_bytes = field(2),
            .channel_count = field(3),
            .is_buffer = field(0) == 0,
            .texels = bench.upload(texels),
            .pitch = texels.size() / field(5),
            .width = field(4),
            .height = field(5),
            .addressing = {Addressing{field(6)}, Addressing{field(7)}},
            .linear_filter = field(8),
            .normalized_coordinates = field(9),
            .normalized_reads = field(10),
            .border = {0.25F, 0.5F, 0.75F, 1.0F}};
}

// Each thread's eight words hold x, y, z, the layer and the level, and then its texel. The geometries are by shape.
std::string shaped_lookup_kernel(u64 shape, u64 form) {
    constexpr std::array geometries{"2d", "1d", "3d", "a1d", "a2d", "cube", "acube"};
    constexpr std::array places{"x, y", "x", "x, y, z, z", "w, x", "w, x, y, y", "x, y, z, z", "w, x, y, z"};
    constexpr std::array opcodes{"tex", "tex.level", "tld4.r", "tld4.g", "tld4.b", "tld4.a"};
    return std::string{R"(.visible .entry lookup(.param .u64 handle, .param .u64 words) {
        .reg .b64 texture, mine; .reg .b32 x, y, z, w, level;
        ld.param.u64 texture, [handle]; ld.param.u64 mine, [words];
        mov.u32 x, %tid.x; mad.wide.u32 mine, x, 32, mine; ld.v4.u32 {x, y, z, w}, [mine]; ld.u32 level, [mine + 16];
        )"} +
           fmt::format("{}.{}.v4.u32.f32 {{x, y, z, w}}, [texture, {{{}}}]{};", opcodes.at(form), geometries.at(shape),
                       places.at(shape), form == 1 ? ", level" : "") +
           " st.v4.u32 [mine], {x, y, z, w}; ret; }";
}

// The same for texture_shapes.txt.
std::vector<TextureDescriptor> upload_levels(Bench& bench, const std::vector<u64>& fields) {
    const auto field = [&](std::size_t index) { return static_cast<u8>(fields[index]); };
    using Addressing = TextureDescriptor::Addressing;
    TextureDescriptor level{.channel = TextureDescriptor::Channel{field(2)},
                            .channel_bytes = field(3),
                            .channel_count = field(4),
                            .width = field(5),
                            .height = field(6),
                            .addressing = {Addressing{field(8)}, Addressing{field(9)}},
                            .linear_filter = field(11),
                            .normalized_coordinates = field(12),
                            .normalized_reads = field(13),
                            .shape = TextureDescriptor::Shape{field(0)},
                            .depth_addressing = Addressing{field(10)},
                            .blends_levels = field(14),
                            .level_bias = static_cast<s16>(fields[15]),
                            .lowest_level = static_cast<u16>(fields[16]),
                            .highest_level = static_cast<u16>(fields[17]),
                            .border = {0.25F, 0.5F, 0.75F, 1.0F}};
    std::vector<TextureDescriptor> levels;
    u32 slices = field(7);
    for (std::size_t next = 18; next < fields.size();) {
        std::vector<u8> texels;
        for (u32 count = level.width * level.height * slices * level.channel_count; count > 0; --count, ++next)
            for (u32 byte = 0; byte < level.channel_bytes; ++byte)
                texels.push_back(static_cast<u8>(fields.at(next) >> (8 * byte)));
        level.texels = bench.upload(texels);
        level.pitch = u64{level.width} * level.texel_bytes();
        level.last_slice = static_cast<u16>(slices - 1);
        levels.push_back(level);
        level.width = std::max(level.width / 2, 1U);
        level.height = std::max(level.height / 2, 1U);
        if (level.shape == TextureDescriptor::Shape::volume) slices = std::max(slices / 2, 1U);
    }
    return levels;
}

}  // namespace

TEST_CASE("texture lookups give an H100's bits", "[isa]") {
    on_every_target([] {
        for (const HardwareRow& row : hardware_rows("textures.txt")) {
            const std::vector<u64> fields = hex_numbers(row.heading);
            Bench bench(lookup_kernel(fields[0]));
            const TextureDescriptor texture = upload_texels(bench, fields);
            std::vector<std::array<u32, 4>> words;
            words.reserve(row.items.size());
            for (const auto& item : row.items) words.push_back({static_cast<u32>(item[0]), static_cast<u32>(item[1])});
            const Address out = bench.upload(words);
            REQUIRE(bench.launch("lookup", 1, static_cast<u32>(words.size()),
                                 {bench.upload(std::vector{texture}), out}) == Outcome::done);
            words = bench.download<std::array<u32, 4>>(out, words.size());

            for (std::size_t index = 0; index < words.size(); ++index) {
                INFO(fmt::format("{}: {:x} but got {:x}", row.heading.substr(0, 21), fmt::join(row.items[index], ","),
                                 fmt::join(words[index], ",")));
                CHECK(std::equal(words[index].begin(), words[index].end(), row.items[index].begin() + 2));
            }
            CHECK(bench.faults().empty());
            CHECK(bench.report().launches[0].counts.global_load.requests == 1);
        }
    });
}

TEST_CASE("volumes, layers, cubes, mipmaps and gathers give an H100's bits", "[isa]") {
    on_every_target([] {
        for (const HardwareRow& row : hardware_rows("texture_shapes.txt")) {
            const std::vector<u64> fields = hex_numbers(row.heading);
            Bench bench(shaped_lookup_kernel(fields[0], fields[1]));
            const Address handle = bench.upload(upload_levels(bench, fields));
            std::vector<std::array<u32, 8>> words(row.items.size());
            for (std::size_t index = 0; index < words.size(); ++index)
                for (std::size_t word = 0; word < 5; ++word)
                    words[index][word] = static_cast<u32>(row.items[index][word]);
            const Address out = bench.upload(words);
            REQUIRE(bench.launch("lookup", 1, static_cast<u32>(words.size()), {handle, out}) == Outcome::done);
            words = bench.download<std::array<u32, 8>>(out, words.size());

            for (std::size_t index = 0; index < words.size(); ++index) {
                INFO(fmt::format("{}: {:x} but got {:x}", row.heading.substr(0, 48), fmt::join(row.items[index], ","),
                                 fmt::join(words[index], ",")));
                CHECK(std::equal(row.items[index].begin() + 5, row.items[index].end(), words[index].begin()));
            }
            CHECK(bench.faults().empty());
        }
    });
}

TEST_CASE("the lanes of a warp may fetch from different textures, or from none", "[isa]") {
    Bench bench(R"(.visible .entry lookup(.param .u64 handles, .param .u64 words) {
        .reg .b64 texture, mine; .reg .b32 x, y, z, w; .reg .pred fetches;
        ld.param.u64 texture, [handles]; ld.param.u64 mine, [words];
        mov.u32 x, %tid.x; mad.wide.u32 mine, x, 4, mine; rem.u32 y, x, 3; mad.wide.u32 texture, y, 64, texture;
        setp.lt.u32 fetches, y, 2; @fetches tex.1d.v4.u32.s32 {x, y, z, w}, [texture, {x}];
        st.u32 [mine], x; ret; })",
                {.machine = GENERATE("h100", "wave64")});
    constexpr u32 threads = 64;
    constexpr u32 width = 50;
    std::vector<TextureDescriptor> textures;
    for (const u32 first : {100U, 200U}) {
        std::vector<u32> texels(width);
        std::iota(texels.begin(), texels.end(), first);
        textures.push_back({.is_buffer = 1, .texels = bench.upload(texels), .width = width});
    }
    std::vector<u32> expected(threads);
    const Address out = bench.upload(expected);
    REQUIRE(bench.launch("lookup", 1, threads, {bench.upload(textures), out}) == Outcome::done);
    for (u32 x = 0; x < threads; ++x) expected[x] = x % 3 == 2 ? x : x < width ? 100 * (x % 3 + 1) + x : 0;
    CHECK(bench.download<u32>(out, threads) == expected);
    CHECK(bench.faults().empty());
}

TEST_CASE("a bad texture is a finding", "[isa]") {
    Bench bench(lookup_kernel(0));
    const Address words = bench.upload(std::vector<u32>{9, 0, 0, 0});
    FindingKind expected = FindingKind::use_after_free;
    TextureDescriptor texture{.is_buffer = 1, .texels = bench.upload(std::vector<f32>(4)), .width = 10};
    SECTION("a handle of something else") {
        texture.signature = 0;
    }
    SECTION("a handle of a surface") {
        texture.signature = TextureDescriptor::surface_signature;
        expected = FindingKind::bad_call;
    }
    SECTION("another shape") {
        texture.shape = TextureDescriptor::Shape::volume;
        expected = FindingKind::bad_call;
    }
    SECTION("more texels than were allocated") {
        expected = FindingKind::out_of_bounds;
    }
    bench.launch("lookup", 1, 1, {bench.upload(std::vector{texture}), words});
    CHECK(bench.faults().starts_with(name_of(expected)));
}
