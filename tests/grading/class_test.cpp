// Marking a class: who is who, what one submission can cost another, and what the results say.
#include <algorithm>

#include "tests/grading/packed.hpp"
#include "tests/grading/teacher.hpp"

using namespace warpchalk::testing;

namespace {

// Each level doubles the text.
std::string macro_bomb() {
    std::string text = "#define M0 i +\n";
    for (int level = 1; level <= 40; ++level) {
        const std::string below = " M" + std::to_string(level - 1);
        text.append("#define M").append(std::to_string(level)).append(below).append(below).append("\n");
    }
    return text + kernel_with("y[0] = M40 0;");
}

std::string names_of(const ByStudent& marks) {
    std::string names;
    for (const auto& [student, result] : marks)
        names.append(student).append(":").append(text_of(result, "result")).append(" ");
    return names;
}

}  // namespace

TEST_CASE("a shell's patterns name students as a class's folder does", "[class]") {
    const Teacher teacher;
    for (const char* file : {"c/a/kernel.cu", "c/b/kernel.cu"}) teacher.write(file, right_kernel);
    CHECK(names_of(teacher.grade(GENERATE("c/*/kernel.cu", "c/*/"), 0)) == "a:passed b:passed ");
}

TEST_CASE("a download is marked as it came, and each row says which attempt counts", "[class]") {
    const Teacher teacher;
    const std::string first = "_attempt_2026-01-02-03-04-05";
    teacher.write(
        "gradebook.zip",
        packed("zip", {{"HW 2_s1" + first + "_kernel.cu", unguarded_kernel},
                       {"HW 2_s1_attempt_2026-01-09-03-04-05_hw.tgz", packed("tgz", {{"a.cu", right_kernel}})},
                       {"HW 2_s2" + first + ".txt", "Name: S 2 (s2)\n"}}));
    const std::string note = "The latest of 2 attempts counts, of 2026-01-09-03-04-05.";
    const std::string table =
        teacher.run("mkdir t; TMPDIR=$PWD/t warpchalk grade hw gradebook.zip --csv m.csv --json m.json", 1).out;
    for (const std::string& text : {table, teacher.read("m.csv"), teacher.read("m.json")})
        CHECK_THAT(text, ContainsSubstring(note) && ContainsSubstring("Nothing was handed in"));
    CHECK_THAT(teacher.read("m.csv"), ContainsSubstring("\n\"s1\",\"hw.tgz/a.cu\",passed,"));
    CHECK_THAT(teacher.read("hw-feedback/students/s1/feedback.txt"), ContainsSubstring(note));
    CHECK(teacher.run("ls t", 0).out.empty());

    CHECK_THAT(teacher.run("warpchalk grade hw gradebook.zip --csv gradebook.zip", 2).err,
               ContainsSubstring("would be lost"));
    teacher.write("mine.zip", packed("zip", {{"src/a.cu", right_kernel}}));
    teacher.run("warpchalk check ./hw mine.zip", 0);
}

TEST_CASE("an exercise's files are found in any case", "[class]") {
    const Teacher teacher;
    teacher.run("cd hw && for name in *; do mv $name $(echo $name | tr a-z A-Z); done", 0);
    teacher.write("right.cu", right_kernel);
    teacher.write("small.cu", kernel_with("if (i < n && i < 100) y[i] = 2 * x[i];"));
    CHECK(names_of(teacher.grade("right.cu small.cu", 1)) == "right:passed small:failed ");
    teacher.run("warpchalk new out --from ./hw --handout && warpchalk check ./out right.cu", 0);
}

TEST_CASE("a student's header is found as their own compiler found it", "[class]") {
    const auto [source, header, spelling] = GENERATE(table<std::string, std::string, std::string>({
        {"hw/src/main.cu", "hw/include/two.hh", "two.hh"},
        {"main.cu", "inc/two.h", "Inc\\Two.h"},
    }));
    const Teacher teacher;
    teacher.write("c/a/" + source, "#include \"" + spelling + "\"\n" + kernel_with("if (i < n) y[i] = TWO * x[i];"));
    teacher.write("c/a/" + header, "#define TWO 2\n");
    CHECK(names_of(teacher.grade("c", 0)) == "a:passed ");
}

TEST_CASE("a submission that is refused is told what to change", "[class]") {
    const auto [file, text, words] = GENERATE(table<std::string, std::string, std::string>({
        {"main.cu", "__global__\u00a0void scale() {}", "main.cu:1: This line has a non-breaking space"},
        {"main.cu", std::string(1 << 20, ' ') + right_kernel, "limit of 1 MiB"},
        {"main.cu", "#include “two.h”\n" + right_kernel, "curly quote"},
        {"main.cu.txt", right_kernel, "main.cu.txt has .txt after its name"},
    }));
    const Teacher teacher;
    teacher.write("c/a/" + file, text);
    if (file == "main.cu") teacher.write("c/a/two.h", "");
    CHECK_THAT(teacher.run("warpchalk grade hw c", 1).out, ContainsSubstring(words));
}

TEST_CASE("a disk that fills up costs no student a mark", "[class]") {
    const Teacher teacher;
    teacher.write("a.cu", GENERATE(unguarded_kernel, right_kernel + std::string(4096, ' ') + "__device__ int spare;"));
    const ShellResult result = teacher.run("(ulimit -f 1; warpchalk grade hw a.cu; echo status $?) 2>&1 | cat");
    CHECK_THAT(result.out, ContainsSubstring("cannot write") && ContainsSubstring("status 2"));
}

TEST_CASE("a broken submission costs only its own mark", "[class]") {
    const Teacher teacher;
    teacher.write("hw/exercise.toml", "task = ''\noutputs = ['y']\ninstruction_limit = 50_000");
    teacher.write("class/a-bomb.cu", macro_bomb());
    teacher.write("class/b-endless.cu", kernel_with("while (n > 0) y[0] += 1;"));
    teacher.write("class/c-recursive.cu",
                  "__device__ int deep(int n) { return deep(n + 1) + 1; }\n" + kernel_with("y[0] = deep(i);"));
    teacher.write("class/d-typo.cu", kernel_with("y[i] = 2 * x[i]"));
    teacher.write("class/e-right.cu", right_kernel);
    const ByStudent marks = teacher.grade("class --jobs 2 --timeout 3", 1);
    CHECK(names_of(marks) == "a-bomb:stopped b-endless:failed c-recursive:failed d-typo:refused e-right:passed ");
    CHECK_THAT(text_of(marks.at("a-bomb"), "obstacle"), ContainsSubstring("The compiler was stopped"));
    CHECK_THAT(text_of(marks.at("b-endless")["criteria"][0], "reason"),
               ContainsSubstring("after 50,000 warp instructions"));

    teacher.write("greedy.cu", "__device__ char hoard[1 << 30];\n" +
                                   kernel_with("for (int at = i; at < 1 << 18; at += 32) hoard[at << 12] = 1;"));
    const ByStudent starved = teacher.grade("greedy.cu class/e-right.cu --memory 100", 1);
    CHECK_THAT(text_of(starved.at("greedy"), "obstacle"), ContainsSubstring("more than 100 MiB"));
    CHECK(text_of(starved.at("e-right"), "result") == "passed");
}

TEST_CASE("criteria give partial credit, and an empty kernel earns none", "[class]") {
    const Teacher teacher;
    teacher.write("class/empty.cu", kernel_with(""));
    teacher.write("class/unguarded.cu", unguarded_kernel);
    teacher.write("class/whole-blocks.cu", kernel_with("if (i < n / 32 * 32) y[i] = 2 * x[i];"));
    teacher.write("class/scattered.cu",
                  kernel_with("i = threadIdx.x * gridDim.x + blockIdx.x; if (i < n) y[i] = 2 * x[i];"));
    const ByStudent marks = teacher.grade("class", 1);
    CHECK(marks.at("empty")["score"].get<double>() == 0);
    CHECK(marks.at("unguarded")["score"].get<double>() == 7);
    CHECK(marks.at("whole-blocks")["score"].get<double>() == 2);
    CHECK(marks.at("scattered")["score"].get<double>() == 8);
}

TEST_CASE("an output that nobody wrote is wrong, even where zero is right", "[class]") {
    const Teacher teacher;
    teacher.write("hw/private.toml", "input = [{name = 'zeros', fill = {x = 0}}]");
    teacher.write("lazy.cu", kernel_with("if (i < n && x[i] != 0) y[i] = 2 * x[i];"));
    CHECK(text_of(teacher.grade("lazy.cu", 1).at("lazy")["criteria"][1], "result") == "failed");
}

TEST_CASE("nothing for a student's eyes describes a private input", "[class]") {
    const Teacher teacher;
    teacher.write("hw/private.toml", "input = [{name = 'secret', set = {n = 777}, fill = {x = 31337}}]");
    teacher.write("small.cu", kernel_with("if (i < n && i < 100) y[i] = 2 * x[i];"));
    const std::string told =
        teacher
            .run(
                "warpchalk grade hw small.cu --csv a --junit b --json c --gradescope d; "
                "warpchalk new out --from hw --handout > /dev/null && cat a b c d hw-feedback/students/small/* out/*",
                0)
            .out;
    CHECK_THAT(told, ContainsSubstring("With a private input: the output is wrong."));
    for (const char* secret : {"secret", "777", "31337", "62674", "2.0f * x[i]"})
        CHECK_THAT(told, !ContainsSubstring(secret));
    CHECK(teacher.run("ls hw-feedback/*/small out", 0).out ==
          "hw-feedback/private/small:\ncriterion-2.chalk\nfeedback.html\nfeedback.txt\n\n"
          "hw-feedback/students/small:\nfeedback.html\nfeedback.txt\n\n"
          "out:\nanswers.toml\nexercise.toml\nkernel.cu\nscenario.toml\n");
    CHECK_THAT(teacher.run("warpchalk grade hw small.cu --show-private", 1).out, ContainsSubstring("should be 62674"));
    teacher.run("warpchalk check out small.cu", 0);

    teacher.write("small.cu", right_kernel);
    teacher.run("warpchalk grade hw small.cu && test -z \"$(ls hw-feedback/private/small)\"", 0);
}

TEST_CASE("what students wrote stays text in every format", "[class]") {
    const Teacher teacher;
    teacher.write("class/=1+1.cu", right_kernel);
    teacher.write("class/@a,\"<b>&\n.cu", "#error <i>\x1b[2J \xef\xbf\xbf\n");
    const std::string table = teacher.run("warpchalk grade hw class --csv m.csv --junit m.xml", 1).out;
    const std::string csv = teacher.read("m.csv");
    CHECK_THAT(csv, ContainsSubstring("\n\"'=1+1\",\"'=1+1.cu\",passed,10,10,2,3,3,2,\"\",\"\"\n\"'@a,\"\"<b>& \","));
    CHECK(std::ranges::count(csv, '\n') == 3);
    const std::string xml = teacher.read("m.xml");
    CHECK_THAT(xml,
               ContainsSubstring(R"(<testsuite name="@a,&#34;&#60;b&#62;&#38; " tests="5" failures="0" errors="5")"));
    CHECK_THAT(xml, !ContainsSubstring("<i>") && !ContainsSubstring("\xef\xbf\xbf"));
    CHECK_THAT(table + csv + xml, !ContainsSubstring("\x1b"));
}

TEST_CASE("Gradescope's results are one student's", "[class]") {
    const Teacher teacher;
    teacher.write("submission/a.cu", unguarded_kernel);
    teacher.run("warpchalk grade hw --one submission --gradescope results.json", 1);
    const nlohmann::json results = teacher.read_json("results.json");
    CHECK(results["score"].get<double>() == 7);
    CHECK(results["tests"][2]["max_score"].get<double>() == 3);
    CHECK(text_of(results["tests"][2], "status") == "failed");
    CHECK_THAT(text_of(results["tests"][2], "output"), ContainsSubstring("x[20]"));
    teacher.write("submission/b.cu", right_kernel);
    CHECK_THAT(teacher.run("warpchalk grade hw submission --gradescope results.json", 2).err,
               ContainsSubstring("--one"));
}

TEST_CASE("shards together give the marks of the whole class, at any number of jobs", "[class]") {
    const Teacher teacher;
    for (int i = 0; i < 5; ++i)
        teacher.write("class/student-00" + std::to_string(i) + ".cu", i % 2 == 0 ? right_kernel : unguarded_kernel);
    ByStudent together;
    for (const char* shard : {"1/3", "2/3", "3/3"}) {
        const ByStudent part = teacher.grade(std::string("class --jobs 1 --shard ") + shard, *shard == '3' ? 0 : 1);
        CHECK(part.size() <= 2);
        together.insert(part.begin(), part.end());
    }
    CHECK((together == teacher.grade("class --jobs 4", 1)));
}
