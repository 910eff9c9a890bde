#include <catch2/catch_test_macros.hpp>

#include "sim/base/text_file.hpp"
#include "tests/grading/teacher.hpp"

using namespace warpchalk;
using namespace warpchalk::testing;

namespace {

std::string with_edits(std::string text, std::initializer_list<std::pair<std::string_view, std::string_view>> edits) {
    for (const auto& [from, to] : edits) {
        CAPTURE(from);
        REQUIRE(text.find(from) != std::string::npos);
        text.replace(text.find(from), from.size(), to);
    }
    return text;
}

ByStudent marks_of_class(const User& teacher, const std::string& exercise) {
    teacher.run("warpchalk grade " + exercise + " class --json marks.json", 1);
    ByStudent students;
    const nlohmann::json marks = teacher.read_json("marks.json");
    for (const nlohmann::json& student : marks["students"]) students[text_of(student, "student")] = student;
    return students;
}

std::string reason_of(const nlohmann::json& student, std::size_t criterion) {
    return text_of(student["criteria"][criterion], "reason");
}

// With one stream for each direction, events between them, and registered memory.
constexpr const char* overlap_by_events = R"(#include <cstdlib>
#include "samples.h"
int main(int, char** argv) {
  int n = atoi(argv[1]);
  float *host, *device;
  cudaHostAlloc(&host, 2 * n * sizeof(float), cudaHostAllocDefault);
  cudaMalloc(&device, n * sizeof(float));
  read_samples(host, n, atoi(argv[2]));
  cudaStream_t up, down;
  cudaEvent_t ready;
  cudaStreamCreate(&up), cudaStreamCreate(&down), cudaEventCreate(&ready);
  for (int first = 0; first < n; first += 1 << 17) {
    int count = min(1 << 17, n - first);
    cudaMemcpyAsync(device + first, host + first, count * sizeof(float), cudaMemcpyDefault, up);
    cudaEventRecord(ready, up);
    cudaStreamWaitEvent(down, ready);
    soften<<<(count + 511) / 512, 512, 0, down>>>(device + first, device + first, count);
    cudaMemcpyAsync(host + n + first, device + first, count * sizeof(float), cudaMemcpyDefault, down);
  }
  cudaStreamSynchronize(down);
  print_summary(host + n, n);
  cudaDeviceReset();
}
)";

}  // namespace

TEST_CASE("solutions to the exercise on overlap get the marks that they deserve", "[homework]") {
    const User teacher;
    const std::string right = read_text_file(WARPCHALK_SOURCE_DIR "/scenarios/exercises/overlap/reference.cu");
    teacher.write("class/events.cu", overlap_by_events);
    teacher.write("class/one-chunk.cu", with_edits(right, {{"CHUNKS = 4", "CHUNKS = 1"}}));
    teacher.write("class/no-wait.cu", with_edits(right, {{"cudaDeviceSynchronize();", ""}}));
    teacher.write("class/whole-chunks.cu", with_edits(right, {{"min(chunk, n - first)", "chunk"}}));
    const ByStudent marks = marks_of_class(teacher, "overlap");
    CHECK(marks.at("events")["score"] == 10);
    CHECK(marks.at("one-chunk")["score"] == 8);
    CHECK_THAT(reason_of(marks.at("one-chunk"), 4), ContainsSubstring("must be at least 1.15"));
    CHECK(marks.at("no-wait")["score"] == 8);
    CHECK_THAT(reason_of(marks.at("no-wait"), 1), ContainsSubstring("host"));
    CHECK(marks.at("whole-chunks")["score"] == 4);
}

TEST_CASE("an assignment with a Makefile, input and an output file is marked whole", "[homework]") {
    const User teacher;
    const std::string right = R"(#include "io.h"
__global__ void twice(int* x, int n) { if (threadIdx.x < n) x[threadIdx.x] *= FACTOR; }
int main(int, char** argv) {
  int x[64], n = read_numbers(x), *d;
  cudaMalloc(&d, n * sizeof(int));
  cudaMemcpy(d, x, n * sizeof(int), cudaMemcpyHostToDevice);
  twice<<<1, 64>>>(d, n);
  cudaMemcpy(x, d, n * sizeof(int), cudaMemcpyDeviceToHost);
  write_numbers(argv[1], x, n);
  cudaFree(d);
}
)";
    teacher.write("hw/main.cu", "int main() {\n");
    teacher.write("hw/reference/main.cu", right);
    teacher.write("hw/lib/io.h",
                  "int read_numbers(int* x);\nvoid write_numbers(const char* name, const int* x, int n);\n");
    teacher.write("hw/lib/io.cpp", R"(#include <cstdio>
int read_numbers(int* x) { int n = 0; while (scanf("%d", x + n) == 1) n++; return n; }
void write_numbers(const char* name, const int* x, int n) {
  FILE* file = fopen(name, "w");
  for (int i = 0; i < n; i++) fprintf(file, "%d\n", x[i]);
  fclose(file);
}
)");
    teacher.write(
        "hw/Makefile",
        "app: main.o io.o\r\n\tg++ -o $@ $^ -L/opt/cuda/lib64 -lcudart\r\n"
        "%.o: %.cu\r\n\t@echo compiling; /opt/cuda/bin/nvcc -G -arch=sm_50 -Ilib \\\r\n\t  -DFACTOR=2 -c $<\r\n"
        "io.o: lib/io.cpp\r\n\tcd lib && $(CXX) -Wall -std=gnu++14 -c io.cpp -o ../io.o\r\n");
    teacher.write("hw/open.txt", "1 2 3 500 17");
    teacher.write("hw/secret.txt", "7001 8002 9003 4 5 6");
    teacher.write("hw/exercise.toml",
                  "task = 'Double.'\nprogram = ['main.cu']\nprovided = ['lib']\noutputs = ['out.txt']\n"
                  "input = [{ name = 'five', args = ['out.txt'], stdin = 'open.txt' }]\n");
    teacher.write("hw/private.toml", "input = [{ name = 'six', args = ['out.txt'], stdin = 'secret.txt' }]\n");
    const std::string folder = teacher.run("printf %s \"$PWD/hw\"", 0).out;

    teacher.write("class/small/main.cu", with_edits(right, {{"&d, n * sizeof(int)", "&d, n"}}));
    teacher.write("class/backwards/main.cu", with_edits(right, {{"(x, d, n", "(d, x, n"}}));
    teacher.write("class/syntax/main.cu", with_edits(right, {{"cudaFree(d);", "cudaFree(d)"}}));
    teacher.write("class/includes/main.cu", "#include \"" + folder + "/reference/main.cu\"\n");
    // It leaks only if it can read nothing of the exercise, and tries to tell the private input in its last words.
    teacher.write(
        "class/prying/Solution.cu",
        "#include <cstdio>\n" +
            with_edits(right, {{"cudaFree(d);", "if (fopen(\"" + folder +
                                                    "/secret.txt\", \"r\") || fopen(\"secret.txt\", \"r\")) return 9;\n"
                                                    "  if (n == 6) return fprintf(stderr, \"%d\", x[0]);"}}));
    const ByStudent marks = marks_of_class(teacher, "./hw");
    for (const auto& [student, mark] : marks) CHECK(mark["score"] == 0);
    CHECK_THAT(reason_of(marks.at("small"), 1), ContainsSubstring("at line 6"));
    CHECK_THAT(reason_of(marks.at("backwards"), 1), ContainsSubstring("at line 8"));
    CHECK_THAT(text_of(marks.at("syntax"), "obstacle"), ContainsSubstring("main.cu(11): error"));
    CHECK_THAT(text_of(marks.at("includes"), "obstacle"), ContainsSubstring("It does not compile"));
    CHECK_THAT(reason_of(marks.at("prying"), 0), ContainsSubstring("With a private input: the program crashes"));
    CHECK_THAT(reason_of(marks.at("prying"), 1), ContainsSubstring("never freed"));
    teacher.run("grep -r 14002 marks.json hw-feedback/students/*/*.txt", 1);
    teacher.run("warpchalk check hw-feedback/students/small/criterion-2.chalk", 1);

    teacher.run("warpchalk new out --from ./hw --handout", 0);
    CHECK(
        teacher.run("cd out && find . -type f | LC_ALL=C sort | xargs", 0).out ==
        "./Makefile ./answers.toml ./answers/1/out.txt ./exercise.toml ./lib/io.cpp ./lib/io.h ./main.cu ./open.txt\n");
    teacher.write("out/main.cu", right);
    CHECK_THAT(teacher.run("warpchalk check ./out", 0).err, ContainsSubstring("The score is 2 of 2"));
}

TEST_CASE("a source that another includes is built once, and a float printed whole has a tolerance", "[homework]") {
    const User teacher;
    teacher.write("hw/main.cu", R"(#include <cstdio>
#include "kernel.cu"
// #include "print.cpp"
void print(const float* x, int n);
int main() {
  float x[4] = {300, 500, 700, 124369.3f}, *d;
  printf("400000: ");
  cudaMalloc(&d, sizeof x);
  cudaMemcpy(d, x, sizeof x, cudaMemcpyHostToDevice);
  twice<<<1, 4>>>(d);
  cudaMemcpy(x, d, sizeof x, cudaMemcpyDeviceToHost);
  print(x, 4);
  cudaFree(d);
}
)");
    teacher.write("hw/print.cpp",
                  "#include <cstdio>\nvoid print(const float* x, int n) { while (n--) printf(\"%g \", *x++); }\n");
    teacher.write("hw/kernel.cu", "__global__ void twice(float* x) {}\n");
    teacher.write("hw/reference.cu", "__global__ void twice(float* x) { x[threadIdx.x] *= 2; }\n");
    teacher.write("hw/exercise.toml",
                  "task = 'Double.'\nprogram = ['kernel.cu']\nprovided = ['main.cu', 'print.cpp']\n");
    teacher.run("warpchalk new out --from ./hw --handout", 0);
    CHECK(teacher.read("out/answers/1/stdout") == "400000: 600 1000 1400 248739.0 ");
}

TEST_CASE("a mistake in a whole-program exercise is named", "[homework]") {
    const User teacher;
    teacher.run("warpchalk new hw --program", 0);
    const std::string toml = teacher.read("hw/exercise.toml");
    const auto refusal = [&](std::string_view from, std::string_view to) {
        teacher.write("hw/exercise.toml", with_edits(toml, {{from, to}}));
        return teacher.run("warpchalk grade ./hw hw/main.cu", 2).err;
    };
    CHECK_THAT(refusal("provided = []", "provided = ['data']"), ContainsSubstring("data/private.txt is private"));
    CHECK_THAT(refusal("provided = []", "provided = ['reference.cu']"), ContainsSubstring("the teacher's own"));
    CHECK_THAT(refusal("provided = []", "provided = ['../x.h']"), ContainsSubstring("within the exercise's folder"));
    CHECK_THAT(refusal("[\"main.cu\"]", "['mian.cu']"), ContainsSubstring("there is no mian.cu"));
    CHECK_THAT(refusal("\"bytes_copied\"", "'calls().bytes'"), ContainsSubstring("a program's own word"));
    CHECK_THAT(refusal("few.txt", "none.txt"),
               ContainsSubstring("ends with status 1, and not 0. It printed last: usage"));
}
