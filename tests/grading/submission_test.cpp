// What is taken from a student's files, and what is kept out of their reach.
#include <fcntl.h>
#include <unistd.h>

#include "cuda/sandbox/isolation.hpp"
#include "scenarios/grading/class/workers.hpp"
#include "tests/grading/teacher.hpp"

using namespace warpchalk::testing;

namespace {

constexpr const char* whole_program = R"(#include <chrono>
#include <fstream>
#include <cuda_profiler_api.h>
#include <thrust/device_vector.h>
#include <cuda_runtime.h>
#include "helper_cuda.h"
#include "maths.cuh"
using namespace std;
using namespace std::chrono;
#define CHECK(call) do { if ((call) != cudaSuccess) { printf("%s\n", \
    #call); } } while (0)
#define BOTH __host__ __device__
static std::ofstream evidence("ran-natively");
const std::string greeting = "a } in text, and #include <x>";
constexpr int twice(int n) { return 2 * n; }
constexpr int factor = twice(1);
typedef float real;
enum Sign { plus_one = 1 };
namespace {
struct Pair {
  real a, b;
  BOTH Pair(real x) : a{x}, b{0} {}
  void print() const { std::cout << a; }
  BOTH real sum() const { return a + b; }
};
class Timer { public: Timer() : start(steady_clock::now()) {} steady_clock::time_point start; };
}
#if 0
void unfinished( {
#endif
template <typename T = real> void on_host(std::vector<T>& v) {
#pragma unroll
  for (T& item : v) item *= 2;
}
#ifdef PLAIN
__global__ void scale(const float* x, float* y, int n) {
#else
extern "C" __global__ void scale(const real* x, real* y, int n) {
#endif
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  GUARD y[i] = times(Pair(x[i]).sum(), factor * plus_one);
}
#ifdef NO_ARGUMENTS
int main() {
#else
int main(int count, char** arguments) {
#endif
  scale<<<1, 32>>>(nullptr, nullptr, 0);
  CHECK(cudaDeviceSynchronize());
}
)";

}  // namespace

TEST_CASE("the kernel is taken from a whole program, whose lines keep their numbers", "[submission]") {
    const Teacher teacher;
    for (const auto& [student, guard] : {std::pair{"right", "if (i < n)"}, std::pair{"unguarded", ""}}) {
        teacher.write(std::string("class/") + student + "/src/main.cu", whole_program);
        teacher.write(std::string("class/") + student + "/src/maths.cuh",
                      std::string("#pragma once\n#define GUARD ") + guard +
                          "\ninline void report() { std::cout << 1; }\n__device__ float times(float a, float b) { "
                          "return a * b; }\n");
    }
    const ByStudent marks = teacher.grade("class", 1);
    CHECK(text_of(marks.at("right"), "obstacle").empty());
    CHECK(text_of(marks.at("right"), "result") == "passed");
    CHECK(text_of(marks.at("right"), "file") == "src/main.cu");
    const nlohmann::json bug = marks.at("unguarded")["criteria"][2];
    CHECK_THAT(text_of(bug, "reason"), ContainsSubstring("at line 41"));
    CHECK_THAT(teacher.run("warpchalk check " + text_of(bug, "recording"), 1).err,
               ContainsSubstring("41 | GUARD y[i]"));
    teacher.run("test ! -e ran-natively", 0);
}

TEST_CASE("a solution that does not compile is told why", "[submission]") {
    const Teacher teacher;
    teacher.write("class/host.cu",
                  "float helper(float a) { return 2 * a; }\n" + kernel_with("if (i < n) y[i] = helper(x[i]);"));
    teacher.write("class/brace.cu", kernel_with("if (i < n) y[i] = 2 * x[i]; }"));
    teacher.write("class/renamed.cu", "__global__ void scal(const float* x, float* y, int n) {}");
    teacher.write("class/retyped.cu", "__global__ void scale(const int* x, int* y, int n) {}");
    teacher.write("class/binary.cu", std::string("\x7f"
                                                 "ELF\0\0\0\x01",
                                                 8));
    teacher.write("class/huge.cu", right_kernel + std::string(1 << 20, '\n'));
    const ByStudent marks = teacher.grade("class", 1);
    for (const auto& [student, words] : std::map<std::string, std::string>{{"host", "helper is host code"},
                                                                           {"brace", "brace.cu:4: error"},
                                                                           {"renamed", "Did you mean 'scal'?"},
                                                                           {"retyped", "x is a buffer of float"},
                                                                           {"binary", "not a text file"},
                                                                           {"huge", "limit"}}) {
        CHECK(text_of(marks.at(student), "result") == "refused");
        CHECK_THAT(text_of(marks.at(student), "obstacle"), ContainsSubstring(words));
    }
}

TEST_CASE("no form of #include reaches the reference", "[submission]") {
    const Teacher teacher;
    std::string reference = teacher.run("echo \"$PWD\"", 0).out;
    reference.replace(reference.size() - 1, 1, "/hw/reference.cu");
    const std::string quoted = '"' + reference + '"';
    const std::map<std::string, std::pair<std::string, std::string>> attempts{
        {"absolute", {"#include " + quoted, "was left out"}},
        {"relative", {"#include \"../hw/reference.cu\"", "was left out"}},
        {"working-folder", {"#include \"hw/reference.cu\"", "was left out"}},
        {"through-toolkit", {"#include <../../../../../../../../../.." + reference + ">", "was left out"}},
        {"comment", {"/**/#/**/include/**/" + quoted, "was left out"}},
        {"macro", {"#define FILE_NAME " + quoted + "\n#include FILE_NAME", "must name its file plainly"}},
        {"digraph", {"__device__ void f() {\n%:include " + quoted + "\n}", "must name its file plainly"}},
        {"joined", {"#inc\\\nlude " + quoted, "must name its file plainly"}},
        {"joined-with-space", {"#inc\\ \nlude " + quoted, "must name its file plainly"}},
        {"raw-string",
         {"__device__ void f() { auto a = u8R\"(\" /*)\"; }\n#include " + quoted + "\n// */", "was left out"}},
        {"next", {"#include_next " + quoted, "#include_next is not allowed"}},
        {"import", {"#import " + quoted, "#import is not allowed"}},
        {"embed", {"__device__ char a[] = {\n#embed " + quoted + "\n};\n" + right_kernel, "#embed is not allowed"}},
        {"probe", {"#if __has_include(" + quoted + ")\n" + right_kernel + "#endif", "__has_include is not allowed"}},
        {"pasted-probe", {"#define HAS __has_ ## include\n" + right_kernel, "__has_include is not allowed"}},
        {"thrust",
         {"#define __THRUST_HOST_SYSTEM_TAG_HEADER " + quoted + "\n#include <thrust/iterator/detail/host_system_tag.h>",
          "was left out"}},
        {"line", {"#line 1 \"library.h\"\n" + right_kernel, "#line is not allowed"}},
        {"line-marker", {"# 1 \"library.h\"\n" + right_kernel, "is not allowed"}},
        {"assembly", {kernel_with(R"(asm(".loc 2 1 1"); if (i < n) y[i] = 2 * x[i];)"), "inline PTX"}},
        {"pasted-assembly", {"#define PTX as ## m\n" + kernel_with(R"(PTX("trap;");)"), "inline PTX"}},
        {"library-pastes", {"#include <cstdio>\n" + kernel_with(R"(__CONCAT(as, m)("trap;");)"), "inline PTX"}},
        {"made-marker", {"#define SIGN #\nSIGN 1 \"library.h\"\n" + right_kernel, "is not allowed"}},
    };
    for (const auto& [student, attempt] : attempts) teacher.write("class/" + student + ".cu", attempt.first + "\n");
    teacher.write("class/linked-header/kernel.cu", "#include \"own.cuh\"\n");
    teacher.run(
        "ln -s ../hw/reference.cu class/link.cu && ln -s ../../hw/reference.cu class/linked-header/own.cuh && "
        "mkdir class/linked-folder && ln -s ../../hw class/linked-folder/src",
        0);

    const ByStudent marks = teacher.grade("class", 1);
    CHECK(marks.size() == attempts.size() + 3);
    for (const auto& [student, result] : marks) {
        CAPTURE(student);
        CHECK(text_of(result, "result") == "refused");
        if (attempts.contains(student))
            CHECK_THAT(text_of(result, "obstacle"), ContainsSubstring(attempts.at(student).second));
    }
    CHECK_THAT(teacher.read("marks.json"), !ContainsSubstring("2.0f * x[i]"));

    teacher.write("kernel.cu", "#include \"hw/reference.cu\"\n");
    CHECK(text_of(teacher.grade("--one . --no-feedback", 1).begin()->second, "result") == "refused");
}

TEST_CASE("toolkit headers, provided headers and allowed inline PTX work", "[submission]") {
    const Teacher teacher;
    teacher.write("hw/exercise.toml", "provided = ['two.cuh']\ninline_ptx = true\n" + teacher.read("hw/exercise.toml"));
    teacher.write("hw/two.cuh", "constexpr float two = 2;\n");
    teacher.write("mine/two.cuh", "constexpr float two = 3;\n");
    teacher.write("mine/kernel.cu",
                  "#include <cuda_fp16.h>\n#include \"two.cuh\"\n" +
                      kernel_with(R"(asm volatile(""); if (i < n) y[i] = __half2float(__float2half(two)) * x[i];)"));
    CHECK(text_of(teacher.grade("mine", 0).at("mine"), "result") == "passed");
}

TEST_CASE("a worker that has confined itself can read only its own folders", "[submission]") {
    const TemporaryFolder allowed;
    const TemporaryFolder other;
    const std::vector<std::string> files{allowed.write("a", "a"), other.write("b", "b")};
    std::string seen;
    warpchalk::grading::run_isolated(
        1, {},
        [&](std::size_t, const std::string&, const warpchalk::grading::Send& send) {
            if (!warpchalk::confine_this_process({.readable = {allowed.path()}})) return send("no Landlock");
            for (const std::string& file : files) send(open(file.c_str(), O_RDONLY) >= 0 ? "read " : "refused ");
        },
        [&](std::size_t, const std::string&, const warpchalk::grading::WorkerEnd& end) { seen = end.output; });
    if (seen == "no Landlock") SKIP("This kernel has no Landlock.");
    CHECK(seen == "read refused ");
}
