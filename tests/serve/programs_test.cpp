// Whole programs that are sent to the server. Those in C are quick to build.
#include <fmt/format.h>

#include <csignal>

#include "sim/base/files.hpp"
#include "sim/base/text.hpp"
#include "tests/serve/classroom.hpp"

namespace warpchalk::testing {
namespace {

site::ProgramOrder c_program(const std::string& before, const std::string& body) {
    return {.files = {{.name = "main.c",
                       .text = fmt::format("{}\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"
                                           "#include <unistd.h>\n#include <cuda_runtime_api.h>\n"
                                           "int main() {{ cudaFree(0); {} }}\n",
                                           before, body)}}};
}

std::string scratch_files(const Classroom& room) {
    return room.run("find tmp -type f ! -name serving").out;
}

TEST_CASE("a program of several files is run with its own data, and nothing of the server's", "[programs]") {
    const Classroom& room = shared_classroom();
    const std::string name = "<b>a & 'b'.cu";
    std::string folder = room.folder.path();
    const Recording recording = room.run_program(
        {.files = {{.name = "lib/twice.cuh", .text = "__device__ inline int twice(int x) { return FACTOR * x; }"},
                   {.name = name, .text = read_file(WARPCHALK_SOURCE_DIR "/tests/serve/visitor.cu", 1 << 20)},
                   {.name = "data.bin", .text = std::string("a\0\x80\xff", 4)}},
         .arguments = {folder},
         .defines = {"FACTOR=2"}});
    CHECK(recording.title == name);
    CHECK(printed_in(recording) == "42 from " + name +
                                       " in .\nread:a[0][128][255]\nrefused:\nrefused:\npassword: none\n"
                                       "other jobs: unseen\n");
    CHECK(comes_true([&] { return scratch_files(room).empty(); }));
}

TEST_CASE("a launcher is measured and called in the sandbox", "[programs]") {
    const Recording recording = shared_classroom().run_program(
        {.files = {{.name = "solve.c",
                    .text = "#include <cuda_runtime_api.h>\n"
                            "void solve(float* out, int n) { cudaMemset(out, 0, 2 * n * sizeof(float)); }\n"}},
         .arguments = {"n", "50"}});
    REQUIRE(!recording.remarks.empty());
    CHECK_THAT(recording.remarks.front(), ContainsSubstring("n = 50; out (zeros) has n * 2 floats"));
}

TEST_CASE("a student sees why their program gave up", "[programs]") {
    const Recording recording =
        shared_classroom().run_program(c_program("", R"(fputs("no input\n", stderr); return 4;)"));
    CHECK(recording.exit_code == 4);
    CHECK(recording.remarks.at(0) == "On standard error, it wrote: no input");
    CHECK_THAT(recording.remarks.at(1), ContainsSubstring("ran on the server"));
}

TEST_CASE("a program's errors come on their lines, as text", "[programs]") {
    const Classroom& room = shared_classroom();
    const site::ProgramOrder order{.files = {{.name = "<i>.cu", .text = "\n#error <script>alert(1)</script>\n"}}};
    const HttpReply reply = room.ask(post(site::program_route, site::encode_order(order)));
    CHECK_THAT(reply.head, ContainsSubstring("Content-Type: application/json") && ContainsSubstring("nosniff"));
    try {
        room.run_program(order);
        FAIL("it compiled");
    } catch (const SourceError& error) {
        CHECK(error.diagnostics().at(0).where.file == "<i>.cu");
        CHECK(error.diagnostics().at(0).where.line == 2);
        CHECK_THAT(error.diagnostics().at(0).message, ContainsSubstring("<script>alert(1)</script>"));
    }
}

TEST_CASE("the compiler of a program reads no file of the server's", "[programs]") {
    const Classroom& room = shared_classroom();
    std::string lines = GENERATE(R"(#include "@")", R"(__asm__(".incbin \"@\"");)", "#line 1 \"@\"\nnonsense nonsense");
    replace_each(lines, "@", room.folder.path() + "/private/secret.h");
    CHECK_THROWS_WITH(room.run_program(c_program(lines, "")), ContainsSubstring("secret.h"));
}

TEST_CASE("a file's name cannot leave the program's folder", "[programs]") {
    const std::string name = GENERATE("../a.cu", "/tmp/a.cu", "a/../../a.cu", "-I.cu", "", "a.cu/");
    const HttpReply reply = shared_classroom().ask(
        post(site::program_route, fmt::format(R"({{"format": 1, "files": [{{"name": "{}", "text": ""}}]}})", name)));
    CHECK(reply.status == 400);
    CHECK_THAT(reply.body, ContainsSubstring("Rename the file"));
}

TEST_CASE("a program is stopped at its limits", "[programs]") {
    const auto [body, reason] = GENERATE(table<std::string, std::string>({
        {"for (;;) memset(*(char* volatile*)&(char*){malloc(1 << 26)}, 1, 1 << 26);", "more than 1,024 MiB of memory"},
        {"for (;;) fprintf(stderr, \"%9999s\", \"\");", "printing more than 4 MiB"},
        {"for (int i = 0; i < 40; ++i) if (!fork()) break; pause();", "more than 16 processes"},
    }));
    CHECK_THROWS_WITH(shared_classroom().run_program(c_program("", body)), ContainsSubstring(reason));
}

TEST_CASE("an endless program holds up nobody, and ends with its page or its server", "[programs]") {
    Classroom room;
    room.ask({.path = "warpchalk-site.json"});
    const std::size_t at_rest = room.processes();
    const auto start_endless = [&](int number) {
        const std::string body = fmt::format("fopen(\"started-{}\", \"w\"); pause();", number);
        serve::Descriptor page = room.send(post(site::program_route, site::encode_order(c_program("", body))));
        REQUIRE(comes_true(
            [&] { return scratch_files(room).find(fmt::format("started-{}", number)) != std::string::npos; }));
        return page;
    };
    {
        const serve::Descriptor page = start_endless(1);
        CHECK(room.compile("demo", scale_kernel).kernel);
        CHECK(printed_in(room.run_program(c_program("", "puts(\"done\");"))) == "done\n");
        CHECK_THAT(scratch_files(room), ContainsSubstring("started-1"));
    }
    constexpr int before_its_time_is_up = 15;
    CHECK(
        comes_true([&] { return room.processes() == at_rest && scratch_files(room).empty(); }, before_its_time_is_up));

    const serve::Descriptor page = start_endless(2);
    room.stop(SIGKILL);
    CHECK(comes_true([&] { return room.processes() == 0 && room.run("ls tmp").out.empty(); }, before_its_time_is_up));
    room.folder.write("tmp/warpchalk-killed/s/t/a/g/e/d/serving", "");
    room.start();
    CHECK(room.compile("demo", scale_kernel).kernel);
    CHECK_THAT(room.run("ls tmp").out, !ContainsSubstring("killed"));
}

}  // namespace
}  // namespace warpchalk::testing
