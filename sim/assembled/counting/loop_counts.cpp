#include "sim/assembled/counting/loop_counts.hpp"

#include <algorithm>
#include <bit>

#include "sim/assembled/accesses.hpp"
#include "sim/assembled/counting/counted_loop.hpp"
#include "sim/assembled/counting/shared_trips.hpp"
#include "sim/assembled/placement.hpp"
#include "sim/isa/memory/transfer.hpp"
#include "sim/machine/regions.hpp"

namespace warpchalk::assembled {
namespace {

// How the trips of a loop are shared among the pieces that the assembler made of it.
class Unrolling {
public:
    // Empty unless the first is a loop, and each later one takes fewer trips at a time, down to one.
    static std::optional<Unrolling> of(const Placement::Stretch& stretch, const MachineGraph& graph) {
        Unrolling unrolling;
        for (const auto [block, count] : stretch.copies) {
            const bool loops = std::ranges::count(graph.blocks[block].successors, block) != 0;
            // Short pieces have predicates in place of branches, and so share a block.
            for (u32 left = count; left != 0; left -= unrolling.pieces_.back().trips)
                if (!unrolling.add_piece(loops ? left : std::bit_floor(left), loops)) return std::nullopt;
        }
        if (unrolling.pieces_.size() < 2 || unrolling.pieces_.back().trips != 1) return std::nullopt;
        return unrolling;
    }

    // How many the pieces after the first can make between them.
    u32 late_trips() const { return late_trips_; }

    // Of so many trips, those that the first piece leaves to them. In it, lanes run together as in the PTX.
    u32 left_by_first(u64 trips) const { return static_cast<u32>(trips % pieces_.front().trips); }

    // Which of the late trips is a lane's `trip`, of the `trips` that were left.
    u32 late_trip(u32 trip, u32 trips) const {
        for (auto piece = pieces_.begin() + 1;; ++piece) {
            const u32 taken = trips - trips % piece->trips;
            if (trip < taken) return piece->first_late + trip;
            trip -= taken;
            trips -= taken;
        }
    }

private:
    struct Piece {
        u32 trips = 0;
        u32 first_late = 0;
    };

    bool add_piece(u32 trips, bool loops) {
        const u32 before = pieces_.empty() ? ~u32{0} : pieces_.back().trips;
        const u32 most = (before - 1) / trips * trips;
        if (most == 0 || (most > trips && !loops)) return false;
        pieces_.push_back({trips, late_trips_});
        if (pieces_.size() > 1) late_trips_ += most;
        return true;
    }

    std::vector<Piece> pieces_;
    u32 late_trips_ = 0;
};

// This and the next lie in the frame, so that they are copied and undone with the warp.
struct LoopLanes {
    LaneMask inside;  // They have made a trip, and go on.
    LaneMask uneven;  // Of those, the ones that came in with others that make more trips, or fewer.
    std::array<u64, assembled_warp_size> late_done;  // It counts up to 0 through the trips of the first piece.
    std::array<u32, assembled_warp_size> late_trips;
};

// The lanes of a request that were served, in the spaces that are counted.
struct Served {
    LaneMask global;
    LaneMask shared;
};

// A request of a later piece, which gathers its lanes until the loop is over.
struct LateRequest {
    Served served;
    std::array<Address, assembled_warp_size> addresses;
};

struct LoopAccess {
    Pc pc = 0;
    EarlierValue address;
    u32 counted_width = 0;
};

struct ReshapedLoop {
    Handler branch = nullptr;
    bool repeats_if_taken = false;
    Slot state = 0;  // Its LoopLanes, and then a LateRequest for each late trip of each of `regrouped`.
    std::vector<LoopAccess> lifted;
    std::vector<LoopAccess> regrouped;
    Unrolling unrolling;
    TripCounter counter;

    LoopLanes& lanes_in(Registers registers) const { return *registers.cells<LoopLanes>(state); }
    std::size_t late_count() const { return regrouped.size() * unrolling.late_trips(); }
    std::span<LateRequest> late_in(Registers registers) const {
        return {registers.cells<LateRequest>(state + u32{sizeof(LoopLanes)}), late_count()};
    }
};

class TripEnd {
public:
    TripEnd(const ReshapedLoop& loop, Registers registers, Execution& execution)
        : loop_(loop), registers_(registers), execution_(execution), lanes_(loop.lanes_in(registers)) {}

    [[gnu::noinline]] void count(LaneMask active, LaneMask repeating) {
        if (const LaneMask entering = active & ~lanes_.inside; entering != 0) enter(entering, repeating);
        if ((active & lanes_.uneven) == 0) return;
        regroup(active);
        lanes_.uneven &= ~(active & ~repeating);
        if (lanes_.uneven == 0) count_late_requests();
    }

private:
    const Op& op_of(const LoopAccess& access) const { return execution_.kernel().ops[access.pc]; }

    // Leaves its addresses in `request_`.
    Served make_request(const LoopAccess& access, LaneMask active) {
        const auto& transfer = op_of(access).data_as<Transfer>();
        const LaneMask lanes = op_of(access).enabled_lanes(registers_, active);
        const EarlierValue cell = access.address;
        const MemoryOperand operand = transfer.address;
        for (const u32 lane : Lanes{lanes}) request_.addresses[lane] = operand.address_from(cell.in(registers_, lane));
        Served served{};
        // Most often the first lane's array serves all.
        for (LaneMask left = lanes; left != 0;) {
            const Address first = request_.addresses[lowest_lane(left)];
            const std::optional<Region> region = region_near(execution_, first);
            if (fault_of(execution_, region, first, transfer.width, transfer.address.kind)) {
                left &= left - 1;
                continue;
            }
            LaneMask inside = left;
            for (const u32 lane : Lanes{left & (left - 1)}) {
                const Address address = request_.addresses[lane];
                if (address - region->begin > region->size - transfer.width || (address & (transfer.width - 1)) != 0)
                    inside &= ~lane_bit(lane);
            }
            if (region->space == Space::global) served.global |= inside;
            if (region->space == Space::shared) served.shared |= inside;
            left &= ~inside;
        }
        return served;
    }

    // As the access itself counts, at the addresses in `request_`.
    template <class Change>
    void change_counts(const LoopAccess& access, Served served, const Change& change) {
        if ((served.global | served.shared) == 0) return;
        const auto& transfer = op_of(access).data_as<Transfer>();
        Counts& counts = execution_.counts_of(op_of(access), transfer.counter);
        request_.kind = transfer.address.kind;
        request_.width = access.counted_width;
        request_.lanes = served.global;
        if (served.global != 0)
            change(counts.*traffic_of(Space::global, request_.kind), global_cost(execution_.machine(), request_));
        request_.lanes = served.shared;
        if (served.shared != 0)
            change(counts.*traffic_of(Space::shared, request_.kind), shared_cost(execution_.machine(), request_));
    }

    void enter(LaneMask entering, LaneMask repeating) {
        for (const LoopAccess& access : loop_.lifted)
            change_counts(access, make_request(access, entering), add_request);
        if (loop_.regrouped.empty()) return;
        bool is_even = true;
        std::array<u64, assembled_warp_size> trips{};
        for (const u32 lane : Lanes{entering}) {
            trips[lane] = 1 + (has_lane(repeating, lane) ? loop_.counter.trips_left(registers_, lane) : 0);
            is_even = is_even && trips[lane] == trips[lowest_lane(entering)];
        }
        if (is_even) return;
        for (const u32 lane : Lanes{entering}) {
            lanes_.late_trips[lane] = loop_.unrolling.left_by_first(trips[lane]);
            lanes_.late_done[lane] = lanes_.late_trips[lane] - trips[lane];
        }
        if (lanes_.uneven == 0)
            for (LateRequest& late : loop_.late_in(registers_)) late.served = {};
        lanes_.uneven |= entering;
    }

    void regroup(LaneMask active) {
        LaneMask late = 0;
        std::array<u32, assembled_warp_size> late_trips{};
        for (const u32 lane : Lanes{active & lanes_.uneven}) {
            const u64 done = lanes_.late_done[lane]++;
            late |= LaneMask{done < lanes_.late_trips[lane] ? 1U : 0U} << lane;
        }
        for (const u32 lane : Lanes{late})
            late_trips[lane] =
                loop_.unrolling.late_trip(static_cast<u32>(lanes_.late_done[lane] - 1), lanes_.late_trips[lane]);
        const std::span<LateRequest> late_requests = loop_.late_in(registers_);
        for (std::size_t index = 0; late != 0 && index < loop_.regrouped.size(); ++index) {
            const LoopAccess& access = loop_.regrouped[index];
            const Served served = make_request(access, active);
            if (((served.global | served.shared) & late) == 0) continue;
            for (const u32 lane : Lanes{(served.global | served.shared) & late}) {
                LateRequest& joined = late_requests[late_trips[lane] * loop_.regrouped.size() + index];
                joined.served.global |= served.global & lane_bit(lane);
                joined.served.shared |= served.shared & lane_bit(lane);
                joined.addresses[lane] = request_.addresses[lane];
            }
            change_counts(access, served, take_back_request);
            change_counts(access, {served.global & ~late, served.shared & ~late}, add_request);
        }
    }

    void count_late_requests() {
        std::size_t index = 0;
        for (const LateRequest& late : loop_.late_in(registers_)) {
            const LoopAccess& access = loop_.regrouped[index];
            if (++index == loop_.regrouped.size()) index = 0;
            if ((late.served.global | late.served.shared) == 0) continue;
            std::ranges::copy(late.addresses, request_.addresses.begin());
            change_counts(access, late.served, add_request);
        }
    }

    const ReshapedLoop& loop_;
    Registers registers_;
    Execution& execution_;
    LoopLanes& lanes_;
    Request request_;
};

void count_trip_and_branch(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const auto& loop = op.data_as<ReshapedLoop>();
    LoopLanes& lanes = loop.lanes_in(registers);
    const LaneMask repeating =
        active & (loop.repeats_if_taken ? op.guard_lanes(registers) : ~op.guard_lanes(registers));
    if ((active & (~lanes.inside | lanes.uneven)) != 0) [[unlikely]]
        TripEnd(loop, registers, execution).count(active, repeating);
    lanes.inside = (lanes.inside & ~active) | repeating;
    loop.branch(op, registers, active, execution);
}

class LoopReader {
public:
    LoopReader(Kernel& kernel, const MachineKernel& code)
        : kernel_(kernel), graph_(code), placement_(kernel, code, graph_), blocks_(kernel.info.size()) {
        for (u32 index = 0; index < code.instructions.size(); ++index) {
            const PlacedInstruction& instruction = code.instructions[index];
            if (!instruction.is_ptx_access) continue;
            blocks_[instruction.pc].push_back(graph_.block_at(index));
        }
    }

    void reshape_all() {
        for (const Placement::Stretch& stretch : placement_.stretches)
            if (const std::optional<StraightLoop> loop = StraightLoop::at(kernel_, stretch.begin, stretch.end))
                reshape(stretch, *loop);
    }

private:
    // One that is in no loop of the machine code, though the rest of its stretch is.
    bool is_lifted(Pc pc, const Placement::Stretch& stretch, const StraightLoop& loop) const {
        const OpInfo& info = kernel_.info[pc];
        u32 depth = 0;
        for (const u32 block : blocks_[pc]) depth = std::max(depth, graph_.blocks[block].loop_depth);
        const auto is_deeper = [&](const Placement::Copies& copies) {
            return graph_.blocks[copies.block].loop_depth > depth;
        };
        return info.operation == Operation::load && !blocks_[pc].empty() &&
               std::ranges::any_of(stretch.copies, is_deeper) &&
               std::ranges::all_of(info.reads, [&](Slot slot) { return loop.is_invariant(slot); });
    }

    // How many trips each machine instruction of an access serves, in the loop's main piece.
    u32 trips_served(Pc pc, const Placement::Stretch& stretch, const StraightLoop& loop) const {
        const auto& transfer = kernel_.ops[pc].data_as<Transfer>();
        if (transfer.counted_width <= transfer.width || stretch.copies.empty()) return 1;
        const Placement::Copies& main = stretch.copies.front();
        const auto made = static_cast<u32>(std::ranges::count(blocks_[pc], main.block));
        if (made == 0 || main.count % made != 0 || loop.is_invariant(transfer.address.slot)) return 1;
        return std::min(main.count / made, transfer.counted_width / transfer.width);
    }

    void reshape(const Placement::Stretch& stretch, const StraightLoop& loop) {
        constexpr std::size_t most_late_requests = 512;
        Op& latch = kernel_.ops[loop.latch()];
        ReshapedLoop reshaped{.branch = latch.run, .repeats_if_taken = loop.repeats_if_taken()};
        const std::optional<Unrolling> unrolling = Unrolling::of(stretch, graph_);
        const std::optional<TripCounter> counter = unrolling ? loop.trip_counter() : std::nullopt;
        for (Pc pc = stretch.begin; pc < stretch.end; ++pc) {
            if (transfer_width(kernel_.info[pc]) == 0) continue;
            if (const u32 trips = trips_served(pc, stretch, loop); trips > 1) {
                share_among_trips(kernel_, pc, trips);
                continue;
            }
            const Op& op = kernel_.ops[pc];
            const auto& transfer = op.data_as<Transfer>();
            const bool may_count =
                transfer.space == Space::generic || traffic_of(transfer.space, AccessKind::load) != nullptr;
            const bool lifted = is_lifted(pc, stretch, loop);
            if (transfer.counted_width == 0 || !may_count || (!lifted && !counter)) continue;
            const std::optional<EarlierValue> address = loop.value_at(pc, transfer.address.slot, transfer.address.wide);
            if (!address || (op.unguarded != nullptr && loop.is_written(op.guard_slot(), pc))) continue;
            (lifted ? reshaped.lifted : reshaped.regrouped).push_back({pc, *address, transfer.counted_width});
        }
        if (counter) {
            reshaped.unrolling = *unrolling;
            reshaped.counter = *counter;
        }
        if (reshaped.late_count() > most_late_requests) reshaped.regrouped.clear();
        if (reshaped.lifted.empty() && reshaped.regrouped.empty()) return;

        for (const LoopAccess& access : reshaped.lifted) count_with_width(kernel_, access.pc, 0);
        reshaped.state = make_room(kernel_.info[latch.pc].function, reshaped.late_count());
        latch.data = kernel_.kept.emplace_back(std::make_shared<const ReshapedLoop>(std::move(reshaped))).get();
        latch.run = latch.unguarded = latch.fused = count_trip_and_branch;
    }

    Slot make_room(u32 function, std::size_t late_requests) {
        FrameLayout& frame = kernel_.functions[function].frame;
        const Slot slot = frame.bytes;
        frame.bytes += static_cast<u32>(
            round_up(sizeof(LoopLanes) + late_requests * sizeof(LateRequest), AlignedBytes::alignment));
        for (const std::size_t mask : {offsetof(LoopLanes, inside), offsetof(LoopLanes, uneven)})
            frame.block_presets.push_back({.cell_bytes = 0, .slot = slot + static_cast<u32>(mask)});
        return slot;
    }

    Kernel& kernel_;
    MachineGraph graph_;
    Placement placement_;
    std::vector<std::vector<u32>> blocks_;  // By Pc: those of each machine instruction that makes its access.
};

}  // namespace

void count_with_width(Kernel& kernel, Pc pc, u32 width) {
    auto transfer = std::make_shared<Transfer>(kernel.ops[pc].data_as<Transfer>());
    transfer->counted_width = width;
    kernel.ops[pc].data = kernel.kept.emplace_back(std::move(transfer)).get();
}

void count_loops_as_assembled(Kernel& kernel, const MachineKernel& code) {
    LoopReader(kernel, code).reshape_all();
}

bool counts_accesses(const Op& op, Registers registers) {
    if (op.run != count_trip_and_branch) return false;
    const auto& loop = op.data_as<ReshapedLoop>();
    return !loop.lifted.empty() || loop.lanes_in(registers).uneven != 0;
}

}  // namespace warpchalk::assembled
