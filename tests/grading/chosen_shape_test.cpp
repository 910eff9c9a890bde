// An exercise that leaves the launch's shape to the student.
#include "tests/grading/teacher.hpp"

using namespace warpchalk::testing;

namespace {

std::string chooser_with(const std::string& body) {
    return "__global__ void choose(int n, dim3& grid, dim3& block, int& shared_bytes) {\n  " + body + "\n}\n";
}

const std::string usual_shape = chooser_with("block = 32; grid = (n + 31) / 32;");

void leave_shape_open(const Teacher& teacher) {
    teacher.run("sed -i '/^block = /d; s/^grid = .*/shape = \"choose(n)\"/' hw/scenario.toml", 0);
    teacher.write("hw/reference.cu", usual_shape + right_kernel);
    teacher.write("hw/kernel.cu", usual_shape + kernel_with(""));
}

}  // namespace

TEST_CASE("a student's shape is launched, and a bad one is explained", "[shape]") {
    struct Row {
        std::string name, source;
        double score;
        std::string says;
    };
    const std::string strided = kernel_with("for (; i < n; i += gridDim.x * blockDim.x) y[i] = 2 * x[i];");
    const std::string staged =
        kernel_with("extern __shared__ float s[]; if (i < n) { s[threadIdx.x] = x[i]; y[i] = 2 * s[threadIdx.x]; }");
    const std::vector<Row> rows{
        {"by-axes", chooser_with("block.x = 64; while (grid.x * 64 < n) grid.x++;") + right_kernel, 10, ""},
        {"one-block", chooser_with("block = n; grid = 1;") + right_kernel, 10, ""},
        {"staged", chooser_with("block = 32; grid = n / 32 + 1; shared_bytes = 128;") + staged, 10, ""},
        {"cramped", chooser_with("block = 32; grid = n / 32 + 1; shared_bytes = 64;") + staged, 0, "s[16]"},
        {"serial", chooser_with("block = 1; grid = 1;") + strided, 5, "too few threads do the work"},
        {"unset", chooser_with("block = 32;") + right_kernel, 0, "in the shape from choose(20). The grid has 0 blocks"},
        {"wide", chooser_with("block = dim3(64, 64); grid = 1;") + right_kernel, 0, "The block has 4,096 threads"},
        {"negative", chooser_with("block = 32; grid = 15 - n;") + right_kernel, 0, "a grid cannot be -5"},
        {"greedy", chooser_with("block = grid = 32; shared_bytes = 1 << 20;") + right_kernel, 0, "1,048,576 bytes"},
        {"endless", chooser_with("while (n) grid.x++;") + right_kernel, 0, "choose(20) does not end"},
        {"faulty", chooser_with("grid = n / (n - 20); block = 32;") + right_kernel, 0, "line 2: choose(20) goes wrong"},
        {"by-value", "__global__ void choose(int n, dim3 grid, dim3 block) {}\n" + right_kernel, 0,
         "must take dim3& grid, dim3& block"},
        {"missing", right_kernel, 0, "'choose' does not name one __global__ function"},
        {"smuggler",
         "__device__ int two;\n" + chooser_with("two = 2; block = 32; grid = n / 32 + 1;") +
             kernel_with("if (i < n) y[i] = two * x[i];"),
         0, "y[0] is 0"},
    };
    const Teacher teacher;
    leave_shape_open(teacher);
    for (const Row& row : rows) teacher.write("class/" + row.name + ".cu", row.source);
    const ByStudent students = teacher.grade("class", 1);
    for (const Row& row : rows) {
        CAPTURE(row.name);
        CHECK(students.at(row.name)["score"] == row.score);
        CHECK_THAT(students.at(row.name).dump(), ContainsSubstring(row.says));
    }
    CHECK_THAT(teacher.run("warpchalk check hw-feedback/students/wide/criterion-2.chalk", 1).err,
               ContainsSubstring("invalid-launch"));
}

TEST_CASE("a chosen shape serves in a handout and an export, and tells no private size", "[shape]") {
    const Teacher teacher;
    leave_shape_open(teacher);
    teacher.run("warpchalk new out --from hw --handout && warpchalk check out hw/reference.cu", 0);
    teacher.run("warpchalk export hw --set n=100 -o main.cu", 0);
    CHECK_THAT(teacher.read("main.cu"), ContainsSubstring("scale<<<4, 32>>>"));
    teacher.write("s1.cu", chooser_with("block = 2 * n; grid = 1;") + right_kernel);
    CHECK_THAT(teacher.run("warpchalk check hw s1.cu", 1).err,
               ContainsSubstring("With a private input, at line 1: there is a finding of the kind 'invalid-launch'") &&
                   !ContainsSubstring("1000") && !ContainsSubstring("2,000"));

    teacher.run("echo 'block = 32' >> hw/scenario.toml", 0);
    CHECK_THAT(teacher.run("warpchalk check hw", 2).err, ContainsSubstring("'shape' leaves 'block' to the source"));
}
