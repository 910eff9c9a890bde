#include "sim/format/chalk_file.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <random>

#include "sim/base/error.hpp"
#include "sim/format/chalk_chunks.hpp"
#include "sim/format/chalk_schema.hpp"
#include "sim/format/report_bytes.hpp"
#include "tests/support/support.hpp"

using namespace warpchalk;
using Catch::Matchers::ContainsSubstring;

namespace {

Finding full_finding() {
    return {FindingKind::race,
            Severity::warning,
            {"a.cu", 7, 3},
            "Two threads.",
            {"One.", ""},
            "Add a barrier.",
            {{{"b.cuh", 9, 1}, "The other.", StepName{1, 2, 3, 4}, ThreadId{5, 6}}, {}},
            {{"a.cu", 40, 0}},
            "sum<4>",
            StepName{},
            ThreadId{u64{1} << 40, 1},
            12,
            {{-3, 8}}};
}

std::vector<std::byte> noise(std::size_t size) {
    std::mt19937 random(7);
    std::vector<std::byte> bytes(size);
    for (std::byte& byte : bytes) byte = static_cast<std::byte>(random());
    return bytes;
}

// One event of each kind, in the order of host::Action.
Recording full_recording(std::size_t copied_bytes = 16) {
    return {
        "all",
        {"chalkboard", Build::optimised, Schedule::shuffled, ~u64{0}, Checks::bounds},
        {{host::AddSource{{"a.cu", "x/a.cu", std::string("nul\0\xff", 5)}}},
         {host::LoadProgram{{{"ptx", "debug"}, {}}, {{"m", 0x1000}, {"n", 0x2000}}}},
         {host::Allocate{0x2000'0000'0000, 64, AllocationKind::pinned, "x", "float"}, "cudaMalloc", {{"a.cu", 3, 0}}},
         {host::Free{11}},
         {host::CopyIn{12, Bytes::owning(noise(copied_bytes)), "table"}},
         {host::CopyOut{13, 14}},
         {host::CopyWithin{15, 16, 17}},
         {host::Fill{18, 19, 0xff}},
         {host::LaunchKernel{1, "_Z1k", {0, 2, 3}, {4, 5, 6}, 128, noise(5), true}},
         {host::Output{"hello\n"}},
         {host::Mistake{full_finding()}}},
        -2,
        "cuBLAS",
        {"It crashed."}};
}

std::string saved(const Recording& recording, std::span<const OptionalChunk> chunks = {}) {
    const testing::TemporaryFolder folder;
    save_chalk(folder.path() + "/a.chalk", recording, chunks);
    return folder.read("a.chalk");
}

// A file whose checksums hold, whatever its chunks say.
std::string forged(const std::vector<OptionalChunk>& chunks, u32 version = chalk_version) {
    const testing::TemporaryFolder folder;
    chalk::ChunkWriter writer(folder.path() + "/a.chalk", OutputFile::Mode::in_place, version);
    for (const OptionalChunk& chunk : chunks) {
        const std::string_view payload = chunk.payload;
        writer.write(chunk.type, {&payload, 1});
    }
    return folder.read("a.chalk");
}

std::string payload_of(chalk::FieldWriter& fields) {
    fields.end_record();
    std::string bytes;
    for (const std::string_view piece : fields.pieces()) bytes += piece;
    return bytes;
}

const std::string empty_record(1, '\0');

std::string forged_events(const std::string& payload) {
    return forged({{"HEAD", empty_record}, {"EVTS", payload}, {"DONE", empty_record}});
}

template <class Action>
const Action& action_in(const Recording& recording) {
    return std::get<Action>(recording.events.at(host::Action(Action{}).index()).action);
}

}  // namespace

TEST_CASE("a recording comes back with every field") {
    const std::size_t size = GENERATE(0, 16, 3'000'000);
    const Recording original = full_recording(size);
    const Recording back = parse_chalk(saved(original), "a.chalk").recording;
    CHECK(std::tie(back.title, back.settings, back.exit_code, back.unsupported, back.remarks) ==
          std::tie(original.title, original.settings, original.exit_code, original.unsupported, original.remarks));
    REQUIRE(back.events.size() == original.events.size());
    CHECK(back.events[2].call == "cudaMalloc");
    CHECK(back.events[2].callers == original.events[2].callers);

    CHECK(action_in<host::AddSource>(back).file == action_in<host::AddSource>(original).file);
    CHECK(action_in<host::LoadProgram>(back).modules == action_in<host::LoadProgram>(original).modules);
    CHECK(action_in<host::LoadProgram>(back).placed == action_in<host::LoadProgram>(original).placed);
    const auto& allocate = action_in<host::Allocate>(back);
    CHECK(std::tie(allocate.address, allocate.size, allocate.kind, allocate.name, allocate.element_type) ==
          std::tuple(0x2000'0000'0000U, 64U, AllocationKind::pinned, "x", "float"));
    CHECK(action_in<host::Free>(back).address == 11);
    const auto& in = action_in<host::CopyIn>(back);
    CHECK(std::tie(in.to, in.symbol) == std::tuple(12U, "table"));
    CHECK(std::ranges::equal(in.bytes.view, noise(size)));
    const auto& out = action_in<host::CopyOut>(back);
    const auto& within = action_in<host::CopyWithin>(back);
    const auto& fill = action_in<host::Fill>(back);
    CHECK(std::vector<u64>{out.from, out.size, within.to, within.from, within.size, fill.to, fill.size, fill.value} ==
          std::vector<u64>{13, 14, 15, 16, 17, 18, 19, 0xff});
    const auto& launch = action_in<host::LaunchKernel>(back);
    CHECK(std::tie(launch.program, launch.kernel, launch.grid, launch.block, launch.dynamic_shared_bytes,
                   launch.arguments,
                   launch.cooperative) == std::tuple(1U, "_Z1k", Dim3{0, 2, 3}, Dim3{4, 5, 6}, 128U, noise(5), true));
    CHECK(action_in<host::Output>(back).text == "hello\n");
    CHECK(action_in<host::Mistake>(back).finding == full_finding());
}

TEST_CASE("a report comes back whole, or not at all") {
    const Counts counts{{1, 2, 3, 4, 5, 6}, {7}, {8}, {9}, {10}, {11}, 12, 13};
    const Report report{
        full_recording().settings,
        {{"a.cu", "/x/a.cu", std::string(5000, 'x')}},
        {{"k", {1, 2, 3}, {4, 5, 6}, 7, {"a.cu", 8, 0}, 0, true, 9, counts, {{{"a.cu", 2, 0}, counts}}, {{3, counts}}},
         {}},
        {full_finding()},
        139,
        "wgmma",
        true,
        false,  // A lost run has no report to encode.
        {"A remark."}};
    const std::string bytes = encode_report(report);
    CHECK(decode_report(bytes) == report);
    CHECK_THROWS_AS(decode_report(bytes.substr(0, bytes.size() - 1)), InputError);
}

TEST_CASE("a writer that never finishes leaves every whole event") {
    const testing::TemporaryFolder folder;
    const std::string path = folder.path() + "/live.chalk";
    const Recording original = full_recording(500'000);
    ChalkWriter writer(path, original.title, original.settings);
    for (std::size_t count = 0; count < original.events.size(); ++count) {
        const std::size_t before = folder.read("live.chalk").size();
        writer.append(original.events[count]);
        CHECK(salvage_chalk(path).events.size() == count + 1);
        const std::string bytes = folder.read("live.chalk");
        CHECK(salvage_chalk(folder.write("torn.chalk", bytes.substr(0, (before + bytes.size()) / 2))).events.size() ==
              count);
    }
    CHECK_THROWS_WITH(load_chalk(path), ContainsSubstring("cut short"));
    writer.finish(original);
    CHECK(saved(load_chalk(path).recording) == saved(original));
}

TEST_CASE("a file cut at any byte is refused as cut short") {
    const std::string bytes = saved(full_recording());
    for (std::size_t size = 0; size < bytes.size(); ++size) {
        CAPTURE(size);
        REQUIRE_THROWS_WITH(parse_chalk(bytes.substr(0, size), "a.chalk"), ContainsSubstring("a.chalk is cut short"));
    }
}

TEST_CASE("no flipped bit gives a different recording") {
    const std::string bytes = saved(full_recording());
    std::size_t refused = 0;
    for (std::size_t bit = 0; bit < bytes.size() * 8; ++bit) {
        std::string flipped = bytes;
        flipped[bit / 8] = static_cast<char>(flipped[bit / 8] ^ (1 << bit % 8));
        try {
            const ChalkFile file = parse_chalk(flipped, "a.chalk");  // zstd has a few bits that mean nothing.
            CHECK(saved(file.recording, file.optional_chunks) == bytes);
        } catch (const InputError&) {
            ++refused;
        } catch (const Unsupported&) {
            ++refused;
        }
    }
    CHECK(refused > bytes.size() * 7);
}

TEST_CASE("what a later version may add is skipped, and optional chunks are kept") {
    chalk::FieldWriter head;
    head.bytes(1, "title");
    head.number(50, 1);
    head.begin_record(51);
    head.begin_record(1);
    head.bytes(1, "nested");
    head.end_record();
    head.end_record();
    const std::vector<OptionalChunk> extra{{"gpus", "results"}};
    const ChalkFile file =
        parse_chalk(forged({{"HEAD", payload_of(head)}, extra[0], {"DONE", empty_record}}), "a.chalk");
    CHECK(file.recording.title == "title");
    CHECK(file.recording.settings == Settings{});
    CHECK(parse_chalk(saved(file.recording, file.optional_chunks), "b.chalk").optional_chunks == extra);
}

TEST_CASE("a file that needs a newer warpchalk says so") {
    chalk::FieldWriter event;
    event.begin_record(1);
    event.number(1, 200);
    event.end_record();
    const std::string bytes =
        GENERATE_REF(forged({}, chalk_version + 1), forged({{"HEAD", empty_record}, {"NEXT", ""}}),
                     forged_events(payload_of(event)));
    CHECK_THROWS_AS(parse_chalk(bytes, "a.chalk"), Unsupported);
    CHECK_THROWS_WITH(parse_chalk(bytes, "a.chalk"), ContainsSubstring("newer"));
}

TEST_CASE("a file that is no recording is refused by its first bytes, however long it is") {
    CHECK_THROWS_WITH(load_chalk("/dev/zero"), ContainsSubstring("is not a warpchalk recording"));
}

TEST_CASE("a malformed file is refused with the reason") {
    const auto [bytes, reason] = GENERATE(table<std::string, std::string>({
        {"__global__ void k() {}", "is not a warpchalk recording"},
        {forged({{"DONE", empty_record}}), "out of order"},
        {forged({{"HEAD", empty_record}, {"DONE", empty_record}}) + "x", "something follows its end"},
        {forged({{"HEAD", "\x05\xff\xff\xff\xff\xff\x7f"}}), "longer than its chunk"},
        {forged({{"HEAD", "\x04\x01"}}), "wrong type"},
        {forged({{"HEAD", std::string(11, '\xff')}}), "number is too long"},
        {forged_events(std::string(5'000'000, '\x7e')), "ends too soon"},  // Records nested that deep.
    }));
    CHECK_THROWS_AS(parse_chalk(bytes, "a.chalk"), InputError);
    CHECK_THROWS_WITH(parse_chalk(bytes, "a.chalk"), ContainsSubstring(reason));
}

TEST_CASE("a small file cannot take more memory than the limit") {
    constexpr u64 limit = 1 << 20;
    chalk::FieldWriter many;
    for (int i = 0; i < 20'000; ++i) chalk::write_event(many, {host::Free{}});
    REQUIRE(many.size() < limit);
    const std::string bytes =
        GENERATE_REF(forged_events(std::string(2 * limit, '\0')), forged_events(payload_of(many)));
    CHECK(bytes.size() < 1000);
    CHECK_NOTHROW(parse_chalk(bytes, "a.chalk"));
    CHECK_THROWS_WITH(parse_chalk(bytes, "a.chalk", limit), ContainsSubstring("limit of 1,048,576 bytes"));
}

TEST_CASE("mutated fields are read or refused, and nothing else") {
    chalk::FieldWriter fields;
    const Recording recording = full_recording();
    for (const HostEvent& event : recording.events) chalk::write_event(fields, event);
    const std::string payload = payload_of(fields);
    std::mt19937 random(1);
    int read = 0;
    int refused = 0;
    for (int round = 0; round < 5000; ++round) {
        std::string mutated = payload;
        for (int i = 0; i <= round % 3; ++i) mutated[random() % mutated.size()] = static_cast<char>(random());
        chalk::MemoryBudget budget(1 << 20);
        chalk::FieldReader reader(mutated, nullptr, budget);
        try {
            Recording result;
            chalk::read_events(reader, result);
            ++read;
        } catch (const chalk::Damaged&) {
            ++refused;
        } catch (const Unsupported&) {
            ++refused;
        }
    }
    CHECK(read > 0);
    CHECK(refused > 0);
}

TEST_CASE("a save that fails leaves the older file, and no litter") {
    const testing::TemporaryFolder folder;
    const std::string path = folder.write("a.chalk", "older");
    const std::vector<OptionalChunk> refused{{"HEAD", ""}};
    CHECK_THROWS(save_chalk(path, full_recording(), refused));
    CHECK(folder.read("a.chalk") == "older");
    CHECK_THROWS_AS(read_file(path + ".part0", 100), InputError);
    CHECK_THROWS_WITH(save_chalk("/dev/full", full_recording()), ContainsSubstring("cannot write /dev/full"));
}
