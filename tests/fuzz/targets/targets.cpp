#include "tests/fuzz/targets/targets.hpp"

#include <array>

#include "scenarios/course/catalogue.hpp"
#include "scenarios/scenario/launch/record.hpp"
#include "scenarios/scenario/load/folders.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "scenarios/scenario/preview.hpp"
#include "sim/base/error.hpp"
#include "sim/base/files.hpp"
#include "sim/format/chalk_chunks.hpp"
#include "sim/format/chalk_file.hpp"
#include "sim/format/chalk_schema.hpp"
#include "sim/ptx/debug_info.hpp"
#include "sim/ptx/names.hpp"
#include "sim/ptx/parser.hpp"
#include "tests/fuzz/targets/running.hpp"
#include "tests/support/support.hpp"

namespace warpchalk::fuzz {
namespace {

constexpr u64 memory_for_a_recording = 16 << 20;
// In an input of the scenario target, the kernel follows this line.
constexpr std::string_view kernel_divider = "\n#---\n";

template <void (*Take)(std::string_view)>
bool accepts(std::string_view input) {
    try {
        Take(input);
        return true;
    } catch (const InputError&) {
        return false;
    } catch (const Unsupported&) {
        return false;
    }
}

void read_ptx(std::string_view input) {
    const ptx::Module module = ptx::parse(input);
    for (const ptx::Function& function : module.functions) {
        ptx::function_name(function.name);
        if (const ptx::DebugFunction* debug = ptx::find_debug_function(module, function.name)) debug->owner_at(1);
    }
}

// One module for each kernel of seed.cu in each build.
std::vector<std::string> ptx_seeds() {
    static const std::vector<std::string> seeds = [] {
        const std::string source = seed_source();
        constexpr std::string_view start = "__global__";
        std::vector<std::string> made;
        for (std::size_t at = source.find(start); at != std::string::npos; at = source.find(start, at + 1)) {
            // The other kernels are blanked out, so that each line keeps its number.
            std::string alone = source.substr(0, source.find(start, at + 1));
            for (std::size_t i = source.find(start); i < at; ++i)
                if (alone[i] != '\n') alone[i] = ' ';
            for (const Build build : {Build::optimised, Build::as_written})
                made.push_back(testing::compile_ptx(alone, build).ptx);
        }
        return made;
    }();
    return seeds;
}

// Nothing is compiled, and so no program is run.
void read_scenario(std::string_view input) {
    const std::size_t divider = std::min(input.find(kernel_divider), input.size());
    const std::string_view kernel = input.substr(std::min(divider + kernel_divider.size(), input.size()));
    const Scenario scenario = parse_scenario(std::string(input.substr(0, divider)), std::string(kernel));
    const auto use = [&](const KnobValues& knobs) {
        edited_source(scenario, knobs);
        launch_lines(scenario, knobs);
        for (const BufferPlan& buffer : scenario.buffers) buffer_shape(scenario, knobs, buffer.name);
    };
    use(knob_values(scenario.knobs));
    for (const Page& page : scenario.pages) use(page.setup.knobs);
}

std::vector<std::string> scenario_seeds() {
    std::vector<std::string> seeds;
    for (const Lesson& lesson : lessons(lessons_folder())) {
        const Scenario scenario = load_scenario(lesson.folder);
        seeds.push_back(scenario.file.text + std::string(kernel_divider) + scenario.source.text);
    }
    return seeds;
}

// A changed file seldom gets past its checksums, so an input without the signature stands for what the chunks hold.
void read_recording(std::string_view input) {
    if (input.starts_with(chalk::signature)) {
        run_briefly(parse_chalk(input, "fuzz.chalk", memory_for_a_recording).recording);
        return;
    }
    const auto kept = std::make_shared<const std::string>(input);
    chalk::MemoryBudget budget(memory_for_a_recording);
    chalk::FieldReader fields(*kept, kept, budget);
    Recording recording;
    try {
        for (const auto read : {chalk::read_head, chalk::read_events, chalk::read_end}) {
            read(fields, recording);
            fields.end_record();
        }
    } catch (const chalk::Damaged& damage) {
        throw InputError(damage.what());
    }
    run_briefly(std::move(recording));
}

std::string unpacked(std::string_view file) {
    chalk::MemoryBudget budget(memory_for_a_recording);
    chalk::ChunkReader reader(file.substr(chalk::signature.size()), budget);
    reader.version();
    std::string payloads;
    while (const std::optional<chalk::Chunk> chunk = reader.next()) payloads += chunk->payload;
    return payloads;
}

std::vector<std::string> recording_seeds() {
    // Short, so that most changes fall on the events and not on their text.
    Recording recording = recording_of_ptx(
        ".version 8.0\n.target sm_90\n.address_size 64\n.global .u32 v;\n.entry k(.param .u64 p) {\n.reg .b64 a;\n"
        ".reg .b32 r;\nld.param.u64 a, [p];\nld.u32 r, [a];\nst.u32 [a+4], r;\nbar.sync 0;\nst.global.u32 [v], "
        "r;\n}\n");
    std::get<host::AddSource>(recording.events[0].action).file.text = "//\n";
    const Address in = std::get<host::Allocate>(recording.events[2].action).address;
    recording.events[4].action = host::CopyIn{0, Bytes::owning(std::vector<std::byte>(4)), "v"};
    recording.events.push_back({host::Fill{in, 16, 7}, "cudaMemset", {{"kernel.cu", 1}}});
    recording.events.push_back({host::CopyWithin{in + 16, in, 8}});
    recording.events.push_back(recording.events[5]);
    recording.events.push_back({host::CopyOut{in, 32}});
    recording.events.push_back({host::Output{"done\n"}});
    recording.events.push_back({host::Mistake{{.where = {"kernel.cu", 1}, .step = StepName{}, .threads = {{0, 3}}}}});
    recording.events.push_back({host::Free{in}});
    recording.settings.turns = {{.after = 2, .block = 1, .warp = 1}};
    const testing::TemporaryFolder folder;
    save_chalk(folder.path() + "/seed.chalk", recording);
    return {folder.read("seed.chalk"), unpacked(folder.read("seed.chalk"))};
}

}  // namespace

std::span<const Target> targets() {
    static constexpr std::array all{
        Target{"ptx", accepts<read_ptx>, ptx_seeds},
        Target{"scenario", accepts<read_scenario>, scenario_seeds},
        Target{"recording", accepts<read_recording>, recording_seeds, false},
        Target{"execution", accepts<run_beside_a_secret>, ptx_seeds},
    };
    return all;
}

}  // namespace warpchalk::fuzz
