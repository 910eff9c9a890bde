// Credit by inputs passed and by steps of a budget, in every report of marks.
#include "tests/grading/teacher.hpp"

using namespace warpchalk::testing;

namespace {

// With the example (n = 20) and the template's private input (n = 1000), there are four inputs.
void give_partial_credit(const Teacher& teacher, const std::string& budget_keys = "") {
    teacher.write("hw/exercise.toml", R"(task = "Double it."
outputs = ["y"]
input = [{ name = "two blocks", set = { n = 64 } }, { name = "six blocks", set = { n = 190 } }]
[[criterion]]
name = "Right"
check = "output"
weight = 4
per_input = true
[[criterion]]
name = "Clean"
check = "findings"
weight = 2
per_input = true
[[criterion]]
name = "Lean"
check = "budget"
weight = 4
measure = "loads(x).lanes"
label = "The number of loads"
at_most = "n"
steps = [{ at_most = "4 * n", earns = 1 }, { at_most = "2 * n", earns = 3 }]
)" + budget_keys);
}

// It is right, and loads each number this many times.
std::string kernel_loading(const std::string& times) {
    return kernel_with("if (i < n) for (int k = 0; k < (" + times + "); k++) y[i] = 2 * x[i];");
}

std::vector<double> points_of(const nlohmann::json& student) {
    std::vector<double> points;
    for (const nlohmann::json& criterion : student["criteria"]) points.push_back(criterion["score"].get<double>());
    points.back() = student["score"].get<double>();  // In place of the unlisted check for serial work.
    return points;
}

}  // namespace

TEST_CASE("a criterion earns by its inputs, and a budget by its worst step", "[partial]") {
    struct Row {
        std::string name, kernel;
        std::vector<double> by_worst, by_input;  // Right, Clean, Lean, and the total.
    };
    const std::vector<Row> rows{
        {"best", kernel_loading("1"), {4, 2, 4, 10}, {4, 2, 4, 10}},
        {"twice", kernel_loading("2"), {4, 2, 3, 9}, {4, 2, 3, 9}},
        {"uneven", kernel_loading("n < 50 ? 2 : n < 100 ? 3 : 1"), {4, 2, 1, 7}, {4, 2, 3, 9}},
        {"wasteful", kernel_loading("5"), {4, 2, 0, 6}, {4, 2, 0, 6}},
        {"small", kernel_with("if (i < n && i < 100) y[i] = 2 * x[i];"), {2, 1, 0, 3}, {2, 1, 2, 5}},
        {"unguarded", unguarded_kernel, {4, 0.5, 3, 7.5}, {4, 0.5, 3.25, 7.75}},
        {"empty", kernel_with(""), {0, 0, 0, 0}, {0, 0, 0, 0}},
        {"serial", kernel_with("if (i == 0) for (; i < n; i++) y[i] = 2 * x[i];"), {4, 0, 0, 4}, {4, 0, 0, 4}},
        {"dodger",
         kernel_with("if (i == 0 && n < 500) for (; i < n; i++) y[i] = 2 * x[i];"),
         {3, 0, 0, 3},
         {3, 0, 0, 3}},
    };
    const Teacher teacher;
    for (const Row& row : rows) teacher.write("class/" + row.name + ".cu", row.kernel);
    for (const bool by_input : {false, true}) {
        give_partial_credit(teacher, by_input ? "per_input = true" : "");
        const ByStudent students = teacher.grade("class --no-feedback", 1);
        for (const Row& row : rows) {
            CAPTURE(row.name, by_input);
            CHECK(points_of(students.at(row.name)) == (by_input ? row.by_input : row.by_worst));
            CHECK(text_of(students.at(row.name), "result") == (row.name == "best" ? "passed" : "failed"));
        }
        CHECK_THAT(text_of(students.at("uneven")["criteria"][2], "reason"),
                   ContainsSubstring(by_input ? "is 40, and must be at most 20."
                                              : "is 192, and must be at most 64. Short of that, it would earn 3 for "
                                                "at most 128."));
    }
}

TEST_CASE("every report shows a part, and tells nothing of private inputs by it", "[partial]") {
    const Teacher teacher;
    give_partial_credit(teacher, "per_input = true");
    teacher.write("hw/private.toml",
                  "input = [{ name = 'secret one', set = { n = 777 } }, "
                  "{ name = 'secret two', set = { n = 99 } }, { name = 'secret three', set = { n = 888 } }]");
    teacher.write("s1.cu", kernel_with("if (i < n && i < 100) for (int k = 0; k <= (n == 99); k++) y[i] = 2 * x[i];"));
    const std::string table = teacher.run("warpchalk grade hw s1.cu hw/kernel.cu", 1).out;
    teacher.run("warpchalk grade hw s1.cu --csv m.csv --junit m.xml --gradescope g.json --json m.json", 1);
    CHECK_THAT(table, ContainsSubstring("4.83    2    1 1.83  failed"));
    CHECK_THAT(teacher.read("m.csv"), ContainsSubstring(",failed,4.83,10,2,1,1.83,"));
    const std::string credit = "It earns 2 of 4, for passing 2 of 3 public inputs. Private ones count too.";
    CHECK_THAT(teacher.read("m.xml"), ContainsSubstring(credit) && ContainsSubstring("failures=\"4\""));
    CHECK_THAT(teacher.read("hw-feedback/students/s1/feedback.txt"),
               ContainsSubstring("part  Right (2 of 4)") && ContainsSubstring(credit));
    const nlohmann::json gradescope = teacher.read_json("g.json");
    CHECK(gradescope["score"] == 4.83);
    CHECK(gradescope["tests"][2]["score"] == 1.83);
    CHECK_THAT(text_of(gradescope["tests"][0], "output"), ContainsSubstring(credit));
    CHECK(teacher.read_json("m.json")["students"][0]["criteria"][0]["inputs"].size() == 3);
    CHECK_THAT(table + teacher.run("cat m.csv m.xml g.json m.json hw-feedback/students/s1/feedback.txt", 0).out,
               !ContainsSubstring("secret") && !ContainsSubstring("777") && !ContainsSubstring("198") &&
                   !ContainsSubstring("6 inputs"));

    const nlohmann::json lean = teacher.grade("s1.cu --show-private", 1).at("s1")["criteria"][2];
    CHECK(lean["inputs"][4] == nlohmann::json{{"name", "secret two"}, {"share", 0.75}});
    CHECK(text_of(lean, "credit") == "It earns 1.83 of 4, for passing 2 of 6 inputs, and 1 in part.");

    teacher.run("warpchalk new out --from hw --handout && ! grep -r secret out", 0);
    CHECK_THAT(
        teacher.run("warpchalk check out s1.cu", 1).err,
        ContainsSubstring("It earns 2.67 of 4, for passing 2 of 3 public inputs.") && !ContainsSubstring("Private"));
}

TEST_CASE("partial credit that makes no sense is refused", "[partial]") {
    const std::string budget = "check = 'budget'\nweight = 4\nmeasure = 'instructions'\nat_most = 9999\nsteps = ";
    const auto [keys, words] = GENERATE_COPY(table<std::string, std::string>({
        {budget + "[{ at_most = 99999, earns = 4 }]", "less than the weight of 4"},
        {budget + "[{ earns = 1 }]", "a step needs 'at_most' or 'at_least'"},
        {budget + "[{ at_most = 99, earns = 1 }]", "must have a looser bound"},
        {budget + "[{ at_most = 20000, earns = 1 }, { at_most = 30000, earns = 2 }]", "must have a looser bound"},
        {"check = 'output'\nsteps = []", "'steps'"},
        {"check = 'parallel'\nper_input = true", "'per_input'"},
    }));
    const Teacher teacher;
    teacher.write("hw/exercise.toml", "task = ''\noutputs = ['y']\n[[criterion]]\nname = 'a'\n" + keys);
    CHECK_THAT(teacher.run("warpchalk grade hw hw/kernel.cu", 2).err, ContainsSubstring(words));
}
