#include <catch2/catch_test_macros.hpp>

#include "tests/sim/analysis/verdicts.hpp"
#include "tests/support/support.hpp"

using namespace warpchalk;
using namespace warpchalk::testing;

TEST_CASE("a barrier is missed by going round it, not by returning") {
    const std::string kind = "barrier-divergence";
    const std::string block = "grid = 1, block = 48";
    const std::string s = "__shared__ int s[64];\n";
    check_in_both_builds({
        {"early return", s + "if (i >= n) return;\ns[t] = t;\n__syncthreads();\nout[i] = s[t ^ 1];"},
        {"early return that stores first",
         s + "if (t >= 20) {\nout[t] = -1;\nreturn;\n}\ns[t] = t;\n__syncthreads();\nout[t] = s[t ^ 1];",
         "",
         {},
         block},
        {"guard to the end", s + "if (i < n) {\ns[t] = t;\n__syncthreads();\nout[i] = s[t ^ 1];\n}"},
        {"whole blocks skip it", s + "s[t] = t;\nif (blockIdx.x == 0) __syncthreads();\nif (i < n) out[i] = s[t];"},
        {"return from a loop",
         "for (int j = 0; j < n; ++j) {\nif (j == t) {\nout[t] = j;\nreturn;\n}\n__syncthreads();\n}",
         "",
         {},
         block},
        {"inside a guard",
         s + "if (t < 20) {\ns[t] = t;\n__syncthreads(); //!\n}\nout[t] = t < 20 ? s[t ^ 1] : -1;",
         kind,
         {"Only 20 of the 48", "Threads 20 to 47 miss it"},
         block},
        {"then one thread's store",
         "if (t < 32) {\nout[t] = 1;\n__syncthreads(); //!\n}\nif (t == 0) raw[0] = out[5];",
         kind,
         {"32 to 47"},
         block},
        {"if and else",
         "if (t < 32) {\nout[t] = 1;\n__syncthreads(); //!\nraw[t] = out[47 - t];\n} else {\natomicAdd(&out[t], "
         "2);\n__syncthreads(); //!\n}",
         kind,
         {"other barrier"},
         block},
        {"and then the next",
         "if (t < 8) {\nout[t] = 1;\n__syncthreads(); //!\n}\nraw[t] = 1;\n__syncthreads();\nout[t] = raw[47 - t];",
         kind,
         {"other barrier"},
         block},
        {"uneven loop",
         "int sum = 0;\nfor (int j = t; j < n; j += 32) {\nsum += in[j];\n__syncthreads(); //!\n}\nout[t] = sum;",
         kind,
         {"16 to 31", "same number of trips"},
         "grid = 1, block = 32"},
        {"break",
         "int j = 0;\nfor (; j < n; ++j) {\nif (j == t) break;\n__syncthreads(); //!\n}\nout[t] = j;",
         kind,
         {},
         block},
        {"inside a tree's if",
         "for (int d = n / 3; d > 0; d /= 2) {\nif (t < d) {\nout[t] += out[t + d];\n__syncthreads(); //!\n}\n}",
         kind,
         {},
         block},
        {"in a function that some call",
         "if (t < 9) wait(out);\nraw[t] = 1;",
         kind,
         {},
         block,
         48,
         "__device__ void wait(int* p) {\np[threadIdx.x] = 1;\n__syncthreads(); //!\n}"},
        {"in a function that some leave",
         "wait(out, 9);\nraw[t] = 1;",
         kind,
         {},
         block,
         48,
         "__device__ void wait(int* p, int n) {\nif (threadIdx.x >= n) return;\np[threadIdx.x] = 1;\n__syncthreads(); "
         "//!\n}"},
        {"in a function after a return",
         "if (i >= n) return;\nwait();\nout[i] = 1;\nwait();",
         "",
         {},
         "grid = 2, block = 32",
         48,
         "__device__ void wait() { __syncthreads(); }"},
    });
}

TEST_CASE("masks, and values from lanes that take no part") {
    const std::string kind = "warp-sync";
    const std::string warp = "grid = 1, block = 32";
    const std::string twenty =
        "int v = in[t];\nunsigned m = __ballot_sync(~0U, t < n);\nif (t < n) for (int d = 16; d > 0; d /= 2) {\n";
    const std::string finish = "\n}\nif (t == 0) out[0] = v;";
    check_in_both_builds({
        {"whole warp", twenty + "v += __shfl_down_sync(m, v, d);" + finish, "", {}, warp, 32},
        {"idle lanes", twenty + "v += __shfl_down_sync(m, v, d); //!" + finish, kind, {"takes no part"}, warp, 20},
        {"idle lanes, guarded",
         twenty + "int u = __shfl_down_sync(m, v, d);\nif (t + d < n) v += u;" + finish,
         "",
         {},
         warp,
         20},
        {"idle lanes, guarded maximum",
         twenty + "int u = __shfl_down_sync(m, v, d);\nif (t + d < n && u > v) v = u;" + finish,
         "",
         {},
         warp,
         20},
        {"garbage that never reaches lane 0",
         "int v = in[t];\nif (t < 16) for (int d = 8; d > 0; d /= 2) {\nv += __shfl_down_sync(0xffff, v, d);" + finish,
         "",
         {},
         warp},
        {"short block",
         "double v = in[t];\nfor (int d = 16; d > 0; d /= 2) {\nv += __shfl_down_sync(~0U, v, d); //!" + finish,
         kind,
         {"does not exist"},
         "grid = 1, block = 20"},
        {"omits the caller",
         "int v = __shfl_xor_sync(0xffff, t, 1); //!\nout[t] = __shfl_xor_sync(0xffff, v, 2);",
         kind,
         {"thread 16", "0x0000ffff", "the same happens"},
         warp},
        {"names lanes that skip it",
         "int v = 0;\nif (t < 8) v = __ballot_sync(~0U, in[t] > 2); //!\nout[t] = v;",
         kind,
         {"lanes 8 to 31"},
         warp},
        {"names lanes that returned",
         "if (t >= 8) { out[t] = 0; return; }\nraw[t] = __ballot_sync(~0U, in[t] > 2);",
         "",
         {},
         warp},
        {"both sides make the call",
         "if (t < 8) { out[t] = 1; __syncwarp(); } else { raw[t] = 2; __syncwarp(); }",
         "",
         {},
         warp},
        {"a mask for each half", "out[t] = __shfl_xor_sync(t < 16 ? 0xffff : 0xffff0000, t, 1);", "", {}, warp},
        {"masks that differ", "out[t] = __shfl_sync(1U << t | 1, t, 0); //!", kind, {"same mask"}, warp},
    });
}

TEST_CASE("a launch that cannot end is reported at its loop") {
    const std::string kind = "no-progress";
    const std::string block = "grid = 1, block = 48";
    const std::vector<Suspect> suspects{
        {"flag behind a barrier",
         "if (t == 40)\nwhile (atomicAdd(out, 0) == 0) {} //!\n__syncthreads();\nif (t == 0) atomicExch(out, 1);",
         kind,
         {"can never end", "Thread 40 keeps", "threads 0 to 39 and 41 to 47 wait at this barrier"},
         block},
        {"lock never released",
         "while (atomicCAS(out, 0, 1) != 0) {} //!\nraw[t] = 1;",
         kind,
         {"can never end", "lock"},
         block},
        {"counter that never gets there",
         "for (unsigned j = 0; j != n + 1; j += n) { //!\nout[t] += j;\nfor (int q = 0; q < n; ++q)\nout[t] ^= "
         "in[q];\n}",
         kind,
         {"still running"},
         block},
        {"inner loop",
         "for (int q = 0; q < n; ++q) {\nint d = in[q];\nwhile (d < n) { //!\nout[t] += in[d];\nd *= "
         "2;\n__syncthreads();\n}\n}",
         kind,
         {},
         block},
        {"loop round a call",
         "for (unsigned j = 0; j != n + 1; j += n) //!\nwork(out + t, j);",
         kind,
         {},
         block,
         48,
         "__device__ __noinline__ void work(int* p, int j) {\n*p += j;\n*p *= 3;\n}"},
    };
    for (const u64 limit : {1'000'000U, 1'000'037U}) check_in_both_builds(suspects, {.instruction_limit = limit});
}
