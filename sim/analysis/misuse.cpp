#include "sim/analysis/misuse.hpp"

#include "sim/analysis/common/culprits.hpp"
#include "sim/base/text.hpp"

namespace warpchalk {
namespace {

struct RepeatedMisuse {
    Culprit first;
    std::string deed;
    ThreadSet threads;
};

using MisuseTable = std::map<std::pair<Pc, FindingKind>, RepeatedMisuse>;

class MisuseObserver final : public BlockObserver {
public:
    explicit MisuseObserver(MisuseTable& committed) : BlockObserver(faults), committed_(committed) {}

    void on_misuse(const WarpView& warp, const Misuse& misuse) override {
        const auto [entry, is_new] = seen_.try_emplace({warp.user_pc(), misuse.kind});
        if (is_new) entry->second = {Culprit::at(warp, misuse.lane), misuse.deed};
        entry->second.threads.add(warp, lane_bit(misuse.lane));
    }

    void commit() override {
        committed_.merge(seen_);
        for (const auto& [key, repeated] : seen_) committed_[key].threads.merge(repeated.threads);
        seen_.clear();
    }

private:
    MisuseTable& committed_;
    MisuseTable seen_;
};

class MisuseAnalysis final : public Analysis {
public:
    std::unique_ptr<BlockObserver> watch(const Launch& /*launch*/) override {
        return std::make_unique<MisuseObserver>(committed_);
    }

    void end_launch(const Launch& launch, const LaunchReport& /*counts*/, Findings& findings) override {
        for (const auto& [key, misuse] : committed_) {
            Finding finding = finding_about(key.second, launch, misuse.first, misuse.threads);
            finding.message = capitalised(thread_text(launch, misuse.first.thread)) + " " + misuse.deed;
            if (misuse.threads.count() > 1) finding.details.push_back(others_text(launch, misuse.threads));
            findings.add(std::move(finding));
        }
        committed_.clear();
    }

private:
    MisuseTable committed_;
};

}  // namespace

std::unique_ptr<Analysis> make_misuse_analysis() {
    return std::make_unique<MisuseAnalysis>();
}

}  // namespace warpchalk
