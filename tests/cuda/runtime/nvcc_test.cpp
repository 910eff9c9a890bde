// The parts of the stand-in for nvcc that need no compiler.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "cuda/compile/nvcc/arguments.hpp"
#include "cuda/compile/nvcc/cache.hpp"
#include "cuda/compile/nvcc/capsule.hpp"
#include "cuda/compile/nvcc/process.hpp"
#include "sim/base/error.hpp"
#include "sim/base/shell_words.hpp"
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
    CHECK_THROWS_AS(nvcc::parse_arguments({"-cubin"}), Unsupported);
}

TEST_CASE("the cache drops what was used longest ago, but nothing that is in use") {
    const testing::TemporaryFolder folder;
    const nvcc::Cache cache(folder.path() + "/cache", 25);
    for (const char* name : {"oldest", "old", "reused", "new"}) cache.write(name, "ten bytes.");
    testing::run_shell(folder, "cd cache; touch -d 2001-01-01 oldest reused; touch -d 2002-01-01 old");
    CHECK(cache.has("reused"));
    cache.trim();
    CHECK(testing::run_shell(folder, "ls cache").out == "new\nreused\n");
    nvcc::Cache(folder.path() + "/cache", 0).trim();
    CHECK(cache.read("new") == "ten bytes.");
}

TEST_CASE("capsules are read back one after another, up to any damage") {
    const nvcc::Capsule capsule{"/folder", "1:ptx", {{"a.cu", "/folder/a.cu", "text", {"N=4"}}}, {"N=4"}};
    const std::string bytes = capsule.encode();
    const std::vector<nvcc::Capsule> both = nvcc::Capsule::decode(bytes + bytes);
    REQUIRE(both.size() == 2);
    CHECK(both[1].sources == capsule.sources);
    CHECK(both[1].debug_ptx == capsule.debug_ptx);
    for (std::size_t size = 0; size < bytes.size(); ++size)
        CHECK(nvcc::Capsule::decode(bytes + bytes.substr(0, size)).size() == 1);
}
