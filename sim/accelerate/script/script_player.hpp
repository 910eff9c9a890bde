// Plays scripts as transactions. A block that strays from its script, or does anything suspect, is undone without a
// trace, and is left to the interpreter. So the analyses hear of a block's global accesses only once it has ended.
#pragma once

#include <memory>
#include <vector>

#include "sim/accelerate/script/script_copy.hpp"

namespace warpchalk {

class ScriptPlayer final : private Observer {
public:
    // `lookout`, which may be null, is told of accesses at once, and the `listeners` afterwards.
    ScriptPlayer(Execution& grid, Observer* lookout, std::vector<Observer*> listeners);

    // False if block `index` must be interpreted.
    bool play(ScriptCopy& copy, u64 index);
    // Before a script is destroyed.
    void forget_scripts() { latest_ = nullptr; }
    // Moves what the steps have counted to the grid's counts.
    void hand_over_counts();

private:
    // An access to global memory. Its bytes are at offsets into `kept_`.
    struct Entry {
        WarpAccess access;
        const ScriptStep* step = nullptr;
        std::size_t offsets = 0;
        std::size_t values = 0;
        std::size_t replaced = 0;
    };

    bool wants(const Region& region, AccessKind kind) const override;
    void on_access(const WarpView& warp, const WarpAccess& access) override;
    void on_fault(const WarpView& /*warp*/, const MemoryFault& /*fault*/) override { execution_.steered(); }
    void on_absent_source(const WarpView& /*warp*/, LaneMask /*lanes*/, std::span<const u8> /*sources*/) override {
        execution_.steered();
    }

    std::size_t reserve(std::size_t bytes);
    std::size_t keep(const void* bytes, std::size_t size);
    std::size_t keep_replaced(const WarpAccess& access);
    bool run_steps(ScriptCopy& copy);
    void undo();
    void tell_listeners(const BlockScript& script, Block& block);
    void tell_meeting(const BlockScript::Meeting& meeting, Block& block);

    Execution& grid_;
    std::vector<Observer*> listeners_;
    GridEffects effects_;  // Only a fault leaves any, and the interpreter will meet it again.
    Execution execution_;
    u64 regions_forgotten_ = 0;
    const BlockScript* latest_ = nullptr;  // Its copy knows its listeners.

    std::vector<Entry> journal_;
    AlignedBytes kept_;
    std::size_t kept_size_ = 0;
    std::vector<Counts> counts_before_;
};

}  // namespace warpchalk
