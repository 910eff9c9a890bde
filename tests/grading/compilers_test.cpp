// A solution is marked if nvcc compiles it, with the device code that nvcc makes, and refused if ptxas or nvlink would.
#include "tests/grading/teacher.hpp"

using namespace warpchalk::testing;

namespace {

using Texts = std::map<std::string, std::string>;

const std::string a_main = "int main() { scale<<<1, 32>>>(nullptr, nullptr, 0); }\n";
const std::string needs_array = kernel_with("if (i < n) y[i] = std::array{2}[0] * x[i];");

std::string scaling_by(const std::string& factor) {
    return kernel_with("if (i < n) y[i] = " + factor + " * x[i];");
}

void check_all_pass(const Texts& files) {
    const Teacher teacher;
    for (const auto& [name, text] : files) teacher.write("class/" + name, text);
    for (const auto& [student, marks] : teacher.grade("class", 0)) {
        CAPTURE(student, text_of(marks, "obstacle"));
        CHECK(text_of(marks, "result") == "passed");
    }
}

}  // namespace

TEST_CASE("what a kernel needs from host headers and host code does not cost it a mark", "[compilers]") {
    check_all_pass({
        {"header.cu", "#include <random>\n" + scaling_by("uint32_t{2}")},
        {"using.cu", "#include <functional>\nusing namespace std::placeholders;\n" + right_kernel + a_main},
        {"global.cu", "const int n = atoi(\"3\");\n" + right_kernel + a_main},
        {"keyword.cu", kernel_with("int requires = i; if (i < n) y[requires] = 2 * x[i];")},
        {"newer.cu", "#include <numbers>\n" + scaling_by("int(std::numbers::e)")},
        {"pasting.cu", "#define JOIN(a, s) a##s\nconstexpr int m = 2;\n" + scaling_by("JOIN(, m)")},
        {"unnamed.cu", "#include <array>\nnamespace {\n" + needs_array + "}\n" + a_main},
        {"host-asm.cu", "#include <array>\n" + needs_array + "int main() { asm(\"nop\"); }\n"},
        {"lost-header.cu", "#include <array>\n#include \"helper.h\"\n" + needs_array + "int main() { help(); }\n"},
    });
}

TEST_CASE("leaving out host code does not change what a kernel computes", "[compilers]") {
    check_all_pass({
        {"special.cu",
         "template <class T> struct F { static const int v = 3; };\n"
         "template <> struct F<float> { static const int v = 2; };\n" +
             scaling_by("F<float>::v")},
        {"macro.cu",
         "#include <unistd.h>\n#ifndef STDERR_FILENO\n#define STDERR_FILENO 3\n#endif\n" + scaling_by("STDERR_FILENO")},
        {"overload.cu", scaling_by("sizeof(pow(x[i], 2)) / 4")},
        {"layout.cu", "struct S { virtual void f() {} int a; };\n" + scaling_by("sizeof(S) / 8")},
        {"assert.cu", "#define NDEBUG\n#include <cassert>\n" + kernel_with("assert(0); if (i < n) y[i] = 2 * x[i];")},
    });
}

TEST_CASE("a solution may lie in several files", "[compilers]") {
    check_all_pass({
        {"linked/kernel.cu", "__device__ float two();\nextern __constant__ float one;\n" + scaling_by("one * two()")},
        {"linked/numbers.cu", "__constant__ float one = 1;\n__device__ float two() { return 2; }\n"},
        {"included/main.cu", "constexpr int two = 2;\n#include \"scale.cuh\"\n" + a_main},
        {"included/scale.cuh", scaling_by("two")},
        {"macro/main.cu", "#include \"words.h\"\nKERNEL" + right_kernel.substr(right_kernel.find(" scale"))},
        {"macro/words.h", "#define KERNEL __global__ void\n"},
    });
}

TEST_CASE("a bug in what only nvcc compiles is found on its line", "[compilers]") {
    const Teacher teacher;
    teacher.write("mine.cu", "#include <array>\n" + kernel_with("y[i] = std::array{2}[0] * x[i];") + a_main);
    const nlohmann::json bug = teacher.grade("mine.cu", 1).at("mine")["criteria"][2];
    CHECK_THAT(teacher.run("warpchalk check " + text_of(bug, "recording"), 1).err, ContainsSubstring("4 | y[i] ="));

    teacher.write("hw/kernel.cu", "#include <array>\n" + needs_array + a_main);
    teacher.run("warpchalk check ./hw --set n=7 --build optimised", 0);
}

TEST_CASE("what ptxas or nvlink refuses is refused, on the user's line", "[compilers]") {
    const std::string local_atomic = kernel_with("float s = 0; if (i < n) atomicAdd(&s, 2 * x[i]), y[i] = s;");
    const std::string undefined = "__device__ float lost();\n" + scaling_by("(n < -1 - i ? lost() : 2)");
    const std::string for_nvcc = "#ifdef __GNUC__\n#endif\n";
    const std::map<std::string, std::pair<std::string, std::string>> rows{
        {"atomic", {local_atomic, "atomic.cu:3: error: Cannot do atomic on local memory"}},
        {"atomic-nvcc", {for_nvcc + local_atomic, "nvcc.cu:5: error: Cannot do atomic on local memory"}},
        {"constant", {"__constant__ float t[20000];\n" + scaling_by("(2 + t[i])"), "too much global constant data"}},
        {"shared", {kernel_with("__shared__ float s[20000]; y[i] = s[i];"), "shared.cu:1: error: ptxas: Entry"}},
        {"undefined", {undefined, "undefined.cu:4: error: ptxas: Unresolved extern function"}},
        {"undefined-nvcc", {for_nvcc + undefined, "nvcc.cu:6: error: ptxas: Unresolved extern function"}},
        {"unlinked",
         {undefined + "__global__ void parent() { scale<<<1, 1>>>(nullptr, nullptr, 0); }\n",
          "unlinked.cu:4: error: nvlink: Undefined reference"}},
    };
    const Teacher teacher;
    for (const auto& [student, row] : rows) teacher.write("class/" + student + ".cu", row.first);
    const ByStudent marks = teacher.grade("class", 1);
    for (const auto& [student, row] : rows) {
        CHECK(text_of(marks.at(student), "result") == "refused");
        CHECK_THAT(text_of(marks.at(student), "obstacle"), ContainsSubstring(row.second));
    }

    teacher.run("rm hw/exercise.toml", 0);
    for (const char* student : {"atomic", "undefined", "unlinked"}) {
        const auto& [text, words] = rows.at(student);
        teacher.write("hw/kernel.cu", text);
        CHECK_THAT(teacher.run("warpchalk check ./hw", 2).err,
                   ContainsSubstring("kernel" + words.substr(words.find(".cu"))));
    }
}
