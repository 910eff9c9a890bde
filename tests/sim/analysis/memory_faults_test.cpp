#include <catch2/catch_test_macros.hpp>

#include <cstring>

#include "tests/sim/analysis/verdicts.hpp"
#include "tests/support/support.hpp"

using namespace warpchalk;
using namespace warpchalk::testing;

TEST_CASE("an index outside its array is explained by its cause") {
    const std::string oob = "out-of-bounds";
    const std::string one_block = "grid = 1, block = 48";
    check_in_both_builds({
        {"guarded", "if (i < n) out[i] = in[i];"},
        {"no guard",
         "out[i] = in[i]; //!",
         oob,
         {"in[48]", "48 ints", "threads 48 to 63", "writes out[48]", "if (i < n)"}},
        {"no guard, two lines", "int v = in[i]; //!\nout[i] = v;", oob, {"likewise", "if (i < n)"}},
        {"<=", "if (i <= n)\nout[i] = 1; //!", oob, {"out[48]", "write `<`"}},
        {"> for >=", "if (i > n) return;\nout[i] = 1; //!", oob, {"write `>=`"}},
        {"left edge", "if (i < n) out[i] = in[i - 1]; //!", oob, {"in[-1]", "no neighbour"}},
        {"right edge", "if (i < n) out[i] = in[i + 1]; //!", oob, {"in[48]", "no neighbour"}},
        {"unsigned edge", "out[t] = in[threadIdx.x - 1]; //!", oob, {"in[4294967295]", "unsigned"}, one_block},
        {"unsigned edge in shared memory",
         "__shared__ int s[48];\ns[t] = t;\n__syncthreads();\nout[t] = s[threadIdx.x - 1]; //!",
         oob,
         {"s[", "at least 0"},
         one_block},
        {"wrong length", "if (i < n) out[i] = 1; //!", oob, {"n = 60"}, "grid = 2, block = 32", 60},
        {"negative remainder", "out[t] = in[(t - 5) % n]; //!", oob, {"in[-5]"}, one_block},
        {"negative hash", "int b = in[t] * 100000007 % n;\natomicAdd(&out[b], 1); //!", oob, {"overflows"}, one_block},
        {"swapped sides",
         "out[t * 12 + threadIdx.y] = 1; //!",
         oob,
         {"swapped", "x from 4 to 11"},
         "grid = 1, block = [12, 4]"},
        {"block larger than shared array",
         "__shared__ int s[32];\ns[t] = t; //!\n__syncthreads();\nout[t] = s[t % 32];",
         oob,
         {"s[32]", "if (t < 32)"},
         one_block},
        {"grid index in shared array",
         "__shared__ int s[32];\ns[i] = t; //!\n__syncthreads();\nif (i < n) out[i] = s[31 - t];",
         oob,
         {"threadIdx.x"}},
        {"dynamic size omitted",
         "extern __shared__ int s[];\ns[t] = t; //!\n__syncthreads();\nout[t] = s[47 - t];",
         oob,
         {"no room", "48 * sizeof(int)"},
         one_block},
        {"dynamic size in elements",
         "extern __shared__ int s[];\ns[t] = t; //!\n__syncthreads();\nout[t] = s[47 - t];",
         oob,
         {"bytes, not elements"},
         one_block + ", shared = 48"},
        {"first stride",
         R"(__shared__ int s[32];
            s[t] = t;
            __syncthreads();
            for (int d = blockDim.x; d > 0; d /= 2) {
                if (t < d) s[t] += s[t + d]; //!
                __syncthreads();
            }
            if (t == 0) out[blockIdx.x] = s[0];)",
         oob,
         {"blockDim.x / 2"}},
        {"constant table",
         "out[t] = days[in[t] % 12 + 1]; //!",
         oob,
         {"days[12]", "12 ints"},
         one_block,
         48,
         "__constant__ int days[12];"},
        {"local array",
         "int c[8] = {};\nfor (int j = 0; j < n; ++j)\nc[in[j] % 9]++; //!\nout[t] = c[t % 8];",
         oob,
         {"c[8]"},
         one_block},
        {"zeros from an overrun are no second bug", "int to = in[i]; //!\nout[to] = i;", oob},
    });
}

TEST_CASE("misaligned accesses and null pointers") {
    check_in_both_builds({
        {"aligned", "if (i < 12) { int4 v = ((const int4*)in)[i]; out[i] = v.x + v.y + v.z + v.w; }"},
        {"misaligned",
         "if (i < 12) {\nint4 v = *(const int4*)(in + i); //!\nout[i] = v.x + v.y + v.z + v.w; }",
         "misaligned",
         {"in[1]", "multiple of"}},
        {"null", "int* p = (int*)(size_t)in[0];\np[t] = 1; //!", "host-pointer", {"null pointer"}},
    });
}

TEST_CASE("what the host did to an array explains the kernel's fault") {
    const auto changed = [](const Suspect& suspect, const auto& change) {
        Recording recording = record_suspect(suspect);
        change(recording.events, std::get<host::LaunchKernel>(recording.events.back().action));
        check_verdict(suspect, simulate(recording));
    };
    using Events = std::vector<HostEvent>;
    const auto pass_as_in = [](host::LaunchKernel& launch, Address address) {
        std::memcpy(launch.arguments.data(), &address, sizeof address);
    };
    const std::string copy = "if (i < n) out[i] = in[i]; //!";
    changed({"host array", copy, "host-pointer", {"through in,", "cudaMalloc"}},
            [&](Events&, host::LaunchKernel& launch) { pass_as_in(launch, 0x7ffc'0000'1000); });
    changed({"null parameter", copy, "host-pointer", {"through in, which is a null"}},
            [&](Events&, host::LaunchKernel& launch) { pass_as_in(launch, 0); });
    changed({"freed", copy, "use-after-free", {"in[0]", "freed"}}, [](Events& events, host::LaunchKernel& launch) {
        Address in = 0;
        std::memcpy(&in, launch.arguments.data(), sizeof in);
        events.insert(events.end() - 1, {host::Free{in}, "cudaFree", {{"main.cu", 9}}});
    });
    changed({"no sizeof", "if (i < n) raw[i] = 1; //!", "out-of-bounds", {"raw[12]", "48 * sizeof(int)"}},
            [](Events& events, host::LaunchKernel&) {
                for (HostEvent& event : events) {
                    auto* allocate = std::get_if<host::Allocate>(&event.action);
                    if (allocate == nullptr || allocate->name != "raw") continue;
                    allocate->size = 48;
                    event.callers = {{"main.cu", 5}};
                }
            });
}

TEST_CASE("a host pointer inside a struct is named by its field") {
    Recording recording = record_inline(
        "struct Row { int n; const int* data; };\n__global__ void k(const Row* row, int* out) { *out = row->data[2]; }",
        R"(buffer = [{name = "row", size = 1, fill = {n = 3}}, {name = "out", size = 1}]
                                           launch = [{kernel = "k", grid = 1, block = 1, args = ["row", "out"]}])");
    Address row = 0;
    std::memcpy(&row, std::get<host::LaunchKernel>(recording.events.back().action).arguments.data(), sizeof row);
    const Address on_host = 0x5555'0000'2000;
    recording.events.insert(recording.events.end() - 1,
                            {host::CopyIn{row + 8, {std::as_bytes(std::span(&on_host, 1))}}});
    check_verdict({.kind = "host-pointer", .says = {"row->data"}}, simulate(recording));
}

TEST_CASE("assertions and traps") {
    check_in_both_builds({
        {"holds", "assert(i < 64);"},
        {"fails",
         "assert(i < n); //!\n__syncthreads();\nraw[i] = 1;",
         "assert",
         {"`i < n`", "threads 48 to 63", "n = 48"}},
        {"trap", "if (i == 3) __trap(); //!", "assert", {"thread 3", "trap"}},
    });
}
