#include "cuda/toolchain/nvrtc/nvrtc.hpp"

#include <unistd.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "cuda/toolchain/compiler_log.hpp"
#include "cuda/toolchain/toolkit.hpp"
#include "tests/support/support.hpp"

using namespace warpchalk;
using Catch::Matchers::ContainsSubstring;

namespace {

KernelRequest request_for(std::string text, std::vector<std::string> names = {}) {
    return {.source = {.name = "kernel.cu", .text = std::move(text)}, .names = std::move(names)};
}

SourceError compile_error_of(const KernelRequest& request) {
    try {
        compile_kernel(request);
    } catch (const SourceError& error) {
        return error;
    }
    throw std::logic_error("it compiled");
}

}  // namespace

TEST_CASE("the toolkit's programs are where the build said") {
    CHECK(access(toolkit().nvcc.c_str(), X_OK) == 0);
    CHECK(access(toolkit().host_compiler.c_str(), X_OK) == 0);
    CHECK(access((toolkit().include_folders.front() + "/cuda_runtime.h").c_str(), R_OK) == 0);
}

TEST_CASE("the optimised build carries the as-written one for its names") {
    KernelRequest request = request_for("__global__ void k(int* x) { *x = 1; }");
    const auto as_written = compile_kernel(request);
    request.build = Build::optimised;
    const auto optimised = compile_kernel(request);
    CHECK_THAT(as_written->image.ptx, ContainsSubstring(".target sm_90, debug") && ContainsSubstring("\"kernel.cu\""));
    CHECK(as_written->image.debug_ptx.empty());
    CHECK_THAT(optimised->image.ptx, !ContainsSubstring(", debug") && ContainsSubstring("\"kernel.cu\""));
    CHECK(optimised->image.debug_ptx == as_written->image.ptx);
    CHECK(compile_kernel(request) == optimised);
}

TEST_CASE("templates are instantiated by name, and a macro may be called T") {
    KernelRequest request = request_for(
        "namespace n { __constant__ int w[2]; }\ntemplate <int N> __global__ void k(int* x) { *x = N + n::w[0]; }",
        {"k<T>", "&n::w"});
    request.options.defines = {"T=2", "T=3"};
    const auto compiled = compile_kernel(request);
    CHECK(compiled->ptx_names.at("k<T>") == "_Z1kILi3EEvPi");
    CHECK(compiled->sources.front().defines == std::vector<std::string>{"T=3"});
    CHECK(compiled->ptx_names.at("&n::w") == "_ZN1n1wE");
}

TEST_CASE("the headers that learners include are there") {
    const auto [headers, body] = GENERATE(table<std::string, std::string>({
        {"", "*x = INFINITY + NAN + M_PI + INT_MAX + uint(1) + offsetof(float2, y); static_assert(INFINITY > 1e38f);"},
        {"#include <cstdio>\n#include <stdio.h>\n#include <cassert>\n#include <cstdlib>\n#include <cstring>",
         "std::printf(\"%d\", std::abs(1)); assert(x); std::memset(x, 0, 4);"},
        {"#include <math.h>\n#include <cmath>\n#include <algorithm>\n#include <iostream>\nusing namespace std;",
         "*x = std::sqrt(*x) + sqrt(*x) + std::max(1, 2) + max(1, 2); static_assert(sizeof(std::exp(1.f)) == 4);"},
        {"#include <cstdint>\n#include <stdint.h>\n#include <cfloat>\n#include <climits>",
         "*x = FLT_MAX - std::uint8_t(UINT32_MAX); static_assert(FLT_MAX == 3.402823466e38f && 1 + FLT_EPSILON > 1);"},
        {"#include <cuda.h>\n#include \"cuda_runtime.h\"\n#include <device_launch_parameters.h>", "*x = cudaSuccess;"},
        {"#include <cstdint>\n#include <cfloat>\n#include <limits>\n#include <type_traits>\n#include <cuda_fp16.h>\n"
         "#include <cooperative_groups.h>",
         "cooperative_groups::this_thread_block().sync(); static_assert(std::is_same_v<half, __half>);"
         "*x = __half2float(__float2half(std::numeric_limits<float>::max()));"},
    }));
    CAPTURE(headers);
    const auto compiled = compile_kernel(request_for(headers + "\n__global__ void k(float* x) {" + body + "}"));
    CHECK(compiled->sources.size() == 1);
    CHECK_THAT(compiled->image.ptx, ContainsSubstring(".entry _Z1kPf"));
}

TEST_CASE("the user's headers become sources, and an edit to one is seen") {
    const testing::TemporaryFolder folder;
    folder.write("my 'é'/value.h", "\xef\xbb\xbf#pragma once\r\n__device__ int outer() { return 1111; }\r\n");
    folder.write("my 'é'/sub/value.h", "#include \"../value.h\"\n__device__ int inner() { return outer() + 2; }");
    folder.write("my 'é'/sub/all.h", "#include \"value.h\"");
    folder.write("extra/far.h", "__device__ int far() { return 3; }");
    KernelRequest request = request_for(
        "#include \"value.h\"\n# include \"sub/all.h\"\n#include <far.h>\n"
        "__global__ void k(int* x) { *x = inner() + far(); }");
    request.folder = folder.path() + "/my 'é'";
    request.options.include_folders = {folder.path() + "/extra"};

    const auto compiled = compile_kernel(request);
    for (const std::string name : {"kernel.cu", "value.h", "sub/value.h", "../extra/far.h"}) {
        const SourceFile* source = find_source(compiled->sources, name);
        REQUIRE(source != nullptr);
        CHECK_THAT(compiled->image.ptx, ContainsSubstring('"' + source->path + '"'));
    }
    CHECK(compiled->sources.front().text == request.source.text);

    folder.write("my 'é'/value.h", "#pragma once\n__device__ int outer() { return 2222; }");
    CHECK_THAT(compile_kernel(request)->image.ptx, ContainsSubstring("2222"));
    folder.write("my 'é'/value.h", "#pragma once\n\n__device__ int outer() { return oops; }");
    CHECK(compile_error_of(request).diagnostics().front().where == SourceLine{"value.h", 3, 33});
}

TEST_CASE("a compile error keeps the compiler's words and its place") {
    const auto [source, line, words] = GENERATE(table<std::string, u32, std::string>({
        {"__global__ void k(int* x) {\n  *x = y;\n}", 2, "identifier \"y\" is undefined"},
        {"#include \"gone.h\"\n__global__ void k() {}", 1, "cannot open source file \"gone.h\""},
        {"__global__ void k() {\n\n  printf(“a”);\n}", 3, "curly quote"},
        {"__global__ void k() {}\nint main() {}", 2, "whole program"},
        {"\n__global__ void k(int n, unknown* x) {}", 2, "\"unknown\" is undefined"},
    }));
    const SourceError error = compile_error_of(request_for(source, {"k"}));
    CHECK_THAT(error.what(), ContainsSubstring(words) && ContainsSubstring("kernel.cu(" + std::to_string(line) + ")"));
    CHECK_THAT(error.what(), !ContainsSubstring("__nv_name_map"));
    CHECK(error.diagnostics().front().where.line == line);
    CHECK_THAT(error.diagnostics().front().message, ContainsSubstring(words));
}

TEST_CASE("a wrong name or flag is told apart from a wrong source") {
    KernelRequest request = request_for("__global__ void k() { int unused; }", {"k", "a"});
    try {
        compile_kernel(request);
        FAIL("it compiled");
    } catch (const UnknownName& error) {
        CHECK(error.index == 1);
    }
    request.names = {"k"};
    CHECK(compile_kernel(request)->warnings.size() == 1);
    request.options.flags = {"--no-such-flag"};
    CHECK_THAT(compile_error_of(request).what(), ContainsSubstring("--no-such-flag"));
}

TEST_CASE("an undeclared type in a template's parameters is an error") {
    const KernelRequest request = request_for("template <int N> __global__ void k(flaot* x) {}", {"k<1>"});
    CHECK_THAT(compile_error_of(request).what(), ContainsSubstring("flaot"));
}

TEST_CASE("the host compiler's diagnostics are read too") {
    CHECK(
        parse_diagnostics("a (1).cu:3:7: error: no\n    3 | x: error: y\nb.cu:4: warning: hm\nld: fatal error: x\n") ==
        std::vector<Diagnostic>{{{"a (1).cu", 3, 7}, true, "no"}, {{"b.cu", 4}, false, "hm"}, {{}, true, "x"}});
}
