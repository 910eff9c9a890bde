#include <catch2/catch_test_macros.hpp>

#include "tests/sim/inspect/kernel_run.hpp"

namespace warpchalk::inspect {
namespace {

struct StoryRow {
    std::string body;  // It comes after `i` has been set, which is 5 in the thread that is followed.
    Lines told;
    std::string before;
};

constexpr const char* index_statement = "int i = blockIdx.x * blockDim.x\n      + threadIdx.x;\n";
constexpr const char* index_told = "i = blockIdx.x * blockDim.x + threadIdx.x = 1 * 4 + 1 = 5";
constexpr ThreadId fifth_thread{1, 1};

void check_stories(std::initializer_list<StoryRow> rows, Build build = Build::as_written) {
    for (const StoryRow& row : rows) {
        CAPTURE(row.body);
        Lines expected = row.told;
        expected.insert(expected.begin(), index_told);
        KernelRun run(call_with_body(index_statement + row.body, row.before, build));
        CHECK(texts_of(run.history(fifth_thread).explanations()) == expected);
    }
}

}  // namespace

TEST_CASE("subscripts of any shape get the thread's values", "[inspect]") {
    check_stories({
        {"int row = i - 3, k = 1;\nconst int K = n;\ny[0] = x[row*K+k];",
         {"row = i - 3 = 5 - 3 = 2", "k = 1", "K = n = 6", "x[row*K+k] = x[2*6+1] = x[13]", "y[0]"}},
        {"y[i] = x[idx[i]];", {"idx[i] = idx[5]", "x[idx[i]] = x[15]", "y[i] = y[5]"}},
        {"P* p = (P*)x;\ny[i] = p[i].vx;", {"p[i].vx = p[5].vx", "y[i] = y[5]"}, "struct P { float x, vx; };"},
        {"y[0] = x[AT(i, 1 + 1)];",
         {"x[AT(i, 1 + 1)] = x[i * W + (1 + 1)] = x[5 * 8 + (1 + 1)] = x[42]", "y[0]"},
         "#define W (2 * 4)\n#define AT(r, c) \\\n ((r) * W + (c))"},
        {"__shared__ float s[T][T + 1];\ns[i / T][i % T] = 1;",
         {"s[i / T][i % T] = s[5 / 4][5 % 4] = s[1][1]"},
         "constexpr int T = 4;"},
        {"y[min(i + 2, n - 1)] = *(x + i);",
         {"*(x + i) = *(x + 5) = x[5]", "y[min(i + 2, n - 1)] = y[min(5 + 2, 6 - 1)] = y[5]"}},
        {"y[i > 2 ? big : n] = x[(int)(i * 0.5f)];",
         {"x[(int)(i * 0.5f)] = x[(int)(5 * 0.5f)] = x[2]", "y[i > 2 ? big : n] = y[5 > 2 ? 8 : n] = y[8]"},
         "enum { small = 7, big };"},
        {"int d = -2;\ny[i - d] = x[i - n];",
         {"d = -2", "x[i - n] = x[5 - 6] = x[-1]", "y[i - d] = y[5 - (-2)] = y[7]"}},
        {"atomicAdd(&idx[i % warpSize], 1);", {"idx[i % warpSize] = idx[5 % 32] = idx[5]"}},
        {"y[0] = w[i & 1];", {"w[i & 1] = w[5 & 1] = w[1]", "y[0]"}, "__constant__ float w[2] = {1, 2};"},
        {"y[N] = 0;", {"y[N] = y[2]"}, "#if defined(BIG) || 1 > 2\n#define N 9\n#else\n#define N 2\n#endif"},
    });
}

TEST_CASE("values are those that the thread used, not those that it left", "[inspect]") {
    check_stories({
        {"y[i++] = 1;\ny[i] = 2;", {"i = i + 1 = 5 + 1 = 6", "y[i++] = y[5]", "y[i] = y[6]"}},
        {"i *= n - 4;\ny[i] = 1;", {"i = i * (n - 4) = 5 * (6 - 4) = 10", "y[i] = y[10]"}},
        {"idx[i] = idx[idx[i]];", {"idx[i] = idx[5]", "idx[idx[i]] = idx[15]", "idx[i] = idx[5]"}},
        {"int j = 1; j += i; y[j] = 0;", {"j = 1", "j = j + i = 1 + 5 = 6", "y[j] = y[6]"}},
        {"int j = 1;\nif (i < 2) {\nj = 2;\n} else {\ny[j] = 0;\n}\nx[j] = 0;",
         {"j = 1", "i < 2 is 5 < 2: false", "y[j] = y[1]", "x[j] = x[1]"}},
        {"int j = i;\nbump(j);\ny[j] = 0;", {"j = i = 5", "y[j] = y[6]"}, "__device__ void bump(int& r) { ++r; }"},
    });
}

TEST_CASE("conditions and loops are told round by round, also on one line", "[inspect]") {
    check_stories({
        {"for (int j = i; j < 3 * n; j += blockDim.x * gridDim.x)\ny[j] = 1;",
         {"j = i = 5", "j < 3 * n is 5 < 3 * 6: true", "y[j] = y[5]", "j = j + blockDim.x * gridDim.x = 5 + 4 * 2 = 13",
          "j < 3 * n is 13 < 3 * 6: true", "y[j] = y[13]", "j = j + blockDim.x * gridDim.x = 13 + 4 * 2 = 21",
          "j < 3 * n is 21 < 3 * 6: false"}},
        {"for (int j = 0; j < 2; j++) if (j) y[j] = 1; else x[j] = 1;",
         {"j = 0", "j < 2 is 0 < 2: true", "j is 0: false", "x[j] = x[0]", "j = j + 1 = 0 + 1 = 1",
          "j < 2 is 1 < 2: true", "j is 1: true", "y[j] = y[1]", "j = j + 1 = 1 + 1 = 2", "j < 2 is 2 < 2: false"}},
        {"if (i > n && x[i] > 0) y[0] = 1;", {"i > n && x[i] > 0 is 5 > 6 && x[i] > 0: false"}},
        {"if (!(i < n) || x[i] > 4.5f) y[0] = 1;",
         {"x[i] = x[5]", "!(i < n) || x[i] > 4.5f is !(5 < 6) || 5 > 4.5f: true", "y[0]"}},
        {"if (threadIdx.x - 2 < 0u + n) y[0] = 1;", {"threadIdx.x - 2 < 0u + n is 1 - 2 < 0u + 6: false"}},
        {"do { i -= 3; } while (i > 0);\ny[0] = i;",
         {"i = i - 3 = 5 - 3 = 2", "i > 0 is 2 > 0: true", "i = i - 3 = 2 - 3 = -1", "i > 0 is -1 > 0: false", "y[0]"}},
        {"while (i < 20) { i += 4; if (i > 10) break; }\ny[i] = 1;",
         {"i < 20 is 5 < 20: true", "i = i + 4 = 5 + 4 = 9", "i > 10 is 9 > 10: false", "i < 20 is 9 < 20: true",
          "i = i + 4 = 9 + 4 = 13", "i > 10 is 13 > 10: true", "y[i] = y[13]"}},
        {"switch (i) {\ncase 4: y[0] = 1; break;\ncase 5: y[i] = 1; break;\n}\nx[i] = 0;",
         {"y[i] = y[5]", "x[i] = x[5]"}},
    });
}

TEST_CASE("what cannot be worked out is taken from the run or left as written", "[inspect]") {
    check_stories({
        {"y[twice(i)] = 1;", {"y[twice(i)] = y[twice(5)] = y[10]"}, "__device__ int twice(int v) { return 2 * v; }"},
        {"int j = twice(i + 1);\ny[j] = 1;",
         {"j = twice(i + 1) = twice(5 + 1) = 12", "w = 2 * v = 2 * 6 = 12", "y[j] = y[12]"},
         "__device__ __forceinline__ int twice(int v) {\nint w = 2 * v;\nreturn w;\n}"},
        {"if (sinf(i) < 0) y[0] = 1;", {"sinf(i) < 0 is sinf(5) < 0: true", "y[0]"}},
        {"auto put = [&](int at) {\ny[at + i] = 1;\n};\nput(2);", {"y[at + i] = y[2 + 5] = y[7]"}},
    });
}

TEST_CASE("the optimised build is explained as far as its source settles", "[inspect]") {
    check_stories(
        {{"if (i < n)\ny[i] = x[2 * i];", {"i < n is 5 < 6: true", "x[2 * i] = x[2 * 5] = x[10]", "y[i] = y[5]"}},
         {"if (x[i] > 1) y[i] = idx[i];", {"x[i] = x[5]", "x[i] > 1 is 5 > 1: true", "idx[i] = idx[5]", "y[i] = y[5]"}},
         {"i += idx[0] + 1;\ny[i] = 1;", {"idx[0]", "i = i + (idx[0] + 1) = i + (0 + 1)", "y[i] = y[6]"}}},
        Build::optimised);
}

TEST_CASE("template arguments and -D options are known", "[inspect]") {
    KernelRun run(
        {.source = "#ifndef PAD\n#define PAD 1\n#endif\n"
                   "template <class T, int N> __global__ void k(T* y) {\ny[N * threadIdx.x + PAD + sizeof(T)] = 1;\n}",
         .arguments = {Floats{}},
         .kernel = "k<float, 8>",
         .defines = {"PAD=2"}});
    CHECK(texts_of(run.history({0, 3}).explanations()) ==
          Lines{"y[N * threadIdx.x + PAD + sizeof(T)] = y[8 * 3 + 2 + 4] = y[30]"});
}

TEST_CASE("a history has the present clause, its background and the accesses", "[inspect]") {
    KernelRun run(
        call_with_body(std::string(index_statement) + "int unused = n;\nif (i >= n) return;\ny[i] = x[i] * 2.5f;"));
    const ThreadHistory history = run.history(fifth_thread, 2);
    CHECK(texts_of(history.current()) == Lines{"x[i] = x[5]", "y[i] = y[5]"});
    const std::vector<Explanation> background = history.background();
    REQUIRE(texts_of(background) == Lines{index_told, "i >= n is 5 >= 6: false"});
    const std::vector<Piece>& pieces = background[0].pieces;
    REQUIRE(pieces.size() == 5);
    CHECK((pieces[2].source == "blockDim.x" && pieces[2].value == "4" && pieces[2].substituted));
    CHECK((pieces[3].source == " + " && !pieces[3].substituted));
    const ThreadAccess& write = history.accesses().at(1);
    CHECK((write.kind == AccessKind::store && write.element == "y[5]" && write.value == "12.5"));
    const Explanation subscript = history.latest_subscript().value();
    CHECK(run.text_of(subscript.range) == "y[i]");
    CHECK(subscript.address == write.address);
}

TEST_CASE("a long history keeps its end, and the definitions that still matter", "[inspect]") {
    KernelRun run(call_with_body("int at = threadIdx.x;\nfor (int j = 0; j < 2100; ++j)\ny[at] = j;"));
    const ThreadHistory history = run.history({0, 1}, 2000);
    CHECK(history.explanations().size() <= 2000);
    CHECK(texts_of(history.background()).at(0) == "at = threadIdx.x = 1");
    CHECK(history.accesses().back().value == "1999");
}

}  // namespace warpchalk::inspect
