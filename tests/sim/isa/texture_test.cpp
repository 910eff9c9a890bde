#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cmath>

#include "sim/isa/texture_descriptor.hpp"
#include "tests/sim/isa/bench.hpp"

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

}  // namespace

TEST_CASE("texture lookups give an H100's bits", "[isa]") {
    for (const HardwareRow& row : hardware_rows("textures.txt")) {
        const std::vector<u64> fields = hex_numbers(row.heading);
        Bench bench(lookup_kernel(fields[0]));
        const TextureDescriptor texture = upload_texels(bench, fields);
        std::vector<std::array<u32, 4>> words;
        words.reserve(row.items.size());
        for (const auto& item : row.items) words.push_back({static_cast<u32>(item[0]), static_cast<u32>(item[1])});
        const Address out = bench.upload(words);
        REQUIRE(bench.launch("lookup", 1, static_cast<u32>(words.size()), {bench.upload(std::vector{texture}), out}) ==
                Outcome::done);
        words = bench.download<std::array<u32, 4>>(out, words.size());

        const bool filters_signed_bytes = fields[1] == 0 && texture.channel_bytes == 1 && texture.linear_filter != 0;
        const auto agrees = [&](u32 ours, u64 theirs) {
            const f32 error = std::abs(std::bit_cast<f32>(ours) - std::bit_cast<f32>(static_cast<u32>(theirs)));
            return ours == theirs || (filters_signed_bytes && error < 1.01F / 32'767);
        };
        for (std::size_t index = 0; index < words.size(); ++index) {
            INFO(fmt::format("{}: {:x} but got {:x}", row.heading.substr(0, 21), fmt::join(row.items[index], ","),
                             fmt::join(words[index], ",")));
            CHECK(std::equal(words[index].begin(), words[index].end(), row.items[index].begin() + 2, agrees));
        }
        CHECK(bench.faults().empty());
        CHECK(bench.report().launches[0].counts.global_load.requests == 1);
    }
}

TEST_CASE("a bad texture is a finding", "[isa]") {
    Bench bench(lookup_kernel(0));
    const Address words = bench.upload(std::vector<u32>{9, 0, 0, 0});
    FindingKind expected = FindingKind::use_after_free;
    TextureDescriptor texture{.is_buffer = 1, .texels = bench.upload(std::vector<f32>(4)), .width = 10};
    SECTION("a handle of something else") {
        texture.signature = 0;
    }
    SECTION("more texels than were allocated") {
        expected = FindingKind::out_of_bounds;
    }
    bench.launch("lookup", 1, 1, {bench.upload(std::vector{texture}), words});
    CHECK(bench.faults().starts_with(name_of(expected)));
}
