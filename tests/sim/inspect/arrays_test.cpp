#include "sim/inspect/arrays.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "tests/sim/inspect/kernel_run.hpp"

namespace warpchalk::inspect {
namespace {

Lines summaries_of(const std::vector<Array>& arrays) {
    Lines lines;
    for (const Array& array : arrays)
        lines.push_back(array_title(array) + ": " + size_text(array) + (array.read_only ? ", read only" : ""));
    return lines;
}

template <class Number>
std::string text_as(std::string_view type, Number value) {
    return value_text(builtin_type(type).value_or(ElementType{}), std::as_bytes(std::span(&value, 1)));
}

}  // namespace

TEST_CASE("allocations are named and typed by the parameters that point into them", "[inspect]") {
    KernelRun run({.source = "struct P { float x, vx; int k[2]; };\nstruct View { int* data; int n, m; };\n"
                             "__constant__ int table[2][3] = {1};\n__device__ int total, unused;\n"
                             "__global__ void k(const float* in, P* p, View v, float a, int) {\n"
                             "p[0].x = in[0] + table[v.n][1] + a;\natomicAdd(&total, v.data[0]);\n}",
                   .arguments = {Floats{.skip = 2}, Floats{}, Ints{}, 1, 0, 0.1F, 9},
                   .grid = {2, 3},
                   .build = GENERATE(Build::as_written, Build::optimised)});
    const std::vector<Array> arrays = launch_arrays(run.launch(), run.replay.allocations());
    REQUIRE(summaries_of(arrays) == Lines{"in: 64 floats, read only", "p: 16 Ps", "v.data: 64 ints",
                                          "table: 2 x 3 ints, read only", "total: 1 int"});
    CHECK(launch_text(run.launch(), run.replay.allocations()) == "k<<<dim3(2, 3), 4>>>(in, p, v, 0.1, 9)");
    struct Row {
        std::size_t array;
        s64 offset;
        u32 width;
        std::string name;
    };
    for (const Row& row : std::initializer_list<Row>{{0, 8, 4, "in[0]"},
                                                     {0, 4, 4, "in[-1]"},
                                                     {0, 7, 1, "in[-1]"},
                                                     {1, 52, 4, "p[3].vx"},
                                                     {1, 60, 4, "p[3].k[1]"},
                                                     {1, 48, 8, "p[3]"},
                                                     {1, -12, 4, "p[-1].vx"},
                                                     {3, 16, 4, "table[1][1]"},
                                                     {3, -4, 4, "table[-1][2]"},
                                                     {4, 0, 4, "total"},
                                                     {4, 4, 4, "(&total)[1]"}})
        CHECK(element_name(arrays[row.array], arrays[row.array].begin + static_cast<u64>(row.offset), row.width) ==
              row.name);
    const std::array<float, 2> pair{1.5F, 2};
    CHECK(value_text(arrays[0], arrays[0].begin, std::as_bytes(std::span(pair))) == "{1.5, 2}");
    CHECK(value_text(arrays[1], arrays[1].begin, std::as_bytes(std::span(pair))) == "{1.5, 2}");
}

TEST_CASE("shared arrays are recovered from their declarations", "[inspect]") {
    KernelRun run({.source =
                       "#define PAD 1\ntypedef double Real;\n__device__ constexpr int rows() { return 3; }\n"
                       "__global__ void other() { __shared__ char tile[2]; tile[threadIdx.x] = 1; }\n"
                       "template <class T, int N> __global__ void k(float* y) {\n"
                       "__shared__ T tile[N][N + PAD];\n__shared__ Real sums[rows()][2], one;\nextern __shared__ "
                       "unsigned counts[];\n"
                       "int t = threadIdx.x;\ntile[t][t] = sums[t % 3][0] = one = counts[t] = t;\n__syncthreads();\n"
                       "y[t] = tile[0][t] + sums[0][t] + one;\n}",
                   .arguments = {Floats{}},
                   .build = GENERATE(Build::as_written, Build::optimised),
                   .kernel = "k<short, 4>",
                   .shared_bytes = 40});
    Lines found = summaries_of(shared_arrays(run.launch()));
    std::ranges::sort(found);
    CHECK(found == Lines{"counts: 10 unsigned ints", "one: 1 double", "sums: 3 x 2 doubles", "tile: 4 x 5 shorts"});
    CHECK(launch_text(run.launch(), run.replay.allocations()) == "k<short, 4><<<2, 4, 40>>>(y)");
}

TEST_CASE("a local array is named only when it is certain which it is", "[inspect]") {
    struct Row {
        Build build;
        std::string size;
        std::string name;
    };
    for (const Row& row : std::initializer_list<Row>{{Build::as_written, "8", "b[9]"},
                                                     {Build::optimised, "4", "b[9]"},
                                                     {Build::optimised, "8", "element 9 of a local array"}}) {
        KernelRun run(call_with_body(
            "int a[8], b[" + row.size + "];\na[n] = 1; b[n - 5] = 2;\ny[0] = a[idx[2]] + b[idx[3]];", "", row.build));
        const ThreadHistory history = run.history({0, 0});
        const auto fault = std::ranges::find(history.accesses(), true, &ThreadAccess::faulted);
        REQUIRE(fault != history.accesses().end());
        CHECK(fault->element == row.name);
    }
}

TEST_CASE("16-bit floats are numbers under any name", "[inspect]") {
    KernelRun run({.source = "#include <cuda_fp16.h>\n#include <cuda_bf16.h>\n"
                             "typedef half real;\nusing brain = __nv_bfloat16;\n"
                             "__global__ void k(const real* a, brain* b) {\nreal own = a[0];\nb[0] = float(own);\n}",
                   .arguments = {Floats{}, Floats{}}});
    const std::vector<Array> arrays = launch_arrays(run.launch(), run.replay.allocations());
    REQUIRE(arrays.size() == 2);
    const u16 bits = 0x3fc0;
    CHECK(value_text(arrays[0], arrays[0].begin, std::as_bytes(std::span(&bits, 1))) == "1.938");
    CHECK(value_text(arrays[1], arrays[1].begin, std::as_bytes(std::span(&bits, 1))) == "1.5");
    CHECK(element_name(arrays[0], arrays[0].begin + 2, 2) == "a[1]");
}

TEST_CASE("an allocation that no kernel names keeps what the host said of it", "[inspect]") {
    CHECK(summaries_of({describe_allocation({.size = 4000, .name = "x", .element_type = "float"}),
                        describe_allocation({.size = 72, .allocated_at = {"a.cu", 12}}),
                        describe_allocation({.size = 6, .kind = AllocationKind::variable, .name = "$str"})}) ==
          Lines{"x: 1,000 floats", "the array allocated at a.cu:12: 72 bytes", "a global array: 6 bytes"});
}

TEST_CASE("values are as short as they can be", "[inspect]") {
    CHECK(text_as("float", 12.0F) == "12");
    CHECK(text_as("float", 0.1F) == "0.1");
    CHECK(text_as("double", 1e30) == "1e+30");
    CHECK(text_as("signed char", s8{-3}) == "-3");
    CHECK(text_as("long unsigned int", ~u64{0}) == "18446744073709551615");
    CHECK(text_as("bool", true) == "true");
    CHECK(text_as("__half", u16{0xbe00}) == "-1.5");
    CHECK(text_as("int2", std::array{1, -2}) == "{1, -2}");
    CHECK(text_as("Unheard", 7) == "7");
    CHECK(text_as("Unheard", 1.0F) == "0x3f800000");
}

}  // namespace warpchalk::inspect
