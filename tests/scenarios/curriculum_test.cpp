// The values that the course teaches, each found by running its lesson.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <set>

#include "scenarios/course/catalogue.hpp"
#include "scenarios/scenario/launch/record.hpp"
#include "scenarios/scenario/load/folders.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "tests/scenarios/taught_run.hpp"

using namespace warpchalk;

namespace {

std::vector<f64> series(int count, f64 first, f64 step) {
    std::vector<f64> values(static_cast<std::size_t>(count));
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = first + static_cast<f64>(i) * step;
    return values;
}

}  // namespace

TEST_CASE("the course has its lessons in order", "[curriculum]") {
    std::string names;
    for (const Lesson& lesson : lessons(lessons_folder())) names += lesson.name + " ";
    CHECK(names ==
          "one-operation threads thread-index enough-blocks vector-add grids-2d divergence blocks-and-sms "
          "host-and-device unified-memory memory-spaces coalescing gather aos-vs-soa broadcast tensor-add matmul races "
          "barriers bank-conflicts tiled-matmul transpose reduction dynamic-parallelism "
          "measuring roofline occupancy latency-hiding caches coarsening streams "
          "halo-tiles stencil privatisation warp-shuffles scan merge radix-sort "
          "sparse graph-search floating-point softmax tensor-cores async-copies attention ");
}

// clang-format off
TEST_CASE("the lessons on threads give their values", "[curriculum]") {
    check_taught(GENERATE(values<TaughtRun>({
        {"one-operation", {}, {{"launch().blocks", {2}}, {"launch().threads", {8}}, {"launch().idle", {3}},
                               {"store(y, block=1, thread=0).index", {4}}, {"y", {8, 18, 4, 14, 10}}}},
        {"one-operation", {"multiplier=-3"}, {{"y[4]", {-15}}}},
        {"threads", {}, {{"store(y, block=2, thread=1).index", {17}}, {"y[17]", {18}}, {"accesses().requests", {10}}}},
        {"threads", {"bounds_check=off"}, {{"findings('out-of-bounds').threads", {6}}}},
        {"thread-index", {"blocks=3", "threads=4"}, {{"out", series(12, 1, 2)}, {"stores(out).lanes", {12}}}},
        {"thread-index", {}, {{"store(out, block=2, thread=5).index", {21}}, {"out", series(32, 1, 2)}}},
        {"thread-index", {"blocks=6", "threads=16"}, {{"store(out, block=5, thread=9).index", {89}}}},
        {"thread-index", {"blocks=10", "threads=32"}, {{"store(out, block=2, thread=4).index", {68}}}},
        {"thread-index", {"index=thread-only"}, {{"stores(out).elements", {8}}, {"stores(out).lanes", {32}}}},
        {"thread-index", {"index=typed-4"}, {{"stores(out).elements", {20}}, {"stores(out).lanes", {32}}}},
        {"enough-blocks", {}, {{"launch().blocks", {3}}, {"out", {8, 18, 4, 14, 10, 16, 2, 12, 6, 20}}}},
        {"enough-blocks", {"round_up=off"}, {{"launch().blocks", {2}}, {"out", {8, 18, 4, 14, 10, 16, 2, 12, 0, 0}}}},
        {"vector-add", {}, {{"c", series(8, 11, 11)}}},
        {"vector-add", {"n=10", "print=on"}, {{"c", series(10, 11, 11)}, {"output().numbers", series(10, 0, 1)}}},
        {"vector-add", {"n=7"}, {{"launch().idle", {1}}, {"accesses(block=1, thread=3).requests", {0}}}},
        {"vector-add", {"n=7", "guard=off"}, {{"stores(c).overruns", {1}}, {"stores(c, block=1, thread=3).overruns", {1}}}},
        {"vector-add", {"n=1000", "threads=256", "inputs=i-and-2i"},
         {{"launch().blocks", {4}}, {"launch().idle", {24}}, {"c", series(1000, 0, 3)}}},
        {"grids-2d", {}, {{"launch().blocks", {4}}, {"launch().threads", {16}}, {"stores(m).elements", {16}},
                          {"stores(m).lanes", {16}}, {"m[14]", {32}}}},
        {"grids-2d", {"rows=5", "cols=7", "side=4"},
         {{"launch().blocks", {4}}, {"launch().idle", {29}}, {"stores(m).elements", {35}}}},
        {"grids-2d", {"three_d=on"}, {{"stores(box).elements", {16}}, {"box[15]", {311}}}},
        {"divergence", {"threads=128"}, {{"launch().warps", {4}}, {"launch().divergent_branches", {4}}}},
        {"divergence", {"threads=128", "condition=t / 32 % 2"},
         {{"launch().divergent_branches", {0}}, {"y[31]", {131}}, {"y[32]", {64}}}},
        {"divergence", {"threads=128", "condition=t / 32 % 2"}, {{"launch().divergent_branches", {2}}}, "wave64"},
        {"blocks-and-sms", {"threads=256"}, {{"launch().resident", {8}}}, "h100"},
    })));
}

TEST_CASE("the lessons that are whole programs give their values", "[curriculum]") {
    check_taught(GENERATE(values<TaughtRun>({
        {"host-and-device", {}, {{"launch().blocks", {3}}, {"launch().warps", {6}}, {"launch().idle", {4}},
                                 {"output().numbers", series(20, 10, 2)}, {"calls().failed", {0}}}},
        {"host-and-device", {"x_pointer=h_x"}, {{"findings('host-pointer').count", {1}}}},
        {"host-and-device", {"copy_back=x"}, {{"output().numbers", series(20, 10, 0)}, {"calls().failed", {0}}}},
        {"host-and-device", {"gpu=off", "error_check=off"},
         {{"output().numbers", series(20, 10, 0)}, {"calls().count", {8}}, {"calls().failed", {8}},
          {"calls('cudaMalloc').error", {100}}, {"calls('cudaMemcpy').error", {100}},
          {"calls('cudaLaunchKernel').error", {100}}, {"calls('cudaFree').error", {100}}}},
        {"unified-memory", {}, {{"output().numbers", series(20, 10, 2)}, {"calls('cudaMemcpy').count", {0}}}},
    })));
}

TEST_CASE("the lessons on memory give their values", "[curriculum]") {
    check_taught(GENERATE(values<TaughtRun>({
        {"memory-spaces", {}, {{"out", {10, 10, 10, 10, 50, 50, 50, 50}}}},
        {"memory-spaces", {"fillers=block 0"}, {{"findings('uninitialized').threads", {4}}, {"out[4] == 10", {0}}}},
        {"memory-spaces", {"meet=on"}, {{"out[0]", {60}}}},
        {"coalescing", {}, {{"load(in).sectors", {8}}, {"loads(in).sectors - loads(in).ideal", {32}}}},
        {"coalescing", {"stride=1"}, {{"load(in).sectors", {4}}, {"load(in).lines", {1}}}},
        {"coalescing", {"stride=32"}, {{"load(in).sectors", {32}}, {"load(in).lines", {32}}}},
        {"coalescing", {"stride=1"}, {{"load(in).sectors", {1}}, {"load(in).used", {100}}}, "chalkboard"},
        {"coalescing", {"stride=4"}, {{"load(in).sectors", {4}}, {"load(in).used", {25}}}, "chalkboard"},
        {"gather", {"picks=7 2 11 5"}, {{"load(in).sectors", {3}}, {"load(in).used", {33.3333}}, {"out", {7, 2, 11, 5}}}},
        {"gather", {"picks=0 8 16 24"}, {{"load(in).sectors", {4}}, {"load(in).used", {25}}}},
        {"gather", {"picks=0 13 26 7 20 1 14 27 8 21 2 15 28 9 22 3 16 29 10 23 4 17 30 11 24 5 18 31 12 25 6 19"},
         {{"load(in).elements", {32}}, {"load(in).sectors", {4}}}, "h100"},
        {"gather", {"scatter=on"}, {{"load(in).sectors", {1}}, {"store(out).sectors", {4}}}},
        {"aos-vs-soa", {}, {{"load(p).stride", {28}}, {"load(p).sectors", {28}}, {"out[2]", {29.4}}}},
        {"aos-vs-soa", {"layout=arrays"}, {{"load(mass).stride", {4}}, {"load(mass).sectors", {4}}, {"out[2]", {29.4}}}},
        {"bank-conflicts", {"stride=0"}, {{"load(s).passes", {1}}}},
        {"bank-conflicts", {"stride=1"}, {{"load(s).passes", {1}}}},
        {"bank-conflicts", {"stride=2"}, {{"load(s).passes", {2}}}},
        {"bank-conflicts", {"stride=3"}, {{"load(s).passes", {1}}}},
        {"bank-conflicts", {"stride=4"}, {{"load(s).passes", {4}}}},
        {"bank-conflicts", {"stride=32"}, {{"load(s).passes", {32}}}},
    })));
}

TEST_CASE("the lessons on matrices give their values", "[curriculum]") {
    check_taught(GENERATE(values<TaughtRun>({
        {"broadcast", {}, {{"out", {0, 1, 1, 2}}, {"launch().threads", {9}}, {"launch().idle", {5}}}},
        {"broadcast", {"n=3"}, {{"out", {0, 1, 2, 1, 2, 3, 2, 3, 4}}}},
        {"tensor-add", {}, {{"launch().threads / launch().blocks", {256}}}},
        {"matmul", {}, {{"A", {1, 2, 3, 4}}, {"B", {5, 6, 7, 8}}, {"C", {19, 22, 43, 50}}}},
        {"matmul", {"M=3", "K=4", "b_values=tenths"},
         {{"C", {5, 6, 11.4, 14, 17.8, 22}}, {"load(A, block=0, thread=0, skip=3).index", {3}},
          {"load(B, block=0, thread=0, skip=3).index", {6}}}},
        {"matmul", {"M=3", "K=4", "b_values=tenths", "swap=on"}, {{"C", {5, 6, 11.4, 14, 17.8, 22}}}},
        {"matmul", {"M=32", "K=32", "N=32", "side=32"}, {{"load(A).sectors", {1}}, {"load(B).sectors", {4}}}, "h100"},
        {"matmul", {"M=32", "K=32", "N=32", "side=32", "swap=on"},
         {{"load(A).sectors", {32}}, {"load(B).sectors", {1}}}, "h100"},
    })));
}

TEST_CASE("the lessons on working together give their values", "[curriculum]") {
    check_taught(GENERATE(values<TaughtRun>({
        {"barriers", {}, {{"y", series(8, 8, -1)}}},
        {"barriers", {"barrier=none"}, {{"findings('race').count", {1}}}},
        {"barriers", {"barrier=in-a-branch"}, {{"findings('barrier-divergence').count", {1}}}},
        {"barriers", {"plan=two-blocks"}, {{"findings('race').count", {1}}}},
        {"barriers", {"plan=two-kernels"}, {{"findings().count", {0}}, {"y", series(8, 8, -1)}}},
        {"tiled-matmul", {"version=plain"}, {{"loads(A).lanes + loads(B).lanes", {1024}}}},
        {"tiled-matmul", {"T=2"}, {{"loads(A).lanes + loads(B).lanes", {512}}}},
        {"tiled-matmul", {"T=4"}, {{"loads(A).lanes + loads(B).lanes", {256}}}},
        {"tiled-matmul", {"T=8"}, {{"loads(A).lanes + loads(B).lanes", {128}}}},
        {"tiled-matmul", {"version=no-barrier-1"}, {{"findings('race').count > 0", {1}}}},
        {"tiled-matmul", {"version=no-barrier-2"}, {{"findings('race').count > 0", {1}}}},
        {"transpose", {}, {{"load(in).sectors", {4}}, {"store(out).sectors", {32}}}},
        {"transpose", {"version=tile"}, {{"store(out).sectors", {4}}, {"load(tile).passes", {32}}}},
        {"transpose", {"version=padded"}, {{"store(out).sectors", {4}}, {"load(tile).passes", {1}}}},
        // Six splits are left: the five rounds that have fewer than 32 pairs, and thread 0's store.
        {"reduction", {"version=1"}, {{"sum[0] - sum(x)", {0}}, {"sum[0]", {800}}, {"launch().divergent_branches", {48}}}},
        {"reduction", {"version=2"}, {{"sum[0]", {800}}, {"launch().divergent_branches", {6}},
                                      {"load(s, line=11, warp=0, skip=4).passes", {8}}}},
        {"reduction", {"version=3"}, {{"sum[0]", {800}}, {"launch().divergent_branches", {6}},
                                      {"accesses(s).passes - accesses(s).requests", {0}}}},
        {"reduction", {"version=4"}, {{"sum[0]", {800}}, {"launch().divergent_branches", {6}},
                                      {"accesses(s).passes - accesses(s).requests", {0}}, {"launch().threads", {128}}}},
    })));
}
// clang-format on
