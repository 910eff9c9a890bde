// The editor and a session, with time and files but no window.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "gui/desktop/platform.hpp"
#include "gui/model/editing/editor.hpp"
#include "gui/model/session/breakpoints.hpp"
#include "gui/model/session/setup.hpp"
#include "tests/gui/user_data.hpp"

using namespace warpchalk;
using namespace warpchalk::gui;
using namespace warpchalk::testing;
using Catch::Matchers::ContainsSubstring;

namespace {

class EditingDesk {
public:
    explicit EditingDesk(const std::string& target) : session(open_session(load_target({target}), {.step = 0})) {
        settle();
    }

    Session session;
    Editor editor;
    Commands commands;
    int commands_run = 0;

    void settle(double seconds = 0) {
        now_ += seconds;
        do {
            for (const Command& command : std::exchange(commands, {})) {
                apply(session, command);
                ++commands_run;
            }
            editor.update(std::make_shared<const SourceModel>(source_model(session)), now_, commands);
        } while (!commands.empty());
    }

    void retype(const std::string& old, const std::string& text, double pause = 2) {
        editor.open(commands);
        TextBuffer& buffer = editor.document()->buffer;
        const std::size_t at = buffer.text().find(old);
        REQUIRE(at != std::string::npos);
        buffer.move_to(at);
        buffer.move_to(at + old.size(), true);
        buffer.paste(text);
        settle();
        settle(pause);
    }

    u64 accesses() const { return session.run->replay.count(Unit::access); }

private:
    double now_ = 0;
};

constexpr std::string_view edited_kernel = R"(__global__ void fill(int* y, int n) {
  int i = threadIdx.x;
  if (i < n) {
    y[i] = 1;
  }
}
)";

constexpr std::string_view edited_toml = R"(
knob = [{name = "n", default = 4, range = [1, 8]},
        {name = "guard", default = true, edit = [{when = false, replace = 'if (i < n)', with = 'if (1)'}]}]
buffer = [{name = "y", size = "n", fill = 0}]
launch = [{kernel = "fill", grid = 1, block = 8, args = ["y", "n"]}]
)";

struct OwnScenario : TemporaryFolder {
    OwnScenario() {
        write("kernel.cu", edited_kernel);
        write("scenario.toml", edited_toml);
    }
};

}  // namespace

TEST_CASE("an edit runs after a pause; one that fails is shown at its line, and the last good run stays", "[editor]") {
    const TemporaryUserData data;
    const OwnScenario folder;
    EditingDesk desk(folder.path());
    CHECK(desk.commands_run == 0);
    ToggleBreakpoint{SourceLine{"kernel.cu", 4}}(desk.session);

    desk.retype("  int i", "  y[0] = 2;\n  int i", Editor::pause_seconds / 2);
    CHECK(desk.accesses() == 1);
    CHECK(desk.editor.shown().model.breakpoints == std::set<u32>{5});
    desk.settle(Editor::pause_seconds);
    CHECK(desk.accesses() == 2);
    CHECK(desk.session.breakpoints.lines.at(0).line == 5);

    const std::shared_ptr<Run> good = desk.session.run;
    desk.retype("= 1;", "= missing;");
    CHECK(desk.session.run == good);
    CHECK(edit_failed(desk.session));
    CHECK(desk.editor.shown().errors.at(0).where.line == 5);
    CHECK_THAT(desk.editor.shown().errors.at(0).message, ContainsSubstring("\"missing\" is undefined"));
    desk.retype("__global__", "\n__global__", 0);
    CHECK(desk.editor.shown().errors.at(0).where.line == 6);

    apply(desk.session, SetKnob{"n", "2"});
    CHECK(desk.session.failure.empty());
    desk.retype("missing", "3");
    CHECK(!edit_failed(desk.session));
    CHECK(desk.editor.shown().status.text == "Not saved.");
    CHECK(folder.read("kernel.cu") == edited_kernel);
}

TEST_CASE("the buffer holds the source before knobs edit it, and a knob whose text is gone says so", "[editor]") {
    const TemporaryUserData data;
    const OwnScenario folder;
    EditingDesk desk(folder.path());
    apply(desk.session, SetKnob{"guard", "false"});
    desk.settle();
    CHECK(desk.editor.shown().model.file->lines[2] == "  if (1) {");
    desk.retype("= 1", "= 2");
    CHECK(desk.editor.shown().model.file->lines[2] == "  if (i < n) {");
    CHECK_THAT(desk.editor.shown().model.marks.at(3).tip, ContainsSubstring("if (1) {"));
    CHECK(desk.session.run->report().has_errors());

    desk.retype("i < n", "n > i");
    CHECK(!desk.session.run->report().has_errors());
    CHECK_THAT(desk.editor.shown().status.text, ContainsSubstring("guard"));
    desk.retype("n > i", "i < n");
    CHECK(desk.session.run->report().has_errors());
}

TEST_CASE("the kernel, its header and the scenario reload when another editor saves them", "[editor]") {
    const TemporaryUserData data;
    const OwnScenario folder;
    folder.write("twice.h", "#define TWICE 0\n");
    folder.write("kernel.cu", std::string(edited_kernel) + "#include \"twice.h\"\n");
    EditingDesk desk(folder.path());
    apply(desk.session, SetKnob{"n", "6"});
    desk.retype("= 1;", "= 7;");

    std::string toml(edited_toml);
    folder.write("scenario.toml", toml.replace(toml.find("grid = 1"), 8, "grid = 10"));
    desk.settle();
    CHECK(desk.accesses() == 10);
    CHECK(desk.session.knobs.at("n") == KnobValue{s64{6}});

    std::string kernel(edited_kernel);
    folder.write("kernel.cu",
                 "#include \"twice.h\"\n" + kernel.replace(kernel.find("  int i"), 0, "  if (TWICE) y[0] = 0;\n"));
    desk.settle();
    CHECK_THAT(desk.session.target.scenario->source.text, ContainsSubstring("if (TWICE)") && ContainsSubstring("= 7;"));
    folder.write("twice.h", "#define TWICE (1)\n");
    desk.settle();
    CHECK(desk.accesses() == 20);

    folder.write("scenario.toml", "\nlaunch = 3\n");
    desk.settle();
    CHECK_THAT(desk.editor.shown().status.text, ContainsSubstring("scenario.toml, line 2"));
    CHECK(desk.accesses() == 20);
}

TEST_CASE("the user's copy of a lesson is run when the lesson is next opened", "[editor]") {
    const TemporaryUserData data;
    const u64 shipped = EditingDesk("threads").accesses();
    EditingDesk("threads").retype("x[i] *", "i *", 0);
    EditingDesk desk("threads");
    CHECK(desk.accesses() == shipped / 2);
    CHECK(desk.editor.shown().status.text == "This is your own copy.");
    desk.editor.revert(desk.commands);
    desk.settle();
    CHECK(desk.accesses() == shipped);
}

TEST_CASE("code that is received sets the user's own aside, and each version comes round", "[editor]") {
    const TemporaryUserData data;
    const Files& files = desktop_platform().files;
    const FileHome home = files.home_of(load_target({"threads"}).scenario->source.path);
    const auto type = [&](const std::string& text) {
        Document document(files, home, "");
        document.buffer.replace_all(text);
        document.keep();
    };
    Document(files, home, "").receive("first link");
    CHECK_FALSE(Document(files, home, "").has_version_aside());
    type("mine");
    Document(files, home, "").receive("second link");
    Document(files, home, "").receive("third link");
    type("third link, edited");
    Document(files, home, "").receive("fourth link");

    Document document(files, home, "");
    CHECK(document.is_as_received());
    for (const char* text : {"third link, edited", "mine", "third link, edited"}) {
        document.swap_version();
        CHECK(document.saved_text() == text);
    }
}

TEST_CASE("an edit that no compiler has seen is no error, and runs once one is back", "[editor]") {
    const TemporaryUserData data;
    const OwnScenario folder;
    Platform away = desktop_platform();
    away.toolchain.record = [](auto&&...) -> std::shared_ptr<const Recording> { throw NoCompiler("It is away."); };
    EditingDesk desk(folder.path());
    desk.session.platform = &away;
    desk.retype("  int i", "  y[0] = 2;\n  int i");
    CHECK_FALSE(edit_failed(desk.session));
    CHECK(desk.editor.shown().status.text == "Your code is kept, but has not run. It is away.");

    desk.session.platform = &desktop_platform();
    apply(desk.session, ask_compiler_again);
    desk.settle();
    CHECK(desk.accesses() == 2);
    CHECK(desk.editor.shown().status.text == "Not saved.");
}

TEST_CASE("only edits outside device functions count as changing host code", "[editor]") {
    CHECK(same_host_code("__global__ void k() { a; } int main() {}",
                         "__global__ void k() { if (b) {} }\n// c\nint main(){}"));
    CHECK(!same_host_code("__global__ void k() {} int main() { a; }", "__global__ void k() {} int main() { b; }"));
    CHECK(!same_host_code("__host__ __device__ int f() { a; }", "__host__ __device__ int f() { b; }"));
    CHECK(!same_host_code("__device__ int x; int main() { a; }", "__device__ int x; int main() { b; }"));
    CHECK(!same_host_code("#define D __device__\nint main() { a; }", "#define D __device__\nint main() { b; }"));
}

TEST_CASE("changed host code waits to be asked in a lesson too", "[editor]") {
    const TemporaryUserData data;
    const TemporaryFolder folder;
    folder.write("whole/scenario.toml", "[program]\n");
    folder.write("whole/kernel.cu", std::string(edited_kernel) +
                                        "int main() {\n  int* y;\n  cudaMalloc(&y, 32);\n  fill<<<1, 8>>>(y, 8);\n}\n");
    EditingDesk desk(folder.path() + "/whole");
    desk.retype("fill<<<1, 8>>>(y, 8);", "fill<<<1, 8>>>(y, 8); fill<<<1, 8>>>(y, 8);");
    CHECK(desk.accesses() == 1);
    CHECK(desk.editor.shown().status.run == "Run");
    desk.editor.save(desk.commands);
    desk.settle();
    CHECK(desk.accesses() == 2);
}

TEST_CASE("a whole program's scenario is listed, and can be edited", "[editor]") {
    const TemporaryUserData data;
    const TemporaryFolder folder;
    folder.write("whole/scenario.toml", "title = 'Before'\n[program]\n");
    folder.write("whole/kernel.cu", "int main() {}\n");
    EditingDesk desk(folder.path() + "/whole");
    CHECK(source_model(desk.session).file_names.back() == "scenario.toml");
    desk.session.source.file = "scenario.toml";
    desk.settle();
    desk.retype("Before", "After");
    desk.editor.save(desk.commands);
    desk.settle();
    CHECK(desk.session.target.scenario->title == "After");
    CHECK(source_model(desk.session).file->lines.front() == "title = 'After'");
}

TEST_CASE("a program's kernel is rerun unsaved, but changed host code waits to be asked", "[editor]") {
    const TemporaryUserData data;
    const TemporaryFolder folder;
    const std::string text =
        std::string(edited_kernel) +
        "int main() {\n  int* y;\n  cudaMalloc(&y, 32);\n  fill<<<1, 8>>>(y, 8);\n  cudaFree(y);\n}\n";
    EditingDesk desk(folder.write("my program.cu", text));
    desk.retype("y[i] = 1;", "y[i] = 1; y[i] += 1;");
    CHECK(desk.accesses() == 3);

    desk.retype("<<<1,", "<<<2,");
    CHECK(desk.accesses() == 3);
    CHECK(desk.editor.shown().status.run == "Run");
    CHECK(folder.read("my program.cu") == text);
    desk.editor.save(desk.commands);
    desk.settle();
    CHECK(desk.accesses() == 6);
    CHECK_THAT(folder.read("my program.cu"), ContainsSubstring("<<<2,"));

    ToggleBreakpoint{SourceLine{"my program.cu", 10}}(desk.session);
    RunToBreakpoint{}(desk.session);
    CHECK(desk.session.notice == "Breakpoint: line 10 has launched fill.");
}

TEST_CASE("a file with no main gets knobs, and is guessed at again as it is edited", "[editor]") {
    const TemporaryUserData data;
    const TemporaryFolder folder;
    EditingDesk desk(folder.write("fill.cu", edited_kernel));
    CHECK_FALSE(desk.session.run->report().has_errors());
    SetKnob{"n", "5"}(desk.session);
    CHECK(desk.accesses() == 1);

    desk.retype("int n) {", "int n, int* z) { z[threadIdx.x] = 0;");
    CHECK(desk.session.knobs.contains("z_size"));
    desk.retype("i < n", "i <= n");
    CHECK_THAT(desk.session.run->report().findings.at(0).details.back(), ContainsSubstring("depends on a guess"));
    CHECK_THAT(desk.session.run->report().remarks.at(0), ContainsSubstring("n = 5,"));

    desk.retype("  }\n}", "  }\n}\nint main() {}");
    CHECK(desk.session.edits.awaits_consent);
}
