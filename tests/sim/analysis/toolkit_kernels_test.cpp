// Asynchronous copies, relaxed flags, helper functions and tensor cores. The toolkit's headers are slow to compile, so
// the kernels of a test are one file.
#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "sim/report/text_report.hpp"
#include "tests/sim/analysis/verdicts.hpp"
#include "tests/support/support.hpp"

using namespace warpchalk;
using namespace warpchalk::testing;
using Catch::Matchers::ContainsSubstring;

namespace {

// Each is the body of a kernel with `int* in`, `int* out` and `int* raw` of 1,024 elements, whose `n` is 4.
Recording record_together(const std::string& preamble, const std::vector<Suspect>& suspects, Build build) {
    std::string code = preamble;
    std::string toml;
    for (std::size_t i = 0; i < suspects.size(); ++i) {
        code += fmt::format(
            "\n{}\n__global__ void k{}(int* in, int* out, int* raw, int n) {{\nint t = threadIdx.x;\n{}\n}}",
            suspects[i].helpers, i, suspects[i].body);
        toml += fmt::format(R"(
            [[buffer]]
            name = "in{0}"
            size = 1024
            fill = "i"
            [[buffer]]
            name = "out{0}"
            size = 1024
            fill = 0
            [[buffer]]
            name = "raw{0}"
            size = 1024
            [[launch]]
            kernel = "k{0}"
            args = ["in{0}", "out{0}", "raw{0}", 4]
            )",
                            i);
        std::string launch = suspects[i].launch;
        std::ranges::replace(launch, ',', '\n');
        toml += launch;
    }
    return record_inline(code, toml, {.build = build});
}

void check_together(const std::string& preamble, const std::vector<Suspect>& suspects,
                    std::initializer_list<Schedule> schedules = {Schedule::in_order, Schedule::shuffled}) {
    for (const Build build : {Build::as_written, Build::optimised}) {
        Recording recording = record_together(preamble, suspects, build);
        for (const Schedule schedule : schedules) {
            CAPTURE(schedule);
            recording.settings.schedule = schedule;
            const Report whole = simulate(recording);
            for (std::size_t i = 0; i < suspects.size(); ++i) {
                Report own = whole;
                std::erase_if(own.findings, [&](const Finding& one) { return one.kernel != fmt::format("k{}", i); });
                check_verdict(suspects[i], own);
            }
        }
    }
}

Suspect in_one_block(std::string name, const std::string& body, std::string kind = "",
                     std::vector<std::string> says = {}) {
    return {std::move(name), "__shared__ __align__(16) int s[256];\n" + body, std::move(kind), std::move(says),
            "grid = 1, block = 64"};
}

}  // namespace

TEST_CASE("only the matching wait orders an asynchronous copy") {
    const std::string copy = "__pipeline_memcpy_async(s + t, in + t, 4);\n";
    const std::string commit = "__pipeline_commit();\n";
    const std::string wait = "__pipeline_wait_prior(0);\n";
    const std::string sync = "__syncthreads();\n";
    const std::string read = "out[t] = s[63 - t]; //!\n";
    const auto two_stages = [&](int left, const std::string& end) {
        return copy + commit +
               fmt::format(
                   "for (int k = 0; k < n; ++k) {{\n"
                   "if (k + 1 < n) __pipeline_memcpy_async(s + (k + 1) % 2 * 64 + t, in + 64 * k + 64 + t, 4);\n"
                   "__pipeline_commit();\n__pipeline_wait_prior({});\n__syncthreads();\n"
                   "out[t] += s[k % 2 * 64 + 63 - t]; //!\n{}}}",
                   left, end);
    };
    check_together(
        "#include <cuda_pipeline.h>\n",
        {in_one_block("waited for", copy + commit + wait + sync + read),
         in_one_block("its own element needs no barrier", copy + commit + wait + "out[t] = s[t];"),
         in_one_block("a warp's own", copy + commit + wait + "__syncwarp();\nout[t] = s[t ^ 1];"),
         in_one_block("never used", copy + commit),
         in_one_block("copied twice", copy + copy + commit + wait + sync + read),
         in_one_block("two stages", two_stages(1, sync)),
         in_one_block("no wait", copy + commit + sync + read, "race", {"Nothing has waited", "may still be writing"}),
         in_one_block("its own, too soon", copy + commit + "out[t] = s[t]; //!\n" + wait, "race", {"that it started"}),
         in_one_block("no commit", copy + wait + sync + read, "race", {"was in none"}),
         in_one_block("wait after barrier", copy + commit + sync + wait + read, "race", {"Wait first"}),
         in_one_block("no barrier", copy + commit + wait + read, "race", {"then call __syncthreads()"}),
         in_one_block("one thread waits", copy + commit + "if (t == 0) " + wait + sync + read, "race"),
         in_one_block("overwritten", copy + commit + "s[t] = 0; //!\n" + wait + "out[t] = s[t];", "race"),
         in_one_block("source overwritten", copy + commit + "in[t] = 0; //!\n" + wait + "out[t] = s[t];", "race",
                      {"may still be reading"}),
         in_one_block("source overwritten in time", copy + commit + wait + "in[t] = 2 * s[t];"),
         in_one_block("one group too many", two_stages(2, sync), "race", {"newest groups"}),
         in_one_block("no second barrier", two_stages(1, ""), "race", {"before the loop comes round"})});
}

TEST_CASE("pipelines, barriers and groups wait for their copies") {
    const std::string block = "auto block = cg::this_thread_block();\n";
    const std::string read = "out[t] += s[63 - t]; //!\n";
    const auto by_barrier = [&](int alignment, const std::string& wait) {
        return block + fmt::format(
                           "__shared__ cuda::barrier<cuda::thread_scope_block> b;\nif (t == 0) init(&b, 64);\n"
                           "block.sync();\nfor (int k = 0; k < n; ++k) {{\n"
                           "cuda::memcpy_async(block, s, in + 64 * k, cuda::aligned_size_t<{}>(256), b);\n{}\n{}"
                           "block.sync();\n}}",
                           alignment, wait, read);
    };
    const auto by_pipeline = [&](const std::string& wait) {
        return block +
               "__shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;\n"
               "auto pipe = cuda::make_pipeline(block, &state);\nfor (int k = 0, next = 0; k < n; ++k) {\n"
               "for (; next < n && next < k + 2; ++next) {\npipe.producer_acquire();\n"
               "cuda::memcpy_async(block, s + next % 2 * 64, in + 64 * next, 256, "
               "pipe);\npipe.producer_commit();\n}\n" +
               wait + "\nout[t] += s[k % 2 * 64 + 63 - t]; //!\npipe.consumer_release();\n}";
    };
    const auto bulk_store = [](const std::string& wait) {
        return R"(s[t] = t; asm volatile("fence.proxy.async;"); __syncthreads(); if (t == 0) {
            asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 256; cp.async.bulk.commit_group;"
                         :: "l"(out), "r"((unsigned)__cvta_generic_to_shared(s)) : "memory");
            asm volatile(")" +
               wait + "\" ::: \"memory\"); }\n__syncthreads();\n";
    };
    check_together(
        "#include <cooperative_groups.h>\n#include <cooperative_groups/memcpy_async.h>\n#include <cuda/barrier>\n"
        "#include <cuda/pipeline>\nnamespace cg = cooperative_groups;\n",
        {in_one_block("a group", block + "cg::memcpy_async(block, s, in, 256);\ncg::wait(block);\n" + read),
         in_one_block("a group that only meets", block + "cg::memcpy_async(block, s, in, 256);\nblock.sync();\n" + read,
                      "race"),
         in_one_block(
             "a tile, with spare lanes",
             "auto tile = cg::tiled_partition<32>(cg::this_thread_block());\n"
             "cg::memcpy_async(tile, s + t / 32 * 32, in, 20);\ncg::wait(tile);\nout[t] = s[t / 32 * 32 + t % 5];"),
         in_one_block("a barrier", by_barrier(4, "b.arrive_and_wait();")),
         in_one_block("a barrier, in bulk", by_barrier(16, "b.arrive_and_wait();")),
         in_one_block("the wrong barrier", by_barrier(4, "block.sync();"), "race", {"has not waited at"}),
         in_one_block("the wrong barrier, in bulk", by_barrier(16, "block.sync();"), "race", {"has not waited at"}),
         in_one_block("a pipeline", by_pipeline("pipe.consumer_wait();")),
         in_one_block("a pipeline with no wait", by_pipeline("block.sync();"), "race"),
         in_one_block("a store's source, reused",
                      bulk_store("cp.async.bulk.wait_group.read 0;") + "((volatile int*)s)[t] = 0;"),
         in_one_block("the same too soon", bulk_store("cp.async.wait_all;") + "((volatile int*)s)[t] = 0; //!", "race"),
         in_one_block("a store, read back", bulk_store("cp.async.bulk.wait_group 0;") + "raw[t] = out[t];"),
         in_one_block("read back too soon", bulk_store("cp.async.bulk.wait_group.read 0;") + "raw[t] = out[t]; //!",
                      "race", {"frees only the source"})});
}

TEST_CASE("a relaxed read of a flag orders nothing until a fence") {
    const auto hand_over = [](std::string name, const std::string& wait, bool races) {
        return Suspect{std::move(name),
                       "Flag flag(*out);\nif (blockIdx.x == 0) {\nif (t == 0) {\nin[0] = 7;\n"
                       "flag.store(1, cuda::memory_order_release);\n}\nreturn;\n}\n" +
                           wait + "\nraw[t] = in[0]; //!",
                       races ? "race" : "",
                       {"this reads the flag, but is relaxed", "memory_order_acquire"},
                       "grid = 2, block = 4"};
    };
    const std::string poll = "while (flag.load(cuda::memory_order_relaxed) == 0) {}\n";
    const auto lock = [](const std::string& take, const std::string& give) {
        return "Flag flag(*out);\nwhile (" + take + " != 0) {}\nin[0] += 1; //!\n" + give;
    };
    const std::string release = "flag.store(0, cuda::memory_order_release);";
    const std::string threads = "grid = 3, block = 1";
    check_together(
        "#include <cuda/atomic>\nusing Flag = cuda::atomic_ref<int, cuda::thread_scope_device>;\n",
        {hand_over("relaxed", poll, true),
         hand_over("a barrier is no fence", "if (t == 0) " + poll + "__syncthreads();", true),
         hand_over("a fence of the block", poll + "__threadfence_block();", true),
         hand_over("the fence comes first", "__threadfence();\n" + poll, true),
         hand_over("acquire", "while (flag.load(cuda::memory_order_acquire) == 0) {}", false),
         hand_over("the default order", "while (flag.load() == 0) {}", false),
         hand_over("then acquire", poll + "if (flag.load(cuda::memory_order_acquire) == 0) return;", false),
         hand_over("then a fence", poll + "cuda::atomic_thread_fence(cuda::memory_order_acquire);", false),
         hand_over("one fences for all", "if (t == 0) {\n" + poll + "__threadfence();\n}\n__syncthreads();", false),
         hand_over("all fence for one", "if (t == 0) " + poll + "__syncthreads();\n__threadfence();", false),
         hand_over("atomicAdd", "while (atomicAdd(out, 0) == 0) {}", false),
         {"a lock", lock("atomicCAS(out, 0, 1)", "__threadfence();\natomicExch(out, 0);"), "", {}, threads},
         {"an acquired lock", lock("flag.exchange(1, cuda::memory_order_acquire)", release), "", {}, threads},
         {"a relaxed lock",
          lock("flag.exchange(1, cuda::memory_order_relaxed)", release),
          "race",
          {"relaxed"},
          threads}});
}

TEST_CASE("the calls of a helper function are told apart, and listed") {
    const std::string helpers =
        "__device__ HOW int get(int* p, int k) { return p[k]; }\n"
        "__device__ HOW void put(int* p, int k, int value) { p[k] = value; }\n"
        "__device__ HOW void shift(int* p) { p[threadIdx.x] = p[threadIdx.x + 1]; }\n"
        "__device__ HOW void meet() { __syncthreads(); }\n"
        "__device__ HOW void spin(int* p) { while (atomicAdd(p, 0) == 0) {} }";
    const auto lines_of = [](const std::vector<SourceLine>& callers) {
        std::vector<u32> lines;
        lines.reserve(callers.size());
        for (const SourceLine& caller : callers) lines.push_back(caller.line);
        return lines;
    };
    // The body starts on line 11.
    const auto report_of = [&](const std::string& how, Build build, const std::string& body) {
        const Suspect suspect{
            .body = body, .launch = "grid = 1, block = 40", .helpers = "#define HOW " + how + "\n" + helpers};
        Report report = simulate(record_suspect(suspect, {.build = build}));
        std::erase_if(report.findings, [](const Finding& finding) { return finding.severity == Severity::note; });
        return report;
    };
    for (const auto& [how, build] : {std::pair{"__forceinline__", Build::optimised},
                                     {"__noinline__", Build::optimised},
                                     {"", Build::as_written}}) {
        CAPTURE(how, build);
        const Report two = report_of(how, build,
                                     "__shared__ int a[40], b[40];\nput(a, t, t);\nint v = get(a, 39 - t);\n"
                                     "__syncthreads();\nput(b, t, v);\nout[t] = get(b, 39 - t);");
        REQUIRE(two.findings.size() == 2);
        for (const auto& [finding, write] : {std::pair{two.findings[0], 12U}, {two.findings[1], 15U}}) {
            CHECK(lines_of(finding.callers) == std::vector{write + 1});
            CHECK(lines_of(finding.related.at(0).callers) == std::vector{write});
            CHECK_THAT(finding.advice, ContainsSubstring(fmt::format("between lines {} and {}", write, write + 1)));
            CHECK_THAT(finding_text(finding, two.sources, {}),
                       ContainsSubstring(fmt::format("Called from kernel.cu:{}", write)));
        }
        CHECK(report_of(how, build, "shift(out);\n__syncthreads();\nshift(out);").findings.size() == 1);

        const Report apart = report_of(how, build,
                                       "if (t < 32) {\nout[t] = 1;\nmeet();\nraw[t] = in[t];\n} else {\n"
                                       "atomicAdd(out + t, 2);\nmeet();\n}");
        REQUIRE(apart.findings.size() == 1);
        CHECK(apart.findings[0].kind == FindingKind::barrier_divergence);
        CHECK(lines_of(apart.findings[0].callers) == std::vector{13U});
        CHECK(lines_of(apart.findings[0].related.at(0).callers) == std::vector{17U});

        const Report stuck = report_of(how, build, "spin(out + 1 + t % 2);");
        REQUIRE(stuck.findings.size() == 1);
        CHECK(lines_of(stuck.findings[0].callers) == std::vector{11U});
    }
}

TEST_CASE("the tensor cores' rules are checked") {
    const std::string fill = "fill_fragment(c, 0.0f);\n";
    const std::string load = "load_matrix_sync(a, h, 16);\nload_matrix_sync(b, h, 16);\n";
    const std::string product = "mma_sync(c, a, b, c); //!\n";
    const std::string store = "store_matrix_sync((float*)raw + t / 32 * 256, c, 16, mem_row_major);\n";
    const std::string loop = "for (int k = 0; k < n; ++k) {\n";
    const auto row = [](std::string name, const std::string& body, std::string kind = "",
                        std::vector<std::string> says = {}, int block = 64) {
        return Suspect{std::move(name),
                       "fragment<matrix_a, 16, 16, 16, half, row_major> a;\n"
                       "fragment<matrix_b, 16, 16, 16, half, row_major> b;\n"
                       "fragment<accumulator, 16, 16, 16, float> c;\nconst half* h = (half*)out;\n" +
                           body,
                       std::move(kind), std::move(says), fmt::format("grid = 1, block = {}", block)};
    };
    const auto with_a = [&](const std::string& place) {
        return fill + "load_matrix_sync(a, " + place + "); //!\nload_matrix_sync(b, h, 16);\nmma_sync(c, a, b, c);\n" +
               store;
    };
    const std::string halves = "__shared__ __align__(32) half s[256];\n";
    const std::string write_tile = "for (int k = t; k < 256; k += 64) s[k] = h[k];\n";
    check_together(
        "#include <mma.h>\nusing namespace nvcuda::wmma;\n",
        {row("correct", fill + loop + load + product + "}\n" + store),
         row("filled in the first trip", loop + "if (in[k] == 0) " + fill + load + product + "}\n" + store),
         row("filled by hand", "for (int k = 0; k < c.num_elements; ++k) c.x[k] = 0;\n" + load + product + store),
         row("a product that is thrown away", load + product + "if (n == 4) " + fill + store),
         row("one warp", "if (t >= 32) return;\n" + fill + load + product + store),
         row("padded by 8", with_a("h + 8, 24")),
         row("never filled", loop + load + product + "}\n" + store, "uninitialized", {"accumulator", "fill_fragment"}),
         row("never filled, then scaled", load + product + "for (int k = 0; k < 8; ++k) c.x[k] *= n;\n" + store,
             "uninitialized"),
         row("filled by one warp", "if (in[t] < 32) " + fill + load + product + store, "uninitialized"),
         row("never loaded", fill + "load_matrix_sync(a, h, 16);\n" + product + store, "uninitialized", {"has loaded"}),
         row("half a warp", fill + load + "if (t % 32 < 16) " + product + store, "warp-sync", {"lanes 0 to 15"}),
         row("half a warp, and the rest elsewhere",
             fill + load + "if (t % 32 < 16) " + product + "else atomicAdd(in, 1);\n" + store, "warp-sync"),
         row("a guard for each thread", "if (t >= 40) return;\n" + fill + load + "mma_sync(c, a, b, c);\n" + store,
             "warp-sync", {"already returned"}),
         row("a small block", fill + load + "mma_sync(c, a, b, c);\n" + store, "warp-sync", {"multiple of 32"}, 16),
         row("a pointer for each thread", with_a("h + 16 * t, 16"), "warp-sync", {"another pointer"}),
         row("padded by 4", with_a("h, 20"), "misaligned", {"stride 20", "multiple of 8 elements"}),
         row("padded by 1", with_a("h, 17"), "misaligned", {"stride 17"}),
         row("an odd pointer", with_a("h + 1, 16"), "misaligned", {"2 bytes past"}),
         row("a tile", halves + write_tile + "__syncthreads();\n" + with_a("s, 16")),
         row("a tile with no barrier", halves + write_tile + with_a("s, 16"), "race"),
         row("a tile that is partly written", halves + "s[t] = h[t];\n__syncthreads();\n" + with_a("s, 16"),
             "uninitialized")});
}

TEST_CASE("reads are checked when they go through the toolkit, or a pointer made of halves") {
    const std::string texture =
        "__shared__ size_t handle;\nstatic __device__ size_t made[8];\n"
        "if (t == 0) { made[0] = 0x0101040258455443; made[1] = (size_t)FROM; made[2] = 256; made[3] = 0x100000040; "
        "handle = (size_t)made; }\n__syncthreads();\n";
    const auto fetch = [&](const std::string& from) {
        return "#undef FROM\n#define FROM " + from + "\n" + texture + "out[t] = tex1Dfetch<float>(handle, 63 - t); //!";
    };
    check_together(
        "#include <cuda_fp16.h>\n",
        {in_one_block("a texture", fetch("in")), in_one_block("a texture that is being written", fetch("out"), "race"),
         in_one_block("a texture that was never written", fetch("raw"), "uninitialized"),
         in_one_block("halves", "half* h = (half*)s;\nif (t < n) h[t] = 1;\nout[t] = h[t] + h[t]; //!",
                      "uninitialized"),
         in_one_block("a pointer in halves",
                      "volatile unsigned* p = (unsigned*)s + 2 * t;\np[0] = (size_t)in;\np[1] = (size_t)in >> 32;\n"
                      "int v = in[63 - t]; //!\n((int*)((size_t)p[1] << 32 | p[0]))[t + n] = v;",
                      "race")});
}
