// Notes which arrays a launch reads and writes. It wants only the first access of each kind, so it costs nothing.
#pragma once

#include <map>

#include "sim/analysis/common/guards.hpp"

namespace warpchalk {

struct ArrayUse {
    Region region;
    bool read = false;
    bool written = false;

    bool operator==(const ArrayUse&) const = default;
};

using ArrayUses = std::map<u32, ArrayUse>;  // By allocation.

class ArraySensor final : public FaultGuard, public Speculation, public Repeatable {
public:
    // A fork is given the sensor that it commits to.
    explicit ArraySensor(const GlobalMemory& memory, ArraySensor* whole = nullptr)
        : FaultGuard(accesses), memory_(memory), whole_(whole) {
        if (whole != nullptr) uses_ = whole->uses_;
    }

    const ArrayUses& uses() const { return uses_; }
    // False after a fault, or anything that the driver did.
    bool has_seen_all() const { return has_seen_all_; }

    bool wants(const Region& region, AccessKind kind) const override {
        if (!has_seen_all_ || (region.space != Space::global && region.space != Space::constant)) return false;
        const auto known = uses_.find(region.id);
        return known == uses_.end() || (kind != AccessKind::store && !known->second.read) ||
               (kind != AccessKind::load && !known->second.written);
    }
    void on_access(const WarpView& /*warp*/, const WarpAccess& access) override {
        if (!wants(access.region, access.kind)) return;
        add({access.region, access.kind != AccessKind::store, access.kind != AccessKind::load});
        want_more();  // So that it is asked again.
    }
    void on_uncounted(const WarpView& /*warp*/, const UncountedAccess& access) override {
        add_bytes(access.address, access.bytes, access.kind);
    }
    void on_unseen_read(Address address, u64 bytes) override { add_bytes(address, bytes, AccessKind::load); }

    u64 evidence() const override { return 0; }
    // The interpreter shows it anything new.
    bool can_defer(const WarpAccess& access) const override { return !wants(access.region, access.kind); }
    std::unique_ptr<Observer> fork() override { return std::make_unique<ArraySensor>(memory_, this); }
    void commit() override {
        for (const auto& [id, use] : uses_) whole_->add(use);
        if (!has_seen_all_) whole_->give_up();
    }

private:
    void give_up() override { has_seen_all_ = false; }

    void add(const ArrayUse& use) {
        ArrayUse& known = uses_[use.region.id];
        known = {use.region, known.read || use.read, known.written || use.written};
    }

    void add_bytes(Address address, u64 bytes, AccessKind kind) {
        const std::optional<Region> region = memory_.region_holding(address, bytes);
        if (!region) return give_up();
        add({*region, kind != AccessKind::store, kind != AccessKind::load});
    }

    const GlobalMemory& memory_;
    ArraySensor* whole_;
    ArrayUses uses_;
    bool has_seen_all_ = true;
};

}  // namespace warpchalk
