// Outputs are compared by their types, alike against a reference and against a handout's answers.
#include <fmt/format.h>

#include "tests/grading/teacher.hpp"

using namespace warpchalk::testing;

namespace {

// Statements for thread i, and words of the reason for which the wrong one fails.
struct TypedOutput {
    std::string type, declarations, right, also_right, wrong, reason;
};

std::string typed_kernel(const TypedOutput& row, const std::string& statement) {
    return fmt::format("{}\n__global__ void k({}* y) {{ int i = threadIdx.x; {} }}\n", row.declarations, row.type,
                       statement);
}

void write_typed_exercise(const User& user, const TypedOutput& row) {
    user.write("hw/exercise.toml", "task = ''\noutputs = ['y']\nschedules = []");
    user.write("hw/scenario.toml",
               "buffer = [{name = 'y', size = 8}]\nlaunch = [{kernel = 'k', grid = 1, block = 8, args = ['y']}]");
    user.write("hw/kernel.cu", typed_kernel(row, ""));
    user.write("hw/reference.cu", typed_kernel(row, row.right));
    user.write("right.cu", typed_kernel(row, row.also_right));
    user.write("wrong.cu", typed_kernel(row, row.wrong));
}

}  // namespace

TEST_CASE("integers are compared exactly, and floats at the scale of their buffer", "[outputs]") {
    const TypedOutput row = GENERATE(values<TypedOutput>({
        {"int2", "", "y[i] = {i, 2000000};", "y[i].x = i, y[i].y = 2000000;", "y[i] = {i, 2000001};",
         "y[0].y is 2000001, and should be 2000000."},
        {"unsigned long long", "", "y[i] = ~0ull - i;", "y[i] = -1ll - i;", "y[i] = ~0ull;",
         "should be 18446744073709551614."},
        {"long long", "", "y[i] = -(1ll << 62) - i;", "y[i] = -i - (1ll << 62);", "y[i] = -(1ll << 62);",
         "should be -4611686018427387905."},
        {"__int128", "", "y[i] = (__int128)i << 64;", "y[i] = (__int128)i << 32 << 32;", "y[i] = 0;", "y[1] is 0"},
        {"P", "struct P { char c; double d[2]; int n; };", "y[i].c = i; y[i].d[0] = y[i].d[1] = 3; y[i].n = 1 << 30;",
         "memset(y + i, 7, sizeof(P)); y[i].c = i; y[i].d[0] = y[i].d[1] = 3.00001; y[i].n = 1 << 30;",
         "y[i] = {(char)i, {3, 3}, (1 << 30) + 1};", "y[0].n is 1073741825"},
        {"B", "struct B { unsigned low : 3, high : 29; };", "y[i] = {1, 2};", "y[i] = B{1, 2};", "y[i] = {1, 3};",
         "8 of the 8 numbers"},
        {"float", "", "y[i] = i == 7 ? 5 : i * 1e-10f;", "y[i] = i == 7 ? 5 : i * 1e-10f + 1e-16f;",
         "y[i] = i == 7 ? 5 : 0;", "y[1] is 0, and should be 1e-10."},
        {"float", "", "y[i] = i * 1000;", "y[i] = i * 1000 + 5e-6f;", "y[i] = i * 1000 + 5e-5f;", "y[0] is 5e-05"},
        {"double", "", "y[i] = (i - 1) / 0.0;", "y[i] = i == 1 ? nan(\"\") : (i - 1) / 0.0;", "y[i] = 1 / 0.0;",
         "y[0] is inf, and should be -inf. Block 0, thread 0 wrote it last. 2 of the 8"},
        {"__half2", "#include <cuda_fp16.h>", "y[i] = __floats2half2_rn(i, 0.f);", "y[i] = __floats2half2_rn(i, -0.f);",
         "y[i] = __floats2half2_rn(i, 0.5f);", "y[0].y is 0.5, and should be 0."},
        {"__nv_bfloat16", "#include <cuda_bf16.h>", "y[i] = i * 1e-20f;", "y[i] = i ? i * 1e-20f : -0.f;",
         "y[i] = 0.f;", "y[1] is 0"},
    }));
    CAPTURE(row.type, row.wrong);
    const User user;
    write_typed_exercise(user, row);
    user.run("warpchalk new out --from hw --handout", 0);
    user.run("warpchalk check out right.cu", 0);
    for (const char* folder : {"hw", "out"}) {
        user.run(fmt::format("warpchalk grade {} wrong.cu --no-feedback --json marks.json", folder), 1);
        CHECK_THAT(text_of(user.read_json("marks.json")["students"][0]["criteria"][0], "reason"),
                   ContainsSubstring(row.reason));
    }
}

TEST_CASE("a version-1 handout's integers are as exact as it stored them", "[outputs]") {
    const User user;
    write_typed_exercise(user, {"long2", "", "", "y[i] = {(1ll << 60) + 1, 2000000};", "y[i] = {1ll << 60, 2000001};"});
    std::string numbers;
    for (int i = 0; i < 8; ++i) numbers += "1.15292150460684698e+18, 2000000, ";
    user.write("hw/answers.toml", "format = 1\n[[input]]\ny = [" + numbers + "]");
    user.run("rm hw/reference.cu && warpchalk check hw right.cu", 0);
    user.run("warpchalk check hw wrong.cu", 1);
}
