// Status 0 means that the program ran and was checked.
#include "tests/cli/user.hpp"

using namespace warpchalk::testing;

namespace {

constexpr const char* evasive_program = R"(#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
__global__ void fill(int* p) { p[threadIdx.x] = 7; }
__global__ void walk(int* p, int n) { for (int i = 0; i < n; i++) p[i] = i; }
__global__ void read_one(int* p, int at) { if (threadIdx.x == 32) p[0] = p[at]; else if (threadIdx.x == 0) for (int i = 1; i < 2 * at; i++)
  p[i] = i; }
__global__ void work(double* y) { for (int j = 0; j < 20000; j++) y[threadIdx.x + 32 * blockIdx.x] += sqrt(1.0 + j); }
int use(size_t bytes) {
  int* p;
  if (cudaMalloc(&p, bytes) != cudaSuccess) return 0;
  cudaMemset(p, 0, bytes);
  fill<<<1, 32>>>(p);
  return cudaFree(p);
}
long peak_bytes() { rusage usage; getrusage(RUSAGE_SELF, &usage); return usage.ru_maxrss * 1024; }
int main(int, char** words) {
  auto is = [&](const char* name) { return strcmp(words[1], name) == 0; };
  int* p;
  if (is("overrun")) use(16);
  if (is("fine")) use(128);
  if (is("fork-overrun") && fork() == 0) return use(16);
  if (is("fork-fine") && fork() == 0) _exit(use(128));
  if (is("fork-idle") && use(128) == 0 && fork() == 0) return 0;
  if (is("fork-late") && use(128) == 0 && fork() == 0) return use(128);
  if (is("fork-killed") && fork() == 0) use(128), raise(SIGKILL);
  if (is("fork-left")) { int ends[2]; char c; pipe(ends); if (fork() == 0) close(ends[1]), read(ends[0], &c, 1); return 0; }
  if (is("start") && fork() == 0) execl("/proc/self/exe", "child", words[2], nullptr);
  if (is("exec")) use(16), execl("/bin/false", "false", nullptr);
  if (is("killed")) use(128), raise(SIGUSR1);
  if (is("confined")) { rlimit room{8ul << 30, 8ul << 30}; setrlimit(RLIMIT_AS, &room); use(30ul << 30); }
  if (is("vast")) {
    if (use(70ul << 30) != 0 || cudaMallocManaged(&p, 40ul << 30) != 0 || cudaFree(p) != 0) return 9;
    if (cudaMallocHost(&p, 40ul << 30) != 0 || cudaFreeHost(p) != 0 || peak_bytes() > 1 << 30) return 9;
  }
  if (is("managed") && cudaMallocManaged(&p, 100ul << 30) != 0) return 0;
  if (is("pinned") && cudaMallocHost(&p, 100ul << 30) != 0) return 0;
  if (is("slow")) cudaMalloc(&p, 256 << 20), cudaMemset(p, 0, 256 << 20), work<<<1 << 20, 32>>>((double*)p);
  if (is("walk")) {
    const long n = 6000000, before = (use(128), peak_bytes());
    cudaMalloc(&p, 4 * n), walk<<<1, 1>>>(p, n), cudaFree(p);
    return peak_bytes() - before > 4 * 4 * n ? 9 : 0;
  }
  if (is("race-in-walk")) cudaMalloc(&p, 4 << 20), read_one<<<1, 64>>>(p, 300007), cudaFree(p);
  wait(nullptr);
})";

std::string last_line_of(const std::string& text) {
    return text.substr(text.rfind('\n', text.size() - 2) + 1);
}

}  // namespace

TEST_CASE("what could not be checked gives status 3, and the last line names it", "[unchecked]") {
    struct Row {
        std::string arguments, last_line, words;
    };
    const Row row = GENERATE(values<Row>({
        {"-- fork-overrun", "`fork`", "main.cu:7: error: out-of-bounds"},
        {"-- fork-late", "`fork`", "before the `fork`"},
        {"-- fork-killed", "`fork`", "did not end with a clean report"},
        {"-- fork-left", "`fork`", "still running"},
        {"-- start overrun", "another program", "main.cu:7: error: out-of-bounds"},
        {"-- exec", "the whole program", "`exec`"},
        {"-- killed", "the whole program", "A signal"},
        {"-- confined", "cudaMalloc at main.cu:14", "cannot hold"},
        {"-- managed", "cudaMallocManaged", "cannot hold"},
        {"-- pinned", "cudaMallocHost", "cannot hold"},
        {"--timeout 1 -- slow", "the rest of work", "loop at main.cu:11"},
    }));
    const User user;
    user.write("main.cu", evasive_program);
    const std::string report = user.run("warpchalk check main.cu --json r.json " + row.arguments, 3).err;
    CHECK_THAT(last_line_of(report), Catch::Matchers::StartsWith("Not checked: ") && ContainsSubstring(row.last_line));
    CHECK_THAT(report, ContainsSubstring(row.words));
    CHECK(user.read_json("r.json")["unchecked"].size() == 1);
    CHECK(user.read_json("r.json")["findings"].empty());
}

TEST_CASE("clean children, untouched memory and a long walk are no obstacle", "[unchecked]") {
    const User user;
    user.write("main.cu", evasive_program);
    for (const std::string arguments : {"fork-fine", "fork-idle", "start fine", "vast", "walk"})
        user.run("warpchalk check main.cu -- " + arguments, 0);
    CHECK_THAT(user.run("warpchalk check main.cu -- race-in-walk", 1).err,
               ContainsSubstring("the other access: block 0, thread 0 writes p[300007]"));
}

TEST_CASE("a recording says what was not checked", "[unchecked]") {
    const User user;
    user.write("main.cu", evasive_program);
    user.run("warpchalk check main.cu --record run.chalk -- fork-overrun", 3);
    CHECK_THAT(last_line_of(user.run("warpchalk check run.chalk", 3).err), ContainsSubstring("`fork`"));
}

TEST_CASE("a solution that floods printf or runs out of time fails, and is told why", "[unchecked]") {
    const User user;
    const std::string start =
        "__global__ void add_ten(const float* x, float* y) { y[threadIdx.x] = x[threadIdx.x] + 10;\n";
    user.write("flood.cu", start + R"(for (int i = 0; i < 9000; ++i) printf("%9000d", i); })");
    user.write("slow.cu", start + "for (int i = 0; i < 900000; ++i) y[threadIdx.x] *= 1; }");
    CHECK_THAT(user.run("warpchalk check add-ten flood.cu 2>&1", 1).out, ContainsSubstring("flood of"));
    CHECK_THAT(user.run("warpchalk grade add-ten flood.cu --no-feedback --json -", 1).out,
               ContainsSubstring("flood.cu:2") && !ContainsSubstring("kernel.cu"));
    CHECK_THAT(user.run("warpchalk check add-ten slow.cu 2>&1", 1).out, ContainsSubstring("still running"));
}
