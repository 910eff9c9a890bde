// Plays traces as transactions. A block that departs from its trace, or shows a sign of a bug, is undone and left to
// the interpreter. So the analyses are sent a block's global accesses only once it has ended: one by one, or
// as a whole to those that can join them.
#pragma once

#include <vector>

#include "sim/accelerate/trace/trace_instance.hpp"
#include "sim/analysis/common/guards.hpp"

namespace warpchalk {

class TracePlayer final : private FaultGuard {
public:
    // `monitor`, which may be null, is sent accesses at once, and the grid's other observers afterwards.
    TracePlayer(Execution& grid, Observer* monitor);

    // For blocks from `index` on that the instance fits. False, with nothing done, if it does not serve for them.
    bool play(TraceInstance& instance, u64 index);
    // After the interpreter has run, which may change what observers want, free memory and replace traces.
    void invalidate() { latest_ = nullptr; }
    // Moves what the steps have counted to the grid's counts.
    void hand_over_counts();

private:
    // An access to global memory. Its bytes are at offsets into `kept_`.
    struct Entry {
        WarpAccess access;
        const TraceStep* step = nullptr;
        std::size_t offsets = 0;
        std::size_t values = 0;
        std::size_t replaced = 0;
    };
    struct Listener {
        Observer* observer;
        Speculation* speculation;
        LoadJoiner* joiner;  // This and the next, if it is one.
        BlockJoiner* block_joiner;
    };
    enum class Ending : u8 { played, departed, not_accepted };

    struct Joined {
        LoadJoiner* joiner;
        const TraceInstance::LineLoads* line;
    };

    bool wants(const Region& region, AccessKind kind) const override;
    void on_access(const WarpView& warp, const WarpAccess& access) override;
    void give_up() override { execution_.steered(); }

    bool changes_memory(const WarpAccess& access) const;
    std::size_t reserve(std::size_t bytes);
    std::size_t keep(const void* bytes, std::size_t size);
    std::size_t keep_replaced(const WarpAccess& access);
    void choose_candidates(TraceInstance& instance);
    void find_listeners(TraceInstance& instance, u32 joining);
    void exchange_backup(const TracedBlock& block, bool restores);
    Ending play_once(TraceInstance& instance);
    void send_joined(TraceInstance& instance);
    bool run_steps(TraceInstance& instance);
    void undo();
    void send_deferred(const BlockTrace& trace, Block& block);

    Execution& grid_;
    std::vector<Listener> listeners_;
    BlockJoiner* monitor_joiner_;
    GridEffects effects_;  // Only a fault leaves any, and the interpreter will meet it again.
    TraceExecution execution_;
    const BlockFootprint* latest_ = nullptr;  // Its instance knows its listeners.

    // These have a bit for each of the listeners, as they stand to the latest trace.
    u32 idle_ = 0;        // It wants none of its accesses.
    u32 candidates_ = 0;  // It may join a block.
    u32 joining_ = 0;
    u32 deferring_ = 0;   // All the others.
    u32 inspecting_ = 0;  // Of those that join.
    std::vector<Joined> joined_;
    // A block whose results are not accepted is played twice, so its successors are not offered for a while.
    u32 refusals_ = 0;
    u64 blocks_to_pass_ = 0;
    bool journals_known_ = false;
    AlignedBytes backup_;  // Where the journal has no known stores: what they replace, if that may be needed.
    std::vector<Entry> journal_;
    AlignedBytes kept_;
    std::size_t kept_size_ = 0;
    std::vector<Counts> counts_before_;
    bool has_counts_ = false;  // That have not been handed over.
};

}  // namespace warpchalk
