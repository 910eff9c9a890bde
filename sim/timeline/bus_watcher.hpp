// Sees what a launch needs from across the bus: pinned memory, and managed pages that the device does not hold.
#pragma once

#include <map>
#include <vector>

#include "sim/analysis/common/load_joiner.hpp"
#include "sim/analysis/common/speculation.hpp"
#include "sim/timeline/managed_pages.hpp"

namespace warpchalk::timeline {

struct BusTraffic {
    MovedBytes migrated;
    u64 mapped_read = 0;  // Each sector counts once.
    u64 mapped_written = 0;
};

class BusWatcher final : public Observer, public Speculation, public LoadJoiner, public Repeatable {
public:
    // A fork is given the watcher that it commits to.
    BusWatcher(const GlobalMemory& memory, const ManagedPages& pages, BusWatcher* whole = nullptr)
        : Observer(accesses), memory_(memory), pages_(pages), whole_(whole) {}

    bool wants(const Region& region, AccessKind kind) const override;
    void on_access(const WarpView& warp, const WarpAccess& access) override;
    void on_uncounted(const WarpView& warp, const UncountedAccess& access) override;

    u64 evidence() const override { return 0; }
    bool can_defer(const WarpAccess& /*access*/) const override { return true; }
    void on_deferred(const WarpView& warp, const WarpAccess& access, const std::byte* /*replaced*/) override {
        on_access(warp, access);
    }
    std::unique_ptr<Observer> fork() override { return std::make_unique<BusWatcher>(memory_, pages_, this); }
    void commit() override;
    bool can_join(const JoinedLoads& /*loads*/, u64 /*shift*/) const override { return true; }
    void on_joined(const WarpView& warp, const JoinedLoads& loads, u64 shift) override;

    bool can_repeat(const std::any& memory, std::span<const Region> touched) const override;

    // Moves the pages that the launch has touched to the device.
    BusTraffic finish(ManagedPages& pages) const;

private:
    // A bit for each page of managed memory, or each sector of pinned memory.
    struct Marks {
        int shift = 0;
        std::vector<u64> words;

        void add(u64 offset, u64 size);
    };
    using Use = std::pair<u32, bool>;  // An allocation, and whether it is written.

    // Null if it is not wanted.
    Marks* marks_of(const Region& region, AccessKind kind);

    const GlobalMemory& memory_;
    const ManagedPages& pages_;
    BusWatcher* whole_;
    std::map<Use, Marks> marks_;
};

}  // namespace warpchalk::timeline
