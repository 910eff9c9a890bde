#include "sim/analysis/flow/taint_tracker.hpp"

#include "sim/analysis/flow/code_paths.hpp"
#include "sim/machine/array_addresses.hpp"
#include "sim/machine/flow.hpp"

namespace warpchalk {

struct TaintedWarp {
    std::vector<TaintSource> sources;
    TaintedValues tainted;
    LaneTaints loading;  // Of the load that is being executed.
};

namespace {

// A warp that holds this many at once is in a loop that makes the same ones over and over.
constexpr std::size_t most_sources_of_a_warp = 1024;

// What one instruction does to its warp's taints.
class TaintStep {
public:
    TaintStep(const WarpView& view, TaintedWarp& warp, TaintTracker& tracker, LaneMask lanes)
        : view_(view),
          warp_(warp),
          tracker_(tracker),
          lanes_(lanes),
          kernel_(view.kernel()),
          stack_(view.stack()),
          depth_(static_cast<u32>(stack_.size())),
          info_(kernel_.info[view.pc()]),
          layout_(kernel_.functions[info_.function].frame) {}

    void receive_arguments(LaneMask active) {
        if (view_.pc() != kernel_.functions[info_.function].entry) return;
        const std::vector<Slot> words = words_of(layout_.parameters);
        for (u32 word = 0; word < words.size(); ++word) {
            const ValueHome argument{ValueHome::Kind::argument, depth_, word};
            LaneTaints taints;
            warp_.tainted.gather(argument, active, taints);
            warp_.tainted.assign(argument, active, {});
            warp_.tainted.assign(home_of(words[word]), active, taints);
        }
    }

    void forget_dead_values(LaneMask active, CodePaths& paths) {
        for (auto& [home, taints] : warp_.tainted.values) {
            if ((taints.lanes & active) == 0 || home.kind != ValueHome::Kind::slot || home.depth < depth_) continue;
            if (home.depth > depth_ || !paths.is_live(static_cast<Slot>(home.at), view_.pc())) taints.lanes &= ~active;
        }
    }

    void execute(LaneMask active) {
        if (const OperandUse* guard = info_.read_as(OperandRole::guard)) use(taints_of(*guard, active));
        if (info_.kind == OpKind::call) return pass_arguments(kernel_.ops[view_.pc()].data_as<CallSite>());
        if (info_.kind == OpKind::ret) return pass_results();
        if (info_.kind == OpKind::access && info_.is_transfer()) return transfer(info_.operation == Operation::load);
        if (info_.operation == Operation::call) use_printed_values();
        if (info_.kind != OpKind::compute || info_.operation == Operation::call) {
            use(read_taints());
            write(warp_.loading);
            return;
        }
        const bool selects = info_.operation == Operation::select;
        LaneTaints result = selects ? selected_taints() : read_taints();
        if (info_.operation == Operation::bit_and) result.lanes &= ~lanes_settled_by(0);
        if (info_.operation == Operation::bit_or && info_.type == ptx::Type::pred) result.lanes &= ~lanes_settled_by(1);
        if (!selects && !info_.is_move() && !info_.is_transfer())
            for (const u32 lane : Lanes{result.lanes}) result.taints[lane].computed = true;
        result.include(warp_.loading, lanes_);  // Of a texture fetch.
        write(result);
    }

    void exchange(const WarpSync& sync) {
        const OperandUse* exchanged = info_.read_as(OperandRole::exchanged);
        const LaneTaints brought = exchanged != nullptr ? taints_of(*exchanged, sync.present) : LaneTaints{};
        LaneTaints result;
        for (const u32 lane : Lanes{lanes_})
            if (const LaneMask from = sync.sources(lane) & brought.lanes; from != 0)
                result.set(lane, brought.taints[lowest_lane(from)]);
        for (const Slot own : info_.values()) result.include(taints_of(own, lanes_), lanes_);
        write_first(result);
    }

    void write_first(const LaneTaints& taints) {
        if (!info_.writes.empty()) warp_.tainted.assign(home_of(info_.writes[0]), lanes_, taints);
    }

private:
    ValueHome home_of(Slot slot) const { return {ValueHome::Kind::slot, depth_, slot}; }

    std::vector<Slot> words_of(const std::vector<ParamSlots>& params) const {
        std::vector<Slot> words;
        for (const ParamSlots& param : params)
            for (u32 word = 0; word < param.words; ++word)
                words.push_back(param.slot_of(word, kernel_.ops[view_.pc()].cell_count));
        return words;
    }

    u64 value_of(const ptx::Operand& operand, u32 lane) const { return view_.operand_bits(stack_[0], operand, lane); }

    LaneTaints taints_of(Slot slot, LaneMask among) const {
        LaneTaints taints;
        warp_.tainted.gather(home_of(slot), among, taints);
        return taints;
    }

    LaneTaints read_taints() const {
        LaneTaints taints;
        for (const Slot slot : info_.reads) warp_.tainted.gather(home_of(slot), lanes_, taints);
        return taints;
    }

    void write(const LaneTaints& taints) {
        for (const Slot slot : info_.writes) warp_.tainted.assign(home_of(slot), lanes_, taints);
    }

    void use(const LaneTaints& taints, bool stored = false) const {
        for (const u32 lane : Lanes{taints.lanes}) {
            const Taint taint = taints.taints[lane];
            tracker_.on_use(view_, {warp_.sources[taint.source], taint.lane, stored && !taint.computed});
        }
    }

    LaneTaints selected_taints() const {
        if (read_taints().lanes == 0) return {};
        LaneMask first = 0;
        for (const u32 lane : Lanes{lanes_})
            if (value_of(*info_.reads[2].operand, lane) != 0) first |= lane_bit(lane);
        LaneTaints taints = taints_of(info_.reads[2], lanes_);
        taints.include(taints_of(info_.reads[0], lanes_), first);
        taints.include(taints_of(info_.reads[1], lanes_), ~first);
        return taints;
    }

    // `valid && garbage > 0` is false where `valid` is.
    LaneMask lanes_settled_by(u64 decisive) const {
        LaneMask settled = 0;
        for (const OperandUse& source : info_.sources())
            for (const u32 lane : Lanes{source.is_register() ? lanes_ & ~taints_of(source, lanes_).lanes : 0})
                if (value_of(*source.operand, lane) == decisive) settled |= lane_bit(lane);
        return settled;
    }

    void pass_arguments(const CallSite& site) {
        const std::vector<Slot> words = words_of(site.arguments);
        for (u32 word = 0; word < words.size(); ++word)
            warp_.tainted.assign({ValueHome::Kind::argument, depth_ + 1, word}, lanes_, taints_of(words[word], lanes_));
    }

    void pass_results() {
        const std::vector<Slot> from = words_of(layout_.results);
        const std::vector<Slot> to = words_of(kernel_.ops[stack_[1].pc].data_as<CallSite>().results);
        for (std::size_t word = 0; word < std::min(from.size(), to.size()); ++word)
            warp_.tainted.assign({ValueHome::Kind::slot, depth_ - 1, to[word]}, lanes_, taints_of(from[word], lanes_));
    }

    // printf finds its arguments in local memory, where its own line has put them.
    void use_printed_values() const {
        LaneTaints taints;
        for (const auto& [home, held] : warp_.tainted.values)
            if (home.kind == ValueHome::Kind::local && home.line_id == info_.line_id) taints.include(held, lanes_);
        use(taints);
    }

    // Without its array, since the same byte is also addressed as a part of the whole depot. 0 if it is not local.
    Address local_address_of(const ptx::Operand& address, u32 lane) const {
        constexpr u64 array_bits = u64{local_address::max_arrays - 1} << local_address::array_shift;
        const Address at = value_of(address.elements[0], lane) + static_cast<u64>(address.offset);
        return space_of(at) == Space::local ? at & ~array_bits : 0;
    }

    LaneTaints local_taints(Address at, u32 size, u32 lane, bool overwritten) {
        LaneTaints taints;
        for (auto& [home, held] : warp_.tainted.values) {
            if (home.kind != ValueHome::Kind::local || at >= home.at + home.size || home.at >= at + size) continue;
            taints.include(held, lane_bit(lane));
            if (overwritten) held.lanes &= ~lane_bit(lane);
        }
        return taints;
    }

    void transfer(bool loads) {
        const OperandUse& base = *info_.read_as(OperandRole::address);
        const ptx::Operand& address = *base.operand;
        const std::vector<OperandUse> elements = loads ? info_.writes : info_.values();
        use(taints_of(base, lanes_));
        if (lanes_ == 0) return;
        if (local_address_of(address, lowest_lane(lanes_)) != 0) return transfer_locally(loads, address, elements);
        if (loads) return write(warp_.loading);
        for (const Slot element : elements) use(taints_of(element, lanes_), true);
    }

    void transfer_locally(bool loads, const ptx::Operand& address, std::span<const OperandUse> elements) {
        const u32 size = ptx::size_of(info_.type);
        for (u32 index = 0; index < elements.size(); ++index) {
            LaneTaints taints = loads ? warp_.loading : taints_of(elements[index], lanes_);
            for (const u32 lane : Lanes{lanes_}) {
                const Address at = local_address_of(address, lane) + index * size;
                const LaneTaints held = local_taints(at, size, lane, !loads);
                if (loads) taints.include(held, lanes_);
                if (!loads)
                    warp_.tainted.assign({ValueHome::Kind::local, 0, at, size, info_.line_id}, lane_bit(lane), taints);
            }
            if (loads) warp_.tainted.assign(home_of(elements[index]), lanes_, taints);
        }
    }

    const WarpView& view_;
    TaintedWarp& warp_;
    TaintTracker& tracker_;
    LaneMask lanes_;
    const Kernel& kernel_;
    std::vector<StackFrame> stack_;
    u32 depth_;
    const OpInfo& info_;
    const FrameLayout& layout_;
};

}  // namespace

struct TaintTracker::State {
    std::optional<CodePaths> paths;
    std::map<std::pair<u64, u32>, TaintedWarp> warps;  // By block and warp.
};

TaintTracker::TaintTracker(u32 interests) : Observer(interests), state_(std::make_unique<State>()) {}
TaintTracker::~TaintTracker() = default;

LaneTaints TaintTracker::add_source(const WarpView& warp, LaneMask lanes, TaintSource source) {
    if (!state_->paths) state_->paths.emplace(warp.kernel());
    TaintedWarp& own = state_->warps[{warp.block(), warp.warp()}];
    if (own.sources.size() == most_sources_of_a_warp) return {};
    follow(true);
    LaneTaints taints;
    for (const u32 lane : Lanes{lanes}) taints.set(lane, {static_cast<u16>(own.sources.size()), static_cast<u8>(lane)});
    own.sources.push_back(std::move(source));
    return taints;
}

void TaintTracker::track_operand(const WarpView& warp, LaneMask lanes, Slot slot, TaintSource source) {
    const LaneTaints taints = add_source(warp, lanes, std::move(source));
    const ValueHome home{ValueHome::Kind::slot, static_cast<u32>(warp.stack().size()), slot};
    state_->warps[{warp.block(), warp.warp()}].tainted.assign(home, taints.lanes, taints);
}

void TaintTracker::track(const WarpView& warp, LaneMask lanes, TaintSource source) {
    const LaneTaints taints = add_source(warp, lanes, std::move(source));
    if (taints.lanes == 0) return;
    TaintedWarp& own = state_->warps[{warp.block(), warp.warp()}];
    // A shuffle that had to wait for other lanes ends during one of their instructions.
    if (warp.kernel().info[warp.pc()].kind == OpKind::warp_sync) {
        TaintStep(warp, own, *this, lanes).write_first(taints);
    } else {
        own.loading.include(taints, lanes);
    }
}

void TaintTracker::on_executed(const WarpView& warp, const Executed& executed) {
    const auto found = state_->warps.find({warp.block(), warp.warp()});
    if (found == state_->warps.end()) return;
    TaintedWarp& own = found->second;
    if (warp.kernel().info[warp.pc()].kind != OpKind::warp_sync) {
        TaintStep step(warp, own, *this, executed.enabled);
        step.receive_arguments(executed.active);
        step.forget_dead_values(executed.active, *state_->paths);
        step.execute(executed.active);
    }
    own.loading.lanes = 0;
    own.tainted.keep_only(warp.live());
    if (own.tainted.values.empty()) state_->warps.erase(found);
    follow(!state_->warps.empty());
}

void TaintTracker::on_warp_sync(const WarpView& warp, const WarpSync& sync) {
    if (!following()) return;
    const auto found = state_->warps.find({warp.block(), warp.warp()});
    if (found != state_->warps.end()) TaintStep(warp, found->second, *this, sync.lanes).exchange(sync);
}

}  // namespace warpchalk
