// Memory traffic that is not the loads and stores of the user's threads: the driver's, the texture unit's, a copy
// engine's. It stays out of the counts, and its faults are reported like any other.
#pragma once

#include <algorithm>
#include <span>

#include "sim/machine/execution.hpp"

namespace warpchalk {

// Reads up to 32 bytes without telling the analyses. Gives zeros, and false, after a fault.
bool read_unseen(const Op& op, u32 lane, Address address, std::span<std::byte> bytes, Execution& execution);

// For the program's data, as against the driver's own: whoever marks a budget must count it.
void tell_uncounted(const Op& op, const UncountedAccess& access, Execution& execution);

// The same for many accesses, which `for_each(tell)` makes: only the observers that want one of the arrays are told.
template <class ForEach>
void tell_uncounted_in(const Op& op, std::span<const Region> arrays, AccessKind kind, const ForEach& for_each,
                       Execution& execution) {
    const WarpView view = execution.view(op);
    execution.notify(Observer::accesses, [&](Observer& observer) {
        if (std::ranges::none_of(arrays, [&](const Region& array) { return observer.wants(array, kind); })) return;
        for_each(
            [&](u32 lane, Address address, u32 bytes) { observer.on_uncounted(view, {kind, lane, address, bytes}); });
    });
}

// Whatever the instruction accesses during the life of this is observed but not counted.
class Uncounted {
public:
    Uncounted(const Op& op, Execution& execution)
        : counts_(execution.counts_of(op, execution.kernel().info[op.pc].counter)), before_(counts_) {}
    ~Uncounted() { counts_ = before_; }
    Uncounted(const Uncounted&) = delete;
    Uncounted& operator=(const Uncounted&) = delete;

private:
    Counts& counts_;
    Counts before_;
};

// A request by one lane.
Request lone_request(AccessKind kind, u32 width, u32 lane, Address address);

}  // namespace warpchalk
