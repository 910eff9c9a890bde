// What a TARGET on the command line stands for, and how each kind is run.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/request.hpp"
#include "scenarios/scenario/scenario.hpp"
#include "scenarios/targets/named_target.hpp"
#include "sim/format/chalk_file.hpp"

namespace warpchalk::cli {

class Target {
public:
    // Reads a scenario or a recording, but compiles and runs nothing. `defaults` are the command's own, for a program.
    // Throws InputError for a target that does not exist, or an option that does not apply to its kind.
    Target(const Request& request, const Settings& defaults);

    // Null unless it is a lesson or a scenario.
    const std::shared_ptr<const Scenario>& scenario() const { return scenario_; }
    bool reads_input() const { return kind_ == Kind::sources || kind_ == Kind::executable; }
    // Only those that --set names.
    KnobValues chosen_knobs() const;
    // What `check` runs: its knobs and settings, after --page, --set and the rest.
    Setup scenario_setup() const;
    // An exercise has the user's own copy of its kernel.
    Scenario scenario_to_run() const;
    CompileOptions scenario_compile_options() const;

    // Of a recording.
    const std::vector<OptionalChunk>& optional_chunks() const { return file_.optional_chunks; }
    // What `compare --record` left in it; may be empty.
    std::string gpu_results() const;

    // Runs it, with its output on standard output. Call `save_recording` once the report is safe.
    Report run();
    // What `run` does to the report of a scenario that was guessed.
    void qualify(Report& report);
    // After `run`. A program has one only if an option needs it, and only if it was not killed.
    const Recording* recorded() const { return recording_.get(); }
    // Does nothing without --record.
    void save_recording() const;
    // Instead of those two. A program is run in order to record it; nothing else needs to run.
    std::shared_ptr<const Recording> recording();

private:
    using Kind = NamedTarget::Kind;

    void identify();
    void refuse_misplaced_options() const;
    Recording record_scenario(const Setup& setup) const;
    // Of a scenario, or of the recording of one. Empty for any other.
    std::optional<Recording> optimised_twin();
    void add_estimates(Report& report);
    Report run_natively(bool record);
    void make_recording();
    void keep(Recording recording);

    const Request& request_;
    Settings defaults_;
    Kind kind_ = Kind::scenario;
    std::shared_ptr<const Scenario> scenario_;
    ChalkFile file_;
    std::shared_ptr<const Recording> recording_;
};

// Throws InputError, with the nearest of `others` and the lessons, unless the word names a file or a lesson.
void require_known_word(const std::string& word, std::string_view what, std::vector<std::string> others = {});

// Writes the report to the file that --json names, if any.
void save_json_report(const Request& request, const Report& report);

}  // namespace warpchalk::cli
