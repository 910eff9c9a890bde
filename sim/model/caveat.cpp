#include "sim/model/caveat.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace warpchalk {

void apply_caveats(std::span<const Caveat> caveats, Report& report) {
    if (caveats.empty()) return;
    for (Finding& finding : std::exchange(report.findings, {})) {
        const auto caveat = std::ranges::find_if(caveats, [&](const Caveat& it) {
            return it.kind == finding.kind && it.severity == finding.severity && it.where == finding.where;
        });
        if (caveat != caveats.end()) {
            if (caveat->instead) {
                report.unchecked.push_back(*caveat->instead);
                continue;
            }
            if (!caveat->detail.empty()) finding.details.push_back(caveat->detail);
            if (caveat->is_only_note) finding.severity = Severity::note;
        }
        report.findings.push_back(std::move(finding));
    }
}

}  // namespace warpchalk
