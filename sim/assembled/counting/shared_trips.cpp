#include "sim/assembled/counting/shared_trips.hpp"

#include "sim/isa/memory/transfer.hpp"

namespace warpchalk::assembled {
namespace {

struct SharedTransfer : Transfer {
    Handler transfer = nullptr;
    u32 bytes_of_trip = 0;
};

void transfer_for_trips(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const auto& shared = op.data_as<SharedTransfer>();
    if (is_counted_at(op, shared.address.address(registers, lowest_lane(active))))
        return shared.transfer(op, registers, active, execution);
    Counts& counts = execution.counts_of(op, shared.counter);
    const Counts before = counts;
    shared.transfer(op, registers, active, execution);
    counts = before;
}

}  // namespace

void share_among_trips(Kernel& kernel, Pc pc, u32 trips) {
    Op& op = kernel.ops[pc];
    const auto& alone = op.data_as<Transfer>();
    Handler& handler = op.unguarded != nullptr ? op.unguarded : op.run;
    const SharedTransfer shared{alone, std::exchange(handler, transfer_for_trips), alone.counted_width / trips};
    op.data = kernel.kept.emplace_back(std::make_shared<const SharedTransfer>(shared)).get();
    op.fused = op.run;
}

bool is_counted_at(const Op& op, Address address) {
    const u32 width = op.data_as<Transfer>().counted_width;
    if (op.run != transfer_for_trips && op.unguarded != transfer_for_trips) return width != 0;
    return address % width < op.data_as<SharedTransfer>().bytes_of_trip;
}

}  // namespace warpchalk::assembled
