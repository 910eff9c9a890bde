#include <catch2/catch_test_macros.hpp>

#include "tests/sim/analysis/verdicts.hpp"

using namespace warpchalk;
using namespace warpchalk::testing;

namespace {

const std::string bad_number = "arithmetic";
const std::string two_blocks = "grid = 2, block = 24";

Suspect with_helpers(Suspect suspect, std::string helpers) {
    suspect.helpers = std::move(helpers);
    return suspect;
}

// The launch has one thread for each element, and `f` is `out` as floats.
void check_numbers(std::vector<Suspect> suspects, const std::string& launch = two_blocks,
                   const RunControl& control = {}) {
    for (Suspect& suspect : suspects) {
        suspect.launch = launch;
        suspect.body = "float* f = (float*)out;\n" + suspect.body;
        check_verdict(suspect, simulate(record_suspect(suspect, {.build = Build::optimised}), control));
    }
}

}  // namespace

TEST_CASE("an integer division by zero is reported where it is made, once it is used") {
    check_numbers({
        {"quotient",
         "int parts = in[i] % 16;\nout[i] = n / parts; //!",
         bad_number,
         {"`n / parts`", "`n` is 48 and `parts` is 0", "3 threads", "Test `parts`"}},
        {"wide remainder", "size_t r = size_t(n) % in[i]; //!\nif (r > 2) out[i] = 1;", bad_number, {"used here"}},
        {"guarded or dropped", "int q = n / in[i];\nout[i] = in[i] != 0 ? q : 0;\nif (in[i] > 0) out[i] += 9 % in[i];"},
        {"after a refused read", "out[i] = n / (in[i + 1]); //!", "out-of-bounds"},
    });
}

TEST_CASE("signed overflow is an error, and unsigned wrapping is meant") {
    check_numbers({
        {"product",
         "int w = in[i] * 2000, d = w + 1;\nlong long area = w * d; //!\nout[i] = area >> 8;",
         bad_number,
         {"`w` is 48000 and `d` is 48001", "-1990919296", "(long long)w * d"}},
        {"sum",
         "int sum = 0;\nfor (int k = 0; k < n; ++k)\nsum += in[k] << 22; //!\nout[i] = sum;",
         bad_number,
         {"Give `sum` a wider type"}},
        {"64 bits",
         "long long p = 1;\nfor (int k = 1; k <= in[i]; ++k) p *= k; //!\nout[i] = p % 7;",
         bad_number,
         {"`k` is 21", "`long long`"}},
        {"printed", "if (i == 3) printf(\"%d\", in[i] * 1000000000); //!", bad_number},
        {"shuffled", "int v = 1 << 30;\nv += __shfl_xor_sync(0xffffff, v + in[0], 1); //!\nout[i] = v;", bad_number},
        with_helpers({"result of a call", "out[i] = factorial(in[i] % 16);", bad_number, {"`m` is 13"}},
                     "__device__ int factorial(int m) { return m < 2 ? 1 : m * factorial(m - 1); } //!"),
        {"below the least", "int least = -2147483647 - 1 + in[0];\nout[i] = least - 1; //!", bad_number},
        {"masks of lanes",
         "int lane = in[i] % 32, bit = 1 << lane, rest = bit;\nint below = (1 << lane) - 1;\nint also = bit - 1;\n"
         "int lowest = rest & -rest;\nrest &= rest - 1;\nout[i] = below ^ also ^ lowest ^ rest;"},
        {"leading out of bounds",
         "int slot = in[i] * 50000021 % n;\natomicAdd(&out[slot], 1); //!",
         "out-of-bounds",
         {"`in[i] * 50000021`", "Widen an operand"}},
        with_helpers(
            {"meant",
             "unsigned h = 2166136261u;\nfor (int k = 0; k < n; ++k) h = (h ^ in[k]) * 16777619 + i * 3;\n"
             "h += mix(i) * 77777 + threadIdx.x * 2000000000 + (unsigned)in[i] * 2000000000;\n"
             "unsigned long long g = h * 0x9e3779b97f4a7c15ull;\nint far = 0x7fffffff + in[0], sum = far + n;\n"
             "if (far != 0x7fffffff && sum < 5) h = 0;\nout[i] = h + (g >> 40);\natomicAdd(&raw[i], 0 * "
             "atomicExch(&raw[i], far) + far);"},
            "__device__ unsigned mix(int x) { return x * 2654435761u; }"),
    });
}

TEST_CASE("an infinity or a NaN that a kernel makes is reported if it is stored or printed") {
    check_numbers({
        {"exponential",
         "float x = in[i] * 4;\nfloat e = expf(x); //!\nf[i] = e / (e + 1);",
         bad_number,
         {"`expf(x)`", "`x` is 92", "as NaN", "subtract the largest"}},
        {"logarithm", "f[i] = logf(in[i]); //!", bad_number, {"minus infinity", "not defined"}},
        {"root of a double", "f[i] = sqrt(3.0 - in[i]); //!", bad_number, {"is -1", "NaN"}},
        {"zero by zero", "float count = in[i];\nf[i] = count / count; //!", bad_number, {"divides by zero"}},
        {"two masks",
         "float top = in[i] < 2 ? -1 / 0.0f : 1, s = in[i] < 9 ? -1 / 0.0f : 0;\nf[i] = expf(s - top); //!",
         bad_number,
         {"`s - top`", "-FLT_MAX"}},
        {"narrowed", "double big = 1e38 * in[i];\nf[i] = big; //!", bad_number, {"converts 4e+38"}},
        {"through shared memory and a shuffle",
         "__shared__ float s[24];\ns[t] = 1.0f / in[i]; //!\n__syncthreads();\n"
         "float v = __shfl_xor_sync(0xffffff, s[23 - t], 1);\nif (t == 22) f[i] = v;",
         bad_number,
         {"Block 0, thread 0", "out[22]"}},
        {"printed", "printf(\"%d %f\", i, 1.0f / in[i]); //!", bad_number, {"is printed"}},
        {"added up atomically", "atomicAdd(f, 1e37f * (1 + in[0])); //!", bad_number, {"too large"}},
        {"meant",
         "float inf = __int_as_float(0x7f800000), x = in[i] * -4, r = 1.0f / in[i];\n"
         "float sigmoid = 1 / (1 + expf(-x)), tested = isinf(r) ? 0 : r;\n"
         "float least = fminf(r, 2) + (r > 1e30f ? 0 : r) + (i == 6 ? -x / 0.0f : 0);\n"
         "f[i] = sigmoid + tested + least + (i % 3 == 0 ? inf : i % 3 == 1 ? nanf(\"\") : logf(inf));"},
    });
}

TEST_CASE("halves, pairs and tensor cores make infinities too") {
    const std::string headers = "#include <cuda_fp16.h>\n#include <cuda_bf16.h>";
    check_numbers({
        with_helpers({"half",
                      "half h = __int2half_rn(in[i] * 10);\n((half*)out)[i] = h * h; //!",
                      bad_number,
                      {"`h * h`", "65504"}},
                     headers),
        with_helpers({"pair",
                      "half2 p = __floats2half2_rn(1, in[i] * 2000); //!\n((half2*)out)[i] = __habs2(p) - p;",
                      bad_number,
                      {"half"}},
                     headers),
        with_helpers({"bfloat16",
                      "nv_bfloat16 b = __int2bfloat16_rn(in[i]);\nf[i] = b / b; //!",
                      bad_number,
                      {"divides by zero"}},
                     headers),
        with_helpers({"the finite half, and supplied ones",
                      "half2 p = __floats2half2_rn(1, in[i] * 2000);\nhalf mask = __float2half(-1 / 0.0f);\n"
                      "((half*)out)[i] = i % 2 ? __low2half(p) + hexp(mask) : hexp(-mask) * __int2half_rn(2);"},
                     headers),
    });
    check_numbers(
        {{"tensor core",
          "unsigned a = 0x5c005c00 + in[0], d0 = 0, d1 = 0;\n"
          "asm(\"mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%2}, {%2}, {%0,%1};\" : \"+r\"(d0), "
          "\"+r\"(d1) : \"r\"(a)); //!\nout[t] = d0;",
          bad_number,
          {"multiplies matrices"}}},
        "grid = 1, block = 32");
}

TEST_CASE("a bad number in the middle of a large grid is found, on any number of cores") {
    const std::string slot = "__device__ float cells[8192 * 64];";
    for (const u32 jobs : {1U, 3U})
        check_numbers(
            {with_helpers({"zero divisor", "cells[i] = n / (i - 300000); //!", bad_number, {"Block 4687, thread 32"}},
                          slot),
             with_helpers({"in place",
                           "float x = cells[i];\ncells[i] = (x + 1) / (x + (i - 300000)); //!",
                           bad_number,
                           {"Block 4687, thread 32", "is 1 and"}},
                          slot),
             with_helpers({"beside masks",
                           "cells[i] = t < 8 ? -1 / 0.0f : sqrtf(abs(i - 300000) - 0.5f); //!",
                           bad_number,
                           {"Block 4687, thread 32"}},
                          slot),
             with_helpers({"only masks", "cells[i] = cells[i] + (t < 8 ? -1 / 0.0f : 1);"}, slot)},
            "grid = 8192, block = 64", {.jobs = jobs});
}
