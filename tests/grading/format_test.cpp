// The files of an exercise, and starting one with `new`.
#include <fmt/format.h>

#include "tests/grading/teacher.hpp"

using namespace warpchalk::testing;

TEST_CASE("a version-1 exercise and its handout still mark as they did", "[format]") {
    const User user;
    const std::string folder = shell_quoted(WARPCHALK_SOURCE_DIR "/tests/grading/version-1");
    user.write("unguarded.cu", unguarded_kernel);
    for (const char* kind : {"/whole", "/handout"}) {
        user.run(fmt::format("warpchalk check {0}{1} {0}/whole/reference.cu", folder, kind), 0);
        CHECK_THAT(user.run("warpchalk check " + folder + kind + " unguarded.cu", 1).err,
                   ContainsSubstring("The score is 7 of 10"));
    }
    CHECK_THAT(user.run("warpchalk check " + folder + "/failure.chalk", 1).err,
               ContainsSubstring("after 2,000 warp instructions"));
}

TEST_CASE("serial work fails by default, save that a version-1 handout cannot tell", "[format]") {
    const Teacher teacher;
    const std::string folder = shell_quoted(WARPCHALK_SOURCE_DIR "/tests/grading/version-1");
    teacher.write("serial.cu", kernel_with("if (i == 0) for (; i < n; i++) y[i] = 2 * x[i];"));
    teacher.run("warpchalk new out --from hw --handout", 0);
    for (const std::string exercise : {"hw", "out"})
        CHECK_THAT(teacher.run("warpchalk check " + exercise + " serial.cu", 1).err,
                   ContainsSubstring("FAIL  The work is shared") && ContainsSubstring("The score is 5 of 10"));
    CHECK_THAT(teacher.run("warpchalk check " + folder + "/handout serial.cu", 0).err,
               ContainsSubstring("This is unknown") && !ContainsSubstring("private inputs"));
    teacher.run("grep -q staged_reads out/answers.toml && sed -i 's/, staged_reads = [^]]*]//' out/answers.toml", 0);
    teacher.run("warpchalk check out serial.cu", 1);
    teacher.run("warpchalk check out hw/reference.cu", 0);
    teacher.write("hw/exercise.toml", "task = ''\noutputs = ['y']\nallow_serial = true");
    teacher.run("warpchalk check hw serial.cu", 0);
}

TEST_CASE("private inputs under another name stop the marking", "[format]") {
    const Teacher teacher;
    for (const std::string name :
         {"private.toml.txt", "PRIVATE.TOML.TXT", "private.toml.toml", "private.txt", "private", ".private.toml",
          "private (1).toml", "Copy of private.toml", "private.toml "}) {
        teacher.run("mv hw/private.toml " + shell_quoted("hw/" + name), 0);
        CHECK_THAT(teacher.run("warpchalk grade hw hw/reference.cu", 2).err, ContainsSubstring("'" + name + "'"));
        teacher.run("mv " + shell_quoted("hw/" + name) + " hw/private.toml", 0);
    }
    teacher.run("cd hw && mv private.toml Private.TOML && touch private.toml~ ._private.toml private-notes.md", 0);
    teacher.write("small.cu", kernel_with("if (i < n && i < 100) y[i] = 2 * x[i];"));
    CHECK_THAT(teacher.run("warpchalk grade hw small.cu", 1).out, ContainsSubstring("With a private input"));
    teacher.run("cp hw/Private.TOML 'hw/private - Copy.toml'", 0);
    CHECK_THAT(teacher.run("warpchalk grade hw small.cu", 2).err, ContainsSubstring("Merge the two"));
    teacher.run("rm 'hw/private - Copy.toml' && echo > hw/Private.TOML", 0);
    CHECK_THAT(teacher.run("warpchalk grade hw small.cu", 2).err,
               ContainsSubstring("private.toml:1: error: it is empty"));
}

TEST_CASE("a mistake in an exercise is reported with its line", "[format]") {
    const auto [text, status, words] = GENERATE(table<std::string, int, std::string>({
        {"format = 3\nnovelty = 1", 3, "needs a newer warpchalk"},
        {"outputs = ['z']", 2, "exercise.toml:2: error: the scenario has no buffer 'z'"},
        {"outputs = ['y']\nhint = []", 2, "Did you mean 'hints'?"},
        {"outputs = ['y']\ninstruction_limit = 0", 2, "must be from 1"},
        {"outputs = ['y']\ninstruction_limit = 5", 2, "reference.cu does not run to its end"},
        {"outputs = ['y']\nprovided = ['reference.cu']", 2, "headers in the exercise's own folder"},
        {"outputs = ['y']\ninput = [{name = 'a', set = {m = 1}}]", 2, "no knob 'm'"},
        {"outputs = ['y']\ncriterion = [{name = 'a', check = 'output', group = 'b'}]", 2,
         "no input is in the group 'b'"},
        {"outputs = ['y']\ninput = [{name = ''}]", 2, "a few words"},
        {"outputs = ['y']\ninput = [{name = 'a', group = 'b'}]\ncriterion = [{name = 'c', check = 'findings', group = "
         "'b'}]",
         2, "no criterion checks the findings with the example"},
        {"outputs = ['y']\ncriterion = [{name = 'a', check = 'budget', measure = 'global_load_sector', at_most = 1}]",
         2, "Did you mean 'global_load_sectors'?"},
        {"outputs = ['y']\ncriterion = [{name = 'a', check = 'budget', measure = 'instructions', at_most = 1}]", 2,
         "reference.cu fails the criterion 'a'"},
    }));
    const Teacher teacher;
    teacher.write("hw/exercise.toml", "task = 'Double it.'\n" + text);
    CHECK_THAT(teacher.run("warpchalk grade hw hw/kernel.cu", status).err, ContainsSubstring(words));
}

TEST_CASE("new starts from a template or a copy, and overwrites nothing", "[format]") {
    const User user;
    user.run("warpchalk new mine && warpchalk check mine && warpchalk check mine --page 1", 0);
    user.write("mine/kernel.cu", "my work");
    CHECK_THAT(user.run("warpchalk new mine --exercise", 2).err, ContainsSubstring("exists already"));
    CHECK(user.read("mine/kernel.cu") == "my work");
    user.run("warpchalk new copy --from coalescing && warpchalk check copy --set stride=4", 0);
    user.run("warpchalk new guard && cp guard/reference.cu guard/kernel.cu && warpchalk check ./guard", 0);
    CHECK_THAT(user.run("warpchalk new other --from mine/kernel.cu", 2).err, ContainsSubstring("is none of them"));
    CHECK_THAT(user.run("warpchalk new other --from gaurd", 2).err, ContainsSubstring("Did you mean 'guard'?"));
    user.run("test ! -e other", 0);
    CHECK_THAT(user.run("warpchalk new out --from ./guard --handout", 2).err,
               ContainsSubstring("would give a solution away"));
}

TEST_CASE("a teacher's own exercise is listed, and found by its name", "[format]") {
    const Teacher teacher;
    teacher.run(
        "mkdir elsewhere && cd elsewhere && export WARPCHALK_PATH=.. && warpchalk list --json ../list.json && "
        "warpchalk check hw ../hw/reference.cu",
        0);
    const nlohmann::json exercises = teacher.read_json("list.json")["exercises"];
    CHECK(text_of(exercises.front(), "name") == "add-ten");
    CHECK(text_of(exercises.back(), "name") == "hw");
}

TEST_CASE("check marks the copy that the window's editor keeps", "[format]") {
    const User user;
    const std::string check = "XDG_DATA_HOME=$PWD/data warpchalk check add-ten";
    CHECK_THAT(user.run(check, 1).err, ContainsSubstring("No thread writes y[0]") && !ContainsSubstring("Hint:"));
    CHECK_THAT(user.run(check + " --hints", 1).err, ContainsSubstring("Hint:"));
    user.write("data/warpchalk/edits/exercises/add-ten/kernel.cu",
               "__global__ void add_ten(const float* x, float* y) { y[threadIdx.x] = x[threadIdx.x] + 10; }");
    user.run(check + " --json report.json", 0);
    CHECK(user.read_json("report.json")["launches"][0]["counts"]["global_store_requests"].get<int>() == 2);
    CHECK_THAT(user.read("data/warpchalk/progress.toml"), ContainsSubstring("add-ten"));
    user.run("XDG_DATA_HOME=$PWD/data warpchalk export add-ten -o mine.cu", 0);
    CHECK_THAT(user.read("mine.cu"), ContainsSubstring("y[threadIdx.x] = x[threadIdx.x] + 10; }"));
}

TEST_CASE("check of a student's folder finds the headers beside the kernel", "[format]") {
    const User user;
    user.run("warpchalk new mine --from add-ten --handout", 0);
    user.write("mine/ten.cuh", "#define TEN 10\n");
    user.write("mine/kernel.cu",
               "#include \"ten.cuh\"\n"
               "__global__ void add_ten(const float* x, float* y) { y[threadIdx.x] = x[threadIdx.x] + TEN; }");
    user.run("warpchalk check ./mine", 0);
}
