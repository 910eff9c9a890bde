#include "scenarios/grading/program/program_trial.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "scenarios/grading/marker/output_check.hpp"
#include "sim/base/terminal_text.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::grading {
namespace {

// It is seldom stepped through.
constexpr u64 program_snapshot_interval = 2'000'000;
constexpr std::size_t widest_last_words = 200;

// What it said last, which is as a rule why it gave up.
std::string last_words(const SolutionRun& run, const Report& report) {
    constexpr int signalled = 128;
    if (run.status > signalled && !report.remarks.empty())
        return ' ' + shortened(report.remarks.back(), widest_last_words);
    std::string_view text = run.errors.empty() ? run.output : run.errors;
    text = text.substr(0, text.find_last_not_of(" \r\n") + 1);
    const std::string_view line = text.substr(text.rfind('\n') + 1);
    return line.empty() ? ""
                        : fmt::format(" It printed last: {}", shortened(without_outer_blanks(line), widest_last_words));
}

}  // namespace

ProgramTrial::ProgramTrial(const Exercise& exercise, std::size_t input, SolutionRun run, const Settings& settings,
                           RecordingVetter& vetter)
    : run_(std::move(run)) {
    if (!run_.stopped.empty()) {
        failure_ = fault(fmt::format("The program was stopped {}.", run_.stopped), "the program is stopped by a limit");
        return;
    }
    try {
        const auto recording = std::make_shared<const Recording>(vetter.vetted(run_, settings));
        replay_ = std::make_unique<Replay>(recording,
                                           RunControl{.instruction_limit = instruction_limit(exercise, settings),
                                                      .print_limit = most_program_file_bytes,
                                                      .honour_ignore_comments = false},
                                           program_snapshot_interval);
        recording_ = recording;
        failure_ = fault_in_ending(exercise.program->inputs[input]);
    } catch (const std::runtime_error& error) {
        failure_ = fault(fmt::format("The run cannot be checked, and ended with status {}: {}.", run_.status,
                                     shortened(error.what(), widest_last_words)),
                         "the run leaves no sound recording");
    }
    run_.recording = {};
}

Fault ProgramTrial::fault(std::string reason, std::string gist) const {
    return {
        .reason = std::move(reason), .gist = std::move(gist), .position = replay_ ? replay_->end() : 0, .view = "host"};
}

std::optional<Fault> ProgramTrial::fault_in_ending(const ProgramInput& input) const {
    const Report& report = replay_->report();
    if (!report.unsupported.empty())
        return fault("The run stops at something that is not supported: " + report.unsupported,
                     "the run stops at something that is not supported");
    if (!std::ranges::all_of(report.launches, &LaunchReport::finished)) {
        const auto endless = std::ranges::find(report.findings, FindingKind::no_progress, &Finding::kind);
        Fault unfinished =
            endless != report.findings.end()
                ? finding_fault(*replay_, static_cast<std::size_t>(endless - report.findings.begin()))
                : fault(report.unchecked.empty() ? "A kernel never ends." : report.unchecked.front().why, "");
        unfinished.gist = "a kernel does not end within the limit of instructions";
        return unfinished;
    }
    if (run_.status != input.status)
        return fault(fmt::format("The program ends with status {}, and not {}.{}", run_.status, input.status,
                                 last_words(run_, report)),
                     "the program crashes, or ends with the wrong status");
    for (std::size_t i = 0; i < input.outputs.size(); ++i)
        if (!run_.outputs[i])
            return fault(fmt::format("The program does not write {}.", input.outputs[i].file), "a file is not written");
    return std::nullopt;
}

std::optional<Fault> ProgramTrial::first_bug() const {
    if (!replay_) return std::nullopt;
    const Report& report = replay_->report();
    for (std::size_t i = 0; i < report.findings.size(); ++i) {
        if (report.findings[i].severity == Severity::note) continue;
        Fault found = finding_fault(*replay_, i);
        if (!report.findings[i].step) found.view = "host";
        return found;
    }
    if (report.unchecked.empty() || failure_) return std::nullopt;
    return fault(report.unchecked.front().why, "a part of the program cannot be checked");
}

}  // namespace warpchalk::grading
