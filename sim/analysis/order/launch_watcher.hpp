// Gathers a launch's footprint, and holds each of its accesses against the pending work of others.
#pragma once

#include <map>
#include <tuple>
#include <unordered_map>

#include "sim/analysis/common/load_joiner.hpp"
#include "sim/analysis/common/speculation.hpp"
#include "sim/analysis/order/pending.hpp"

namespace warpchalk::order {

inline bool is_in_host_reach(const Allocation& allocation) {
    return allocation.kind == AllocationKind::managed || allocation.kind == AllocationKind::pinned;
}

bool calls_device_runtime(const OpInfo& info);

class LaunchWatcher final : public Observer, public Speculation, public LoadJoiner, public Repeatable {
public:
    struct Surroundings {
        const GlobalMemory& memory;
        Timelines& timelines;
        Pending& pending;
    };

    // Unless `overlaps`, only the host can meet it. A fork is given the watcher that it commits to.
    LaunchWatcher(const Surroundings& surroundings, std::shared_ptr<const Operation> operation, bool overlaps,
                  LaunchWatcher* whole = nullptr);

    bool wants(const Region& region, AccessKind kind) const override;
    void on_access(const WarpView& warp, const WarpAccess& access) override { on_deferred(warp, access, nullptr); }
    void on_uncounted(const WarpView& warp, const UncountedAccess& access) override;

    u64 evidence() const override { return evidence_; }
    bool can_defer(const WarpAccess& /*access*/) const override { return true; }
    void on_deferred(const WarpView& warp, const WarpAccess& access, const std::byte* replaced) override;
    std::unique_ptr<Observer> fork() override;
    void commit() override;
    bool can_join(const JoinedLoads& loads, u64 shift) const override;
    void on_joined(const WarpView& warp, const JoinedLoads& loads, u64 shift) override;

    // A repeated launch leaves the same footprint, and is run again wherever it may meet pending work.
    std::any remember() const override;
    bool can_repeat(const std::any& memory, std::span<const Region> touched) const override;
    void repeat(const std::any& memory) override;

    const std::shared_ptr<const Operation>& operation() const { return operation_; }
    // Makes the footprint so far pending, as that of `so_far`, and gives the conflicts so far.
    std::vector<Conflict> hand_over(const std::shared_ptr<const Operation>& so_far);
    void go_on_as(std::shared_ptr<const Operation> operation) { operation_ = std::move(operation); }

private:
    struct Touched {
        PageBytes bytes;
        Toucher lowest;
    };
    struct Site {
        std::shared_ptr<Use> use;
        StepName first;
        u32 allocation = 0;
        AccessKind kind = AccessKind::load;
        bool may_meet = false;
        std::unordered_map<u64, Touched> pages;
        std::array<std::pair<u64, Touched*>, 16> recent{};
        std::map<const Use*, Conflict> conflicts;
    };
    using SiteKey = std::tuple<u32, u32, u32, Role>;  // Children so far, line, allocation.

    struct Remembered {
        bool overlaps = false;
        std::shared_ptr<const std::map<SiteKey, Site>> sites;
    };

    // As this launch's own.
    std::map<SiteKey, Site> copy_of(const std::map<SiteKey, Site>& sites) const;
    Site& site_of(const WarpView& warp, const WarpAccess& access);
    Site& find_site(const WarpView& warp, const WarpAccess& access);
    static Touched& touched_in(Site& site, u64 page);
    void meet(Site& site, const Entry& entry, const WarpView& warp, const WarpAccess& access,
              const std::byte* replaced);
    bool changes_nothing(const WarpAccess& access, u32 lane, const std::byte* replaced) const;

    Surroundings surroundings_;
    std::shared_ptr<const Operation> operation_;
    bool overlaps_;
    LaunchWatcher* whole_;
    std::map<SiteKey, Site> sites_;
    std::vector<Site*> latest_sites_;  // By Pc.
    bool follows_relatives_ = false;   // One of them has handed over to it.
    u64 evidence_ = 0;
};

}  // namespace warpchalk::order
