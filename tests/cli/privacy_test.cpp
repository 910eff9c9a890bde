// What a recording tells about the computer that made it.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cuda/toolchain/toolkit.hpp"
#include "sim/format/chalk_file.hpp"
#include "tests/cli/user.hpp"

namespace warpchalk::testing {
namespace {

// The title, and all that the compiler made or was given.
std::string text_in_recording(const std::string& bytes) {
    const Recording recording = parse_chalk(bytes, "the recording").recording;
    std::string text = recording.title;
    for (const HostEvent& event : recording.events) {
        if (const auto* source = std::get_if<host::AddSource>(&event.action))
            text += source->file.name + source->file.path + source->file.text;
        if (const auto* program = std::get_if<host::LoadProgram>(&event.action))
            for (const ModuleImage& image : program->modules) text += image.ptx + image.debug_ptx;
        for (const SourceLine& caller : event.callers) text += caller.file;
    }
    return text;
}

TEST_CASE("a recording does not say where its maker's folders are", "[privacy]") {
    const User user;
    const std::string kernel = R"(#include <cassert>
#include <cooperative_groups.h>
#include "twice.cuh"
#if 0
#include "../../../.keys/key"
#endif
__global__ void k(int* x) { cooperative_groups::this_thread_block().sync(); x[1] = twice(1); }
)";
    user.write(".keys/key", "swordfish");
    user.write("headers/twice.cuh", "__device__ inline int twice(int x) { assert(x > 0); return 2 * x; }");
    user.write("a/b/c/main.cu", kernel + "int main() { int* x; cudaMalloc(&x, 4); k<<<1, 1>>>(x); cudaFree(x); }");
    user.write_scenario(
        "a/b/c", kernel,
        "buffer = [{name = 'x', size = 1}]\nlaunch = [{kernel = 'k', grid = 1, block = 1, args = ['x']}]");
    const std::string target = GENERATE("a/b/c", "a/b/c/main.cu");
    const std::string report = user.run("warpchalk check $PWD/" + target + " -I $PWD/headers --record r.chalk", 1).out;
    CHECK(user.run("warpchalk check r.chalk", 1).out == report);

    const std::string text = text_in_recording(user.read("r.chalk"));
    CHECK_THAT(text, ContainsSubstring("twice.cuh") && ContainsSubstring("cooperative_groups.h"));
    CHECK(text.find("swordfish") == std::string::npos);
    CHECK(text.find("headers/") == std::string::npos);
    for (const std::string& path : {user.run("pwd").out, toolkit().nvcc}) {
        const std::string start = path.substr(0, path.find('/', 1) + 1);
        const std::vector<int> bytes(start.begin(), start.end());
        for (const std::string& spelling :
             {start, fmt::to_string(fmt::join(bytes, ",")), fmt::to_string(fmt::join(bytes, ", "))}) {
            CAPTURE(target, spelling);
            CHECK(text.find(spelling) == std::string::npos);
        }
    }
}

}  // namespace
}  // namespace warpchalk::testing

TEST_CASE("a program that prints its own name leaves no folder in its recording", "[privacy]") {
    const User user;
    user.write("private/main.cu", R"(#include <cstdio>
int main(int, char** v) { printf("%s starts\n", v[0]); cudaFree(0); })");
    CHECK_THAT(user.run("warpchalk check $PWD/private/main.cu --record r.chalk").out, ContainsSubstring("private/"));
    CHECK(user.run("warpchalk check r.chalk").out.starts_with("main.cu starts"));
}
