// Programs and scenarios as people's editors save them, and the cache under runs in parallel.
#include <fmt/format.h>

#include <atomic>
#include <filesystem>
#include <thread>

#include "cuda/toolchain/nvcc/build_program.hpp"
#include "cuda/toolchain/nvcc/cache.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"
#include "tests/cli/user.hpp"

using namespace warpchalk;
using namespace warpchalk::testing;
using namespace std::string_view_literals;

namespace {

// Each of these is a file in one form, for `encode_text` to follow.
constexpr std::string_view notepad_unicode = "\xff\xfe\r\0\n\0"sv;
constexpr std::string_view notepad_utf8 = "\xef\xbb\xbf\r\n";
constexpr std::string_view notepad_ansi = "\xe9\r\n";

void write_saved_project(const User& user, const std::string& top, const std::string& name, bool clean) {
    const auto save = [&](const std::string& path, std::string_view text, std::string_view form) {
        user.write(top + path, clean ? std::string(text) + "\n" : encode_text(text, form));
    };
    save("src/" + name, R"(// 每个线程写一个数
#include <clocale>
#include <cstdio>
#include "scale.cuh"
int main() {
	std::setlocale(LC_ALL, "");
	float* y;
	cudaMalloc(&y, 4 * sizeof *y);
	scale<<<1, 5>>>(y);
	cudaFree(y);
})",
         notepad_unicode);
    save("include/scale.cuh", R"(#include "../common/factor.h"
__global__ void scale(float* y) {
	y[threadIdx.x] = FACTOR;
	if (threadIdx.x == 0) printf(NAME " %.2f\n", y[0]);
})",
         notepad_utf8);
    save("common/factor.h", "#include \"name.h\"\n#define FACTOR \\\n  1.25f", notepad_unicode);
    save("common/name.h", "#define NAME \"café\"", notepad_ansi);
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
    replace_each(text, from, to);
    return text;
}

}  // namespace

TEST_CASE("a header in Latin-1 hides no other") {
    const User user;
    user.write("common/real.h", "// caf\xe9\n#define A 1\n");
    user.write("src/by_macro.h", "#define B 2\n");
    user.write("src/main.cu",
               "#include \"linked.h\"\n#define NAME \"by_macro.h\"\n#include NAME\nint main() { return A + B - 3; }");
    user.run("ln -s ../common/real.h src/linked.h && warpchalk check src/main.cu", 0);
}

TEST_CASE("a program and its headers give the same result however they were saved, and in any locale") {
    const User user;
    const auto check = [&](const std::string& top, const std::string& name, const std::string& before) {
        return user.run(fmt::format("{} warpchalk check \"$PWD\"/{} -I \"$PWD\"/{} --build as-written", before,
                                    shell_quoted(top + "src/" + name), shell_quoted(top + "include")),
                        1);
    };
    write_saved_project(user, "clean/", "main.cu", true);
    const ShellResult clean = check("clean/", "main.cu", "");
    CHECK(clean.out == "café 1.25\n");
    CHECK_THAT(clean.err, ContainsSubstring("scale.cuh:3: error: out-of-bounds"));

    write_saved_project(user, "Zoë's \"作业\" (2)/", "MAIN.CU", false);
    const ShellResult saved = check("Zoë's \"作业\" (2)/", "MAIN.CU", "");
    CHECK(saved.out == clean.out);
    CHECK(replaced(saved.err, "MAIN.CU", "main.cu") == clean.err);

    if (user.run("mkdir locales && localedef -i de_DE -f ISO-8859-1 locales/de_DE").status != 0)
        SKIP("It needs localedef.");
    const std::string german = "LOCPATH=\"$PWD/locales\" LC_ALL=de_DE";
    REQUIRE(user.run(german + " env printf %.1f 1", 0).out == "1,0");
    const ShellResult abroad = check("clean/", "main.cu", german);
    CHECK(abroad.out == clean.out);
    CHECK(abroad.err == clean.err);
}

TEST_CASE("a character pasted from slides is named, in a header too") {
    const User user;
    user.write("main.cpp", "#include \"slide.h\"\nint main() {}\n");
    user.write("slide.h", "\nconst char* title = \x93GPUs\x94;\n");
    CHECK_THAT(user.run("mkdir below; cd below; warpchalk check ../main.cpp", 2).err,
               ContainsSubstring("../slide.h:2: This line has a curly quote"));
}

TEST_CASE("a build that is told to stop gives no program") {
    const TemporaryFolder folder;
    const std::atomic<bool> stop = true;
    const std::string path = folder.write("main.cu", "int main() {} // " + folder.path());
    CHECK_THROWS_WITH(build_program({.files = {path}, .options = {.interrupt = &stop}}), "The build was stopped.");
}

TEST_CASE("runs in parallel never lose an entry that they have found, and leave the cache within its limit") {
    const TemporaryFolder folder;
    constexpr u64 entry_bytes = 1000;
    constexpr int entries = 60;
    const auto age = [&](const std::string& path) {
        std::error_code gone;
        std::filesystem::last_write_time(path, std::filesystem::file_time_type::clock::now() - std::chrono::hours(1),
                                         gone);
    };
    const nvcc::Cache cache(folder.path(), 3 * entry_bytes);
    std::atomic<int> lost = 0;
    std::atomic<int> found = 0;
    const auto use = [&](int run) {
        for (int i = 0; i < entries; ++i) {
            const std::string name = fmt::format("{}-{}", run, i);
            cache.write(name, std::string(entry_bytes, 'x'));
            age(cache.path(name));
            if (cache.has(name)) {
                ++found;
                cache.trim();
                lost += std::filesystem::exists(cache.path(name)) ? 0 : 1;
            }
            age(cache.path(name));
        }
    };
    {
        std::vector<std::jthread> runs;
        runs.reserve(4);
        for (int run = 0; run < 4; ++run) runs.emplace_back(use, run);
    }
    CHECK(found > 0);
    CHECK(lost == 0);
    cache.trim();
    CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) <= 3);
}

TEST_CASE("a cache limit that is no number is refused") {
    const User user;
    user.write("main.cu", "int main() {}");
    CHECK_THAT(user.run("WARPCHALK_CACHE_MIB=2G warpchalk check main.cu", 2).err,
               ContainsSubstring("whole number of MiB"));
}
