#include "gui/model/views/gpu_model.hpp"

#include <fmt/format.h>

#include "scenarios/stored_results.hpp"
#include "scenarios/sweep.hpp"
#include "sim/compare/wording.hpp"

namespace warpchalk::gui {
namespace {

std::vector<compare::GpuResults> results_on_record(const Target& target) {
    if (target.scenario) return stored_results(*target.scenario, target.compile);
    if (target.gpu_results.empty()) return {};
    return compare::decode_results(target.gpu_results, target.recording->title);
}

std::vector<Sweep> sweeps_of(const Target& target) {
    return target.scenario ? read_sweeps(*target.scenario) : std::vector<Sweep>{};
}

GpuModel recorded_gpu_model(const Session& session) {
    const Target& target = session.target;
    const Recording& recording = session.run->replay.recording();
    GpuModel model{.can_run = gpu::driver_is_installed()};
    try {
        const std::vector<compare::GpuResults> all = results_on_record(target);
        if (const compare::GpuResults* found = compare::find_results(all, compare::results_key(recording))) {
            model.comparison = compare::judge(recording, *found, target.control);
        } else if (target.scenario && !all.empty()) {
            model.absence = "Results are recorded for the source and the settings that the pages use.";
        } else {
            model.absence =
                "To record them, run this on a computer with a GPU:\nwarpchalk compare TARGET --record FILE.chalk";
        }
        for (const Sweep& sweep : sweeps_of(target)) model.sweeps.push_back(sweep_result(sweep, all, target.control));
    } catch (const std::runtime_error& error) {
        model.comparison.reset();
        model.absence = error.what();
    }
    return model;
}

}  // namespace

std::shared_ptr<const GpuModel> gpu_model(const Session& session) {
    if (!session.run->gpu) session.run->gpu = std::make_shared<const GpuModel>(recorded_gpu_model(session));
    return session.run->gpu;
}

bool gpu_results_withheld(const Session& session) {
    return session.guess_open() || (session.question_open() && session.opened_in != session.view);
}

const compare::LaunchComparison* shown_launch(const GpuModel& model, const Session& session) {
    if (!model.comparison || session.moment.launch == nullptr) return nullptr;
    const compare::LaunchComparison* shown = nullptr;
    for (const compare::LaunchComparison& launch : model.comparison->launches)
        if (launch.first_launch <= session.moment.launch->index) shown = &launch;
    return shown;
}

ThreadDetails gpu_details(const GpuModel& model, const Session& session) {
    const compare::LaunchComparison* launch = shown_launch(model, session);
    if (launch == nullptr) return thread_details(session);
    const std::vector<compare::LaunchComparison>& launches = model.comparison->launches;
    ThreadDetails details{.title = fmt::format("after launch {} of {}", launch - launches.data() + 1, launches.size()),
                          .status = launch->text,
                          .explanations = launch->remarks,
                          .side_heading = "Time on the GPU"};
    for (const compare::ArrayComparison& array : launch->arrays)
        for (const compare::Cell& cell : array.differences)
            details.explanations.push_back(compare::difference_text(cell));
    if (launch->differences() == 0 && launch->bytes_compared != 0)
        details.explanations.push_back(
            fmt::format("All {} of global memory are the same.", counted(launch->bytes_compared, "byte")));
    for (const compare::CounterRow& row : launch->counters)
        if (!row.note.empty()) details.explanations.push_back(fmt::format("{}: {}.", row.kind->title, row.note));
    for (const std::string* note : {&model.comparison->no_counters, &model.comparison->stopped})
        if (!note->empty()) details.explanations.push_back(*note);
    if (launch->microseconds > 0)
        details.side = {compare::duration_text(launch->microseconds), "with the launch's overhead"};
    return details;
}

void run_on_gpu(Session& session) {
    const Recording& recording = session.run->replay.recording();
    const gpu::MeasureOptions options{.control = session.target.control};
    GpuModel model = *gpu_model(session);
    model.comparison = compare::judge(recording, gpu::measure(recording, options), options.control);
    model.comparison->recorded = false;
    const std::vector<Sweep> sweeps = sweeps_of(session.target);
    for (std::size_t i = 0; i < model.sweeps.size(); ++i)
        if (!model.sweeps[i].origin)
            model.sweeps[i] = sweep_result(sweeps[i], measure_sweep(sweeps[i], options), options.control);
    session.run->gpu = std::make_shared<const GpuModel>(std::move(model));
}

}  // namespace warpchalk::gui
