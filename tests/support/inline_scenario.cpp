#include <utility>

#include "cuda/toolchain/nvrtc/nvrtc.hpp"
#include "scenarios/course/catalogue.hpp"
#include "scenarios/scenario/launch/record.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "tests/support/support.hpp"

namespace warpchalk::testing {

ModuleImage compile_ptx(std::string kernel, Build build) {
    return compile_kernel(
               {.source = {.name = "kernel.cu", .text = std::move(kernel)}, .build = build, .proof = Proof::compiles})
        ->image;
}

Recording record_inline(std::string kernel, std::string toml, const Settings& settings,
                        const std::vector<std::string>& assignments) {
    const Scenario scenario = parse_scenario(std::move(toml), std::move(kernel));
    return record(scenario, knob_values(scenario.knobs, assignments), settings);
}

Recording record_lesson(std::string_view name, const std::vector<std::string>& assignments, std::string_view machine) {
    const Scenario scenario = load_scenario(find_lesson(name).value().folder);
    Settings settings = scenario.setup.settings;
    if (!machine.empty()) settings.machine = machine;
    return record(scenario, knob_values(scenario.knobs, assignments), settings);
}

}  // namespace warpchalk::testing
