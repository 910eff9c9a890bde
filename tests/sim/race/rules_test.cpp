// Every row is judged in both builds and under every schedule.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "tests/sim/race/kernels.hpp"

using namespace warpchalk;
using namespace warpchalk::testing;
using Catch::Matchers::ContainsSubstring;

namespace {

struct RaceRow {
    std::string_view name;
    u32 blocks;
    u32 threads;
    std::string_view body;
    std::set<u32> lines;  // Of its one finding; none for an innocent kernel.
    std::string_view advice;
    Severity severity = Severity::error;
};

void check_race_row(const RaceRow& row) {
    for (const Build build : {Build::as_written, Build::optimised}) {
        Recording recording = record_body(row.body, row.blocks, row.threads, {.build = build});
        for (const Schedule schedule : every_schedule) {
            recording.settings.schedule = schedule;
            const Report report = simulate(recording, {.instruction_limit = 10'000'000});
            const std::vector<Finding> races = races_of(report);
            CAPTURE(row.name, name_of(build), name_of(schedule), report.unsupported,
                    races.empty() ? "" : races[0].message);
            REQUIRE(report.launches.at(0).finished);
            CHECK(lines_of(races) == row.lines);
            if (row.lines.empty() || races.empty()) continue;
            CHECK(races.size() == 1);
            CHECK(races[0].severity == row.severity);
            CHECK_THAT(races[0].advice, ContainsSubstring(std::string(row.advice)));
        }
    }
}

}  // namespace

TEST_CASE("barriers order the threads that take part in them", "[race]") {
    check_race_row(GENERATE(values<RaceRow>({
        {"no barrier", 2, 64, "s[t] = a[i];\nb[i] = s[63 - t];", {1, 2}, "__syncthreads() between lines 1 and 2"},
        {"a barrier", 2, 64, "s[t] = a[i]; __syncthreads(); b[i] = s[63 - t];"},
        {"own elements", 2, 64, "s[t] = a[i]; a[i] += s[t]; b[i] = a[i];"},
        {"global memory in one block", 1, 64, "a[t] *= 2; __syncthreads(); b[t] = a[63 - t];"},
        {"across blocks", 2, 32, "a[i] *= 2;\n__syncthreads();\nb[i] = a[63 - i];", {1, 3}, "Split the kernel in two"},
        {"no second barrier",
         1,
         64,
         "for (int r = 0; r < a[3]; r++) {\ns[t] = a[t + r];\n__syncthreads();\nb[t] += s[63 - t]; }",
         {2, 4},
         "after line 4, before the loop comes round to line 2"},
        {"two tiles are one bug",
         1,
         64,
         "__shared__ int u[64]; s[t] = t;\nu[t] = t;\nb[t] = s[63 - t] + u[63 - t];",
         {1, 2, 3},
         "__syncthreads()"},
        {"threads that have left", 1, 64, "s[t] = a[t]; if (t >= 32) return; __syncthreads(); b[t] = s[t + 32];"},
        {"a barrier that votes", 1, 64, "s[t] = a[t]; int n = __syncthreads_count(t < 5); b[t] = s[63 - t] + n;"},
        {"a barrier of two warps", 1, 96,
         R"(s[t] = a[t]; if (t < 64) { asm volatile("bar.sync 1, 64;" ::: "memory"); b[t] = s[63 - t]; })"},
        {"a warp left out",
         1,
         96,
         "s[t] = a[t];\nif (t < 64) { asm volatile(\"bar.sync 1, 64;\" ::: \"memory\"); b[t] = s[95 - t]; }",
         {1, 2}},
        {"the producer arrives", 1, 64,
         R"(if (t < 32) { s[t] = a[t]; asm volatile("bar.arrive 1, 64;" ::: "memory"); } else { asm volatile("bar.sync 1, 64;" ::: "memory"); b[t] = s[t - 32]; })"},
        {"the consumer arrives",
         1,
         64,
         "if (t < 32) { s[t] = a[t]; asm volatile(\"bar.sync 1, 64;\" ::: \"memory\"); }\nelse { asm "
         "volatile(\"bar.arrive 1, 64;\" ::: \"memory\"); b[t] = s[t - 32]; }",
         {1, 2}},
    })));
}

TEST_CASE("only __syncwarp orders lanes", "[race]") {
    check_race_row(GENERATE(values<RaceRow>({
        {"lockstep", 1, 32, "s[t] = a[t];\nb[t] = s[t ^ 1];", {1, 2}, "__syncwarp() between lines 1 and 2"},
        {"__syncwarp", 1, 64, "s[t] = a[t]; __syncwarp(); b[t] = s[t ^ 1];"},
        {"another warp", 1, 64, "s[t] = a[t]; __syncwarp();\nb[t] = s[t ^ 32];", {1, 2}, "__syncthreads()"},
        {"read by a warp that ran before",
         1,
         64,
         "if (t < 32) b[t] = s[t]; __syncwarp();\nif (t >= 32) s[t - 32] = t;",
         {1, 2}},
        {"handed round", 1, 64, "for (int k = 0; k < 4; ++k) { s[t ^ k] = a[t]; __syncwarp(); } b[t] = s[t];"},
        {"handed round too soon", 1, 64, "s[t] = t; __syncwarp();\nb[t] = s[t ^ 1];\ns[t] = 0; __syncwarp();", {2, 3}},
        {"within each half", 1, 32, "s[t] = a[t]; __syncwarp(t < 16 ? 0xffff : 0xffff0000); b[t] = s[t ^ 8];"},
        {"between the halves",
         1,
         32,
         "s[t] = a[t]; __syncwarp(t < 16 ? 0xffff : 0xffff0000);\nb[t] = s[t ^ 16];",
         {1, 2}},
        {"through a third lane", 1, 32,
         "if (t == 0) s[0] = a[7]; if (t < 2) __syncwarp(3); if (t == 1 || t == 2) __syncwarp(6); if (t == 2) b[0] = "
         "s[0];"},
        {"a shuffle", 1, 32, "s[t] = a[t]; int v = __shfl_xor_sync(~0u, t, 1);\nb[t] = s[v];", {1, 2}},
        {"a vote", 1, 32, "s[t] = a[t]; int v = __any_sync(~0u, t == 3);\nb[t] = s[t ^ v];", {1, 2}},
        {"volatile",
         1,
         32,
         "volatile int* v = s; v[t] = v[t + 32] = a[t]; __syncwarp();\nv[t] += v[t + 1];",
         {2},
         "read into a variable, call __syncwarp()"},
    })));
}

TEST_CASE("races are told by the byte, and by the values written", "[race]") {
    check_race_row(GENERATE(values<RaceRow>({
        {"neighbouring bytes", 2, 64, "((char*)b)[i] = i; ((short*)a)[127 - i] += 1;"},
        {"a word over four bytes", 1, 64, "((char*)s)[t] = t;\nif (t == 0) b[0] = s[0];", {1, 2}},
        {"counters of bytes", 1, 64,
         "char* c = (char*)s + t; c[a[t] % 3 * 64] = 1; c[a[t] % 3 * 64]++; b[t] = c[a[t] % 3 * 64];"},
        {"a counter that two share", 1, 64, "char* c = (char*)s + t; *c = 1; __syncthreads();\nc[a[t] == 40]++;", {2}},
        {"some lanes come back", 2, 64,
         "int v = b[2 * i], w = b[2 * i + 1]; if (a[i] % 3) { b[2 * i] = w; b[2 * i + 1] = v + 1; }"},
        {"back to what another has read",
         1,
         64,
         "int v = b[i];\nif (t == 3) v += b[5];\nif (a[i] % 3) b[i] = v + 1;",
         {2, 3}},
        {"all read a row, and write their own", 4, 32, "if (i >= 32) a[i] -= a[t] * a[0];"},
        {"interleaved fields", 2, 64, "b[2 * i] = i; a[i] = b[2 * (127 - i) + 1];"},
        {"a vector over its neighbour",
         1,
         32,
         "if (t < 8) ((int4*)b)[t] = make_int4(t, t, t, t);\nif (t == 9) a[0] = b[31];",
         {1, 2}},
        {"one value", 2, 64, "if (a[i] > 3) b[0] = 7;", {1}, "", Severity::note},
        {"one value in shared memory", 1, 64, "s[0] = a[5]; __syncthreads(); b[t] = s[0];", {1}, "", Severity::note},
        {"different values", 2, 64, "b[0] = i;", {1}, "let only one thread write"},
        {"one lane differs", 1, 32, "b[0] = t == 17;", {1}},
        {"lockstep increment", 1, 32, "b[0]++;", {1}, "atomicAdd"},
        {"one value, but read", 2, 32, "if (b[0] == 0)\nb[0] = 1;", {1, 2}},
        {"in place", 4, 32, "a[i + 1] = a[i] + a[i + 2];", {1}, "second array"},
        {"no blockIdx", 2, 32, "b[t] = i;", {1}, "blockIdx.x"},
        {"many readers and one writer", 8, 96, "b[i] = a[0];\nif (i == 767) a[0] = 5;", {1, 2}},
        {"a pointer from memory",
         2,
         32,
         "__shared__ int* volatile p; if (t == 0) p = a; __syncthreads(); b[i] = a[63 - i];\np[i] = 1;",
         {1, 2}},
    })));
}

TEST_CASE("atomics race only with plain accesses, and order through fences", "[race]") {
    check_race_row(GENERATE(values<RaceRow>({
        {"a shared counter of one's own", 1, 64, "s[t] = 0; atomicAdd(&s[t], a[t]); b[t] = s[t];"},
        {"read by the last to add",
         1,
         64,
         "s[t] = 0; __syncthreads();\natomicAdd(&s[0], 1);\nif (t == 63) b[0] = s[0];",
         {2, 3}},
        {"atomics alone", 4, 64, "atomicAdd(&b[i % 5], 1); atomicMax(&b[0], i);"},
        {"cleared by a thread", 2, 32, "if (i == 0) b[0] = 0;\natomicAdd(b, 1);", {1, 2}, "cudaMemset"},
        {"read too soon", 2, 32, "atomicAdd(b, 1);\nif (i == 63) a[0] = b[0];", {1, 2}, "later kernel"},
        {"bins with no barrier",
         1,
         64,
         "s[t] = 0;\natomicAdd(&s[a[t] / 8], 1);",
         {1, 2},
         "__syncthreads() between lines 1 and 2"},
        {"the last ticket resets the counter", 3, 32, "if (atomicAdd(b, 1) == 95) b[0] = 0;"},
        {"block scope in a block", 2, 64, "atomicAdd_block(&b[blockIdx.x], 1);"},
        {"block scope across blocks", 2, 64, "atomicAdd_block(b, 1);", {1}, "without _block"},
        {"a compare-and-swap loop",
         2,
         8,
         "int old = b[0], seen;\ndo { seen = old; old = atomicCAS(b, seen, seen + i); } while (old != seen);",
         {1, 2},
         "atomicCAS checks",
         Severity::note},
        {"the last block", 5, 32,
         "if (t == 0) { a[blockIdx.x] = 1; __threadfence(); s[0] = atomicAdd(b, 1); } __syncthreads(); if (s[0] == 4 "
         "&& t < 5) b[t + 1] = a[t];"},
        {"the last block, with no fence",
         5,
         32,
         "if (t == 0) { a[blockIdx.x] = 1; s[0] = atomicAdd(b, 1); } __syncthreads();\nif (s[0] == 4 && t < 5) b[t + "
         "1] = a[t];",
         {1, 2},
         "__threadfence()"},
        {"a fence of the block only",
         5,
         32,
         "if (t == 0) { a[blockIdx.x] = 1; __threadfence_block(); s[0] = atomicAdd(b, 1); } __syncthreads();\nif (s[0] "
         "== 4 && t < 5) b[t + 1] = a[t];",
         {1, 2}},
        {"a write after the fence",
         5,
         32,
         "if (t == 0) { __threadfence(); a[blockIdx.x] = 1; s[0] = atomicAdd(b, 1); } __syncthreads();\nif (s[0] == 4 "
         "&& t < 5) b[t + 1] = a[t];",
         {1, 2}},
        {"one thread fences for its block", 3, 64,
         "a[i] = 1; __syncthreads(); if (t == 0) { __threadfence(); s[0] = atomicAdd(b, 1); } __syncthreads(); if "
         "(s[0] == 2) b[t + 1] = a[t] + a[t + 64] + a[t + 128];"},
        {"all fence, and one signals", 3, 64,
         "a[i] = 1; __threadfence(); __syncthreads(); if (t == 0) s[0] = atomicAdd(b, 1); __syncthreads(); if (s[0] == "
         "2) b[t + 1] = a[t] + a[t + 64] + a[t + 128];"},
        {"the others are not waited for",
         3,
         64,
         "a[i] = 1; __threadfence(); if (t == 0) s[0] = atomicAdd(b, 1); __syncthreads();\nif (s[0] == 2) b[t + 1] = "
         "a[t] + a[t + 64] + a[t + 128];",
         {1, 2}},
        {"a lock", 3, 40,
         "while (atomicCAS(b, 0, 1) != 0) {} __threadfence(); a[0] += i; __threadfence(); atomicExch(b, 0);"},
        {"a lock with no fence",
         3,
         1,
         "while (atomicCAS(b, 0, 1) != 0) {}\na[0] += i;\natomicExch(b, 0);",
         {2},
         "before releasing it"},
        {"release and acquire", 2, 1,
         R"(int f = 0; if (i == 1) { a[0] = 5; asm volatile("st.release.gpu.u32 [%0], 1;" :: "l"(b) : "memory"); } else { while (f == 0) asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(f) : "l"(b) : "memory"); b[1] = a[0]; b[0] = 0; })"},
        {"a volatile flag",
         2,
         1,
         "volatile int* f = b; if (i == 1) { a[0] = 5; __threadfence();\n*f = 1; } else {\nwhile (*f == 0) {}\nb[1] = "
         "a[0]; }",
         {2, 3},
         "atomic_ref"},
        {"an mbarrier", 1, 64,
         R"(__shared__ unsigned long long m; unsigned at = __cvta_generic_to_shared(&m), done = 0;
            if (t == 0) asm volatile("mbarrier.init.shared.b64 [%0], 64;" :: "r"(at) : "memory"); __syncthreads();
            s[t] = a[t]; asm volatile("mbarrier.arrive.shared.b64 _, [%0];" :: "r"(at) : "memory");
            while (!done) asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }" : "=r"(done) : "r"(at) : "memory");
            b[t] = s[63 - t];)"},
    })));
}

TEST_CASE("a race names both sides in the user's words", "[race]") {
    const std::vector<Finding> races =
        races_of(simulate(record_body("if (t == 40) s[3] = a[t];\nif (t == 2) b[0] = s[3];", 1, 64, {})));
    REQUIRE(races.size() == 1);
    const Finding& race = races[0];
    CHECK_THAT(race.message,
               ContainsSubstring("Block 0, thread 2 reads s[3], and block 0, thread 40 writes it on line 1"));
    CHECK_THAT(race.details.at(0), ContainsSubstring("different warps"));
    CHECK(race.where.line == 2);
    CHECK(race.threads == std::vector<Range>{{2, 2}, {40, 40}});
    REQUIRE(race.related.size() == 1);
    CHECK(race.related[0].where.line == 1);
    CHECK(race.related[0].thread == ThreadId{0, 40});
    CHECK(race.related[0].step.value_or(StepName{}).warp == 1);
}

TEST_CASE("the end of a kernel orders it before the next", "[race]") {
    Recording recording = record_body("b[(i + a[i]) % 128] = 1; a[i] = i + 1;", 2, 32, {});
    const auto launch = std::ranges::find_if(recording.events, [](const HostEvent& event) {
        return std::holds_alternative<host::LaunchKernel>(event.action);
    });
    HostEvent narrower = *launch;
    std::get<host::LaunchKernel>(narrower.action).block.x = 16;
    recording.events.insert(launch, narrower);
    const Report report = simulate(recording);
    CHECK(report.launches.size() == 2);
    CHECK(races_of(report).empty());
}

TEST_CASE("the operators of __half, and __ldg, race as the user's own code does", "[race]") {
    const auto [body, races] = GENERATE(table<std::string, std::size_t>({
        {"*(__half*)x += __half(1);", 1},
        {"((__half*)x)[threadIdx.x] += __half(1);", 0},
        {"atomicAdd((__half*)x, __half(1));", 0},
        {"atomicAdd(x, 1); x[1 + threadIdx.x] = __ldg(x);", 1},
    }));
    for (const Build build : {Build::as_written, Build::optimised}) {
        CAPTURE(body, name_of(build));
        const Recording recording = record_inline("#include <cuda_fp16.h>\n__global__ void k(int* x) { " + body + " }",
                                                  "buffer = [{name = 'x', size = 65, fill = 0}]\n"
                                                  "launch = [{kernel = 'k', grid = 1, block = 64, args = ['x']}]",
                                                  {.build = build});
        CHECK(races_of(simulate(recording)).size() == races);
    }
}

TEST_CASE("--checks bounds leaves races out", "[race]") {
    CHECK(races_of(simulate(record_body("b[0]++;", 1, 32, {.checks = Checks::bounds}))).empty());
}
