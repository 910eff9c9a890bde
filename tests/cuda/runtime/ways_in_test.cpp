#include <fmt/format.h>

#include "cuda/toolchain/toolkit.hpp"
#include "tests/cli/user.hpp"

using namespace warpchalk::testing;

namespace {

constexpr const char* one_file_program = R"(#include <cstdio>
#include "value.h"
__global__ void put(int* out) { out[threadIdx.x] = VALUE; }
int main(int count, char**) {
    int *out, value;
    cudaMalloc(&out, sizeof value);
    put<<<1, count>>>(out);
    cudaMemcpy(&value, out, sizeof value, cudaMemcpyDeviceToHost);
    printf("%d %s\n", value, TEXT);
    cudaFree(out);
}
)";

void write_one_file_program(const User& user, const std::string& folder, const std::string& name = "main.cu") {
    user.write(folder + name, one_file_program);
    user.write(folder + "value.h", "#define VALUE 42\n#ifndef TEXT\n#define TEXT \"\"\n#endif\n");
}

void write_make_project(const User& user) {
    user.write("include/scale.cuh", "__device__ int scale(int value);\nextern __device__ int factor;\nint run(int);\n");
    user.write("scale.cu",
               "#include \"scale.cuh\"\n__device__ int factor = 3;\n"
               "__device__ int scale(int value) { return value * factor; }\n");
    user.write("run.cpp", R"(#include "scale.cuh"
__global__ void apply(int* values) { values[threadIdx.x] = scale(7); }
int run(int threads) {
    int *values, first;
    cudaMalloc(&values, sizeof first);
    apply<<<1, threads>>>(values);
    cudaMemcpy(&first, values, sizeof first, cudaMemcpyDeviceToHost);
    cudaFree(values);
    return first;
})");
    user.write("main.cpp",
               "#include <cstdio>\nint run(int);\nint main(int n, char**) { printf(\"%d\\n\", run(n)); }\n");
    user.write("Makefile",
               R"(FLAGS = -O3 -std=c++17 -Iinclude -gencode arch=compute_70,code=sm_70 -Xcompiler -Wall,-fPIC
app: main.o run.o scale.o link.o
	$(NVCC) -arch=sm_86 $^ -o $@ -L/usr/local/cuda/lib64 -lcudart -lcublas -lm
link.o: run.o scale.o
	$(NVCC) $(FLAGS) -dlink $^ -o $@
main.o: main.cpp
	$(NVCC) $(FLAGS) -c $<
run.o: run.cpp
	$(NVCC) $(FLAGS) -x cu -dc $< -o $@ -MMD
scale.o: scale.cu
	$(NVCC) $(FLAGS) -rdc=true --compile $<
)");
}

std::string real_nvcc(const std::string& flags) {
    const warpchalk::Toolkit& toolkit = warpchalk::toolkit();
    return fmt::format("{} -ccbin {} -g -lineinfo {} main.cu -o app", shell_quoted(toolkit.nvcc),
                       shell_quoted(toolkit.host_compiler), flags);
}

}  // namespace

TEST_CASE("a Makefile builds a program that reports by itself, and that check takes without its sources") {
    const User user;
    write_make_project(user);
    user.run("make NVCC='warpchalk nvcc'", 0);
    CHECK(user.read("run.d") == "run.o : run.cpp \\\n    include/scale.cuh\n");
    CHECK(user.run("warpchalk check main.cpp run.cpp scale.cu include/scale.cuh '--nvcc=-x cu -rdc=true'", 0).out ==
          "21\n");
    user.run("rm -r *.cu *.cpp include", 0);

    const ShellResult clean = user.run("./app", 0);
    CHECK(clean.out == "21\n");
    CHECK_THAT(clean.err, ContainsSubstring("apply"));
    for (const char* command : {"./app overrun", "warpchalk check app -- overrun"}) {
        CHECK_THAT(user.run(command, 1).err,
                   ContainsSubstring("run.cpp:2: error: out-of-bounds") && ContainsSubstring("= scale(7)"));
    }
    CHECK_THAT(user.run("warpchalk nvcc --version", 0).out, ContainsSubstring("release 13"));
}

TEST_CASE("what nvcc itself built runs if it has the shared runtime and PTX") {
    const auto [flags, status, words] = GENERATE(table<std::string, int, std::string>({
        {"--cudart shared -arch=sm_80", 1, "main.cu:3: error: out-of-bounds"},
        {"--cudart shared -arch=sm_90 -rdc=true --compress-mode speed", 1, "main.cu:3: error: out-of-bounds"},
        {"--cudart shared -gencode arch=compute_90,code=sm_90", 3, "machine code only"},
        {"", 2, "warpchalk nvcc"},
    }));
    CAPTURE(flags);
    const User user;
    write_one_file_program(user, "");
    user.run(real_nvcc(flags), 0);
    const ShellResult result = user.run("warpchalk check app -- overrun", status);
    CHECK_THAT(result.err, ContainsSubstring(words));
    if (status == 1) CHECK(result.out == "42 \n");
}

TEST_CASE("the cache holds across folders, and notices a changed header") {
    const User user;
    const std::string check = "XDG_CACHE_HOME=\"$PWD/cache\" warpchalk check \"$PWD\"/";
    const auto entries = [&] { return user.run("ls -i cache/warpchalk/programs", 0).out; };
    write_one_file_program(user, "a/");
    write_one_file_program(user, "b/");
    CHECK(user.run(check + "a/main.cu & " + check + "a/main.cu && wait $!", 0).out == "42 \n42 \n");
    const std::string before = entries();
    CHECK(user.run(check + "b/main.cu", 0).out == "42 \n");
    CHECK(entries() == before);
    user.write("b/value.h", "#define VALUE 43\n#define TEXT \"\"\n");
    CHECK(user.run(check + "b/main.cu", 0).out == "43 \n");
    CHECK(user.run(check + "a/main.cu", 0).out == "42 \n");
}

TEST_CASE("no path or definition is changed by a shell") {
    const User user;
    const std::string folder = "it's \"my\" $(touch hit) `touch hit`, café/";
    write_one_file_program(user, folder, "home work $1.CU");
    const ShellResult result =
        user.run(fmt::format("warpchalk check {} -D {} -- overrun", shell_quoted(folder + "home work $1.CU"),
                             shell_quoted("TEXT=\"a, $HOME 'b'\"")),
                 1);
    CHECK(result.out == "42 a, $HOME 'b'\n");
    CHECK_THAT(result.err, ContainsSubstring("home work $1.CU:3: error: out-of-bounds"));
}

TEST_CASE("what cannot be built is refused with the reason") {
    const auto [text, status, words] = GENERATE(table<std::string, int, std::string>({
        {"int main() {\n  return nothing;\n}", 2, R"(work/my file.cu(2): error: identifier "nothing" is undefined)"},
        {"int helper() { return 1; }", 2, "has no main function"},
        {"void missing();\nint main() { missing(); }", 2, "undefined reference to `missing()'"},
        {"\n#include <cutensor.h>\nint main() {}", 3,
         "cuTENSOR's header cutensor.h is not supported, and this program includes it at work/my file.cu:2"},
        {"#include <cufft.h>\nint main() { cufftHandle plan; }", 3,
         "cuFFT is not supported, and this program uses cufftHandle at work/my file.cu:2"},
        {"#include <cuda.h>\nint main() { return cuInit(0); }", 3,
         "my file.cu:2: The CUDA driver API's function cuInit is not supported"},
    }));
    const User user;
    user.write("work/my file.cu", text);
    CHECK_THAT(user.run("warpchalk check 'work/my file.cu' --build as-written", status).err, ContainsSubstring(words));
}
