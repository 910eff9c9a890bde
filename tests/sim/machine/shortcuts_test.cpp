// Traces, parallel runs and repeats must be invisible: the plain interpreter is the judge.
#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <chrono>
#include <cstring>
#include <functional>
#include <random>
#include <set>
#include <stdexcept>
#include <thread>
#include <utility>

#include "sim/device/runner.hpp"
#include "sim/device/simulation.hpp"
#include "sim/isa/formats/texture_descriptor.hpp"
#include "sim/replay/replay.hpp"
#include "tests/support/support.hpp"

namespace warpchalk {
namespace {

struct Ending {
    Report report;
    std::vector<std::vector<std::byte>> memory;
    std::string output;
    Shortcuts shortcuts;
};

Ending ending_of(const Recording& recording, RunControl control) {
    Ending ending;
    control.shortcuts = &ending.shortcuts;
    control.on_output = [&](std::string_view text) { ending.output += text; };
    Simulation simulation(recording.settings, control);
    for (const HostEvent& event : recording.events) simulation.apply(event);
    ending.report = simulation.report();
    for (const Allocation& allocation : simulation.live_allocations())
        simulation.read(allocation.address, ending.memory.emplace_back(allocation.size));
    return ending;
}

struct Compared {
    Report report;
    Shortcuts alone;
    Shortcuts together;
};

void skip_without_shortcuts() {
    if (!make_accelerator({}, {})) SKIP("this build has no shortcuts");
}

Compared compare_with_interpreter(const Recording& recording) {
    skip_without_shortcuts();
    // A limit on instructions rules the shortcuts out.
    const Ending plain = ending_of(recording, {.instruction_limit = u64{1} << 40});
    REQUIRE(plain.shortcuts.traced + plain.shortcuts.in_parallel == 0);
    const Ending alone = ending_of(recording, {.jobs = 1});
    const Ending together = ending_of(recording, {.jobs = 8});
    for (const Ending* quick : {&alone, &together}) {
        CAPTURE(quick == &together);
        CHECK(quick->report.launches == plain.report.launches);
        CHECK(quick->report.findings == plain.report.findings);
        CHECK(quick->output == plain.output);
        CHECK((quick->memory == plain.memory));
    }
    return {plain.report, alone.shortcuts, together.shortcuts};
}

constexpr u64 shortcut_blocks = 2400;

// `in` and `inout` are filled, and `out` is not. The loop gives every kernel enough work to be spread over cores.
Recording record_body(std::string_view body, const Settings& settings) {
    const std::string kernel = fmt::format(R"(
__global__ void work(const int* in, int* inout, int* out, int n, int trips) {{
  __shared__ __align__(16) unsigned s[128];
  const int t = threadIdx.x, b = blockIdx.x, i = b * blockDim.x + t;
  unsigned v = in[i];
  #pragma unroll 1
  for (int k = 0; k < trips; ++k) v = v * 3 + k;
  {}
}})",
                                           body);
    const std::string toml = fmt::format(R"toml(
buffer = [{{name = "in", size = {0}, fill = "i * 7 % 1009"}}, {{name = "inout", size = {0}, fill = 5}}, {{name = "out", size = {0}}}]
launch = [{{kernel = "work", grid = {1}, block = 80, args = ["in", "inout", "out", {2}, 50]}}])toml",
                                         shortcut_blocks * 80, shortcut_blocks, shortcut_blocks * 80 - 100);
    return testing::record_inline(kernel, toml, settings);
}

enum class Spread : u8 { kept, undone, either };

struct ShortcutRow {
    std::string_view name;
    std::string_view body;
    bool traced = true;  // For most blocks, with all checks.
    Spread spread = Spread::kept;
    std::optional<FindingKind> finding;
};

const std::vector<ShortcutRow> shortcut_rows{
    {"guarded", "if (i < n) out[i] = v + inout[i];"},
    {"tree", R"(s[t] = v; if (t < 48) s[80 + t] = 0; __syncthreads();
       for (int d = blockDim.x - 16; d > 0; d /= 2) { if (t < d) s[t] += s[t + d]; __syncthreads(); }
       if (t == 0) out[b] = s[0];)"},
    {"wide and narrow", R"(s[t] = v; __syncthreads(); uint4 q = ((uint4*)s)[t % 20];
       out[i] = q.x + q.w + ((signed char*)s)[t * 3]; __syncthreads(); ((short*)s)[t] = v; __syncthreads();
       inout[i] = s[t / 2];)"},
    {"lanes of both kinds", "int w = t; if (t % 3 == 0) w = inout[i]; if (t % 5 == 0) w = 2 * t; out[i] = w + v;"},
    {"shuffles", R"(if (t < 64) { v += __shfl_xor_sync(~0u, v, 5); v += __popc(__ballot_sync(~0u, v & 1));
       inout[i] = v; __syncwarp(); out[i] = inout[i ^ 1]; })"},
    {"through global memory", "inout[i] = v; __syncthreads(); out[i] = inout[b * 80 + 79 - t];"},
    {"a rare branch on data", "inout[i] += v; if (in[i] == 3 && b % 4 == 0) inout[i] *= in[i + 1]; out[i] = 1;"},
    {"affine values of every kind",
     R"(const int j = (2 * i) | 1, k = i & 15, m = (i * 4 + 3) >> 2; const long far = (long)i * 3 - b;
       out[i] = in[j / 2] + in[k] + in[m] + in[far / 3] + (far < n) + in[n + 99 - i] + (i & ~15) + (b == 77) + v;)"},
    {"an index that wraps", "const int wrapped = i * 20000u; out[i] = (long)wrapped * 3 / 7 + (wrapped < 0) + v;",
     false},
    {"lanes of two strides", "int j = i; if (inout[0] == 5 && t % 2) j = in[b] < 0 ? 0 : 3 * b; out[i] = in[j] + v;"},
    {"shifting alignment", "out[i] = in[b * 77 + t] + ((char*)in)[b * 5 + t * 2] + v;"},
    {"backwards", "out[n + 99 - i] = v + inout[(2399 - b) * 80 + t];"},
    {"overrun backwards", "out[n + 98 - i] = v;", true, Spread::kept, FindingKind::out_of_bounds},
    {"every fourth block meets", "if (t < 2) out[b + 4 * t] = v;", false, Spread::either, FindingKind::race},
    {"late infinity in a row of blocks", "out[i] = __float_as_int(__int_as_float(inout[i] << 27) / (i - 170003) + v);",
     true, Spread::kept, FindingKind::arithmetic},
    {"pairs of halves", "out[i] = __vadd2(i, 0xf000) + v;"},
    {"gather", "out[i] = in[in[i] * 13] + v;"},
    {"atomics", "out[i] = atomicAdd(&inout[v % 7], 1);", true, Spread::undone},
    {"histogram", R"(s[t] = 0; __syncthreads(); atomicAdd(&s[v % 80], 1); __syncthreads(); out[i] = s[t];)", false},
    {"sums that nothing reads", "atomicAdd(&inout[v % 7], 1); atomicMax(&inout[9], v); out[i] = v;"},
    {"float sums",
     "if (in[i] != 3 || b % 4) atomicAdd((float*)inout + t % 3, v * 1e-3f); if (t == 0) atomicAdd((double*)inout + 2, "
     "v / 3.0);"},
    {"a sum that overflows", "atomicAdd((float*)inout, v % 2 * 4e33f);", true, Spread::undone, FindingKind::arithmetic},
    {"columns", "out[t * gridDim.x + b] = v; ((char*)inout)[3 * i] += 1;", true, Spread::either},
    {"late infinity", "out[i] = v; inout[i] = __float_as_int(__int_as_float(inout[i] << 27) / (i - 170003));", true,
     Spread::kept, FindingKind::arithmetic},
    {"late zero divisor", "inout[i] += v; out[i] = v / (i - 170003);", true, Spread::undone, FindingKind::arithmetic},
    {"late read of a sum", "atomicAdd(&inout[v % 7], 1); out[i] = b == 2300 ? inout[3] : 0;", true, Spread::undone,
     FindingKind::race},
    {"race after a barrier's order",
     "inout[i] = v; __syncthreads(); inout[b * 80 + 79 - t] += 1; if (i == n) inout[1003] = 0;", true, Spread::undone,
     FindingKind::race},
    {"all read one row of what they write", "if (b != 0) inout[i] -= inout[t] * v;"},
    {"a late block writes the row that others read", "inout[i] = inout[2000 * 80 + t] * v;", true, Spread::undone,
     FindingKind::race},
    {"blocks that come to overlap", "inout[b % 2000 * 80 + t] += v;", false, Spread::undone, FindingKind::race},
    {"late printing", "out[i] = v; if (i == n) printf(\"%d\", i);"},
    {"printing everywhere", "out[i] = v; if (t % 50 == 1) printf(\"%d %s %u,\", i, b % 2 ? \"odd\" : \"even\", v);",
     false},
    {"printing what a late block writes",
     "out[i] = v; if (i == n) inout[0] = 'x'; if (t == 0 && b % 100 == 99) printf(\"%s\", (char*)inout);", true,
     Spread::undone},
    {"a local table",
     "unsigned own[24] = {}; for (int k = 0; k < 5; ++k) own[(v + k * t) % 24] += k; out[i] = own[v % 24];", false},
    {"late overrun", "inout[i] += v; out[i + 1] = v;", true, Spread::kept, FindingKind::out_of_bounds},
    {"overrun in the middle", "inout[i] += v; out[b == 1500 ? i + n : i] = v;", true, Spread::undone,
     FindingKind::out_of_bounds},
    {"late overrun, and a race with it", "inout[i < n + 50 ? i : i - 9000] += v; out[i + 1] = v;", true, Spread::undone,
     FindingKind::race},
    {"late overrun after sums", "atomicAdd((float*)inout + t, v * 1e-3f); out[i + 1] = v;", true, Spread::kept,
     FindingKind::out_of_bounds},
    {"late unwritten read", "inout[i] += v + out[b == 2000 ? i : 0];", false, Spread::either,
     FindingKind::uninitialized},
    {"one unwritten read", "if (b != 2000) out[i] = v; __syncthreads(); inout[i] += out[i ^ 1];", false, Spread::undone,
     FindingKind::uninitialized},
    {"race of first and last", "inout[i < n ? i : i - n] = v;", true, Spread::undone, FindingKind::race},
    {"race of late blocks", "inout[b == 2300 ? i - 80 * 900 : i] += v;", true, Spread::undone, FindingKind::race},
    {"race within a late block", "inout[b == 2300 ? i & ~1 : i] = v;", true, Spread::undone, FindingKind::race},
    {"one value in a race", "inout[b == 2300 ? i - 80 : i] = t; out[i] = v;", true, Spread::undone, FindingKind::race},
    {"reading what an earlier warp has stored",
     R"(v += inout[b * 80 + (t + 48) % 80]; _Pragma("unroll 1") for (int k = 0; k < trips; ++k) v = v * 5 + 1;
       inout[i] = v; out[i] = 1;)",
     false, Spread::either, FindingKind::race},
    {"shared race", "s[t] = v; out[i] = s[79 - t];", false, Spread::either, FindingKind::race},
    {"late shared race", "s[t] = v; if (b != 2000) __syncthreads(); out[i] = s[79 - t];", true, Spread::undone,
     FindingKind::race},
    {"late missed barrier", "if (b != 2000 || t < 32) __syncthreads(); out[i] = v;", true, Spread::undone,
     FindingKind::barrier_divergence},
};

TEST_CASE("traces and cores change no result, count or finding", "[shortcuts]") {
    const ShortcutRow& row = GENERATE(from_range(shortcut_rows));
    CAPTURE(row.name);
    Recording recording = record_body(row.body, {.build = Build::optimised});
    const Compared all = compare_with_interpreter(recording);
    if (row.finding) {
        CHECK(std::ranges::count(all.report.findings, *row.finding, &Finding::kind) != 0);
    } else {
        CHECK_FALSE(all.report.has_errors());
    }
    if (row.traced) CHECK(all.alone.traced > shortcut_blocks / 2);
    if (row.spread == Spread::kept) CHECK(all.together.in_parallel > shortcut_blocks / 2);
    if (row.spread == Spread::undone) CHECK(all.together.parallel_runs_undone == 1);

    recording.settings.checks = Checks::bounds;
    compare_with_interpreter(recording);
}

TEST_CASE("traces serve every machine and both builds", "[shortcuts]") {
    const std::string machine = GENERATE("h100", "chalkboard", "wave64");
    const ShortcutRow& row = shortcut_rows[GENERATE(1U, 3U)];
    CAPTURE(machine, row.name);
    const Build build = machine == "chalkboard" ? Build::optimised : Build::as_written;
    const Compared all = compare_with_interpreter(record_body(row.body, {.machine = machine, .build = build}));
    CHECK(all.alone.traced > 0);
}

// The launch five times over, and after each whatever `between` adds.
Recording repeated(Recording recording, const std::function<void(const host::LaunchKernel&, Recording&)>& between) {
    const auto is_launch = [](const HostEvent& event) {
        return std::holds_alternative<host::LaunchKernel>(event.action);
    };
    const auto first = std::ranges::find_if(recording.events, is_launch);
    HostEvent launch = *first;
    launch.stream = legacy_stream_id;
    recording.events.erase(first, recording.events.end());
    for (int time = 1; time <= 5; ++time) {
        recording.events.push_back(launch);
        between(std::get<host::LaunchKernel>(launch.action), recording);
    }
    return recording;
}

Address argument_of(const host::LaunchKernel& launch, std::size_t index) {
    Address address = 0;
    std::memcpy(&address, &launch.arguments[index * sizeof address], sizeof address);
    return address;
}

TEST_CASE("a replay passes over launches that repeat, and finds the same steps in them", "[shortcuts]") {
    const auto schedule = GENERATE(Schedule::in_order, Schedule::round_robin);
    Recording recording = record_body("out[i] = v; if (v % 3 == 0) inout[i] = v;", {.build = Build::optimised});
    recording.settings.schedule = schedule;
    recording = repeated(recording, [](const host::LaunchKernel&, Recording&) {});
    const auto shared = std::make_shared<const Recording>(std::move(recording));
    std::set<u32> launches_run;
    Replay quick(shared, {.on_progress = [&](const Progress& now) { launches_run.insert(now.launch); }}, 1000);
    Replay plain(shared, {.instruction_limit = u64{1} << 40}, 1000);
    const auto last = static_cast<u32>(plain.launches().size() - 1);
    CHECK_FALSE(launches_run.contains(last));
    CHECK(quick.report() == plain.report());
    REQUIRE(quick.end() == plain.end());
    REQUIRE(quick.count(Unit::access) == plain.count(Unit::access));
    CHECK(quick.count(Unit::line) == plain.count(Unit::line));
    for (const u32 launch : {1U, last - 1, last}) {
        const Position within = plain.launches()[launch].steps.begin + 5000;
        CHECK(quick.number_at(Unit::line, within) == plain.number_at(Unit::line, within));
    }
    CHECK(quick.span_of_blocks(last, 7, 9).begin == plain.span_of_blocks(last, 7, 9).begin);
    CHECK(quick.span_of_blocks(last, 7, 9).end == plain.span_of_blocks(last, 7, 9).end);
    const Position position = plain.position_of(Unit::access, plain.count(Unit::access) - 500);
    CHECK(quick.position_of(Unit::access, plain.count(Unit::access) - 500) == position);
    quick.seek(position);
    plain.seek(position);
    CHECK(quick.digest() == plain.digest());
    const Step& step = *plain.step();
    const u32 lane = lowest_lane(step.access->request.lanes);
    const std::vector<Span> touching =
        quick.spans_touching(*step.access->regions[lane], step.access->request.addresses[lane], 4, false);
    CHECK(std::ranges::any_of(touching, [&](Span span) { return span.begin < position && position <= span.end; }));
}

TEST_CASE("a launch that repeats is not run again, and ends alike", "[shortcuts]") {
    enum class Between : u8 { nothing, clear_sums, change_input, unwrite_input, read_in_other_stream };
    struct Row {
        std::string_view body;
        Between between;
        u64 runs;
        std::optional<FindingKind> finding;
    };
    const Row row = GENERATE(values<Row>({
        {"out[i] = v;", Between::nothing, 2},
        {"inout[i] += v;", Between::nothing, 5},
        {"atomicAdd(&inout[v % 7], 1);", Between::clear_sums, 2},
        {"out[i] = v;", Between::change_input, 3},
        {"out[i] = v + inout[i];", Between::unwrite_input, 4, FindingKind::uninitialized},
        {"out[i] = v;", Between::read_in_other_stream, 2, FindingKind::race},
        {"out[i] = v; if (i == 7) printf(\"x\");", Between::nothing, 5},
        {"unsigned id; asm(\"mov.u32 %0, %%gridid;\" : \"=r\"(id)); out[i] = v + id;", Between::nothing, 5},
        {"out[i == n ? 0 : i] = v;", Between::nothing, 5, FindingKind::race},
    }));
    CAPTURE(row.body, row.between);
    constexpr u64 bytes = shortcut_blocks * 80 * sizeof(int);
    Recording recording = record_body(row.body, {.build = Build::optimised});
    if (row.between == Between::read_in_other_stream)
        recording.events.insert(recording.events.begin(), {host::CreateStream{2, StreamKind::non_blocking}});
    int time = 0;
    recording = repeated(recording, [&](const host::LaunchKernel& launch, Recording& so_far) {
        const auto add = [&](host::Action action, StreamId stream = legacy_stream_id) {
            so_far.events.push_back({std::move(action), "call", {{"kernel.cu", 1}}, stream});
        };
        ++time;
        if (row.between == Between::clear_sums || (row.between == Between::unwrite_input && time == 1))
            add(host::Fill{argument_of(launch, 1), bytes});
        if (row.between == Between::change_input && time == 4) add(host::Fill{argument_of(launch, 0) + 9000, 1, 1});
        if (row.between == Between::unwrite_input && time == 4) {
            // It holds zeros, as the input does.
            const Address fresh = variable_addresses_begin - (u64{1} << 30);
            add(host::Allocate{.address = fresh, .size = 64}, no_stream);
            add(host::CopyWithin{argument_of(launch, 1), fresh, 64});
        }
        if (row.between == Between::read_in_other_stream && time == 5)
            add(host::CopyWithin{argument_of(launch, 1), argument_of(launch, 2), 64}, 2);
    });
    const Compared all = compare_with_interpreter(recording);
    if (row.finding) {
        CHECK(std::ranges::count(all.report.findings, *row.finding, &Finding::kind) != 0);
    } else {
        CHECK_FALSE(all.report.has_errors());
    }
    CHECK((all.alone.traced + shortcut_blocks / 2) / shortcut_blocks == row.runs);
}

// The kernel's `texture` reads its second argument.
Recording with_texture(std::string_view body, Address handle) {
    Recording recording = record_body(fmt::format("const cudaTextureObject_t texture = {}; {}", handle, body),
                                      {.build = Build::optimised});
    const auto launch = std::ranges::find_if(recording.events, [](const HostEvent& event) {
        return std::holds_alternative<host::LaunchKernel>(event.action);
    });
    const TextureDescriptor texture{.channel = TextureDescriptor::Channel::signed_integer,
                                    .is_buffer = 1,
                                    .texels = argument_of(std::get<host::LaunchKernel>(launch->action), 1),
                                    .width = shortcut_blocks * 80};
    const auto bytes = std::as_bytes(std::span(&texture, 1));
    recording.events.insert(launch, {{host::Allocate{.address = handle, .size = sizeof texture}},
                                     {host::CopyIn{handle, Bytes::owning({bytes.begin(), bytes.end()})}}});
    return recording;
}

TEST_CASE("textures are read on several cores, and not again by a launch that repeats", "[shortcuts]") {
    constexpr Address handle = variable_addresses_begin - (u64{1} << 30);
    const Recording reading = with_texture("out[i] = v + tex1Dfetch<int>(texture, n - i);", handle);
    SECTION("until the texels change, or the object is destroyed") {
        int time = 0;
        const Compared all =
            compare_with_interpreter(repeated(reading, [&](const host::LaunchKernel& launch, Recording& so_far) {
                if (++time == 3)
                    so_far.events.push_back({host::Fill{argument_of(launch, 1), 400, 1}, "call", {}, legacy_stream_id});
                if (time == 4) so_far.events.push_back({host::Free{handle}});
            }));
        CHECK(std::ranges::count(all.report.findings, FindingKind::use_after_free, &Finding::kind) == 1);
        CHECK((all.together.in_parallel + shortcut_blocks / 2) / shortcut_blocks == 3);
    }
    SECTION("unless another block writes them") {
        const Compared all = compare_with_interpreter(
            with_texture("out[i] = v + tex1Dfetch<int>(texture, b == 1200 ? i + 8000 : i); inout[i] = v;", handle));
        CHECK(all.together.parallel_runs_undone == 1);
    }
}

struct EventCounter final : Observer {
    using Observer::Observer;
    void on_access(const WarpView& /*warp*/, const WarpAccess& access) override { lanes += lane_count(access.lanes); }
    void on_fault(const WarpView& /*warp*/, const MemoryFault& fault) override { lanes += lane_count(fault.lanes); }
    u64 lanes = 0;
};

TEST_CASE("an observer that knows nothing of shortcuts misses no event", "[shortcuts]") {
    skip_without_shortcuts();
    const Recording recording =
        record_body("s[t] = v; __syncthreads(); out[i + 3] = s[79 - t];", {.build = Build::optimised});
    const Observer::Interest interest = GENERATE(Observer::accesses, Observer::faults);
    EventCounter counter(interest);
    Shortcuts shortcuts;
    Runner runner(recording.settings, {.jobs = 8, .shortcuts = &shortcuts});
    runner.set_hooks({.observer = &counter});
    for (const HostEvent& event : recording.events) runner.apply(event);
    // Each thread makes four accesses, and the last three stores are refused.
    CHECK(counter.lanes == (interest == Observer::faults ? 3 : 4 * shortcut_blocks * 80 - 3));
    CHECK((shortcuts.traced != 0) == (interest == Observer::faults));
}

// Statements that mix fixed and varying values under both kinds of condition. Some race, and some overrun.
std::string random_body(std::mt19937& random) {
    const auto pick = [&](std::initializer_list<std::string_view> choices) {
        return choices.begin()[random() % choices.size()];
    };
    std::string body = "unsigned w = t; s[t] = t; if (t < 48) s[80 + t] = v; __syncthreads();\n";
    for (int statement = 0; statement < 8; ++statement) {
        const auto value = pick({"v", "w", "t * 5", "b", "v + w", "w * w + 1", "s[t]", "s[(t * 3 + 1) % 128]",
                                 "inout[i]", "in[w % 999]", "i", "3 * i - w", "in[b + t]", "(w < 40 ? v : 7)"});
        const auto place = pick({"v", "w", "w", "s[t]", "inout[i]", "out[i]"});
        const auto condition = pick({"", "", "if (t % 3) ", "if (t < 40) ", "if (i < n) ", "if (b % 50) ",
                                     "if (w != 9) ", "for (int k = 0; k < t % 4; ++k) "});
        body += fmt::format("{}{} {} {}; {}\n", condition, place, place == "out[i]" ? "=" : pick({"=", "+=", "^="}),
                            value, pick({"__syncthreads();", "__syncthreads();", ""}));
    }
    return body + "out[i] = v + w + s[t];";
}

TEST_CASE("random kernels end alike with and without shortcuts", "[shortcuts]") {
    std::mt19937 random(8);
    u64 traced = 0;
    for (int kernel = 0; kernel < 16; ++kernel) {
        const std::string body = random_body(random);
        CAPTURE(body);
        const Settings settings{.build = Build::optimised, .checks = kernel % 2 == 0 ? Checks::all : Checks::bounds};
        traced += compare_with_interpreter(record_body(body, settings)).alone.traced;
    }
    CHECK(traced > 8 * shortcut_blocks);
}

void check_endless_block_is_found(const RunControl& control) {
    const Recording recording = record_body("\nwhile (b == 2000 && v != 1) v = v * 2 + 2 * in[v % 8];\nout[i] = v;",
                                            {.build = Build::optimised});
    const Report report = ending_of(recording, control).report;
    REQUIRE_FALSE(report.findings.empty());
    const auto endless = std::ranges::find(report.findings, FindingKind::no_progress, &Finding::kind);
    REQUIRE(endless != report.findings.end());
    CHECK(endless->where.line == 9);
    CHECK(endless->thread.value_or(ThreadId{}).block == 2000);
}

TEST_CASE("an endless block is found on any number of cores", "[shortcuts]") {
    check_endless_block_is_found({.jobs = GENERATE(1U, 8U), .timeout_seconds = 1});
}

TEST_CASE("a parallel run that is undone takes nothing from the timeout", "[shortcuts]") {
    skip_without_shortcuts();
    RunControl control{.jobs = 8, .timeout_seconds = 1};
    bool undone = false;
    // By then the grid is spread over the cores, and any failure there undoes the run.
    control.on_progress = [&](const auto& progress) {
        if (progress.blocks_done < shortcut_blocks / 4 || std::exchange(undone, true)) return;
        std::this_thread::sleep_for(std::chrono::duration<double>(control.timeout_seconds));
        throw std::runtime_error("late");
    };
    check_endless_block_is_found(control);
    CHECK(undone);
}

}  // namespace
}  // namespace warpchalk
