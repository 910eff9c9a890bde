#include <catch2/catch_test_macros.hpp>

#include "tests/sim/analysis/verdicts.hpp"
#include "tests/support/support.hpp"

using namespace warpchalk;
using namespace warpchalk::testing;

TEST_CASE("a condition counts as one branch, however it is compiled", "[conditions]") {
    struct Row {
        std::string body;  // For one warp, with in[t] == t and n == 48.
        u64 branches, divergent;
    };
    const std::vector<Row> rows{
        {"if (t < 20 && in[t] < 10) out[t] = 1;", 1, 1},
        {"if (t < 20 && in[t] > n) out[t] = 1;", 1, 0},
        {"if (t < 20 && in[t] < n) out[t] = 1;", 1, 1},
        {"if (t < 20 || in[t] < n) out[t] = 1;", 1, 0},
        {"if (t < 20 ||\nin[t] > n) out[t] = 1;", 1, 1},
        {"if (t < 20 && (in[t] < 5 || in[t + 1] > 9)) out[t] = 1;", 1, 1},
        {"if ((t < 20 && in[t] < 5) || in[t + 1] > 0) out[t] = 1;", 1, 0},
        {"if (t < 20 ? in[t] < n : out[t] == 0) raw[t] = 1;", 1, 0},
        {"bool near = t < 20 && in[t] < 10;\nif (near) out[t] = 1;", 1, 1},
        {"if (t < 20)\nif (in[t] < 10) out[t] = 1;", 2, 2},
        {"if (t < 20) if (in[t] < 10) out[t] = 1;", 2, 2},
        {"int j = t;\nwhile (j < 40 && in[j] < 36) j += 20;\nout[t] = j;", 3, 1},
    };
    for (const Row& row : rows) {
        for (const Build build : {Build::as_written, Build::optimised}) {
            CAPTURE(row.body, name_of(build));
            const Suspect suspect{.body = row.body, .launch = "grid = 1, block = 32"};
            const Counts counts = simulate(record_suspect(suspect, {.build = build})).launches.at(0).counts;
            CHECK(counts.branches == row.branches);
            CHECK(counts.divergent_branches == row.divergent);
        }
    }
}

TEST_CASE("a guard on rows and columns diverges as the textbooks say", "[conditions]") {
    const Recording recording = record_inline(
        "__global__ void k(float* P, int w, int h) {\n"
        "int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;\n"
        "if (col < w && row < h) P[row * w + col] = 1;\n}",
        "buffer = [{name = 'P', size = [62, 76]}]\n"
        "launch = [{kernel = 'k', grid = [5, 4], block = [16, 16], args = ['P', 76, 62]}]",
        {.build = Build::as_written});
    const Counts counts = simulate(recording).launches.at(0).counts;
    CHECK(counts.branches == 160);
    CHECK(counts.divergent_branches == 31);
}
