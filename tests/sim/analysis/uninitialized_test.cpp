#include <catch2/catch_test_macros.hpp>

#include "tests/sim/analysis/verdicts.hpp"
#include "tests/support/support.hpp"

using namespace warpchalk;
using namespace warpchalk::testing;

namespace {

// With a copy of `raw` back to the host.
Report with_copy_back(const Suspect& suspect, const Settings& settings = {}) {
    Recording recording = record_suspect(suspect, settings);
    host::CopyOut copy;
    for (const HostEvent& event : recording.events)
        if (const auto* allocate = std::get_if<host::Allocate>(&event.action))
            copy = {allocate->address, allocate->size};
    recording.events.push_back({copy, "cudaMemcpy", {{"main.cu", 20}}});
    return simulate(recording);
}

}  // namespace

TEST_CASE("an unwritten value is reported at its read, once it is used") {
    const std::string kind = "uninitialized";
    const std::string pair = "struct Pair { char tag; int a, b; };";
    const std::string grid = "grid = 2, block = 32";
    check_in_both_builds({
        {"copied", "if (i < n) out[i] = raw[i]; //!", kind, {"raw[0]", "threads 0 to 47", "cudaMemcpy"}},
        {"accumulated", "if (i < n) raw[i] += in[i]; //!", kind, {"cudaMemset"}},
        {"atomic", "atomicAdd(&raw[t % 4], 1); //!", kind, {"cudaMemset"}},
        {"exchange whose result is dropped", "atomicExch(&raw[0], 1);"},
        {"written first", "if (i < n) { raw[i] = 1; out[i] = ((volatile int*)raw)[i]; }"},
        {"branched on", "if (i >= n) return;\nint v = raw[i]; //!\nif (v > 3) out[i] = 1;", kind, {"ends up here"}},
        {"as an index", "if (i < n) out[i] = in[raw[i] & 7]; //!", kind},
        {"printed", "if (i == 0) printf(\"%d\", raw[5]); //!", kind, {"raw[5]"}},
        {"loaded and dropped", "if (i >= n) return;\nint v = ((volatile int*)raw)[i];\nout[i] = n < 0 ? v + 1 : 0;"},
        {"loaded and dropped by a compound test",
         "if (i >= n) return;\nint v = ((volatile int*)raw)[i];\nout[i] = n < 0 && v > 2 ? 7 : 0;"},
        {"through a call",
         "if (i >= n) return;\nint v = raw[i]; //!\nout[i] = pick(1, v, n > 0);",
         kind,
         {},
         grid,
         48,
         "__device__ __noinline__ int pick(int a, int b, bool second) { return second ? b : a; }"},
        {"dropped in a call",
         "if (i < n) out[i] = pick(1, raw[i], n < 0);",
         "",
         {},
         grid,
         48,
         "__device__ __noinline__ int pick(int a, int b, bool second) { return second ? b : a; }"},
        {"through a local array", "int a[4] = {1, 2, 3, 4};\na[t % 4] = raw[t]; //!\nif (i < n) out[i] = a[in[t] % 4];",
         kind},
        {"left in a local array",
         "int a[4] = {1, 2, 3, 4};\na[t % 4] = raw[t];\nif (i < n) out[i] = a[in[t + 1] % 4];"},
        {"through a shuffle",
         "raw[t / 2] = 1;\n__syncthreads();\nint v = raw[t]; //!\nv = __shfl_sync(~0U, v, n - 20);\nif (t == 0) out[0] "
         "= v;",
         kind,
         {"raw[28]"},
         "grid = 1, block = 32"},
        {"shuffled but not picked",
         "raw[t / 2] = 1;\n__syncthreads();\nint v = __shfl_sync(~0U, raw[t], n - 40);\nout[t] = v;",
         "",
         {},
         "grid = 1, block = 32"},
        {"a struct copied with padding and an unset field",
         "__shared__ Pair s[32], r[32];\ns[t].tag = 1; s[t].a = t;\n__syncthreads();\nr[t] = s[31 - "
         "t];\n__syncthreads();\nif (i < n) out[i] = r[t ^ 1].a + r[t ^ 1].tag;",
         "",
         {},
         grid,
         48,
         pair},
        {"an unset field that is used",
         "__shared__ Pair s[32];\ns[t].a = t;\nif (n < 0) s[t].b = 1;\n__syncthreads();\nPair p = s[31 - t]; //!\nif "
         "(i < n) out[i] = p.a + p.b;",
         kind,
         {"s[31].b"},
         grid,
         48,
         pair},
        {"spare threads",
         "__shared__ int s[32];\nif (i < n) s[t] = in[i];\n__syncthreads();\nif (t < 16) out[i] = s[t] + s[t + 16]; "
         "//!",
         kind,
         {"s[16]", "last block"}},
        {"shared counters",
         "__shared__ int s[4];\natomicAdd(&s[t % 4], 1); //!\n__syncthreads();\nif (i < 4) out[i] = s[i];",
         kind,
         {"clear all of s"}},
        {"heap",
         "if (i > 0) return;\nint* p = (int*)malloc(n);\np[0] = 1;\nout[0] = p[in[1]]; //!\nfree(p);",
         kind,
         {"malloc"}},
        {"a read that races",
         "__shared__ int s[48];\ns[t] = t;\nout[t] = s[47 - t];",
         "race",
         {},
         "grid = 1, block = 48"},
    });
}

TEST_CASE("copying back unwritten elements is a warning with their range") {
    const std::string kind = "uninitialized";
    const std::vector<Suspect> suspects{
        {"all written", "if (i < n) raw[i] = i;"},
        {"a byte of each", "if (i < n) *(char*)&raw[i] = 1;"},
        {"rounded down",
         "if (i < n) raw[i] = i;",
         kind,
         {"elements 32 to 47 of raw", "Round up"},
         "grid = 1, block = 32"},
        {"no blockIdx", "raw[t] = t;", kind, {"elements 16 to 47", "ignore blockIdx"}, "grid = 3, block = 16"},
        {"no blockDim",
         "raw[blockIdx.x + t] = 1;",
         kind,
         {"elements 18 to 47", "blockIdx.x + threadIdx.x"},
         "grid = 3, block = 16"},
        {"edges", "if (i > 0 && i < n - 1) raw[i] = i;", kind, {"elements 0 and 47"}},
        {"never written", "if (i < n) out[i] = i;", kind, {"nothing has written to"}},
        {"after an overrun", "if (i < n) raw[i + 1] = i;", "out-of-bounds"},
    };
    for (const Suspect& suspect : suspects) check_verdict(suspect, with_copy_back(suspect));
    CHECK(!with_copy_back(suspects[2]).has_errors());
    CHECK(with_copy_back({.body = "if (i < n) out[i] = raw[i];"}, {.checks = Checks::bounds}).findings.empty());
}

TEST_CASE("fills and copies on the device carry what is written") {
    const auto before_launch = [](const Suspect& suspect, const auto& action_for) {
        Recording recording = record_suspect(suspect);
        std::vector<Address> at;
        for (const HostEvent& event : recording.events)
            if (const auto* allocate = std::get_if<host::Allocate>(&event.action)) at.push_back(allocate->address);
        recording.events.insert(recording.events.end() - 1, {action_for(at[0], at[2]), "cudaMemcpy", {{"main.cu", 7}}});
        check_verdict(suspect, simulate(recording));
    };
    const std::string sum = "if (i < n) out[i] = in[i] + raw[i];";
    before_launch({"fill", sum}, [](Address, Address raw) { return host::Fill{raw, 192}; });
    before_launch({"fill without sizeof", sum, "uninitialized", {"raw[12]", "48 * sizeof(int)"}},
                  [](Address, Address raw) { return host::Fill{raw, 48}; });
    before_launch({"copy of written", sum}, [](Address in, Address raw) { return host::CopyWithin{raw, in, 192}; });
    before_launch({"copy of unwritten", "if (i < n) out[i] = in[i];", "uninitialized", {"in[20]", "threads 20 to 22"}},
                  [](Address in, Address raw) { return host::CopyWithin{in + 80, raw, 12}; });
    before_launch({"refused copy", sum, "bad-copy"},
                  [](Address, Address) { return host::Mistake{{.kind = FindingKind::bad_copy}}; });
}
