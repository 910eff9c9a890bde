#include "scenarios/grading/marker/trial.hpp"

#include <algorithm>

#include "scenarios/scenario/estimate_measures.hpp"
#include "scenarios/scenario/preview.hpp"
#include "scenarios/scenario/recorder/recorder.hpp"

namespace warpchalk::grading {
namespace {

// A trial is seldom stepped through.
constexpr u64 trial_snapshot_interval = 500'000;

const HostEvent& allocation_event(const Recording& recording, const std::string& buffer) {
    return *std::ranges::find_if(recording.events, [&](const HostEvent& event) {
        const auto* made = std::get_if<host::Allocate>(&event.action);
        return made != nullptr && made->name == buffer;
    });
}

// Copying the outputs back shows an element that nobody wrote, even where it holds the right value by luck.
Recording with_outputs_copied(Recording recording, const Exercise& exercise) {
    for (const std::string& output : exercise.outputs) {
        const HostEvent event = allocation_event(recording, output);
        const auto& made = std::get<host::Allocate>(event.action);
        if (made.size != 0)
            recording.events.push_back({host::CopyOut{made.address, made.size}, "cudaMemcpy", event.callers});
    }
    return recording;
}

Recording counted_by(Counting counting, Recording recording) {
    if (counting == Counting::as_assembled) return recording;
    for (HostEvent& event : recording.events) {
        if (auto* program = std::get_if<host::LoadProgram>(&event.action))
            for (ModuleImage& module : program->modules) module.machine_code.listing.clear();
    }
    return recording;
}

}  // namespace

Trial::Trial(const Exercise& exercise, const SourceFile& source, const Input& input, const Settings& settings,
             const KernelCompiler& compiler, Counting counting)
    : counting_(counting),
      make_optimised_([&exercise, &source, &input, &compiler, timed = for_estimates(settings)] {
          return std::make_unique<Trial>(exercise, source, input, timed, compiler, Counting::as_assembled);
      }),
      scenario_(scenario_with(exercise, source, input)),
      host_(scenario_, input.knobs),
      recording_(std::make_shared<const Recording>(counted_by(
          counting, with_outputs_copied(record_kernels(scenario_, input.knobs, settings, {}, compiler), exercise)))),
      replay_(recording_, {.instruction_limit = instruction_limit(exercise, settings), .honour_ignore_comments = false},
              trial_snapshot_interval) {}

Trial& Trial::optimised() {
    if (counting_ == Counting::as_assembled) return *this;
    if (!optimised_) optimised_ = make_optimised_();
    return *optimised_;
}

bool Trial::finished() const {
    return report().unsupported.empty() && std::ranges::all_of(report().launches, &LaunchReport::finished);
}

const host::Allocate& Trial::allocation(const std::string& buffer) const {
    return std::get<host::Allocate>(allocation_event(*recording_, buffer).action);
}

std::vector<u64> Trial::shape(const std::string& buffer) const {
    return buffer_shape(scenario_, host_.knobs(), buffer);
}

}  // namespace warpchalk::grading
