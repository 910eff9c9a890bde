// Collects a run's findings, so that one bug is one finding however often it happens and whatever its symptoms.
#pragma once

#include <map>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include "sim/model/report.hpp"

namespace warpchalk {

class Findings {
public:
    static constexpr std::size_t most_reported = 100;

    // A call of `add` that is still to be made.
    struct Draft {
        Finding finding;
        std::vector<FindingKind> symptoms;
        SourceLine refused_at;  // Of an access that it sent astray, if any.
    };

    // Comments in `sources` silence findings; with null, none does. More sources may be added there later.
    explicit Findings(const Sources* sources = nullptr) : sources_(sources) {}
    // A collection that only keeps what it is given, to be added to this one later.
    Findings for_drafts() const;
    std::vector<Draft>& drafts() { return drafts_; }
    std::vector<Draft> take_drafts() { return std::exchange(drafts_, {}); }

    // A finding of the same kind and severity on the same line only adds to the first one's count. `symptoms` are the
    // kinds that may follow from it in the same launch: those are then only mentioned beneath it.
    void add(Finding finding, const std::vector<FindingKind>& symptoms = {});
    // For drafts: a finding that led to a refused access, and is to be told as part of that access's finding.
    void add_cause(Finding cause, const SourceLine& refused_at) {
        drafts_.push_back({std::move(cause), {}, refused_at});
    }
    // Does so. False if that line has no such finding.
    bool attach(const Draft& cause);
    // One that the runtime saw in that call.
    void add_mistake(const Finding& finding, std::string_view call);
    void add_unchecked(Unchecked part) { unchecked_.push_back(std::move(part)); }
    // False if `add` would drop its words, which are slow to find. They need not be there yet, but its lines must.
    bool needs_words(const Finding& finding) const;
    bool is_silenced(FindingKind kind, const SourceLine& where) const;

    // These speak of errors, silenced or not, since the latest launch began.
    void begin_launch();
    bool launch_has_errors() const { return !launch_errors_.empty(); }
    bool launch_has(FindingKind kind) const { return launch_errors_.contains(kind); }
    bool races_on(const SourceLine& where) const { return racing_lines_.contains({where.file, where.line}); }

    // Errors first, and otherwise in the order in which they were found.
    std::vector<Finding> all() const;
    // Those of kernels that were met, first or again, after that many launches had begun.
    std::vector<Finding> errors_after(u64 launches) const;
    // Gives the report its findings, up to the limit, the remarks that go with them, and what went unchecked.
    void fill(Report& report) const;

private:
    struct Entry {
        Finding finding;
        u64 repeats = 0;
        u64 latest_launch = 0;
        bool has_cause = false;
        std::set<std::pair<u32, FindingKind>> held_back;  // By line.
    };

    bool is_silenced(const Finding& finding) const;
    void note_error(const Finding& finding);

    const Sources* sources_;
    const Findings* drafts_for_ = nullptr;
    std::vector<Draft> drafts_;
    std::vector<Entry> entries_;
    std::vector<Unchecked> unchecked_;
    std::map<std::tuple<FindingKind, Severity, std::string, u32>, std::size_t> places_;
    bool cut_short_ = false;                      // An error has ended the program, or made all its later calls fail.
    std::optional<std::size_t> failed_creation_;  // Into `entries_`.

    u64 launches_ = 0;
    std::set<FindingKind> launch_errors_;
    std::set<std::pair<std::string, u32>> racing_lines_;
    std::map<FindingKind, std::size_t> caused_by_;  // Into `entries_`.
};

}  // namespace warpchalk
