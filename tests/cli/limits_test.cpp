// The limits of docs/limits.md, as a user meets them.
#include <catch2/generators/catch_generators_range.hpp>

#include "tests/cli/user.hpp"

using namespace warpchalk::testing;

namespace {

std::string repeated(std::string_view text, int times) {
    std::string all;
    for (int i = 0; i < times; ++i) all += text;
    return all;
}

std::string one_launch(const std::string& size = "32", const std::string& block = "32") {
    return "buffer = [{name = 'y', type = 'int', fill = 0, size = " + size +
           "}]\nlaunch = [{kernel = 'k', grid = 1, args = ['y'], block = " + block + "}]\n";
}

std::string kernel_of(const std::string& body) {
    return "__global__ void k(int* y) {\n" + body + "\n}\n";
}

}  // namespace

TEST_CASE("past a limit comes a refusal that names it", "[limits]") {
    struct Row {
        std::string kernel, toml;
        int status;
        std::string words;
    };
    static const std::vector<Row> rows{
        {kernel_of(std::string(16 << 20, ' ')), one_launch(), 3, "limit of 16 MiB"},
        {kernel_of(""), one_launch(repeated("[", 40) + "1" + repeated("]", 40)), 2, "nest"},
        {kernel_of(""), one_launch("'" + repeated("(", 300) + "1" + repeated(")", 300) + "'"), 2, "500 characters"},
        {kernel_of(repeated("if (y[1] == 0) { int a = 1;", 400) + "y[0] = a;" + repeated("}", 400)), one_launch(), 3,
         "at most 100 deep"},
        {kernel_of(""), "a" + repeated(".'.'", 200'000) + " = 1", 2,
         "scenario.toml:1: error: tables and lists may be nested"},
        {kernel_of(""), one_launch("32", "2048"), 2, "the most is 1,024"},
        {kernel_of(""), one_launch("1_000_000_000"), 3, "limit of 2 GiB"},
        {"__device__ char big[1L << 38];\n" + kernel_of("big[y[0]] = 1;"), one_launch(), 3, "limit of 80 GiB"},
        {kernel_of("int a[1 << 24]; a[y[0]] = 1; y[1] = a[y[0]];"), one_launch(), 3, "524,288 bytes of local memory"},
        {"__device__ int f(int n) { return f(n + 1) + 1; }\n" + kernel_of("y[0] = f(0);"), one_launch(), 3,
         "limits are 4,096"},
        {kernel_of(R"(while (y[0] == 0) printf("%60000d", 1);)"), one_launch(), 3, "limit of 256 MiB"},
    };
    const Row& row = rows[GENERATE(range(std::size_t{0}, rows.size()))];
    const User user;
    user.write_scenario("s", row.kernel, row.toml);
    CHECK_THAT(user.run("warpchalk check ./s > /dev/null", row.status).err, ContainsSubstring(row.words));
}

TEST_CASE("within the limits of nesting and recursion, a kernel runs", "[limits]") {
    const User user;
    user.write_scenario(
        "s",
        "__device__ int f(int n) { return n == 0 ? 0 : f(n - 1) + 1; }\n" +
            kernel_of(repeated("if (y[1] == 0) { int a = 4000;", 99) + R"(printf("%d", f(a));)" + repeated("}", 99)),
        one_launch("32", "1"));
    CHECK(user.run("warpchalk check ./s", 0).out == "4000");
}

TEST_CASE("a report holds 100 findings, and says that there were more", "[limits]") {
    const User user;
    std::string body;
    for (int i = 0; i < 120; ++i) body += "y[" + std::to_string(i) + "] = threadIdx.x;\n";
    user.write_scenario("s", kernel_of(body), one_launch("120"));
    CHECK_THAT(user.run("warpchalk check ./s --json r.json", 1).err,
               ContainsSubstring("at most 100 findings, so 20 findings are left out"));
    CHECK(user.read_json("r.json")["findings"].size() == 100);
}

TEST_CASE("a program cannot allocate more than the computer has, or launch without end", "[limits]") {
    const User user;
    user.write("main.cu", R"(#include <cstdio>
__global__ void again(int depth) { if (depth < 30) again<<<1, 2>>>(depth + 1); }
__global__ void poke(int* host) { *host = 1; }
int main(int count, char**) {
  if (count > 1) again<<<1, 1>>>(0);
  void* memory;
  printf("%d %d ", cudaMalloc(&memory, 1ull << 50), cudaMallocManaged(&memory, ~0ull));
  cudaError_t last = cudaSuccess;
  for (int i = 0; i < 5; ++i) last = cudaMalloc(&memory, 20ull << 30);
  static int own = 7;
  poke<<<1, 1>>>(&own);
  printf("%d %d", last, own);
})");
    CHECK(user.run("warpchalk check main.cu --nvcc=-rdc=true", 1).out == "2 2 2 7");
    CHECK_THAT(user.run("warpchalk check main.cu --nvcc=-rdc=true -- again", 3).err, ContainsSubstring("100,000"));
}

TEST_CASE("what a kernel asks of the runtime is checked again when it is done", "[limits]") {
    const User user;
    user.write("main.cu", R"(__global__ void __launch_bounds__(32) child(int* out) { *out = 1; }
__global__ void parent(int* out, char mistake) {
  if (mistake == 'b') child<<<1, 64>>>(out);
  if (mistake == 'h') {
    int** buffer = (int**)cudaGetParameterBufferV2((void*)child, dim3(1), dim3(1), 0);
    buffer[0] = out;
    ((int*)buffer)[-11] = 0;
    cudaLaunchDeviceV2(buffer, 0);
  }
  if (mistake == 'f') {
    int* value = (int*)malloc(4);
    *value = 3;
    cudaMemcpyAsync(out, value, 4, cudaMemcpyDeviceToDevice);
    free(value);
  }
}
int main(int, char** words) {
  int* out;
  cudaMalloc(&out, 4);
  parent<<<1, 1>>>(out, words[1][0]);
  cudaFree(out);
})");
    const std::string check = "warpchalk check main.cu --nvcc=-rdc=true -- ";
    CHECK_THAT(user.run(check + "bounds", 1).err, ContainsSubstring("__launch_bounds__ allow 32"));
    CHECK_THAT(user.run(check + "header", 1).err, ContainsSubstring("main.cu:8: error: invalid-launch"));
    CHECK_THAT(user.run(check + "freed", 1).err, ContainsSubstring("main.cu:13: error: use-after-free"));
}

TEST_CASE("registered memory may vanish", "[limits]") {
    const User user;
    user.write("main.cu", R"(__global__ void nothing() {}
int main() {
  void* memory = malloc(64 << 20);
  cudaHostRegister(memory, 64 << 20, 0);
  free(memory);
  nothing<<<1, 1>>>();
})");
    user.run("warpchalk check main.cu --record run.chalk", 0);
}

TEST_CASE("blocks that wait for more than an H100 holds are deadlocked", "[limits]") {
    const User user;
    const int blocks = GENERATE(528, 529);
    user.write_scenario("s", kernel_of("atomicAdd(y, 1); while (atomicAdd(y, 0) < gridDim.x) {}"),
                        "buffer = [{name = 'y', size = 1, fill = 0}]\n"
                        "launch = [{kernel = 'k', block = 1, args = ['y'], shared = 46080, grid = " +
                            std::to_string(blocks) + "}]");
    const bool deadlocked =
        user.run("warpchalk check ./s", blocks == 528 ? 0 : 1).err.find("no-progress") != std::string::npos;
    CHECK(deadlocked == (blocks == 529));
}

TEST_CASE("a recording that is cut short, damaged or newer is refused with the reason", "[limits]") {
    const User user;
    user.run("warpchalk check threads --record whole.chalk", 0);
    std::string bytes = user.read("whole.chalk");
    user.write("short.chalk", bytes.substr(0, bytes.size() / 2));
    CHECK_THAT(user.run("warpchalk check short.chalk", 2).err, ContainsSubstring("cut short"));
    bytes[bytes.size() / 2] ^= 1;
    user.write("damaged.chalk", bytes);
    CHECK_THAT(user.run("warpchalk trace damaged.chalk", 2).err, ContainsSubstring("damaged"));
    bytes[8] = 99;
    user.write("newer.chalk", bytes);
    CHECK_THAT(user.run("warpchalk check newer.chalk", 3).err, ContainsSubstring("newer"));
}

// A limit on the size of files stands in for a full disk: a write fails, or without the trap the process is killed.
TEST_CASE("a save that runs out of room, or is killed, leaves the older file", "[limits]") {
    const User user;
    user.write("a.cu", "");
    const std::string save = GENERATE("check coalescing --record old", "check coalescing --json old",
                                      "grade guard a.cu --no-feedback --json old", "list --json old");
    user.write("old", "saved before");
    const std::string limited = "ulimit -c 0; ulimit -f 1; exec warpchalk " + save + ") 2>&1 | cat";
    CHECK_THAT(user.run("(trap '' XFSZ; " + limited).out, ContainsSubstring("cannot write old"));
    user.run("test ! -e old.part0", 0);
    user.run("(" + limited);
    CHECK(user.read("old") == "saved before");
}

TEST_CASE("no output takes the place of the user's own work", "[limits]") {
    const User user;
    user.write("talk.lecture", "");
    user.write("main.cu", "int main() {}");
    user.run("warpchalk check threads --record run.chalk && warpchalk check threads --record run.chalk", 0);
    user.run("warpchalk check run.chalk --json run.chalk", 2);
    user.run("warpchalk check threads --json talk.lecture", 2);
    user.run("warpchalk nvcc main.cu -o ./main.cu", 2);
    user.run("warpchalk check run.chalk && test ! -s talk.lecture", 0);
    CHECK(user.read("main.cu") == "int main() {}");
}

TEST_CASE("a named pipe is not waited for, and a closed output hides no finding", "[limits]") {
    const User user;
    user.write("s/scenario.toml", one_launch());
    CHECK_THAT(user.run("mkfifo s/kernel.cu && warpchalk check ./s", 2).err, ContainsSubstring("named pipe"));
    user.write("main.cu", kernel_of("*y = 1;") + "int main() { k<<<1, 1>>>(nullptr); }");
    CHECK_THAT(user.run("warpchalk check main.cu --record run.chalk >&-", 1).err, ContainsSubstring("host-pointer"));
}
