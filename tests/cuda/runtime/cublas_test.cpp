// What the functions compute and return is in recorded/.
#include <algorithm>

#include "sim/base/files.hpp"
#include "tests/cli/user.hpp"

using namespace warpchalk::testing;
using nlohmann::json;

namespace {

constexpr const char* cublas_program = WARPCHALK_SOURCE_DIR "/tests/cuda/runtime/cublas_mistakes.cu";

std::string check_cublas(const std::string& mistake) {
    return "warpchalk check " + shell_quoted(cublas_program) +
           " '--nvcc=-lcublas -lcufft' --json r.json --record run.chalk -- " + mistake;
}

std::ptrdiff_t line_of_cublas_mistake(const std::string& name) {
    const std::string text = warpchalk::read_file(cublas_program, 1 << 20);
    return std::ranges::count(text.substr(0, text.find('"' + name + '"')), '\n') + 1;
}

}  // namespace

TEST_CASE("a program that uses cuBLAS rightly is clean, and replays", "[cublas]") {
    const User user;
    const std::string output = user.run(check_cublas("none"), 0).out;
    CHECK(output == " ** On entry to SGER   parameter number 1 had an illegal value\n64 8\n");
    CHECK(user.read_json("r.json")["findings"].empty());
    CHECK(user.run("warpchalk check run.chalk --json replayed.json", 0).out == output);
    CHECK(user.read_json("replayed.json") == user.read_json("r.json"));
}

TEST_CASE("a mistake with cuBLAS is one finding on its line, from a recording too", "[cublas]") {
    const auto [name, kind, words] = GENERATE(table<std::string, std::string, std::string>({
        {"leading", "bad-call", "lda is 2, and must be at least 4"},
        {"no-handle", "bad-call", "cublasSscal failed with CUBLAS_STATUS_NOT_INITIALIZED"},
        {"too-long", "out-of-bounds", "reads its A over 64 bytes from d_a, which has only 32 bytes"},
        {"stride", "out-of-bounds", "its x over 60 bytes"},
        {"unset", "uninitialized", "cublasSgemm reads d_c[0] for its C"},
        {"on-host", "host-pointer", "cublasSaxpy's x points to ordinary host memory"},
        {"alpha", "device-pointer", "CUBLAS_POINTER_MODE_DEVICE"},
        {"odd", "misaligned", "byte 2 of d_a"},
        {"backwards", "bad-copy", "the source comes first"},
        {"no-wait", "race", "cublasScopy writes it"},
        {"early", "race", "managed[0]"},
    }));
    CAPTURE(name);
    const User user;
    user.run(check_cublas(name), 1);
    const json report = user.read_json("r.json");
    INFO(report["findings"].dump());
    REQUIRE(report["findings"].size() == 1);
    const json& finding = report["findings"][0];
    CHECK(finding["kind"] == kind);
    CHECK(finding["line"] == line_of_cublas_mistake(name));
    CHECK_THAT(finding.dump(), ContainsSubstring(words));
    user.run("warpchalk check run.chalk --json replayed.json", 1);
    CHECK(user.read_json("replayed.json") == report);
}

TEST_CASE("a function of cuBLAS that we lack is refused when it is called", "[cublas]") {
    CHECK_THAT(User{}.run(check_cublas("lacking"), 3).err,
               ContainsSubstring("cublas_mistakes.cu:" + std::to_string(line_of_cublas_mistake("lacking")) +
                                 ": cuBLAS's function cublasStrsm is not supported"));
}
