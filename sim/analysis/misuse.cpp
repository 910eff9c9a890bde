// Words the mistakes that threads make in calling the driver: a bad free, a refused child launch, a dead texture.
// Likewise those in using surfaces and the tensor cores.
#include <algorithm>
#include <map>

#include "sim/analysis/common/analysis.hpp"
#include "sim/analysis/common/array_words.hpp"
#include "sim/analysis/common/occurrence.hpp"
#include "sim/base/text.hpp"

namespace warpchalk {
namespace {

struct RepeatedMisuse {
    Occurrence first;
    std::string action;
    std::string advice;
    std::optional<Region> array;
    ThreadSet threads;
};

void add_repeat(const Occurrence& repeat, Finding& finding) {
    constexpr std::size_t most_related = 3;
    if (repeat.where == finding.where || finding.related.size() == most_related ||
        std::ranges::count(finding.related, repeat.where, &RelatedLine::where) != 0)
        return;
    finding.related.push_back(related_line(repeat, "the same happens here."));
}

class Misuses final : public Observer {
public:
    Misuses(const Launch& launch, const GlobalMemory& memory) : Observer(faults), launch_(launch), memory_(memory) {}

    void on_misuse(const WarpView& warp, const Misuse& misuse) override {
        const auto [entry, is_new] = seen_.try_emplace({warp.user_pc(), misuse.kind});
        if (is_new) entry->second = {Occurrence::at(warp, misuse.lane), misuse.action, misuse.advice, misuse.array};
        entry->second.threads.add(warp, lane_bit(misuse.lane) | misuse.others);
    }

    void report(Findings& findings) const {
        std::vector<Finding> bugs;
        for (const auto& [key, misuse] : seen_) {
            if (findings.is_silenced(key.second, misuse.first.where) && !misuse.advice.empty()) continue;
            const auto same = std::ranges::find(bugs, misuse.advice, &Finding::advice);
            if (same != bugs.end() && !misuse.advice.empty()) {
                add_repeat(misuse.first, *same);
                continue;
            }
            Finding& finding = bugs.emplace_back(finding_about(key.second, launch_, misuse.first, misuse.threads));
            finding.message = capitalised(thread_text(launch_, misuse.first.thread)) + " " + misuse.action;
            if (misuse.threads.count() > 1) finding.details.push_back(others_text(launch_, misuse.threads));
            finding.advice = misuse.advice;
            if (misuse.array) add_allocation_site(finding, array_in(launch_, *misuse.array, memory_));
        }
        for (Finding& finding : bugs) {
            std::vector<FindingKind> symptoms;
            if (finding.kind == FindingKind::warp_sync) symptoms = {FindingKind::race, FindingKind::uninitialized};
            findings.add(std::move(finding), symptoms);
        }
    }

private:
    const Launch& launch_;
    const GlobalMemory& memory_;
    std::map<std::pair<Pc, FindingKind>, RepeatedMisuse> seen_;
};

}  // namespace

std::unique_ptr<Analysis> make_misuses(const GlobalMemory& memory) {
    return std::make_unique<EachLaunch<Misuses>>(memory);
}

}  // namespace warpchalk
