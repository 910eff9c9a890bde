// Arrays that seem only to be read, or only to be updated, are not watched. A pointer in disguise must not hide a race.
#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cstring>

#include "sim/device/simulation.hpp"
#include "tests/support/support.hpp"

namespace warpchalk {
namespace {

template <s64 element_bytes>
u64 distance_between(Address shared, Address own) {
    return static_cast<u64>(static_cast<s64>(shared - own) / element_bytes);
}

TEST_CASE("a race through a disguised pointer is found, or said not to have been looked for", "[disguised]") {
    struct Disguise {
        std::string_view type;
        std::string_view pointer;
        u32 offset;  // Of the number in the argument.
        u64 (*number)(Address shared, Address own);
        bool is_seen_through = true;
    };
    const Disguise disguise = GENERATE(values<Disguise>({
        {"Packed", "x.p", 1, [](Address shared, Address /*own*/) { return shared; }},
        {"Tagged", "((int*)(x.bits << 8 >> 8))", 0,
         [](Address shared, Address /*own*/) { return shared | u64{1} << 60; }},
        {"long long", "(own + x)", 0, distance_between<4>},
        {"Tagged", "(own + x.bits)", 0, distance_between<4>},
        {"Tagged", "((int*)((Large*)own + (int)x.bits))", 0, distance_between<1024>},
        {"long long", "(own + (shared - own) * x)", 0, [](Address /*shared*/, Address /*own*/) { return u64{1}; }},
        {"long long", "(own + through_memory(own + 4 + 2 * blockIdx.x, x / 2) * (long long)gridDim.x)", 0,
         distance_between<4>, false},
    }));
    const auto [first, second] = GENERATE(table<std::string_view, std::string_view>({
        {"atomicAdd(shared + 1, 1)", "own[1] = p[at]"},
        {"own[0] = shared[1]", "p[at] = 7"},
        {"own[0] = shared[1]", "atomicAdd(p + at, 7)"},
    }));
    CAPTURE(disguise.type, disguise.pointer, first, second);
    const std::string kernels = fmt::format(R"(
struct Tagged {{ unsigned long long bits; }};
struct Large {{ char bytes[1024]; }};
__device__ long long through_memory(int* place, long long x) {{
  *(volatile long long*)place = x;
  return *(volatile long long*)place;
}}
#pragma pack(1)
struct Packed {{ char tag; int* p; }};
__global__ void plain(int* shared, int* own) {{}}
extern "C" __global__ void disguised(int* shared, int* own, {} x, int at) {{
  int* p = {};
  if (blockIdx.x == 0) {};
  if (blockIdx.x == 1) {};
}})",
                                            disguise.type, disguise.pointer, first, second);
    const Recording recorded = testing::record_inline(kernels, R"(
buffer = [{name = "shared", size = 8, fill = 0}, {name = "own", size = 8, fill = 0}]
launch = [{kernel = "plain", grid = 2, block = 1, args = ["shared", "own"]}])",
                                                      {.build = Build::optimised});

    // A scenario cannot give such an argument.
    const auto races_at = [&](u8 element) {
        Recording recording = recorded;
        for (HostEvent& event : recording.events) {
            auto* launch = std::get_if<host::LaunchKernel>(&event.action);
            if (launch == nullptr) continue;
            std::array<Address, 2> arrays{};
            std::memcpy(arrays.data(), launch->arguments.data(), sizeof arrays);
            const u64 number = disguise.number(arrays[0], arrays[1]);
            const std::size_t at = round_up(sizeof arrays + disguise.offset + sizeof number, sizeof(int));
            launch->kernel = "disguised";
            launch->arguments.resize(at + sizeof(int));
            std::memcpy(&launch->arguments[sizeof arrays + disguise.offset], &number, sizeof number);
            launch->arguments[at] = std::byte{element};
        }
        return simulate(recording);
    };
    const Report racing = races_at(1);
    const auto races = std::ranges::count(racing.findings, FindingKind::race, &Finding::kind);
    CHECK((races == 1 || (!disguise.is_seen_through && racing.unchecked.size() == 1)));
    const Report clean = races_at(2);
    CHECK_FALSE(clean.has_errors());
    if (disguise.is_seen_through) CHECK(clean.unchecked.empty());
}

}  // namespace
}  // namespace warpchalk
