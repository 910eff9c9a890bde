#include "sim/analysis/common/as_written_checks.hpp"

#include <algorithm>

namespace warpchalk {

class AsWrittenChecks::StandIn final : public Analysis {
public:
    explicit StandIn(Check& check) : check_(check) {}

    bool watches_several_launches() const override { return true; }

    void end_launch(const Launch& launch, const LaunchReport& /*counts*/, Findings& findings) override {
        auto drafts = check_.waiting.extract(launch.index);
        if (drafts.empty() ||
            std::ranges::any_of(check_.hidden_by, [&](FindingKind kind) { return findings.launch_has(kind); }))
            return;
        for (Findings::Draft& draft : drafts.mapped()) findings.add(std::move(draft.finding), draft.symptoms);
    }

private:
    Check& check_;
};

std::unique_ptr<Analysis> AsWrittenChecks::stand_in_for(std::unique_ptr<Analysis> analysis,
                                                        std::vector<FindingKind> hidden_by) {
    return std::make_unique<StandIn>(checks_.emplace_back(Check{std::move(analysis), std::move(hidden_by)}));
}

std::vector<Observer*> AsWrittenChecks::begin_replay(const Launch& replay) {
    std::vector<Observer*> observers;
    for (const Check& check : checks_)
        if (Observer* observer = check.analysis->begin_launch(replay)) observers.push_back(observer);
    return observers;
}

std::vector<Finding*> AsWrittenChecks::end_replay(const Launch& replay, const LaunchReport& counts,
                                                  const Findings& findings) {
    std::vector<Finding*> fresh;
    Findings collected = findings.for_drafts();
    for (Check& check : checks_) {
        check.analysis->end_launch(replay, counts, collected);
        std::vector<Findings::Draft> drafts = collected.take_drafts();
        if (drafts.empty()) continue;
        for (Findings::Draft& draft : check.waiting[replay.index] = std::move(drafts))
            if (findings.needs_words(draft.finding)) fresh.push_back(&draft.finding);
    }
    return fresh;
}

}  // namespace warpchalk
