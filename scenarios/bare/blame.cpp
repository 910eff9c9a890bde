#include "scenarios/bare/blame.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "scenarios/scenario/host_scope.hpp"
#include "scenarios/scenario/preview.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::guessing {
namespace {

using Keys = std::vector<std::string>;

// More sizes than this are seldom independent of each other.
constexpr std::size_t most_independent_sizes = 3;

void append_keys(Keys& keys, const Keys& more) {
    keys.insert(keys.end(), more.begin(), more.end());
}

// One launch, with the knobs as they are now.
class LaunchJudge {
public:
    LaunchJudge(const GuessedLaunch& launch, const Scenario& scenario, const KnobValues& knobs, const Told& told)
        : guess_(launch.guess),
          reading_(launch.guess.reading),
          names_(launch.names),
          scenario_(scenario),
          knobs_(completed(scenario.knobs, knobs)),
          told_(told),
          plan_(launch.guess.plan) {
        for (Assumption& assumption : plan_.assumptions) {
            const std::string value = knob_text(knobs_.at(names_.at(assumption.key)));
            if (!assumption.follows || value != "0") assumption.value = value;
        }
    }

    // `line` is the launch as a program would have it.
    std::string assumed(const std::string& line) const {
        Keys values;
        for (const Assumption& constant : plan_.assumptions)
            if (constant.is_macro) values.push_back(setting(constant.key));
        for (const Parameter& parameter : reading_.parameters)
            if (!parameter.is_array()) values.push_back(setting(parameter.key));
        for (const ArrayPlan& array : plan_.arrays) {
            values.push_back(array_text(array));
            if (plan_.find(bound_key(array.key)) != nullptr)
                values.back() += " below " + value_text(bound_key(array.key));
        }
        std::string text = "Assumed: " + line.substr(0, line.find(">>>") + 3);
        if (!values.empty()) text += fmt::format(" with {}", fmt::join(values, ", "));
        const Keys spared = keys_of(guess_.spared_sizes);
        if (spared.empty() || is_any_set(spared)) return text + '.';
        return fmt::format(
            "{}. It is written for sizes that leave no thread spare, and was given those; {} shows what "
            "others do.",
            text, options_for(guess_.spared_sizes));
    }

    // The guesses that may well be to blame for it, unless the user has had a say in them.
    Keys doubts_about(const Finding& finding) const {
        if (guess_.at_edge.contains(mark_of(finding))) return {};
        const Keys doubts = guesses_behind(finding);
        return is_any_set(doubts) ? Keys{} : doubts;
    }

    Unchecked as_unchecked(const Finding& finding, const Keys& doubts) const {
        Keys settings;
        Keys options;
        for (const std::string& key : doubts) {
            settings.push_back(setting(key));
            options.push_back(fmt::format("--set {}=...", names_.at(key)));
        }
        return {
            fmt::format("line {} of {}", finding.where.line, plan_.name),
            fmt::format("{} needs to be told its inputs. With the guesses {}, line {} has `{}`, which may be their "
                        "fault: {} Give the right values with {}, or save the guesses with `warpchalk new NAME --from "
                        "{}` and edit them.",
                        plan_.name, listed(settings), finding.where.line, name_of(finding.kind), finding.message,
                        fmt::join(options, " "), scenario_.source.name),
            finding.where};
    }

    // Empty if it would happen whatever was guessed.
    std::string dependence_of(const Finding& finding) const {
        if (const Keys sizes = keys_of(guess_.even_sizes);
            guess_.at_edge.contains(mark_of(finding)) && !is_any_set(sizes)) {
            return fmt::format(
                "This depends on a guess: that {}, which the block does not divide. It does not happen "
                "with {}.",
                settings_of(sizes), options_for(guess_.even_sizes));
        }
        if (finding.kind == FindingKind::arithmetic)
            return "This depends on a guess: the numbers that the kernel was given.";
        for (const ArrayPlan& array : plan_.arrays) {
            const bool is_about_it = finding.message.find(fmt::format(" {}[", array.key)) != std::string::npos &&
                                     finding.message.find(fmt::format(" {}[-", array.key)) == std::string::npos;
            if (finding.kind != FindingKind::out_of_bounds || !is_about_it || is_any_set({size_key(array.key)}))
                continue;
            return fmt::format(
                "This depends on a guess: that {} has {} (--set {}=...).", array.key,
                counted(static_cast<u64>(plan_.value_of(slot(size_key(array.key))).value_or(0)), "element"),
                names_.at(size_key(array.key)));
        }
        if (finding.severity != Severity::error || is_any_set(block_keys())) return "";
        return fmt::format("This was found with a guess: that {}.", settings_of(block_keys()));
    }

private:
    static Keys keys_of(const std::map<std::string, s64>& values) {
        Keys keys;
        for (const auto& [key, value] : values) keys.push_back(key);
        return keys;
    }

    std::string value_text(const std::string& key) const {
        const Assumption& assumption = *plan_.find(key);
        return assumption.follows ? std::to_string(plan_.value_of(slot(key)).value_or(0)) : assumption.value;
    }

    std::string setting(const std::string& key) const {
        return fmt::format("{} = {}", names_.at(key), value_text(key));
    }

    std::string settings_of(Keys keys) const {
        for (std::string& key : keys) key = setting(key);
        return listed(keys);
    }

    std::string options_for(const std::map<std::string, s64>& values) const {
        Keys options;
        for (const auto& [key, value] : values) options.push_back(fmt::format("--set {}={}", names_.at(key), value));
        return fmt::format("{}", fmt::join(options, " "));
    }

    std::string array_text(const ArrayPlan& array) const {
        const std::string& type = std::ranges::find(reading_.parameters, array.key, &Parameter::key)->pointee.name;
        std::vector<u64> shape = buffer_shape(scenario_, knobs_, names_.at(array.key));
        if (shape.size() > 1 && shape.front() == 1) shape.erase(shape.begin());
        return fmt::format("{} {}[{}]", array.type.empty() ? type : array.type, array.key, fmt::join(shape, "]["));
    }

    bool is_any_set(const Keys& keys) const {
        return std::ranges::any_of(keys, [&](const std::string& key) {
            const std::string& name = names_.at(key);
            return told_.contains(name) || knobs_.at(name) != knob_named(scenario_.knobs, name).initial;
        });
    }

    Keys block_keys() const {
        Keys keys;
        for (std::size_t axis = 0; axis < 3; ++axis)
            if (plan_.find(axis_key("blockDim", axis)) != nullptr) keys.push_back(axis_key("blockDim", axis));
        return keys;
    }

    Keys whole_numbers() const {
        Keys keys;
        for (const Parameter& parameter : reading_.parameters)
            if (is_whole(parameter.type)) keys.push_back(parameter.key);
        return keys;
    }

    // Several of a template's numbers must suit each other, and the block.
    Keys related_constants() const {
        Keys keys;
        for (const Assumption& constant : reading_.known.assumptions)
            if (constant.choices.empty()) keys.push_back(constant.key);
        return keys.size() > 1 ? keys : Keys{};
    }

    bool has_subscript_on(u32 line, const auto& test) const {
        return std::ranges::any_of(reading_.use.subscripts, [&](const Subscript& subscript) {
            return subscript.line == line && test(subscript);
        });
    }

    // The knobs nearest to what is in the arrays, which only a scenario can say in full.
    Keys data_keys() const {
        Keys keys;
        for (const ArrayPlan& array : plan_.arrays)
            if (plan_.find(bound_key(array.key)) != nullptr) keys.push_back(bound_key(array.key));
        for (const ArrayPlan& array : keys.empty() ? plan_.arrays : std::vector<ArrayPlan>{})
            keys.push_back(size_key(array.key));
        return keys;
    }

    Keys guesses_behind_access(const Finding& finding) const {
        const KernelUse& use = reading_.use;
        const bool is_race = finding.kind == FindingKind::race;
        const u32 line = finding.where.line;
        const auto follows_data = [&](const Subscript& subscript) {
            const auto is_loaded = [&](const Atom& atom) {
                return use.unknown(atom) && !use.unknown(atom)->array.empty();
            };
            return std::ranges::any_of(use.origins(subscript.index), is_loaded) &&
                   !(is_race && subscript.act == Subscript::Act::updates);
        };
        if (has_subscript_on(line, follows_data)) return data_keys();
        Keys keys = related_constants();
        const auto has_number = [&](const Subscript& subscript) {
            return std::ranges::any_of(whole_numbers(), [&](const std::string& key) {
                const bool is_plain = reading_.has_role(key, Role::size) || reading_.has_role(key, Role::small);
                const bool is_doubtful = reading_.keys_with(Role::size).size() > most_independent_sizes ||
                                         (is_plain ? !subscript.is_parameter && !is_race : true);
                return is_doubtful && std::ranges::any_of(use.origins(subscript.index), [&](const Atom& atom) {
                           return atom.find(slot(key)) != std::string::npos;
                       });
            });
        };
        if (has_subscript_on(line, has_number)) append_keys(keys, whole_numbers());
        if (!guess_.is_measured && finding.kind == FindingKind::out_of_bounds) append_keys(keys, data_keys());
        return keys;
    }

    Keys guesses_behind(const Finding& finding) const {
        if (finding.severity != Severity::error) return {};
        const KernelUse& use = reading_.use;
        const bool has_whole_data = std::ranges::any_of(plan_.arrays, [](const ArrayPlan& array) {
            return array.fill.find("random(1") != std::string::npos ||
                   array.fill.find("permutation") != std::string::npos;
        });
        const bool loops_on_data = std::ranges::any_of(use.comparisons, [&](const Comparison& test) {
            return test.kind != Comparison::Kind::guard &&
                   use.has_atom_of(Unknown::Kind::loaded, test.left - test.right);
        });
        Keys keys;
        if (guess_.of_block.contains(mark_of(finding))) {
            keys = block_keys();
            for (const Assumption& constant : plan_.assumptions)
                if (constant.is_macro && related_constants().empty()) keys.push_back(constant.key);
        }
        // Who takes part is then up to the data.
        if (finding.kind == FindingKind::warp_sync && use.words.contains("__ballot_sync") && has_whole_data)
            return data_keys();
        switch (finding.kind) {
            case FindingKind::assertion:
            case FindingKind::invalid_launch:
                keys = block_keys();
                append_keys(keys, whole_numbers());
                append_keys(keys, related_constants());
                return keys;
            case FindingKind::no_progress:
                return loops_on_data ? data_keys() : keys;
            case FindingKind::arithmetic:
                if (!reading_.keys_with(Role::offset).empty() || !reading_.keys_with(Role::other).empty() ||
                    reading_.keys_with(Role::size).size() > 1)
                    return whole_numbers();
                return has_whole_data ? data_keys() : keys;
            default:
                append_keys(keys, guesses_behind_access(finding));
                return keys;
        }
    }

    const KernelGuess& guess_;
    const Reading& reading_;
    const std::map<std::string, std::string>& names_;
    const Scenario& scenario_;
    KnobValues knobs_;
    const Told& told_;
    KernelPlan plan_;
};

}  // namespace

std::vector<std::string> GuessedKernels::assumed(const Scenario& scenario, const KnobValues& knobs) const {
    HostScope scope(scenario, knobs);
    const std::vector<std::string> lines = launch_lines(scenario, knobs);
    std::vector<std::string> remarks;
    for (std::size_t i = 0; i < launches_.size(); ++i) {
        if (scope.makes(scenario.launches[i]))
            remarks.push_back(LaunchJudge(launches_[i], scenario, knobs, told_).assumed(lines[remarks.size()]));
    }
    remarks.back() += " Change any of it with --set KNOB=VALUE.";
    remarks.insert(remarks.end(), remarks_.begin(), remarks_.end());
    return remarks;
}

std::vector<Caveat> GuessedKernels::qualify(const Scenario& scenario, const KnobValues& knobs, Report& report) const {
    const auto launch_of = [&](const Finding& finding) -> const GuessedLaunch* {
        std::string kernel = finding.kernel;
        // A child's guesses are its parent's.
        for (std::optional<u32> at = finding.step ? std::optional(finding.step->launch) : std::nullopt;
             at && *at < report.launches.size(); at = report.launches[*at].parent)
            kernel = report.launches[*at].kernel;
        const auto plain = [](const std::string& name) {
            const std::string whole = name.substr(0, name.find('<'));
            return whole.substr(whole.rfind(':') + 1);
        };
        for (const GuessedLaunch& launch : launches_)
            if (plain(launch.guess.plan.name) == plain(kernel)) return &launch;
        return nullptr;
    };
    std::vector<Caveat> caveats;
    for (Finding& finding : report.findings) {
        std::erase_if(finding.related, [&](const RelatedLine& line) { return line.where.file == scenario.file.name; });
        const GuessedLaunch* launch = launch_of(finding);
        if (launch == nullptr) continue;
        const LaunchJudge judge(*launch, scenario, knobs, told_);
        // Made-up data may well lie outside a function's domain.
        const bool is_only_note = finding.kind == FindingKind::arithmetic && finding.severity == Severity::warning;
        caveats.push_back({finding.kind, finding.severity, finding.where, judge.dependence_of(finding), is_only_note});
        if (const Keys doubts = judge.doubts_about(finding); !doubts.empty())
            caveats.back().instead = judge.as_unchecked(finding, doubts);
    }
    apply_caveats(caveats, report);
    return caveats;
}

}  // namespace warpchalk::guessing
