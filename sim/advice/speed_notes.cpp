#include "sim/advice/speed_notes.hpp"

#include <algorithm>

#include "sim/advice/launch_notes.hpp"
#include "sim/model/estimate_words.hpp"

namespace warpchalk {
namespace {

// By line, or under no line for a kind that is of the whole kernel.
std::map<SourceLine, double> savings_of(const advice::NoteKind& kind, const KernelEstimate* estimate) {
    std::map<SourceLine, double> savings;
    if (estimate == nullptr) return savings;
    for (const Saving& saving : estimate->savings)
        if (saving.cure == kind.cure && (saving.where.known() || !kind.of_line))
            savings[kind.of_line ? saving.where : SourceLine{}] += saving.seconds;
    return savings;
}

bool is_launch_note(const Finding& finding) {
    return std::ranges::count(advice::note_kinds, finding.kind, &advice::NoteKind::kind) != 0;
}

}  // namespace

void SpeedNotes::end_launch(const Launch& launch, const LaunchReport& report, const Findings& findings) {
    if (!report.finished || findings.launch_has_errors()) return;
    const KernelEstimate* estimate = estimate_of(report);
    for (const advice::NoteKind& kind : advice::note_kinds) {
        std::map<SourceLine, double> savings = savings_of(kind, estimate);
        const std::optional<SourceLine> worst = kind.most_wasteful ? kind.most_wasteful(launch, report) : std::nullopt;
        if (worst) savings.try_emplace(*worst);
        for (const auto& [where, saved] : savings) {
            const bool costs_time = saved > 0 && saved >= advice::least_share_saved * estimate->seconds;
            if (costs_time || where == worst)
                draft(kind, {launch, report, memory_, where, costs_time}, saved, where == worst);
        }
    }
}

// Words are slow to find, so they are found again only for a launch in which the note matters far more.
void SpeedNotes::draft(const advice::NoteKind& kind, const advice::Subject& subject, double saved,
                       bool counts_show_it) {
    const auto [place, is_new] = places_.try_emplace({subject.launch.kernel, kind.kind, subject.where}, drafts_.size());
    Draft& draft = is_new ? drafts_.emplace_back() : drafts_[place->second];
    draft.counts_show_it = draft.counts_show_it || counts_show_it;
    if (!is_new && saved <= 2 * draft.saved) return;
    draft.saved = saved;
    std::optional<Finding> note = kind.write(subject);
    if (!note) return;
    note->kind = kind.kind;
    note->severity = Severity::note;
    note->kernel = subject.launch.kernel->name;
    draft.note = std::move(note);
}

void SpeedNotes::add_to(Report& report, const Findings& findings) const {
    std::vector<advice::Candidate> candidates;
    for (const Draft& draft : drafts_)
        if (draft.note) candidates.push_back({*draft.note, draft.counts_show_it});
    std::vector<Finding> notes = advice::timed_notes(std::move(candidates), report);
    if (std::optional<Finding> note = report.has_errors() ? std::nullopt : copies_.note(report))
        notes.push_back(std::move(*note));
    std::erase_if(notes, [&](const Finding& note) { return findings.is_silenced(note.kind, note.where); });
    advice::add_ranked(std::move(notes), report);
}

bool borrow_estimates(const Report& optimised, Report& report) {
    const auto is_same_launch = [](const LaunchReport& a, const LaunchReport& b) {
        return a.kernel == b.kernel && a.grid == b.grid && a.block == b.block;
    };
    if (!std::ranges::equal(optimised.launches, report.launches, is_same_launch)) return false;
    for (std::size_t i = 0; i < report.launches.size(); ++i)
        report.launches[i].estimate = optimised.launches[i].estimate;
    report.timeline = optimised.timeline;

    // Its own words come first, since their numbers are those of its tables.
    std::vector<advice::Candidate> candidates;
    for (const Finding& finding : report.findings)
        if (is_launch_note(finding)) candidates.push_back({finding, true});
    std::erase_if(report.findings, is_launch_note);
    std::vector<Finding> notes = advice::timed_notes(std::move(candidates), report);
    if (!report.has_errors()) {
        for (const Finding& note : optimised.findings)
            if (is_launch_note(note) || note.kind == FindingKind::copy_bound) notes.push_back(note);
    }
    advice::add_ranked(std::move(notes), report);
    return true;
}

}  // namespace warpchalk
