// Plays scripts as transactions. A block that strays from its script, or does anything suspect, is undone without a
// trace, and is left to the interpreter. So the analyses hear of a block's global accesses only once it has ended.
#pragma once

#include <vector>

#include "sim/accelerate/script/guards.hpp"
#include "sim/accelerate/script/script_copy.hpp"

namespace warpchalk {

class ScriptPlayer final : private FaultGuard {
public:
    // `lookout`, which may be null, is sent accesses at once, and the grid's other observers afterwards.
    ScriptPlayer(Execution& grid, Observer* lookout);

    // False if block `index` must be interpreted.
    bool play(ScriptCopy& copy, u64 index);
    // After the interpreter has run, which may change what observers want, free memory and replace scripts.
    void invalidate() { latest_ = nullptr; }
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
    struct Listener {
        Observer* observer;
        Speculation* speculation;
    };

    bool wants(const Region& region, AccessKind kind) const override;
    void on_access(const WarpView& warp, const WarpAccess& access) override;
    void give_up() override { execution_.steered(); }

    std::size_t reserve(std::size_t bytes);
    std::size_t keep(const void* bytes, std::size_t size);
    std::size_t keep_replaced(const WarpAccess& access);
    bool run_steps(ScriptCopy& copy);
    void undo();
    void tell_listeners(const BlockScript& script, Block& block);
    void tell_meeting(const BlockScript::Meeting& meeting, Block& block);

    Execution& grid_;
    std::vector<Listener> listeners_;
    GridEffects effects_;  // Only a fault leaves any, and the interpreter will meet it again.
    ScriptExecution execution_;
    const BlockScript* latest_ = nullptr;  // Its copy knows its listeners.

    std::vector<Entry> journal_;
    AlignedBytes kept_;
    std::size_t kept_size_ = 0;
    std::vector<Counts> counts_before_;
};

}  // namespace warpchalk
