// What a GPU does at each edge is in tests/cuda/runtime/recorded/surfaces.txt.
#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <numeric>

#include "sim/isa/formats/texture_descriptor.hpp"
#include "tests/sim/isa/bench.hpp"

using namespace warpchalk;
using namespace warpchalk::testing;

namespace {

// Three layers of two rows of four words, which count up from 1.
class SurfaceBench {
public:
    // The code has the thread's number in `t`, and leaves a result in `v`.
    explicit SurfaceBench(std::string_view code)
        : bench(fmt::format(R"(.visible .entry touch(.param .u64 handle, .param .u64 words) {{
            .reg .b64 s, mine, wide; .reg .b32 t, x, v; .reg .b16 a, b;
            ld.param.u64 s, [handle]; ld.param.u64 mine, [words];
            mov.u32 t, %tid.x; mad.wide.u32 mine, t, 4, mine; mov.u32 v, 0;
            {} st.u32 [mine], v; ret; }})",
                            code)) {}
    SurfaceBench(const std::string& cuda, Build build) : bench(Bench::of_cuda(cuda, build)) {}

    Outcome run(u32 threads) {
        std::vector<u32> words(24);
        std::iota(words.begin(), words.end(), 1);
        const TextureDescriptor surface{.signature = TextureDescriptor::surface_signature,
                                        .texels = bench.upload(words),
                                        .pitch = 16,
                                        .width = 4,
                                        .height = 2,
                                        .shape = TextureDescriptor::Shape::planes,
                                        .last_slice = 2};
        results_ = bench.upload(std::vector<u32>(threads));
        return bench.launch("touch", 1, threads, {bench.upload(std::vector{surface}), results_});
    }
    u32 result() const { return bench.download<u32>(results_, 1).front(); }

    Bench bench;

private:
    Address results_ = 0;
};

}  // namespace

TEST_CASE("a surface is read and written by its boundary mode, and not counted", "[isa]") {
    const auto [code, expected] = GENERATE(table<std::string, u32>({
        {"suld.b.a2d.b32.trap {v}, [s, {2, 8, 1, 1}];", 23},
        {"suld.b.2d.b32.trap {v}, [s, {4, 1}];", 6},
        {"suld.b.a2d.b32.clamp {v}, [s, {1, 400, -1, -1}];", 12},
        {"suld.b.a2d.b32.clamp {v}, [s, {-1, -4, 0, 0}];", 17},
        {"mov.u32 v, 9; suld.b.a2d.b32.zero {v}, [s, {3, 0, 0, 0}];", 0},
        {"suld.b.2d.b64.clamp {wide}, [s, {16, 0}]; mov.b64 {x, v}, wide;", 4},
        {"suld.b.2d.v2.b8.trap {a, b}, [s, {12, 1}]; cvt.u32.u16 v, a;", 8},
        {"sust.b.2d.b32.clamp [s, {16, 5}], {77}; suld.b.2d.b32.trap {v}, [s, {12, 1}];", 77},
        {"sust.b.2d.b32.zero [s, {16, 0}], {77}; suld.b.2d.b32.trap {v}, [s, {0, 1}];", 5},
        {"mov.b16 a, 2; mov.b16 b, 3; sust.b.2d.v2.b8.trap [s, {2, 0}], {a, b}; suld.b.2d.b32.trap {v}, [s, {0, 0}];",
         0x0302'0001},
    }));
    CAPTURE(code);
    SurfaceBench surface(code);
    CHECK(surface.run(1) == Outcome::done);
    CHECK(surface.result() == expected);
    CHECK(surface.bench.faults().empty());
    CHECK(surface.bench.report().launches[0].counts.global_load.requests == 0);
    CHECK(surface.bench.report().launches[0].counts.global_store.requests == 1);
}

TEST_CASE("a bad access to a surface is a finding", "[isa]") {
    const auto [code, outcome, kind, words] = GENERATE(table<std::string, Outcome, std::string, std::string>({
        {"sust.b.2d.b32.trap [s, {16, 0}], {t};", Outcome::illegal_address, "out-of-bounds",
         "at x = 16, y = 0, but a row has 16 bytes, for 4 elements."},
        {"suld.b.a2d.b32.trap {v}, [s, {3, 0, 0, 0}];", Outcome::illegal_address, "out-of-bounds",
         "of layer 3, but it has 3 layers."},
        {"sust.b.2d.b32.zero [s, {t, 0}], {t};", Outcome::misaligned_address, "misaligned", "a multiple of 4"},
        {"suld.b.3d.b32.trap {v}, [s, {0, 0, 0, 0}];", Outcome::done, "bad-call", "3D, but it is layered 2D"},
        {"sust.b.2d.b32.trap [s, {0, 0}], {t};", Outcome::done, "race", "Either value"},
        {"shl.b32 x, t, 2; suld.b.2d.b32.trap {v}, [s, {4, 0}]; sust.b.2d.b32.trap [s, {x, 0}], {t};", Outcome::done,
         "race", "the old value or the new one"},
    }));
    CAPTURE(code);
    SurfaceBench surface(code);
    CHECK(surface.run(2) == outcome);
    const std::string faults = surface.bench.faults();
    CAPTURE(faults);
    CHECK(faults.starts_with(kind));
    CHECK(faults.find(words) != std::string::npos);
}

TEST_CASE("CUDA's surface functions work, and are checked, in both builds", "[isa]") {
    const Build build = GENERATE(Build::optimised, Build::as_written);
    const bool waits = GENERATE(true, false);
    SurfaceBench surface(fmt::format(R"(
        extern "C" __global__ void touch(cudaSurfaceObject_t s, unsigned* out) {{
            const int x = threadIdx.x;
            const uchar4 next = surf2DLayeredread<uchar4>(s, 4 * x + 4, 1, 2, cudaBoundaryModeClamp);
            {}
            surf2DLayeredwrite(next, s, 4 * x, 1, 2);
            out[x] = surf2DLayeredread<unsigned>(s, 4 * x, 1, 2);
        }})",
                                     waits ? "__syncthreads();" : ""),
                         build);
    CHECK(surface.run(4) == Outcome::done);
    CHECK(surface.result() == 22);
    const std::string faults = surface.bench.faults();
    CAPTURE(faults);
    CHECK((waits ? faults.empty() : faults.starts_with("race")));
}
