#include "sim/analysis/flow/value_follower.hpp"

#include "sim/analysis/flow/code_paths.hpp"
#include "sim/analysis/flow/doubt_marks.hpp"
#include "sim/isa/warp_collectives.hpp"
#include "sim/machine/array_addresses.hpp"
#include "sim/machine/flow.hpp"
#include "sim/source/c_lexer.hpp"

namespace warpchalk {

struct DoubtfulWarp {
    std::vector<Doubt> doubts;
    MarkedValues marked;
    DoubtMarks loading;  // Of the load that is being executed.
};

namespace {

// A warp that holds this many at once is in a loop that makes the same ones over and over.
constexpr std::size_t most_doubts_of_a_warp = 1024;

// What one instruction does to its warp's marks.
class MarkingStep {
public:
    MarkingStep(const WarpView& view, DoubtfulWarp& warp, ValueFollower& tracker, LaneMask lanes)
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
            DoubtMarks marks;
            warp_.marked.gather(argument, active, marks);
            warp_.marked.assign(argument, active, {});
            warp_.marked.assign(home_of(words[word]), active, marks);
        }
    }

    void forget_dead_values(LaneMask active, CodePaths& paths) {
        for (auto& [home, marks] : warp_.marked.values) {
            if ((marks.lanes & active) == 0 || home.kind != ValueHome::Kind::slot || home.depth < depth_) continue;
            if (home.depth > depth_ || !paths.is_live(static_cast<Slot>(home.at), view_.pc())) marks.lanes &= ~active;
        }
    }

    void execute(LaneMask active) {
        const Op& op = kernel_.ops[view_.pc()];
        if (op.unguarded != nullptr) {
            DoubtMarks guard;
            warp_.marked.gather(home_of(op.guard_slot()), active, guard);
            use(guard);
        }
        if (info_.kind == OpKind::call) return pass_arguments(op.data_as<CallSite>());
        if (info_.kind == OpKind::ret) return pass_results();
        if (info_.instruction == nullptr) return;
        const std::string& opcode = info_.instruction->opcode;
        if (info_.kind == OpKind::access && (opcode == "ld" || opcode == "st")) return transfer(opcode == "ld");
        if (opcode == "call") use_printed_values();
        if (info_.kind != OpKind::compute || opcode == "call") {
            use(read_marks());
            write(warp_.loading);
            return;
        }
        DoubtMarks result = opcode == "selp" ? selected_marks() : read_marks();
        if (opcode == "and" || opcode == "or") result.lanes &= ~lanes_settled_by(opcode == "or" ? 1 : 0);
        if (!inspect::is_among(opcode, " mov ld st selp "))
            for (const u32 lane : Lanes{result.lanes}) result.marks[lane].computed = true;
        write(result);
    }

    void exchange(const WarpSync& sync) {
        const std::vector<ptx::Operand>& operands = info_.instruction->operands;
        if (info_.writes.empty()) return;
        const DoubtMarks brought = marks_of(operands[1], sync.present);
        const bool shuffles = info_.instruction->opcode == "shfl";
        DoubtMarks result;
        for (const u32 lane : Lanes{lanes_}) {
            LaneMask sources = sync.masks[lane];
            if (shuffles) {
                const auto b = static_cast<u32>(value_of(operands[2], lane));
                const auto c = static_cast<u32>(value_of(operands[3], lane));
                sources = lane_bit(shuffle_source(kernel_.ops[view_.pc()], lane, b, c).value_or(lane));
            }
            if ((sources & brought.lanes) != 0) result.set(lane, brought.marks[lowest_lane(sources & brought.lanes)]);
        }
        write_first(result);
    }

    void write_first(const DoubtMarks& marks) {
        if (!info_.writes.empty()) warp_.marked.assign(home_of(info_.writes[0]), lanes_, marks);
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

    DoubtMarks marks_of(const ptx::Operand& operand, LaneMask among) const {
        DoubtMarks marks;
        if (operand.kind == ptx::Operand::Kind::reg)
            warp_.marked.gather(home_of(layout_.registers[operand.index]), among, marks);
        return marks;
    }

    DoubtMarks read_marks() const {
        DoubtMarks marks;
        for (const Slot slot : info_.reads) warp_.marked.gather(home_of(slot), lanes_, marks);
        return marks;
    }

    void write(const DoubtMarks& marks) {
        for (const Slot slot : info_.writes) warp_.marked.assign(home_of(slot), lanes_, marks);
    }

    void use(const DoubtMarks& marks, bool stored = false) const {
        for (const u32 lane : Lanes{marks.lanes}) {
            const DoubtMark mark = marks.marks[lane];
            tracker_.on_use(view_, {warp_.doubts[mark.doubt], mark.lane, stored && !mark.computed});
        }
    }

    DoubtMarks selected_marks() const {
        const std::vector<ptx::Operand>& operands = info_.instruction->operands;
        if (read_marks().lanes == 0) return {};
        LaneMask first = 0;
        for (const u32 lane : Lanes{lanes_})
            if (value_of(operands[3], lane) != 0) first |= lane_bit(lane);
        DoubtMarks marks = marks_of(operands[3], lanes_);
        marks.include(marks_of(operands[1], lanes_), first);
        marks.include(marks_of(operands[2], lanes_), ~first);
        return marks;
    }

    // `valid && garbage > 0` is false where `valid` is.
    LaneMask lanes_settled_by(u64 decisive) const {
        LaneMask settled = 0;
        if (decisive != 0 && info_.instruction->modifiers.back() != "pred") return settled;
        for (const ptx::Operand& operand : std::span(info_.instruction->operands).subspan(1))
            if (operand.kind == ptx::Operand::Kind::reg)
                for (const u32 lane : Lanes{lanes_ & ~marks_of(operand, lanes_).lanes})
                    if (value_of(operand, lane) == decisive) settled |= lane_bit(lane);
        return settled;
    }

    void pass_arguments(const CallSite& site) {
        const std::vector<Slot> words = words_of(site.arguments);
        for (u32 word = 0; word < words.size(); ++word) {
            DoubtMarks marks;
            warp_.marked.gather(home_of(words[word]), lanes_, marks);
            warp_.marked.assign({ValueHome::Kind::argument, depth_ + 1, word}, lanes_, marks);
        }
    }

    void pass_results() {
        const std::vector<Slot> from = words_of(layout_.results);
        const std::vector<Slot> to = words_of(kernel_.ops[stack_[1].pc].data_as<CallSite>().results);
        for (std::size_t word = 0; word < std::min(from.size(), to.size()); ++word) {
            DoubtMarks marks;
            warp_.marked.gather(home_of(from[word]), lanes_, marks);
            warp_.marked.assign({ValueHome::Kind::slot, depth_ - 1, to[word]}, lanes_, marks);
        }
    }

    // printf finds its arguments in local memory, where its own line has put them.
    void use_printed_values() const {
        DoubtMarks marks;
        for (const auto& [home, held] : warp_.marked.values)
            if (home.kind == ValueHome::Kind::local && home.line_id == info_.line_id) marks.include(held, lanes_);
        use(marks);
    }

    // Without its array, since the same byte is also addressed as a part of the whole depot. 0 if it is not local.
    Address local_address_of(const ptx::Operand& address, u32 lane) const {
        constexpr u64 array_bits = u64{local_address::max_arrays - 1} << local_address::array_shift;
        const Address at = value_of(address.elements[0], lane) + static_cast<u64>(address.offset);
        return space_of(at) == Space::local ? at & ~array_bits : 0;
    }

    DoubtMarks local_marks(Address at, u32 size, u32 lane, bool overwritten) {
        DoubtMarks marks;
        for (auto& [home, held] : warp_.marked.values) {
            if (home.kind != ValueHome::Kind::local || at >= home.at + home.size || home.at >= at + size) continue;
            marks.include(held, lane_bit(lane));
            if (overwritten) held.lanes &= ~lane_bit(lane);
        }
        return marks;
    }

    void transfer(bool loads) {
        const ptx::Operand& address = info_.instruction->operands[loads ? 1 : 0];
        const ptx::Operand& data = info_.instruction->operands[loads ? 0 : 1];
        const std::span<const ptx::Operand> elements =
            data.kind == ptx::Operand::Kind::vector ? std::span(data.elements) : std::span(&data, 1);
        use(marks_of(address.elements[0], lanes_));
        if (lanes_ == 0) return;
        if (local_address_of(address, lowest_lane(lanes_)) != 0) return transfer_locally(loads, address, elements);
        if (loads) return write(warp_.loading);
        for (const ptx::Operand& element : elements) use(marks_of(element, lanes_), true);
    }

    void transfer_locally(bool loads, const ptx::Operand& address, std::span<const ptx::Operand> elements) {
        const u32 size = ptx::size_of(ptx::parse_type(info_.instruction->modifiers.back()).value_or(ptx::Type::b32));
        for (u32 index = 0; index < elements.size(); ++index) {
            DoubtMarks marks = loads ? DoubtMarks{} : marks_of(elements[index], lanes_);
            for (const u32 lane : Lanes{lanes_}) {
                const Address at = local_address_of(address, lane) + index * size;
                const DoubtMarks held = local_marks(at, size, lane, !loads);
                if (loads) marks.include(held, lanes_);
                if (!loads)
                    warp_.marked.assign({ValueHome::Kind::local, 0, at, size, info_.line_id}, lane_bit(lane), marks);
            }
            if (loads && elements[index].kind == ptx::Operand::Kind::reg)
                warp_.marked.assign(home_of(layout_.registers[elements[index].index]), lanes_, marks);
        }
    }

    const WarpView& view_;
    DoubtfulWarp& warp_;
    ValueFollower& tracker_;
    LaneMask lanes_;
    const Kernel& kernel_;
    std::vector<StackFrame> stack_;
    u32 depth_;
    const OpInfo& info_;
    const FrameLayout& layout_;
};

}  // namespace

struct ValueFollower::State {
    std::optional<CodePaths> paths;
    std::map<std::pair<u64, u32>, DoubtfulWarp> warps;  // By block and warp.
};

ValueFollower::ValueFollower(u32 interests) : Observer(interests), state_(std::make_unique<State>()) {}
ValueFollower::~ValueFollower() = default;

void ValueFollower::track(const WarpView& warp, LaneMask lanes, Doubt doubt) {
    if (!state_->paths) state_->paths.emplace(warp.kernel());
    DoubtfulWarp& own = state_->warps[{warp.block(), warp.warp()}];
    if (own.doubts.size() == most_doubts_of_a_warp) return;
    follow(true);
    DoubtMarks marks;
    for (const u32 lane : Lanes{lanes}) marks.set(lane, {static_cast<u16>(own.doubts.size()), static_cast<u8>(lane)});
    own.doubts.push_back(std::move(doubt));
    // A shuffle that had to wait for other lanes ends during one of their instructions.
    if (warp.kernel().info[warp.pc()].kind == OpKind::warp_sync) {
        MarkingStep(warp, own, *this, lanes).write_first(marks);
    } else {
        own.loading.include(marks, lanes);
    }
}

void ValueFollower::on_executed(const WarpView& warp, const Executed& executed) {
    const auto found = state_->warps.find({warp.block(), warp.warp()});
    if (found == state_->warps.end()) return;
    DoubtfulWarp& own = found->second;
    if (warp.kernel().info[warp.pc()].kind != OpKind::warp_sync) {
        MarkingStep step(warp, own, *this, executed.enabled);
        step.receive_arguments(executed.active);
        step.forget_dead_values(executed.active, *state_->paths);
        step.execute(executed.active);
    }
    own.loading.lanes = 0;
    own.marked.keep_only(warp.live());
    if (own.marked.values.empty()) state_->warps.erase(found);
    follow(!state_->warps.empty());
}

void ValueFollower::on_warp_sync(const WarpView& warp, const WarpSync& sync) {
    if (!following()) return;
    const auto found = state_->warps.find({warp.block(), warp.warp()});
    if (found != state_->warps.end()) MarkingStep(warp, found->second, *this, sync.lanes).exchange(sync);
}

}  // namespace warpchalk
