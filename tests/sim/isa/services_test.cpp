// What the driver does for device code: printing, assertions, the heap and child launches.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "tests/sim/isa/bench.hpp"

using namespace warpchalk;
using namespace warpchalk::testing;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::Equals;
using Catch::Matchers::StartsWith;

namespace {

const std::string printing_kernels = R"(
extern "C" __global__ void corners(unsigned* out) {
    const char* nothing = (const char*)(size_t)out[0];
    const double infinity = 1.0 / out[0];
    out[1] = printf("none\n");
    out[2] = printf("%d %f %s\n", 1, 2.5, "three");
    out[3] = printf(nothing);
    out[4] = printf("[%p] [%p] [%12p] [%s]\n", (void*)0x1234, nothing, (void*)0xabc, nothing);
    printf("[%f] [%F] [%e] [%5g] [%f] [%+f]\n", infinity, -infinity, infinity * 0, -0.0, 1e22, 0.5);
    printf("[%a] [%A] [%.2a] [%#g] [%#.0f] [%.0f] [%010.2f] [%lf]\n", 1.5, 0.1, 0.0, 1.0, 2.0, 2.5, -3.14159, 1e-7);
    printf("[%hd] [%hu] [%lu] [%lx] [%#o] [%.5d] [%-+6d] [%5c] [%%]\n", 70000, -1, -1L, 1L << 40, 8, -42, 7, 'x');
    printf("[%.0d] [%#x] [%#010x] [% 05d] [%8.3d] [%#.0e] [%g] [%g] [%g]\n", 0, 0, 255, 3, 5, 1.0, 1e5, 1e6, 1e-5);
    out[5] = printf("[%*d] [%d]\n", 6, 1, 2);
    printf("[%y] [%d]\n", 1, 2);
    printf("100%");
}
extern "C" __global__ void lanes(unsigned*) {
    const char name[] = {char('a' + threadIdx.x), 'x', 'y', 0};
    if (threadIdx.x != 1) printf("%u:[%-4.2s]%n ", threadIdx.x, name);
}
extern "C" __global__ void sizes(unsigned*) { printf("%zu %d, %zu", size_t{5}, 7, size_t{9}); }
extern "C" __global__ void bad_string(unsigned* out) { printf("%s", (const char*)(out + 5)); }
extern "C" __global__ void asserts(unsigned* out) {
    assert(threadIdx.x < 3);
    out[threadIdx.x] = 1;
}
)";

const std::string heap_kernels = R"(
struct Node { unsigned value; Node* next; };
__device__ Node* lists[64];
__device__ int* volatile kept;
extern "C" __global__ void build(unsigned*) {
    for (unsigned i = 0; i <= threadIdx.x; ++i) lists[threadIdx.x] = new Node{i, lists[threadIdx.x]};
}
extern "C" __global__ void consume(unsigned* out) {
    for (Node *node = lists[threadIdx.x], *next; node; node = next) {
        out[threadIdx.x] += node->value;
        next = node->next;
        delete node;
    }
}
extern "C" __global__ void exhaust(unsigned* out) {
    void* first = kept = (int*)malloc(5 << 20);
    out[0] = kept != nullptr;
    out[1] = (kept = (int*)malloc(5 << 20)) != nullptr;
    free(kept);
    free(first);
    out[2] = (kept = (int*)malloc(5 << 20)) != nullptr;
    free(kept);
}
extern "C" __global__ void overruns(unsigned*) { kept = (int*)malloc(8); kept[2] = 1; }
extern "C" __global__ void uses_freed(unsigned*) {
    kept = (int*)malloc(8);
    for (int i = 0; i < 2; ++i) { kept[0] = 1; if (i == 0) free(kept); }
}
extern "C" __global__ void frees_twice(unsigned*) { kept = (int*)malloc(8); free(kept); free(kept); }
extern "C" __global__ void frees_inside(unsigned*) { kept = (int*)malloc(8); free(kept + 1); }
extern "C" __global__ void frees_foreign(unsigned* out) { free(out); }
)";

const std::string launching_kernels = R"(
__global__ void append(unsigned* out, char digit, double scale) { *out = *out * scale + digit; }
extern "C" __global__ void orders(unsigned* out) {
    cudaStream_t stream;
    cudaEvent_t event;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    append<<<1, 1, 0, cudaStreamTailLaunch>>>(out, 9, 10);
    append<<<1, 1>>>(out, 1, 10);
    cudaEventRecord(event, 0);
    cudaStreamWaitEvent(stream, event, 0);
    cudaMemcpyAsync(out + 1, out, 4, cudaMemcpyDeviceToDevice, stream);
    cudaMemsetAsync(out + 2, 7, 2, stream);
    append<<<1, 1, 0, stream>>>(out, 2, 10);
    cudaEventDestroy(event);
    cudaStreamDestroy(stream);
    out[3] = cudaGetLastError();
}
__global__ void branch(unsigned* out, int depth) {
    atomicAdd(out + depth, 1);
    if (depth < 3) branch<<<1, 2>>>(out, depth + 1);
}
extern "C" __global__ void tree(unsigned* out) { branch<<<1, 1>>>(out, 0); }
extern "C" __global__ void too_large(unsigned* out) {
    append<<<1, 1 + 1024 * threadIdx.x>>>(out + 6, 1, 1);
    out[3 * threadIdx.x] = cudaPeekAtLastError();
    printf("%s.", cudaGetErrorString(cudaPeekAtLastError()));
    out[3 * threadIdx.x + 1] = cudaGetLastError();
    out[3 * threadIdx.x + 2] = cudaGetLastError();
}
)";

Build each_build() {
    return GENERATE(Build::optimised, Build::as_written);
}

}  // namespace

TEST_CASE("printf prints what an H100 printed", "[isa]") {
    Bench bench = Bench::of_cuda(printing_kernels, each_build());
    CHECK(bench.results_of("corners", 1, 1, 6) == std::vector<u32>{0, 0, 3, 0xffff'ffff, 4, 3});
    CHECK(bench.output() == R"(none
1 2.500000 three
[0x1234] [(nil)] [       0xabc] [(null)]
[inf] [-INF] [-nan] [   -0] [10000000000000000000000.000000] [+0.500000]
[0x1.8p+0] [0X1.999999999999AP-4] [0x0.00p+0] [1.00000] [2.] [2] [-000003.14] [0.000000]
[4464] [65535] [18446744073709551615] [10000000000] [010] [-00042] [+7    ] [    x] [%]
[] [0] [0x000000ff] [ 0003] [     005] [1.e+00] [100000] [1e+06] [1e-05]
[     1] [2]
[%y] [1]
100%)");
    CHECK_THAT(bench.faults(), Equals(""));
}

// A GPU prints the 5 too, then whatever lies in one of the host's registers, and then "%zu".
TEST_CASE("printf makes up no value for a conversion that a GPU leaves without one", "[isa]") {
    Bench bench = Bench::of_cuda(printing_kernels, each_build());
    bench.results_of("sizes", 1, 1, 1);
    CHECK(bench.output() == "5 %d, %zu");
}

TEST_CASE("printf reads each thread's own strings, and checks them", "[isa]") {
    Bench bench = Bench::of_cuda(printing_kernels, each_build());
    bench.results_of("lanes", 1, 3, 1);
    CHECK(bench.output() == "0:[ax  ]%n 2:[cx  ]%n ");
    CHECK(bench.report().launches[0].counts.global_load.requests == 0);
    CHECK_THAT(bench.faults(), Equals(""));
    bench.results_of("bad_string", 1, 1, 1);
    CHECK_THAT(bench.faults(), StartsWith("out-of-bounds"));
}

TEST_CASE("a failed assertion stops the threads that fail it", "[isa]") {
    Bench bench = Bench::of_cuda(printing_kernels, each_build());
    CHECK(bench.results_of("asserts", 1, 3, 3) == std::vector<u32>{1, 1, 1});
    const Address out = bench.upload(std::vector<u32>(5));
    CHECK(bench.launch("asserts", 1, 5, {out}) == Outcome::assertion_failed);
    CHECK(bench.download<u32>(out, 5) == std::vector<u32>{1, 1, 1, 0, 0});
    CHECK_THAT(bench.faults(), StartsWith("assert") && ContainsSubstring("threadIdx.x < 3"));
}

TEST_CASE("the heap outlives a launch, and has 8 MiB", "[isa]") {
    Bench bench = Bench::of_cuda(heap_kernels, each_build());
    bench.results_of("build", 1, 40, 1);
    const std::vector<u32> sums = bench.results_of("consume", 1, 40, 40);
    for (u32 thread = 0; thread < sums.size(); ++thread) CHECK(sums[thread] == thread * (thread + 1) / 2);
    CHECK(bench.results_of("exhaust", 1, 1, 3) == std::vector<u32>{1, 0, 1});
    CHECK_THAT(bench.faults(), Equals(""));
}

TEST_CASE("misuse of the heap is a finding", "[isa]") {
    const auto [kernel, kind, words] = GENERATE(table<const char*, const char*, const char*>({
        {"overruns", "out-of-bounds", ""},
        {"uses_freed", "use-after-free", ""},
        {"frees_twice", "bad-free", "already freed"},
        {"frees_inside", "bad-free", "4 bytes from the start"},
        {"frees_foreign", "bad-free", "did not come from malloc"},
    }));
    Bench bench = Bench::of_cuda(heap_kernels, each_build());
    bench.launch(kernel, 1, 1, {bench.upload(std::vector<u32>(1))});
    CHECK_THAT(bench.faults(), StartsWith(kind) && ContainsSubstring(words));
}

TEST_CASE("children and copies run in order, and tail launches last", "[isa]") {
    Bench bench = Bench::of_cuda(launching_kernels, each_build());
    CHECK(bench.results_of("orders", 1, 1, 4) == std::vector<u32>{129, 1, 0x707, 0});
    CHECK(bench.results_of("tree", 1, 1, 4) == std::vector<u32>{1, 2, 4, 8});
    CHECK_THAT(bench.faults(), Equals(""));
}

TEST_CASE("a child launch that is refused sets its own thread's error", "[isa]") {
    Bench bench = Bench::of_cuda(launching_kernels, each_build());
    CHECK(bench.results_of("too_large", 1, 2, 7) == std::vector<u32>{0, 0, 0, 9, 9, 0, 1});
    CHECK(bench.output() == "no error.invalid configuration argument.");
    CHECK_THAT(bench.faults(), StartsWith("invalid-launch"));
}
