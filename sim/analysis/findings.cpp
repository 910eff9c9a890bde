#include "sim/analysis/findings.hpp"

#include <fmt/format.h>

namespace warpchalk {

void Findings::add(Finding finding) {
    const auto [place, added] =
        places_.try_emplace({finding.kind, finding.severity, finding.where.file, finding.where.line}, entries_.size());
    if (added) {
        entries_.push_back({std::move(finding)});
    } else {
        ++entries_[place->second].repeats;
    }
}

std::vector<Finding> Findings::all() const {
    std::vector<Finding> findings;
    for (const Entry& entry : entries_) {
        Finding& finding = findings.emplace_back(entry.finding);
        if (entry.repeats == 0) continue;
        finding.details.push_back(fmt::format("It happens again in {}.",
                                              counted(entry.repeats, finding.step ? "later launch" : "later call")));
    }
    return findings;
}

}  // namespace warpchalk
