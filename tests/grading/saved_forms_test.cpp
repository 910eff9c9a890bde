// An exercise and a submission as Windows and editors save them.
#include "sim/base/text_file.hpp"
#include "tests/grading/teacher.hpp"

using namespace warpchalk;
using namespace warpchalk::testing;

TEST_CASE("an exercise and a submission give the same marks however they were saved", "[saved]") {
    using namespace std::string_view_literals;
    const Teacher teacher;
    teacher.write("hw/private.toml", "[[input]]\nname = 'très long'\nset = { n = 1000 }\n");
    teacher.write("s1.cu", "// Café\n#define TWICE(v) \\\n  (2 * v)\n" +
                               kernel_with("if (i < n && i < 500) y[i] = TWICE(x[i]);"));
    const std::string command = "warpchalk grade hw s1.cu --no-feedback --show-private --csv -";
    const std::string clean = teacher.run(command, 1).out;
    CHECK_THAT(clean, ContainsSubstring("With très long"));
    // For `encode_text` to follow: Notepad's Unicode, UTF-8 and ANSI.
    for (const std::string_view form : {"\xff\xfe\r\0\n\0"sv, "\xef\xbb\xbf\r\n"sv, "\xe9\r\n"sv}) {
        for (const char* name :
             {"hw/scenario.toml", "hw/exercise.toml", "hw/private.toml", "hw/kernel.cu", "hw/reference.cu", "s1.cu"})
            teacher.write(name, encode_text(decode_text(teacher.read(name)), form));
        CHECK(teacher.run(command, 1).out == clean);
    }
}

TEST_CASE("a file that was pasted or saved badly is refused with the cause", "[saved]") {
    const auto [name, text, cause] = GENERATE(table<std::string, std::string, std::string>({
        {"hw/exercise.toml", "```toml\ntask = ''\n```\n", "Markdown fence"},
        {"hw/exercise.toml", "", "this file needs the key 'task'"},
        {"hw/exercise.toml", "task = ''\noutputs = ['y']\n[[input]]\nseed = 1", "this [[input]] has no name"},
        {"hw/exercise.toml", "task = ''\noutputs = ['y']\n[[criterion]]\ncheck = 'output'",
         "this [[criterion]] has no name"},
    }));
    const Teacher teacher;
    teacher.write(name, text);
    CHECK_THAT(teacher.run("warpchalk check ./hw", 2).err, ContainsSubstring(cause));
}
