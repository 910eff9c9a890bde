#include "sim/analysis/common/as_written_checks.hpp"

#include <algorithm>

namespace warpchalk {

class AsWrittenChecks::StandIn final : public Analysis {
public:
    explicit StandIn(Check& check) : check_(check) {}

    bool watches_several_launches() const override { return true; }

    Observer* begin_launch(const Launch& launch) override {
        if (check_.seen_whole == launch.index || check_.waiting.contains(launch.index)) return nullptr;
        std::unique_ptr<Lookout> lookout = check_.analysis->post_lookout(launch);
        return lookout ? (check_.lookouts[launch.index] = std::move(lookout)).get() : nullptr;
    }

    void end_launch(const Launch& launch, const LaunchReport& counts, Findings& findings) override {
        // The grid of a launch that was stopped still refers to its observers.
        if (auto lookout = check_.lookouts.extract(launch.index)) retired_ = std::move(lookout.mapped());
        auto drafts = check_.waiting.extract(launch.index);
        if (drafts.empty()) return;
        std::erase_if(drafts.mapped(), [&](const Findings::Draft& draft) { return findings.attach(draft); });
        // A launch that did not end is judged only after this.
        const auto has = [&](FindingKind kind) {
            return kind == FindingKind::no_progress ? !counts.finished : findings.launch_has(kind);
        };
        if (std::ranges::any_of(check_.hidden_by, has)) return;
        for (Findings::Draft& draft : drafts.mapped()) findings.add(std::move(draft.finding), draft.symptoms);
    }

private:
    Check& check_;
    std::unique_ptr<Lookout> retired_;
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
        if (counts.finished) check.seen_whole = replay.index;
        std::vector<Findings::Draft> drafts = collected.take_drafts();
        if (drafts.empty()) continue;
        for (Findings::Draft& draft : check.waiting[replay.index] = std::move(drafts))
            if (findings.needs_words(draft.finding)) fresh.push_back(&draft.finding);
    }
    return fresh;
}

void AsWrittenChecks::look_closer(const Launch& launch, const Findings& findings, CloserLook look) {
    for (Check& check : checks_) {
        const auto lookout = check.lookouts.find(launch.index);
        if (lookout == check.lookouts.end()) continue;
        for (SuspectBlock& suspect : lookout->second->take_suspects()) {
            Findings collected = findings.for_drafts();
            look(suspect, *check.analysis, collected);
            std::vector<Findings::Draft> drafts = collected.take_drafts();
            if (drafts.empty()) continue;
            check.waiting[launch.index] = std::move(drafts);
            break;
        }
    }
}

}  // namespace warpchalk
