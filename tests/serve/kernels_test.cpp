// Kernels that are sent to the server.
#include <fmt/format.h>

#include "sim/base/text.hpp"
#include "tests/serve/classroom.hpp"
#include "tests/support/lesser_linux.hpp"

namespace warpchalk::testing {
namespace {

Diagnostic first_error(const site::KernelAnswer& answer) {
    try {
        answer.compiled();
    } catch (const SourceError& error) {
        return *std::ranges::find_if(error.diagnostics(), &Diagnostic::is_error);
    }
    return {.message = "it compiles"};
}

std::string scale_with(const std::string& before, const std::string& body) {
    return fmt::format("{}\n__global__ void scale(const float* x, float* y, int n) {{\n{}\n}}\n", before, body);
}

TEST_CASE("a kernel comes back as PTX, with its lesson's headers", "[kernels]") {
    const std::string source = scale_with("#include \"factor.h\"\n#include <cuda_fp16.h>",
                                          "y[0] = __half2float(__float2half(FACTOR * x[0])); // <b>&amp;</b>");
    const auto kernel = shared_classroom().compile("demo", source).compiled();
    CHECK_THAT(kernel->image.ptx,
               ContainsSubstring(".entry " + kernel->ptx_names.at("scale")) && ContainsSubstring("\"kernel.cu\""));
    REQUIRE(kernel->sources.size() == 2);
    CHECK(kernel->sources[0].text == source);
    CHECK(kernel->sources[1].name == "factor.h");
}

TEST_CASE("a file of the user's own is compiled with its headers, and without its host code", "[kernels]") {
    site::KernelOrder order{
        .request = {
            .source = {"mine.cu", "",
                       scale_with("#include <map>\n#include \"two.h\"\nstd::map<int, int> f();", "y[0] = TWO;")},
            .names = {"scale"},
            .headers = {{"two.h", "two.h", "#define TWO 2\n"}},
            .device_only = true}};
    const HttpReply reply = shared_classroom().ask(post(site::kernel_route, site::encode_order(order)));
    const auto kernel = site::decode_kernel_answer(reply.status, reply.body).compiled();
    CHECK_THAT(kernel->image.ptx, ContainsSubstring("\"mine.cu\""));
    CHECK(kernel->sources.at(0).text == order.request.source.text);
    order.request.headers[0].name = "../two.h";
    CHECK_THROWS_AS(site::encode_order(order), InputError);
}

TEST_CASE("errors keep their lines and their kinds", "[kernels]") {
    const Classroom& room = shared_classroom();
    const std::string scenario = GENERATE("demo", "hw");
    const auto [body, words] = GENERATE(table<std::string, std::string>({
        {"y[0] = 1 2;", "expected a"},
        {"y[0] = nothing;", "\"nothing\" is undefined"},
        {"__device__ float elsewhere(); y[0] = elsewhere();", "Unresolved extern"},
    }));
    CAPTURE(scenario, body);
    const site::KernelAnswer answer = room.compile(scenario, scale_with("", body));
    const Diagnostic error = first_error(answer);
    CHECK_THAT(error.message, ContainsSubstring(words));
    CHECK(error.where.file == "kernel.cu");
    CHECK(error.where.line == 3);
    CHECK(answer.obstacle.starts_with("It does not compile.") == (scenario == "hw"));
    CHECK_THROWS_AS(room.compile(scenario, "__global__ void other() {}").compiled(), UnknownName);
}

TEST_CASE("a solution is compiled as it is for marking", "[kernels]") {
    const Classroom& room = shared_classroom();
    CHECK(room.compile("hw", scale_kernel).obstacle.empty());
    const site::KernelAnswer with_ptx = room.compile("hw", scale_with("", "asm(\"membar.gl;\");"));
    CHECK(with_ptx.kernel);
    CHECK_THAT(with_ptx.obstacle, ContainsSubstring("does not allow inline PTX"));
    // Only nvcc can compile this.
    const site::KernelAnswer with_host_code =
        room.compile("hw", std::string("#include <string>\nusing namespace std::literals;\n") + scale_kernel);
    CHECK(with_host_code.compiled());
    CHECK(with_host_code.obstacle.empty());
}

void check_compiler_reads_nothing(const Classroom& room) {
    for (std::string lines :
         {R"(#include "@/private/secret.h")", R"(#include <@/hw/reference.cu>)", R"(#include "reference.cu")",
          R"(#include "private.toml")", R"(#include "notes.h")",
          R"(#include "../../../../../../../../../../../../../../../../../../../../..@/private/secret.h")",
          "#define NAME \"@/private/secret.h\"\n#include NAME\n#error", "#line 1 \"@/private/secret.h\"\nnonsense",
          R"(#include "/proc/self/environ")", R"(#include "/proc/self/maps")"}) {
        replace_each(lines, "@", room.folder.path());
        CAPTURE(lines);
        CHECK(room.compile("demo", scale_with(lines, "")).failure);
    }
    const std::string asks =
        fmt::format("#if __has_include(\"{}/private/secret.h\")\n#error it is there\n#endif", room.folder.path());
    CHECK_THAT(first_error(room.compile("demo", scale_with(asks, ""))).message, !ContainsSubstring("it is there"));
    CHECK(room.compile("hw", "#include \"reference.cu\"\n").failure);
    CHECK(room.compile("demo", scale_kernel).kernel);
}

TEST_CASE("the compiler of a kernel reads no file of the server's", "[kernels]") {
    check_compiler_reads_nothing(shared_classroom());
    if (shared_classroom().run("unshare --user true").status != 0) SKIP("no user namespaces");
    on_linux(Linux::without_landlock, [] { check_compiler_reads_nothing(Classroom()); });
}

TEST_CASE("an order cannot give the compiler an option or a folder", "[kernels]") {
    const Classroom& room = shared_classroom();
    const std::string order = fmt::format(
        R"({{"format": 1, "scenario": "demo", "source": "__global__ void k() {{}}", "folder": "{0}/private",
             "flags": ["--pre-include={0}/private/secret.h"], "defines": ["X=1 --pre-include={0}/private/secret.h"]}})",
        room.folder.path());
    const HttpReply reply = room.ask(post(site::kernel_route, order));
    CHECK(site::decode_kernel_answer(reply.status, reply.body).kernel);
    CHECK_THROWS_WITH(room.compile("../private", scale_kernel), ContainsSubstring("no longer has this lesson"));
}

TEST_CASE("with no sandbox, the site is served and no code is taken", "[kernels]") {
    on_linux(Linux::without_either, [] {
        const Classroom room;
        const site::Offer offer = site::decode_offer(room.ask({.path = site::offer_path}).body);
        CHECK_FALSE(offer.compiles);
        CHECK_THAT(offer.lack, ContainsSubstring("Landlock"));
        CHECK_THROWS_AS(room.compile("demo", scale_kernel), Unsupported);
        CHECK_THROWS_AS(room.run_program({.files = {{.name = "main.cu", .text = "int main() {}"}}}), Unsupported);
        CHECK_THAT(room.ask({.path = "warpchalk-site.json"}).body, ContainsSubstring("compiled/"));
    });
}

}  // namespace
}  // namespace warpchalk::testing
