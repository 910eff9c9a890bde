// Follows the values of the buffers through one block's registers, local memory and shared memory, for as long as
// nothing is computed from them.
#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "sim/base/function_ref.hpp"
#include "sim/machine/observer.hpp"

namespace warpchalk::grading {

// One of the scenario's buffers, unlike a `__device__` variable.
bool is_in_buffer(const WarpView& warp, const WarpAccess& access);
// Whether the instruction being executed starts an asynchronous copy.
bool starts_copy(const WarpView& warp);

class CopyTracker {
public:
    // Where in a buffer a value came from.
    struct Original {
        Address address = 0;
        u32 width = 0;  // 0 for a byte of an asynchronous copy, which may be read in pieces of any width.
    };

    void note_access(const WarpView& warp, const WarpAccess& access);
    void note_uncounted(const WarpView& warp, const UncountedAccess& access);
    // Calls `on_staged_read` for each copy that the instruction loaded from shared memory.
    void note_executed(const WarpView& warp, LaneMask lanes, FunctionRef<void(u32 lane, Original)> on_staged_read);

private:
    enum class Holder : u8 { none, buffer, shared, local, registers };
    // With the thread that owns it, or 0; and an address, or a function and its slot.
    using Location = std::tuple<Holder, u32, u64>;

    struct Access {
        Holder holder = Holder::none;
        Address address = 0;
        u32 width = 0;
    };

    void note_copy(const WarpView& warp, const WarpAccess& access);
    void forget_shared(Address address, u32 width);
    std::optional<Original> held_in(const Location& location) const;
    void hold(const Location& location, std::optional<Original> original);

    std::map<Location, Original> copies_;
    std::vector<Access> accesses_;     // By lane, of the instruction under way.
    std::map<u32, Original> fetched_;  // By lane: what its asynchronous copy has read of a buffer, and not yet stored.
};

}  // namespace warpchalk::grading
