#include "sim/analysis/common/findings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/analysis/common/silencing.hpp"

namespace warpchalk {
namespace {

bool cuts_program_short(FindingKind kind) {
    return kind == FindingKind::assertion || kind == FindingKind::no_progress || kind == FindingKind::misaligned ||
           kind == FindingKind::host_pointer || kind == FindingKind::device_pointer;
}

// A race in a helper function is known by the calls that lead to it too, save those that its other side shares.
std::tuple<FindingKind, Severity, std::string, u32> identity_of(const Finding& finding) {
    std::string files = finding.where.file;
    if (finding.kind == FindingKind::race && finding.step && !finding.related.empty()) {
        const std::vector<SourceLine>& others = finding.related.front().callers;
        auto call =
            std::mismatch(finding.callers.rbegin(), finding.callers.rend(), others.rbegin(), others.rend()).first;
        for (; call != finding.callers.rend(); ++call) files += fmt::format("\n{}:{}", call->file, call->line);
    }
    return {finding.kind, finding.severity, std::move(files), finding.where.line};
}

// What comes of using a pointer or a stream that a failed call never set.
bool may_follow_failed_call(FindingKind kind) {
    return kind == FindingKind::host_pointer || kind == FindingKind::bad_copy || kind == FindingKind::bad_free ||
           kind == FindingKind::invalid_launch;
}

std::string held_back_text(const std::set<std::pair<u32, FindingKind>>& held_back) {
    constexpr std::size_t most_named = 3;
    std::vector<std::string> items;
    for (const auto& [line, kind] : held_back)
        if (items.size() < most_named) items.push_back(fmt::format("`{}` on line {}", name_of(kind), line));
    if (held_back.size() > most_named) items.emplace_back("more");
    return fmt::format("Mend this first: it may be the cause of {}, not reported for now.", listed(items));
}

}  // namespace

Findings Findings::for_drafts() const {
    Findings drafts(sources_);
    drafts.drafts_for_ = this;
    return drafts;
}

bool Findings::is_silenced(FindingKind kind, const SourceLine& where) const {
    return sources_ != nullptr && has_ignore_comment(*sources_, where, kind);
}

// A race belongs to both of its lines.
bool Findings::is_silenced(const Finding& finding) const {
    const auto silences = [&](const RelatedLine& other) { return is_silenced(finding.kind, other.where); };
    return is_silenced(finding.kind, finding.where) ||
           (finding.kind == FindingKind::race && std::ranges::any_of(finding.related, silences));
}

bool Findings::needs_words(const Finding& finding) const {
    if (drafts_for_ != nullptr) return drafts_for_->needs_words(finding);
    return !places_.contains(identity_of(finding)) && !(caused_by_.contains(finding.kind) && finding.step) &&
           !is_silenced(finding);
}

void Findings::begin_launch() {
    ++launches_;
    launch_errors_.clear();
    racing_lines_.clear();
    caused_by_.clear();
}

void Findings::note_error(const Finding& finding) {
    launch_errors_.insert(finding.kind);
    cut_short_ = cut_short_ || cuts_program_short(finding.kind);
    if (finding.kind != FindingKind::race) return;
    racing_lines_.emplace(finding.where.file, finding.where.line);
    for (const RelatedLine& other : finding.related) racing_lines_.emplace(other.where.file, other.where.line);
}

void Findings::add(Finding finding, const std::vector<FindingKind>& symptoms) {
    if (finding.severity == Severity::error) note_error(finding);
    if (drafts_for_ != nullptr) return drafts_.push_back({std::move(finding), symptoms});
    if (is_silenced(finding) || (finding.kind == FindingKind::leak && cut_short_)) return;
    if (failed_creation_ && may_follow_failed_call(finding.kind)) {
        entries_[*failed_creation_].held_back.emplace(finding.where.line, finding.kind);
        return;
    }
    if (const auto cause = caused_by_.find(finding.kind); cause != caused_by_.end() && finding.step) {
        if (finding.severity == Severity::error)
            entries_[cause->second].held_back.emplace(finding.where.line, finding.kind);
        return;
    }
    const auto [place, added] = places_.try_emplace(identity_of(finding), entries_.size());
    Entry& entry = added ? entries_.emplace_back(Entry{std::move(finding)}) : entries_[place->second];
    if (!added && (entry.finding.kernel.empty() || !entry.finding.step || entry.latest_launch != launches_))
        ++entry.repeats;
    entry.latest_launch = launches_;
    for (const FindingKind kind : symptoms) caused_by_.try_emplace(kind, place->second);
}

bool Findings::attach(const Draft& cause) {
    for (const FindingKind kind :
         {FindingKind::out_of_bounds, FindingKind::host_pointer, FindingKind::use_after_free}) {
        const auto place = places_.find({kind, Severity::error, cause.refused_at.file, cause.refused_at.line});
        if (place == places_.end()) continue;
        Entry& entry = entries_[place->second];
        if (std::exchange(entry.has_cause, true)) return true;
        const Finding& told = cause.finding;
        entry.finding.related.insert(
            entry.finding.related.begin(),
            {told.where, "the address goes wrong here. " + told.message, told.step, told.thread, told.callers});
        entry.finding.advice = told.advice;
        return true;
    }
    return false;
}

void Findings::add_mistake(const Finding& finding, std::string_view call) {
    const std::size_t index = entries_.size();
    add(finding);
    const auto names = [&](std::string_view word) { return call.find(word) != std::string_view::npos; };
    if (finding.kind == FindingKind::bad_call && entries_.size() > index &&
        (names("alloc") || names("Alloc") || names("Create")))
        failed_creation_ = index;
}

std::vector<Finding> Findings::all() const {
    std::vector<Finding> findings;
    for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
        for (const Entry& entry : entries_) {
            if (entry.finding.severity != severity) continue;
            Finding& finding = findings.emplace_back(entry.finding);
            const std::string_view occasion = finding.kernel.empty() ? "later call" : "later launch";
            if (entry.repeats != 0)
                finding.details.push_back(fmt::format("It happens again in {}.", counted(entry.repeats, occasion)));
            if (!entry.held_back.empty()) finding.details.push_back(held_back_text(entry.held_back));
        }
    }
    return findings;
}

std::vector<Finding> Findings::errors_after(u64 launches) const {
    std::vector<Finding> errors;
    for (const Entry& entry : entries_)
        if (entry.latest_launch > launches && entry.finding.severity == Severity::error &&
            !entry.finding.kernel.empty())
            errors.push_back(entry.finding);
    return errors;
}

void Findings::fill(Report& report) const {
    report.findings = all();
    report.unchecked.insert(report.unchecked.end(), unchecked_.begin(), unchecked_.end());
    if (report.findings.size() > most_reported) {
        report.remarks.push_back(fmt::format("A report holds at most {} findings, so {} left out.", most_reported,
                                             counted(report.findings.size() - most_reported, "finding") +
                                                 (report.findings.size() == most_reported + 1 ? " is" : " are")));
        report.findings.resize(most_reported);
    }
    if (sources_ == nullptr) return;
    for (std::string& mistake : ignore_comment_mistakes(*sources_)) report.remarks.push_back(std::move(mistake));
}

}  // namespace warpchalk
