#include "scenarios/bare/launcher_scenario.hpp"

#include <fmt/format.h>

#include <cmath>
#include <filesystem>

#include "scenarios/scenario/guess.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "scenarios/scenario/load/toml_string.hpp"
#include "sim/guess/launcher/array_lengths.hpp"

namespace warpchalk::guessing {
namespace {

class GuessedLauncher final : public Guess {
public:
    // Its run has the remark, and the caveats.
    std::vector<std::string> assumed(const Scenario& /*scenario*/, const KnobValues& /*knobs*/) const override {
        return {};
    }
    std::vector<Caveat> qualify(const Scenario& /*scenario*/, const KnobValues& /*knobs*/,
                                Report& /*report*/) const override {
        return {};
    }
};

std::string launcher_knob_table(const LauncherKnob& knob) {
    constexpr f64 longest_on_slider = 8192;
    const auto number = [&](f64 value) {
        return value == std::floor(value) ? fmt::format("{:.{}f}", value, knob.is_whole ? 0 : 1)
                                          : fmt::format("{}", value);
    };
    std::string table = fmt::format("\n[[knob]]\nname = \"{}\"\ndefault = {}\nlimits = [{}, {}]\n", knob.name,
                                    number(knob.value), number(knob.least), number(knob.most));
    if (knob.kind == LauncherKnob::Kind::length)
        table += fmt::format("label = \"{} (0: as guessed)\"\nrange = [0, {}]\n", knob.name, number(longest_on_slider));
    return table;
}

}  // namespace

std::optional<Scenario> scenario_of_launcher(const SourceFile& file) {
    const std::optional<inspect::Launcher> launcher = inspect::launcher_in(file.text);
    if (!launcher) return std::nullopt;
    std::string knobs;
    std::string arguments;
    for (const LauncherKnob& knob : plan_launcher(*launcher, file.text).knobs) {
        knobs += launcher_knob_table(knob);
        arguments += fmt::format("    \"'{0}'\", \"{0}\",\n", knob.name);
    }
    const Scenario blank{.name = file.name,
                         .folder = std::filesystem::path(file.path).parent_path(),
                         .file = {.name = "assumed.toml"},
                         .source = file};
    Scenario scenario = revised_scenario(
        blank,
        fmt::format("title = {0}\nsource = {0}\n\n# warpchalk calls {1} with these.\n[program]\nargs = [\n{2}]\n{3}",
                    in_toml_quotes(file.name), launcher->name, arguments, knobs));
    scenario.guess = std::make_shared<const GuessedLauncher>();
    return scenario;
}

}  // namespace warpchalk::guessing
