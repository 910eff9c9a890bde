#include "sim/isa/matrix_rules.hpp"

#include <fmt/format.h>

#include <set>

#include "sim/base/wording.hpp"
#include "sim/isa/tensor_core.hpp"

namespace warpchalk {
namespace {

constexpr u32 matrix_line_alignment = 16;

bool break_matrix_rule(const Op& op, const Misuse& misuse, Execution& execution) {
    const WarpView view = execution.view(op);
    execution.notify(Observer::faults, [&](Observer& observer) { observer.on_misuse(view, misuse); });
    return false;
}

// With a fixed length, the compiler uses vectors.
template <class Cell>
bool are_all_equal(const Cell* cells) {
    Cell differences = 0;
    for (u32 lane = 0; lane < matrix_lanes; ++lane) differences |= cells[lane] ^ cells[0];
    return differences == 0;
}

bool leads_to_instruction(const Kernel& kernel, Pc from, Pc goal, std::set<Pc> closed) {
    for (std::vector<Pc> work{from}; !work.empty();) {
        const Pc pc = work.back();
        work.pop_back();
        if (!closed.insert(pc).second) continue;
        if (pc == goal) return true;
        const OpInfo& info = kernel.info[pc];
        work.insert(work.end(), info.targets.begin(), info.targets.end());
        const bool goes_away = info.kind == OpKind::branch || info.kind == OpKind::ret || info.kind == OpKind::exit;
        if (!goes_away || info.read_as(OperandRole::guard) != nullptr) work.push_back(pc + 1);
    }
    return false;
}

// Whether lanes that have parted from the current ones may come to this instruction before they all meet again.
bool may_come_later(const Path& other, const Op& op, const Execution& execution) {
    const Warp& warp = execution.warp();
    if (other.wait != Wait::none) return false;
    Pc goal = op.pc;
    for (u32 frame = warp.path.frame; frame != other.frame; frame = warp.frames[frame].caller) {
        if (frame == 0) return true;
        goal = warp.frames[frame].call_pc;
    }
    std::set<Pc> meetings;
    for (u32 join = warp.path.join; join != no_join; join = warp.joins[join].parent)
        if ((warp.joins[join].expected & other.lanes) != 0) meetings.insert(warp.joins[join].pc);
    return leads_to_instruction(execution.kernel(), other.pc, goal, std::move(meetings));
}

}  // namespace

bool check_whole_warp(const Op& op, LaneMask active, Execution& execution) {
    const LaneMask absent = first_lanes(matrix_lanes) & ~active;
    if (absent == 0) return true;
    const Warp& warp = execution.warp();
    LaneMask late = 0;
    for (const Path& other : warp.parked)
        if (may_come_later(other, op, execution)) late |= other.lanes;
    if (late == absent)
        execution.unsupported(op, "it is modelled only where all 32 threads of the warp come to it together");

    const u64 threads = execution.launch().block.count();
    const bool is_short = threads - u64{warp.index} * matrix_lanes < matrix_lanes;
    const bool have_returned = (absent & warp.live) == 0;
    const std::string why = is_short        ? fmt::format("A block of {} has no more.", counted(threads, "thread"))
                            : have_returned ? "The others have already returned."
                                            : "The others go elsewhere.";
    return break_matrix_rule(
        op,
        {FindingKind::warp_sync, lowest_lane(active),
         fmt::format(
             "starts a matrix operation with only {} of its warp. {} A fragment is spread over all 32 lanes, so "
             "the result is undefined, and a GPU may hang.",
             lanes_text(active), why),
         is_short
             ? "Make the block a multiple of 32 threads."
             : "Let the whole warp make the call: an `if`, a loop or a `return` around it may depend on the warp's "
               "number, such as `threadIdx.x / 32`, but not on the thread's.",
         active},
        execution);
}

bool check_matrix_place(const Op& op, const MemoryOperand& address, u32 element_bytes, Registers registers,
                        std::span<const u32> strides, Execution& execution) {
    constexpr LaneMask all_lanes = first_lanes(matrix_lanes);
    const Address origin = address.address(registers, 0);
    const u32 stride = strides[0];
    const bool all_agree =
        are_all_equal(strides.data()) && (address.wide ? are_all_equal(registers.cells<u64>(address.slot))
                                                       : are_all_equal(registers.cells<u32>(address.slot)));
    LaneMask differing = 0;
    for (const u32 lane : Lanes{all_agree ? 0 : all_lanes})
        if (address.address(registers, lane) != origin || strides[lane] != stride) differing |= lane_bit(lane);
    if (differing != 0) {
        const u32 lane = lowest_lane(differing);
        return break_matrix_rule(
            op,
            {FindingKind::warp_sync, lane,
             fmt::format("gives a matrix operation another {} than lane 0 of its warp does. The warp moves one tile "
                         "together, so the result is undefined.",
                         strides[lane] != stride ? "stride" : "pointer"),
             "All 32 lanes must pass the same pointer and stride. Work out the tile from the warp's number, such as "
             "`threadIdx.x / 32`, and not from the thread's.",
             differing},
            execution);
    }
    const u32 multiple = matrix_line_alignment / element_bytes;
    if (stride % multiple != 0)
        return break_matrix_rule(
            op,
            {FindingKind::misaligned, 0,
             fmt::format("gives a matrix the stride {}, which is {} bytes. A stride must be a multiple of 16 bytes.",
                         stride, u64{stride} * element_bytes),
             fmt::format("Make each row a multiple of {0} elements long, and pass that length. Padding, too, must come "
                         "in steps of {0} elements.",
                         multiple),
             all_lanes},
            execution);
    if (origin % matrix_line_alignment == 0) return true;
    return break_matrix_rule(
        op,
        {FindingKind::misaligned, 0,
         fmt::format("gives a matrix operation a pointer that is {} past a multiple of 16 bytes.",
                     counted(origin % matrix_line_alignment, "byte")),
         fmt::format(
             "CUDA asks for a multiple of 32 bytes. Start each tile at a multiple of {} elements, and declare a "
             "shared array with __align__(32).",
             2 * multiple),
         all_lanes},
        execution);
}

}  // namespace warpchalk
