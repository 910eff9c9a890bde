// Words the mistakes that threads make in calling the driver: a bad free, a refused child launch, a dead texture.
#include "sim/analysis/common/analysis.hpp"
#include "sim/analysis/common/occurrence.hpp"
#include "sim/base/text.hpp"

namespace warpchalk {
namespace {

struct RepeatedMisuse {
    Occurrence first;
    std::string action;
    ThreadSet threads;
};

class Misuses final : public Observer {
public:
    Misuses(const Launch& launch, const GlobalMemory& /*memory*/) : Observer(faults), launch_(launch) {}

    void on_misuse(const WarpView& warp, const Misuse& misuse) override {
        const auto [entry, is_new] = seen_.try_emplace({warp.user_pc(), misuse.kind});
        if (is_new) entry->second = {Occurrence::at(warp, misuse.lane), misuse.action};
        entry->second.threads.add(warp, lane_bit(misuse.lane));
    }

    void report(Findings& findings) const {
        for (const auto& [key, misuse] : seen_) {
            Finding finding = finding_about(key.second, launch_, misuse.first, misuse.threads);
            finding.message = capitalised(thread_text(launch_, misuse.first.thread)) + " " + misuse.action;
            if (misuse.threads.count() > 1) finding.details.push_back(others_text(launch_, misuse.threads));
            findings.add(std::move(finding));
        }
    }

private:
    const Launch& launch_;
    std::map<std::pair<Pc, FindingKind>, RepeatedMisuse> seen_;
};

}  // namespace

std::unique_ptr<Analysis> make_misuses(const GlobalMemory& memory) {
    return std::make_unique<EachLaunch<Misuses>>(memory);
}

}  // namespace warpchalk
