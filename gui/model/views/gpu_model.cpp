#include "gui/model/views/gpu_model.hpp"

#include <fmt/format.h>

#include "sim/compare/wording.hpp"

namespace warpchalk::gui {

std::shared_ptr<const GpuModel> gpu_model(const Session& session) {
    if (!session.run->gpu) session.run->gpu = std::make_shared<const GpuModel>(session.platform->gpu.recorded(session));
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
    session.run->gpu = std::make_shared<const GpuModel>(session.platform->gpu.measured(session));
}

}  // namespace warpchalk::gui
