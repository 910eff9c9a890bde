// The parts of the stand-in for nvcc that need no compiler.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "cuda/protocol/source_bundle.hpp"
#include "cuda/toolchain/nvcc/arguments.hpp"
#include "cuda/toolchain/nvcc/cache.hpp"
#include "cuda/toolchain/nvcc/prerequisites.hpp"
#include "cuda/toolchain/toolkit.hpp"
#include "sim/base/error.hpp"
#include "sim/base/shell_words.hpp"
#include "sim/base/text.hpp"
#include "tests/support/shell.hpp"

using namespace warpchalk;
using Words = std::vector<std::string>;

TEST_CASE("words are split as by a shell, with nothing expanded") {
    CHECK(split_words(R"( a 'b c'"d" e\ f $g "" )") == Words{"a", "b cd", "e f", "$g", ""});
    CHECK_THROWS_AS(split_words("'open"), InputError);
}

TEST_CASE("nvcc's options are understood in each of their spellings") {
    const std::string line =
        GENERATE("-dc -DA=1,B -Iinc -lm -std=c++20 -arch=sm_52 -Xcompiler -Wall,-fPIC -o x.o x.cu",
                 "--compile -rdc true -D A=1 --define-macro=B -I inc --library m --std c++20 -lineinfo "
                 "--generate-code arch=compute_70,code=sm_70 -Xptxas -v "
                 "--compiler-options='-Wall -fPIC' --output-file=x.o x.cu");
    const nvcc::Arguments arguments = nvcc::parse_arguments(split_words(line));
    CHECK(arguments.goal == nvcc::Goal::object);
    CHECK(arguments.relocatable);
    CHECK(arguments.macro_flags == Words{"-DA=1", "-DB"});
    CHECK(arguments.include_folders.at(0).path == "inc");
    CHECK(arguments.libraries == Words{"m"});
    CHECK(arguments.nvcc_flags == Words{"-std", "c++20"});
    CHECK(arguments.host_flags == Words{"-Wall", "-fPIC"});
    CHECK(arguments.output == "x.o");
    CHECK(arguments.inputs == Words{"x.cu"});
}

TEST_CASE("options that cannot be honoured are refused") {
    CHECK_THROWS_AS(nvcc::parse_arguments({"x.cu", "-o"}), InputError);
    CHECK_THROWS_AS(nvcc::parse_arguments({"-std", "$(id)"}), InputError);
    CHECK_THROWS_AS(nvcc::parse_arguments({"-rdc=yes"}), InputError);
    CHECK_THROWS_AS(nvcc::parse_arguments({"-qpp-config", "x"}), Unsupported);
}

TEST_CASE("each option in nvcc's own help is taken, with its value, in both spellings") {
    const testing::TemporaryFolder folder;
    const std::string help = testing::run_shell(folder, testing::shell_quoted(toolkit().nvcc) + " --help").out;
    std::size_t options = 0;
    for (const std::string& line : words_between(help, "\n")) {
        const Words words = words_between(line, " ()");
        if (!line.starts_with("--") || words[0] == "--qpp-config" || words[0] == "--options-file") continue;
        ++options;
        const bool has_value = words.size() > 2 || words[0] == "--dependency-output";
        for (const std::string& name : {words.front(), words.back()}) {
            CAPTURE(name);
            // What is not known would be forwarded, and a value that is not taken would be an input.
            Words line_of_words{"-forward-unknown-opts", name};
            if (has_value) line_of_words.emplace_back(words[0] == "--dopt" ? "on" : "true");
            const nvcc::Arguments arguments = nvcc::parse_arguments(line_of_words);
            CHECK(arguments.inputs.empty());
            if (words[0] != "--profile") CHECK(std::ranges::count(arguments.host_flags, name) == 0);
        }
    }
    CHECK(options > 100);
}

TEST_CASE("options that depend on others are settled in any order") {
    const auto parsed = [](const char* line) { return nvcc::parse_arguments(split_words(line)); };
    CHECK(parsed("-G").build == Build::as_written);
    for (const char* line : {"-G -dopt on x.cu", "-dopt=on -G x.cu", "-G -dopt x.cu"}) {
        CHECK(parsed(line).build == Build::optimised);
        CHECK(parsed(line).inputs == Words{"x.cu"});
    }
    CHECK(parsed("-Ofc max -O3").nvcc_flags == Words{"-Ofc", "max"});
    CHECK(parsed("-Wl,-rpath,a:b").link_flags == Words{"-Wl,-rpath,a:b"});
    CHECK(parsed("-Wall -forward-unknown-to-host-compiler").host_flags == Words{"-Wall"});
    CHECK(parsed("-dlto").relocatable);
}

TEST_CASE("a damaged entry of the cache counts as absent") {
    const testing::TemporaryFolder folder;
    const nvcc::Cache cache(folder.path());
    for (const char* damage : {"truncate -s 0 entry", "truncate -s -1 entry", "sed -i s/whole/WHOLE/ entry"}) {
        cache.write_executable("entry", "whole");
        CHECK(cache.read("entry") == "whole");
        testing::run_shell(folder, damage);
        CHECK_FALSE(cache.has("entry"));
    }
}

TEST_CASE("a file that is moved into place during a build is not settled, however old it is") {
    const testing::TemporaryFolder folder;
    const nvcc::Prerequisites::State state{.files = {folder.path() + "/a.h"}};
    testing::run_shell(folder, "touch -d 2001-01-01 a.h b.h");
    const timespec started = nvcc::file_system_time();
    CHECK(state.settled_before({.tv_sec = started.tv_sec + 3}));
    testing::run_shell(folder, "mv b.h a.h");
    CHECK_FALSE(state.settled_before(started));
}

TEST_CASE("the cache drops what was used longest ago, but nothing that is in use") {
    const testing::TemporaryFolder folder;
    const nvcc::Cache cache(folder.path() + "/cache", 100);
    for (const char* name : {"oldest", "old", "reused", "new"}) cache.write(name, "ten bytes.");
    testing::run_shell(folder, "cd cache; touch -d 2001-01-01 oldest reused; touch -d 2002-01-01 old");
    CHECK(cache.has("reused"));
    cache.trim();
    CHECK(testing::run_shell(folder, "ls cache").out == "new\nreused\n");
    nvcc::Cache(folder.path() + "/cache", 0).trim();
    CHECK(cache.read("new") == "ten bytes.");
}

TEST_CASE("capsules are read back one after another, up to any damage") {
    const nvcc::SourceBundle bundle{"/folder", "1:ptx", "2:fat", {{"a.cu", "/folder/a.cu", "text", {"N=4"}}}, {"N=4"}};
    const std::string bytes = bundle.encode();
    const std::vector<nvcc::SourceBundle> both = nvcc::SourceBundle::decode(bytes + bytes);
    REQUIRE(both.size() == 2);
    CHECK(both[1].sources == bundle.sources);
    CHECK(both[1].debug_ptx == bundle.debug_ptx);
    CHECK(both[1].own_fatbinary == bundle.own_fatbinary);
    for (std::size_t size = 0; size < bytes.size(); ++size)
        CHECK(nvcc::SourceBundle::decode(bytes + bytes.substr(0, size)).size() == 1);
}
