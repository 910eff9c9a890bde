// Finds races between streams, and between a stream and the host. Work takes effect as it is issued, and is judged by
// what CUDA orders. docs/races.md has the rules.
#pragma once

#include <map>
#include <memory>

#include "sim/analysis/common/analysis.hpp"
#include "sim/analysis/order/launch_watcher.hpp"

namespace warpchalk::order {

class StreamOrder final : public Analysis {
public:
    // Unless it `finds_races`, it only knows what has been waited for.
    StreamOrder(const GlobalMemory& memory, const Sources& sources, bool finds_races);

    // Before the event takes effect.
    void before(const HostEvent& event, Findings& findings);
    void on_host(const HostEvent& event, Findings& findings) override;
    Observer* begin_launch(const Launch& launch) override;
    void end_launch(const Launch& launch, const LaunchReport& counts, Findings& findings) override;
    // What the launch has done so far becomes pending. Its observer stays good.
    void set_aside(const Launch& launch) override;
    bool watches_several_launches() const override { return true; }
    // A copy or a memset that a thread asked for. Of `request`, only `parent` and `order` count.
    void on_child_copy(const HostEvent& event, const Launch& request, Findings& findings);

    bool has_waited_for(u32 event, u32 thread) const;
    // In the order of their addresses.
    std::vector<PendingBytes> pending_for_host(Actor actor) const;
    // Whether the access would be a finding, or order anything.
    bool concerns(const host::Access& access, Actor actor) const;
    // While this stays the same, so do the answers above.
    u64 changes() const { return changes_; }

private:
    struct KernelFacts {
        bool publishes = false;
        bool has_children = false;
    };
    struct Watched {
        std::unique_ptr<LaunchWatcher> watcher;
        std::vector<Conflict> conflicts;  // From before it was set aside.
    };
    // Bytes that an event touches. A write gives what it puts there, if that is known.
    struct Stretch {
        Address address = 0;
        u64 size = 0;
        Role role;
        std::span<const std::byte> values;  // Repeated, if there are fewer.
        u64 runs = 1;                       // Each has `size` bytes. If there are several, all have values or none.
        u64 pitch = 0;

        Stretch run(u64 index) const;
    };

    const KernelFacts& facts_of(const Kernel& kernel);
    Operation operation_of(const HostEvent& event, Operation::Kind kind) const;
    Operation child_of(const Launch& launch);
    void renew_clock(Operation& operation) const;
    bool may_overlap(const Operation& operation) const;
    std::vector<Stretch> stretches_of(const host::Action& action) const;
    std::vector<Stretch> stretches_of_library(const host::LibraryCall& call) const;
    void touch(Operation operation, const std::vector<Stretch>& stretches, Findings& findings);
    void check(const Stretch& stretch, u32 allocation, const std::shared_ptr<const Use>& use,
               std::vector<Conflict>& conflicts);
    std::optional<Address> first_change(const Stretch& stretch, u32 allocation, const Entry& entry) const;
    void free(const HostEvent& event, Address address, Findings& findings);
    void report(std::vector<Conflict> conflicts, Findings& findings);

    const GlobalMemory& memory_;
    const Sources& sources_;
    bool finds_races_;
    Timelines timelines_;
    Families families_;
    Pending pending_{timelines_, families_};
    std::map<const Kernel*, KernelFacts> facts_;
    std::optional<Operation> next_launch_;
    std::map<u32, Watched> watched_;                           // By launch.
    std::map<u32, std::shared_ptr<const Operation>> parents_;  // Likewise.
    bool legacy_may_overlap_ = false;
    bool has_host_memory_ = false;
    u64 operations_ = 0;
    u64 changes_ = 0;
};

}  // namespace warpchalk::order
