#include "sim/origin/undo_step.hpp"

#include <algorithm>
#include <cstring>

#include "sim/machine/flow.hpp"
#include "sim/machine/frames.hpp"

namespace warpchalk {
namespace {

LaneMask lanes_asked_about(const OpenQuestions& open, const LoggedStep& step) {
    const auto block = open.blocks.find(step.block);
    if (block == open.blocks.end()) return 0;
    const auto warp = block->second.find(step.warp);
    if (warp == block->second.end()) return 0;
    LaneMask lanes = 0;
    for (const auto& [lane, thread] : warp->second)
        if (!thread.locations.empty()) lanes |= lane_bit(lane);
    return lanes & step.lanes;
}

class StepUndoing {
public:
    StepUndoing(LaunchWalk& walk, const StepLog& log, const LoggedStep& step)
        : walk_(walk), log_(log), step_(step), kernel_(*walk.launch.kernel), info_(kernel_.info[step.pc]) {}

    void undo(const LaneStep& lane, u32 number) {
        if (step_.completes) return undo_exchange(lane, number);
        if (info_.kind == OpKind::call) return undo_call(lane);
        if (info_.kind == OpKind::ret) return undo_return(lane);
        if (info_.kind != OpKind::warp_sync) return undo_computation(lane, number);
        lane.ask_about(OperandRole::exchanged, lane.thread().take(brought_location));
    }

private:
    Slot word_of(const ParamSlots& param, u32 word) const {
        return param.slot_of(word, cell_count_of(walk_.launch.machine()));
    }

    // The words of `copies`, in the frame at `depth`, were copied from those of `originals` in the step's.
    void undo_copy(const LaneStep& lane, std::span<const ParamSlots> copies, u32 depth,
                   std::span<const ParamSlots> originals) const {
        for (std::size_t i = 0; i < std::min(copies.size(), originals.size()); ++i)
            for (u32 word = 0; word < std::min(copies[i].words, originals[i].words); ++word)
                lane.ask_about(word_of(originals[i], word),
                               lane.thread().take(register_location(depth, word_of(copies[i], word))));
    }

    void undo_return(const LaneStep& lane) const {
        undo_copy(lane, kernel_.ops[step_.call_pc].data_as<CallSite>().results, step_.depth - 1,
                  kernel_.functions[info_.function].frame.results);
    }

    void undo_call(const LaneStep& lane) const {
        ThreadQuestions& thread = lane.thread();
        const FrameLayout& callee = kernel_.functions[thread.function].frame;
        const u32 depth = step_.depth + 1;
        const u64 local_start = u64{step_.local_start} + kernel_.functions[info_.function].frame.local_bytes;
        for (const SpilledParam& spilled : callee.spilled)
            for (u32 byte = 0; byte < spilled.slots.words * sizeof(u32); ++byte)
                thread.add(register_location(depth, word_of(spilled.slots, byte / 4)),
                           thread.take(local_location(local_start + spilled.local_offset + byte)));
        undo_copy(lane, callee.parameters, depth, kernel_.ops[step_.pc].data_as<CallSite>().arguments);
        thread.drop(register_location(depth, 0), local_location(0));
        thread.drop(local_location(local_start), brought_location);
    }

    ValueUsers take_results(const LaneStep& lane) const {
        ValueUsers users;
        for (const Slot slot : info_.writes)
            if (const ValueUsers more = lane.take(slot); !more.empty()) merge_users(users, more);
        return users;
    }

    void undo_exchange(const LaneStep& lane, u32 number) {
        const ValueUsers users = take_results(lane);
        if (users.empty()) return;
        lane.ask_about(OperandRole::value, users);
        const LaneMask partners = log_.partners(step_, number);
        for (const u32 partner : Lanes{partners}) {
            const auto [known, added] = exchanges_.try_emplace(partner);
            if (added) known->second = add_exchange(partner, lane.thread_step(), lane_count(partners) == 1);
            walk_.open.link(users, known->second);
        }
    }

    u32 add_exchange(u32 partner, const ThreadStep& used, bool is_only_one) const {
        const LaneStep contributor(walk_, step_, partner);
        const ptx::Type type = info_.read_as(OperandRole::exchanged)->type;
        TracedValue value{.kind = TracedValue::Kind::exchange,
                          .maker = TracedValue::Maker::thread,
                          .made = contributor.thread_step(),
                          .used = used,
                          .name = type == ptx::Type::pred ? "vote"
                                  : is_only_one           ? "shuffle"
                                                          : "warp operation"};
        if (type == ptx::Type::pred) value.type = type;
        if (has_lane(step_.lanes, partner)) {
            const u64 bits = log_.brought(step_, partner);
            value.bytes.resize(std::max<std::size_t>(ptx::size_of(type), sizeof(u32)));
            std::memcpy(value.bytes.data(), &bits, value.bytes.size());
        }
        const u32 index = walk_.open.add(std::move(value));
        contributor.thread().add(brought_location, {{index}});
        return index;
    }

    void undo_computation(const LaneStep& lane, u32 number) const {
        const std::span<const OperandUse> reads = info_.sources();
        if (info_.is_transfer() && reads.size() == info_.writes.size()) {
            for (std::size_t i = 0; i < reads.size(); ++i) {
                const ValueUsers users = lane.take(info_.writes[i]);
                learn_type(walk_.open, users, info_);
                lane.ask_about(reads[i], users);
            }
            return;
        }
        const ValueUsers users = take_results(lane);
        if (users.empty()) return;
        learn_type(walk_.open, users, info_);
        if (info_.operation == Operation::opaque) return note_obstacle(walk_.open, users, info_);
        if (info_.operation == Operation::select) {
            // A choice between constants is how a comparison becomes a number.
            const OperandUse& chosen = reads[has_lane(step_.first_choice, number) ? 0 : 1];
            return lane.ask_about(chosen.is_register() ? chosen : reads[2], users);
        }
        for (const Slot slot : reads) lane.ask_about(slot, users);
    }

    LaunchWalk& walk_;
    const StepLog& log_;
    const LoggedStep& step_;
    const Kernel& kernel_;
    const OpInfo& info_;
    std::map<u32, u32> exchanges_;  // By the lane that brought each.
};

}  // namespace

void learn_type(OpenQuestions& open, const ValueUsers& users, const InstructionDesc& desc) {
    for (const ValueLink& user : users) {
        TracedValue& value = open.value(user.value);
        const bool untyped = value.kind == TracedValue::Kind::exchange && !value.type && !user.as_address;
        if (untyped && desc.type > ptx::Type::b128) value.type = desc.type;
    }
}

void note_obstacle(OpenQuestions& open, const ValueUsers& users, const InstructionDesc& desc) {
    for (const ValueLink& user : users) open.value(user.value).obstacle = desc.name;
}

void undo_step(LaunchWalk& walk, const StepLog& log, const LoggedStep& step) {
    const LaneMask asked = lanes_asked_about(walk.open, step);
    if (asked == 0 && step.access_count == 0) return;
    const OpInfo& info = walk.launch.kernel->info[step.pc];
    const bool accesses = info.kind == OpKind::access && !step.completes;
    if (accesses) undo_access(walk, log, step, asked);
    const bool multiplies = matrix_product(*walk.launch.kernel, step.pc) != nullptr;
    if (multiplies) undo_product(walk, step, asked);
    StepUndoing undoing(walk, log, step);
    for (const u32 number : Lanes{asked}) {
        const LaneStep lane(walk, step, number);
        if (!accesses && !multiplies) undoing.undo(lane, number);
        lane.thread().function = info.function;
    }
}

}  // namespace warpchalk
