// Building a stranger's program.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "cuda/process/scratch_folder.hpp"
#include "cuda/toolchain/nvcc/build_program.hpp"
#include "cuda/toolchain/toolkit.hpp"
#include "sim/base/error.hpp"
#include "sim/base/files.hpp"
#include "tests/support/shell.hpp"

using namespace warpchalk;
using Catch::Matchers::ContainsSubstring;

TEST_CASE("a sandboxed build reads only the job's files, and shares nothing with an unconfined one") {
    const testing::TemporaryFolder folder;
    const std::string job = folder.path() + "/job";
    save_with_folders(job + "/main.cu", "#include \"own.h\"\n__global__ void k() {}\nint main() { return own; }\n");
    save_file(job + "/own.h", "// caf\xe9\nconst int own = 7;\n");
    save_file(job + "/nosy.cpp", "#include \"own.h\"\n#include \"../private.h\"\nint main() {}\n");
    save_file(folder.path() + "/private.h", "const int answer = 42;\n");
    ProgramSources sources{.files = {job + "/main.cu"}, .sandbox = toolkit_sandbox()};
    sources.sandbox->readable.push_back(job);
    CHECK(testing::run_shell(folder, build_program(sources).executable).status == 7);

    sources.files = {job + "/nosy.cpp"};
    build_program({.files = sources.files});
    CHECK_THROWS_WITH(build_program(sources), ContainsSubstring("private.h"));
    for (const char* option : {"-optf ", ""}) {
        sources.options.flags = {option + folder.path() + "/private.h"};
        CHECK_THROWS_WITH(build_program(sources), ContainsSubstring("not among this program's files"));
    }
}

TEST_CASE("a link in a scratch folder is not followed") {
    const testing::TemporaryFolder folder;
    const ScratchFolder scratch;
    testing::run_shell(folder, "echo kept > outside; ln -s $PWD/outside " + scratch.path("link"));
    CHECK_THROWS_AS(scratch.read("link"), InputError);
    scratch.write("link", "new");
    CHECK(scratch.read("link") == "new");
    CHECK(testing::run_shell(folder, "cat outside").out == "kept\n");
}
