#include "sim/advice/ranking.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "sim/advice/launch_notes.hpp"
#include "sim/analysis/common/findings.hpp"
#include "sim/model/estimate_sum.hpp"
#include "sim/model/estimate_words.hpp"

namespace warpchalk::advice {
namespace {

constexpr std::size_t most_notes_of_a_kind = 3;
constexpr double least_share_of_run = 0.01;

struct KernelTime {
    u64 launches = 0;
    double seconds = 0;
    std::map<std::pair<Cure, SourceLine>, double> savings;

    double saved_by(const Finding& note) const {
        const NoteKind& kind = *std::ranges::find(note_kinds, note.kind, &NoteKind::kind);
        double saved = 0;
        for (const auto& [cure, part] : savings)
            if (cure.first == kind.cure && (!kind.of_line || cure.second == note.where)) saved += part;
        return std::min(saved, seconds);
    }
};

struct RunTime {
    explicit RunTime(const Report& report)
        : gap(launch_gap(report.settings)),
          one_launch(timed_launch(report.settings)),
          is_real(report.settings.machine == Settings{}.machine) {
        for (const LaunchReport& launch : report.launches) {
            const KernelEstimate* estimate = estimate_of(launch);
            if (estimate == nullptr) continue;
            KernelTime& kernel = kernels[launch.kernel];
            ++kernel.launches;
            kernel.seconds += estimate->seconds;
            seconds += estimate->seconds;
            for (const Saving& saving : estimate->savings)
                kernel.savings[{saving.cure, saving.where}] += saving.seconds;
            if (is_real && (estimate->residency.waves >= 1 || estimate->seconds >= 2 * one_launch)) is_example = false;
        }
    }

    bool matters(double saved, const KernelTime& kernel) const {
        return saved >= least_share_saved * (kernel.seconds + static_cast<double>(kernel.launches) * gap) &&
               saved >= least_share_of_run * seconds;
    }

    std::map<std::string_view, KernelTime> kernels;
    double seconds = 0;
    double gap;
    double one_launch;
    bool is_real;  // And not a machine for teaching.
    // Every launch is over before it fills the GPU. Such a run shows a pattern that is meant for more data.
    bool is_example = true;
};

std::string saving_sentence(double saved, const KernelTime& kernel) {
    return fmt::format(
        "Mending it would save an estimated {} of the {} that {}: {}.", time_text(saved), time_text(kernel.seconds),
        kernel.launches == 1 ? "the kernel takes" : fmt::format("its {} take", counted(kernel.launches, "launch")),
        percent_text(saved / kernel.seconds));
}

std::string small_saving_sentence(double saved) {
    return fmt::format(
        "In so small a launch, mending it would save {}. It can matter far more once the grid fills the GPU.",
        saved >= 1e-9 ? "only an estimated " + time_text(saved) : "next to nothing, as estimated");
}

}  // namespace

std::vector<Finding> timed_notes(std::vector<Candidate> candidates, const Report& report) {
    std::vector<Finding> notes;
    if (candidates.empty()) return notes;
    const RunTime run(report);
    for (auto& [note, counts_show_it] : candidates) {
        if (const auto kernel = run.kernels.find(note.kernel); kernel != run.kernels.end()) {
            note.seconds_saved = kernel->second.saved_by(note);
            const bool matters = run.matters(note.seconds_saved, kernel->second);
            const bool by_time = matters && run.is_real && note.seconds_saved >= run.one_launch;
            if (!by_time && !(counts_show_it && (matters || run.is_example))) continue;
            note.details.push_back(matters ? saving_sentence(note.seconds_saved, kernel->second)
                                           : small_saving_sentence(note.seconds_saved));
        }
        notes.push_back(std::move(note));
    }
    return notes;
}

void add_ranked(std::vector<Finding> notes, Report& report) {
    std::ranges::stable_sort(notes, std::greater{}, &Finding::seconds_saved);
    std::map<FindingKind, std::set<SourceLine>> noted;
    for (Finding& note : notes) {
        std::set<SourceLine>& lines = noted[note.kind];
        if (report.findings.size() < Findings::most_reported && lines.size() < most_notes_of_a_kind &&
            lines.insert(note.where).second)
            report.findings.push_back(std::move(note));
    }
}

}  // namespace warpchalk::advice
