// The `main` of a program that has only a launcher. See nvcc::launcher_main.
#include <fmt/format.h>

#include "cuda/libraries/launcher/trial_run.hpp"
#include "cuda/runtime/context/context.hpp"
#include "sim/base/error.hpp"
#include "sim/guess/launcher/assumptions.hpp"
#include "sim/source/excerpt.hpp"

namespace warpchalk::runtime {
namespace {

[[noreturn]] void give_up_launcher(const inspect::Launcher& launcher, const SourceLine& where, std::string why) {
    session().leave_unchecked({launcher.name, std::move(why), where});
    session().end_process(0);
}

// Empty if a trial could not begin.
std::vector<guessing::ArrayLength> guessed_lengths(const guessing::LauncherPlan& plan, void (*function)()) {
    std::vector<guessing::ArrayReach> reaches(plan.arguments.size());
    const auto is_guessed = [&](const guessing::LauncherArgument& argument) {
        return argument.is_data() && plan.knobs[argument.knob].value == 0;
    };
    for (std::size_t trial = 0; trial < guessing::launcher_trials && std::ranges::any_of(plan.arguments, is_guessed);
         ++trial) {
        const std::optional<std::vector<u64>> reach = reach_in_trial(plan, trial, function);
        if (!reach) return {};
        for (std::size_t index = 0; index < reaches.size(); ++index) reaches[index][trial] = (*reach)[index];
    }
    std::vector<guessing::ArrayLength> lengths(plan.arguments.size());
    for (std::size_t index = 0; index < lengths.size(); ++index)
        if (plan.arguments[index].is_data()) lengths[index] = length_of(plan, plan.arguments[index], reaches[index]);
    return lengths;
}

void run_launcher(const SourceFile& file, const inspect::Launcher& launcher, void (*function)(),
                  std::span<const std::string> words) {
    const SourceLine where{file.name, launcher.line};
    guessing::LauncherPlan plan = guessing::plan_launcher(launcher, file.text);
    try {
        plan.set(words);
    } catch (const InputError& error) {
        give_up_launcher(launcher, where, fmt::format("It was not called, since {}", error.what()));
    }
    if (!session().has_device()) give_up_launcher(launcher, where, "With no GPU, a launcher has no arrays.");
    const std::vector<guessing::ArrayLength> lengths = guessed_lengths(plan, function);
    if (lengths.empty())
        give_up_launcher(launcher, where,
                         "Its arrays' lengths could not be measured. Set each, as in input_size=1000.");
    session().remark(fmt::format("{} Change one with {} NAME=VALUE.", assumed_text(launcher.name, plan, lengths),
                                 words.empty() ? "the argument" : "--set"));
    if (!launcher.others.empty())
        session().leave_unchecked(
            {listed(launcher.others),
             fmt::format("Only the last launcher, {}, was called. To choose another, name it `solve`.",
                         launcher.name)});

    LauncherCall call(plan, guessing::own_trial, where);
    std::vector<u64> elements(lengths.size());
    std::ranges::transform(lengths, elements.begin(), &guessing::ArrayLength::elements);
    if (!call.make_arrays(elements)) give_up_launcher(launcher, where, "Arrays of these sizes do not fit on the GPU.");
    session().explain_findings_by(
        [plan, lengths](const Finding& finding) { return dependence_text(finding, plan, lengths); });
    call.run(function);
    if (session().simulation().launches_begun() == 0 && inspect::Excerpt(file.text).has("__global__"))
        session().leave_unchecked(
            {"its kernels", fmt::format("With these guesses, {} launched no kernel. Give it others.", launcher.name)});
    call.free_arrays();
}

}  // namespace

// NOLINTNEXTLINE(bugprone-reserved-identifier): as the runtime's other private entry points.
extern "C" int __warpchalkRunLauncher(int count, char** words, void (*function)(), const char* name) {
    const std::vector<std::string> arguments(words + 1, words + count);
    // A copy, since more sources may turn up meanwhile.
    for (const SourceFile& file : std::deque(session().sources().files())) {
        const std::optional<inspect::Launcher> launcher = inspect::launcher_in(file.text);
        if (!launcher || launcher->name != name) continue;
        run_launcher(file, *launcher, function, arguments);
        return 0;
    }
    session().end_process(0, fmt::format("The source of the launcher {} is missing.", name));
}

}  // namespace warpchalk::runtime
