// What keeps very many racing lines, or very many streams, from costing by the square must lose no finding.
#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <set>

#include "sim/device/simulation.hpp"
#include "tests/support/support.hpp"

namespace warpchalk {
namespace {

TEST_CASE("very many racing lines are all named, in a finding for each array", "[crowds]") {
    constexpr u32 lines = 160;
    std::string kernel = "__global__ void crowd(int* a, int* b) { const int t = threadIdx.x;\n";
    for (u32 line = 0; line < lines; ++line)
        kernel += fmt::format("{}[(t + {}) % 32] += t + 1;\n", line < 150 ? 'a' : 'b', line);
    const Report report = simulate(testing::record_inline(kernel + "}", R"(
buffer = [{name = "a", size = 32, fill = 0}, {name = "b", size = 32, fill = 0}]
launch = [{kernel = "crowd", grid = 1, block = 32, args = ["a", "b"]}])"));
    std::vector<std::size_t> named;
    for (const Finding& finding : report.findings) {
        if (finding.kind != FindingKind::race) continue;
        std::set<u32> own{finding.where.line};
        for (const RelatedLine& related : finding.related) own.insert(related.where.line);
        named.push_back(own.size());
    }
    CHECK(named == std::vector<std::size_t>{150, 10});
}

TEST_CASE("a write races with the oldest of very many streams that read", "[crowds]") {
    constexpr StreamId first = legacy_stream_id + 1;
    constexpr u32 streams = 300;
    const auto races_if_awaited_from = [](StreamId first_awaited) {
        AddressPlan addresses;
        const Address source = addresses.take(64);
        const Address target = addresses.take(u64{64} * streams);
        Simulation simulation({});
        const auto apply = [&](host::Action action, StreamId stream = no_stream) {
            simulation.apply({std::move(action), "call", {{"main.cu", stream + 1}}, stream});
        };
        apply(host::Allocate{.address = source, .size = 64});
        apply(host::Allocate{.address = target, .size = u64{64} * streams});
        apply(host::Fill{source, 64, 1});
        for (u32 i = 0; i < streams; ++i) {
            apply(host::CreateStream{first + i, StreamKind::non_blocking});
            apply(host::CopyWithin{target + u64{64} * i, source, 64}, first + i);
        }
        for (StreamId stream = first_awaited; stream < first + streams; ++stream)
            apply(host::Wait{host::Awaited::stream, stream});
        apply(host::Fill{source, 64, 2}, first + 1);
        return std::ranges::count(simulation.report().findings, FindingKind::race, &Finding::kind);
    };
    CHECK(races_if_awaited_from(first) == 0);
    CHECK(races_if_awaited_from(first + 1) == 1);
}

}  // namespace
}  // namespace warpchalk
