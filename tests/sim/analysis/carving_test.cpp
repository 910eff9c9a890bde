#include <catch2/catch_test_macros.hpp>

#include "tests/sim/analysis/verdicts.hpp"

using namespace warpchalk;
using namespace warpchalk::testing;

namespace {

// One block of 32 threads, with room for `ints` in `pool`.
void check_carving(Suspect suspect, int ints) {
    suspect.launch = "grid = 1, block = 32, shared = " + std::to_string(4 * ints);
    suspect.body = "extern __shared__ int pool[];\n" + suspect.body;
    check_verdict(suspect, simulate(record_suspect(suspect, {.build = Build::optimised})));
}

}  // namespace

TEST_CASE("carved arrays overlap where one destroys what is later read through another") {
    const std::string kind = "out-of-bounds";
    const std::string use = "\n__syncthreads();\nout[t] = a[31 - t] + b[t % 8];";
    check_carving(
        {"placed by the wrong length",
         "int *a = pool, *b = pool + n / 6;\na[t] = in[t];\n__syncthreads();\nif (t < 8) b[t] = -1 - t; //!" + use,
         kind,
         {"`b` overlaps `a`", "`pool + n / 6`, which is a[8]", "`a + 32`", "8 threads"}},
        40);
    check_carving({"in place of the race",
                   "int *a, *b;\na = pool;\nb = a + 31;\na[t] = in[t];\nb[t] = -1 - t; //!" + use,
                   kind,
                   {"b[0]", "a[31]"}},
                  64);
    check_carving({"bytes for elements",
                   "int used = 0;\nchar* bytes = (char*)pool;\nint* a = (int*)(bytes + used);\nused += 32;\n"
                   "float* b = (float*)(bytes + used);\na[t] = in[t];\n__syncthreads();\nb[t] = 0.5f * t; //!" +
                       use,
                   kind,
                   {"(float*)(a + 32)"}},
                  64);
    check_carving({"two extern arrays",
                   "extern __shared__ float b[];\npool[t] = in[t];\nb[t] = 0.5f + t; //!\nout[t] = pool[t] + b[t];",
                   kind,
                   {"`b` overlaps `pool`", "one and the same"}},
                  64);
    Suspect helped{
        "through a helper and an atomic",
        "int *a = pool, *b = pool + 4;\nif (t < 8) a[t] = 0;\n__syncthreads();\nfill(b, in);\n__syncthreads();\n"
        "atomicAdd(a + b[t] % 4, 1);\n__syncthreads();\nif (t < 8) out[t] = a[t];",
        kind};
    helped.helpers = "__device__ void fill(int* to, const int* from) { to[threadIdx.x] = from[threadIdx.x] + 1; } //!";
    check_carving(helped, 40);
}

TEST_CASE("reuse of dynamic shared memory, and views of one array, are legal") {
    const std::string sync = "\n__syncthreads();\n";
    check_carving(
        {"reuse", "int* a = pool;\nfloat* b = (float*)pool;\nfor (int k = 0; k < 2; ++k) {\na[t] = in[t] + k;" + sync +
                      "int v = a[31 - t];" + sync + "b[t] = v;" + sync + "out[t] += b[t / 2];" + sync + "}"},
        32);
    check_carving({"a centre within its halo",
                   "int *tile = pool, *centre = tile + 1;\ntile[t] = 0;\nif (t < 2) tile[32 + t] = 0;" + sync +
                       "centre[t] = in[t];" + sync + "out[t] = tile[t] + centre[t] + tile[t + 2];"},
                  34);
    check_carving({"rows", "int *row = pool + t / 8 * 8, *last = pool + 24;\npool[t] = in[t];" + sync +
                               "row[t % 8] = 2 * t + 1;" + sync + "if (t < 8) last[t] = -t;" + sync +
                               "out[t] = pool[31 - t] + last[t % 8] + row[0];"},
                  32);
    check_carving({"halves that take turns",
                   "int *from = pool, *to = pool + 32;\nfrom[t] = in[t];\nfor (int k = 0; k < 3; ++k) {" + sync +
                       "to[t] = from[t] + from[t / 2];\nint* kept = from;\nfrom = to;\nto = kept;\n}" + sync +
                       "out[t] = from[t] + pool[t];"},
                  64);
    check_carving({"cleared whole, and then in parts", "int *a = pool, *b = pool + 32;\npool[t] = pool[t + 32] = 0;" +
                                                           sync + "a[t] = t;\nb[t] = in[t];" + sync +
                                                           "out[t] = a[31 - t] + b[31 - t] + pool[2 * t];"},
                  128);
}
