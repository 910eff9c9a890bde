// One run of a whole program, with the replay of its recording, which alone is believed.
#pragma once

#include <memory>
#include <optional>

#include "scenarios/grading/exercise/marks.hpp"
#include "scenarios/grading/program/vetted_recording.hpp"
#include "sim/replay/replay.hpp"

namespace warpchalk::grading {

class ProgramTrial {
public:
    ProgramTrial(const Exercise& exercise, std::size_t input, SolutionRun run, const Settings& settings,
                 RecordingVetter& vetter);

    const SolutionRun& run() const { return run_; }
    // Why it earns nothing, whatever its outputs hold: it did not end as it should, or left no sound recording.
    const std::optional<Fault>& failure() const { return failure_; }
    // Null if there is no sound one, and then there is no replay.
    const std::shared_ptr<const Recording>& recording() const { return recording_; }
    Replay& replay() const { return *replay_; }

    // The first error or warning, or a part that could not be checked.
    std::optional<Fault> first_bug() const;
    // A fault that shows in the Host view, at the end of the run.
    Fault fault(std::string reason, std::string gist) const;

private:
    std::optional<Fault> fault_in_ending(const ProgramInput& input) const;

    SolutionRun run_;
    std::optional<Fault> failure_;
    std::shared_ptr<const Recording> recording_;
    std::unique_ptr<Replay> replay_;
};

}  // namespace warpchalk::grading
