#include "scenarios/grading/program/own_run.hpp"

#include <fmt/format.h>

#include "scenarios/grading/program/solution_run.hpp"
#include "sim/base/error.hpp"
#include "sim/format/chalk_file.hpp"

namespace warpchalk::grading {

Recording record_first_input(const Exercise& exercise, const FolderContents& files, const Settings& settings) {
    constexpr u64 processor_seconds = 20;
    const BuiltSolution solution(*exercise.program, files, settings.build);
    const SolutionRun run = run_solution(exercise, solution, {0, settings, processor_seconds});
    if (!run.stopped.empty()) throw Unsupported(fmt::format("The program was stopped {}.", run.stopped));
    Recording recording = parse_chalk(run.recording, "of the program").recording;
    recording.title = exercise.scenario.title;
    return recording;
}

}  // namespace warpchalk::grading
