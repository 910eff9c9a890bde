#include "sim/analysis/numbers/number_watcher.hpp"

#include <algorithm>

#include "sim/analysis/common/as_written_checks.hpp"
#include "sim/analysis/numbers/number_judge.hpp"

namespace warpchalk::numbers {
namespace {

// Of two labels, the first, unless only the second is that of a wrong integer.
constexpr Label graver(Label first, Label second) {
    return first == 0 || (is_integer_label(second) && !is_integer_label(first)) ? second : first;
}

void include(LaneLabels& into, const LaneLabels& from, LaneMask among) {
    for (const u32 lane : Lanes{from.lanes & among}) into.set(lane, graver(into[lane], from[lane]));
}

class NumberWatcher final : public Observer, public Undecided {
public:
    NumberWatcher(const Launch& launch, NumberFacts& facts, BadNumbers& found)
        : Observer(accesses | faults | synchronisation | blocks),
          kernel_(*launch.kernel),
          facts_(facts),
          found_(found) {
        follow_anyway(facts.followed);
    }

    // The other bad numbers give signs in the real launch.
    bool is_undecided() const override {
        return std::ranges::any_of(found_.origins(), [](const Origin& origin) {
            return origin.written.is_signed && is_integer_label(origin.latest) && !origin.use;
        });
    }

    void on_block_start(const BlockEvent& block) override {
        blocks_.resize(std::max<std::size_t>(blocks_.size(), block.place + 1));
        blocks_[block.place] = {};
        follow(!std::ranges::all_of(blocks_, [](const BlockState& other) { return other.labels.empty(); }));
    }

    void on_access(const WarpView& warp, const WarpAccess& access) override {
        const OpInfo& info = kernel_.info[warp.pc()];
        if (facts_.hazards[warp.pc()] == Hazard::atomic_sum) note_sums(warp, access);
        if (info.kind != OpKind::access || blocks_[warp.place()].labels.empty()) return;
        if (access.kind != AccessKind::store) load(warp, access, info);
        if (access.kind != AccessKind::load) store(warp, access, info);
    }

    void on_fault(const WarpView& warp, const MemoryFault& fault) override {
        const OperandUse* address = kernel_.info[warp.pc()].read_as(OperandRole::address);
        if (address == nullptr) return;
        const LaneLabels& held = labels_of(warp).of(warp, *address);
        for (const u32 lane : Lanes{held.lanes & fault.lanes})
            if (is_integer_label(held[lane])) found_.refuse(warp, held[lane]);
    }

    void on_warp_sync(const WarpView& warp, const WarpSync& sync) override {
        const OpInfo& info = kernel_.info[warp.pc()];
        BlockLabels& labels = labels_of(warp);
        const OperandUse* exchanged = info.read_as(OperandRole::exchanged);
        if (labels.empty() || exchanged == nullptr || info.writes.empty()) return;
        const LaneLabels& brought = labels.of(warp, *exchanged);
        LaneLabels result;
        for (const u32 lane : Lanes{brought.lanes != 0 ? sync.lanes : 0})
            if (const LaneMask from = sync.sources(lane) & brought.lanes; from != 0)
                result.set(lane, brought[lowest_lane(from)]);
        labels.assign(warp, info.writes[0], sync.lanes, result);
    }

    void on_executed(const WarpView& warp, const Executed& executed) override {
        const Pc pc = warp.pc();
        const OpInfo& info = kernel_.info[pc];
        BlockState& block = blocks_[warp.place()];
        LaneLabels result;
        if (!block.labels.empty()) {
            block.labels.cross_calls(warp, executed.active, executed.enabled);
            for (const OperandUse& read : info.reads) {
                if (read.role == OperandRole::guard) use_integers(warp, read, executed.active);
                if (read.role == OperandRole::address) use_integers(warp, read, executed.enabled);
            }
            if (may_print(info)) print(warp, info, executed.enabled);
            if (info.kind == OpKind::compute || info.unit == ExecutionUnit::tensor)
                result = inherited(warp, info, executed.enabled);
        }
        if (facts_.hazards[pc] != Hazard::none) judge(warp, executed.enabled, result);
        if (info.kind <= OpKind::access && (result.lanes != 0 || !block.labels.empty())) {
            for (std::size_t i = 0; i < info.writes.size(); ++i)
                block.labels.assign(warp, info.writes[i], executed.enabled,
                                    loaded_.empty() ? result : loaded_[std::min(i, loaded_.size() - 1)]);
        }
        loaded_.clear();
        if (!block.labels.empty()) follow(true);
        if (pc + 1 < kernel_.info.size() && facts_.in_place[pc + 1]) keep_operands(warp, kernel_.info[pc + 1]);
    }

private:
    // A labelled value that the user's own line put in local memory, where `printf` finds its arguments.
    struct Printable {
        Address address = 0;
        u32 size = 0;
        u32 line_id = 0;
        auto operator<=>(const Printable&) const = default;
    };
    struct BlockState {
        BlockLabels labels;
        std::set<Printable> printable;
        std::map<u32, KeptOperands> kept;  // By warp.
    };
    // One element of an atomic sum, which was finite before it.
    struct Sum {
        u32 lane = 0;
        Address address = 0;
        Number held;
        Number added;
    };

    BlockLabels& labels_of(const WarpView& warp) { return blocks_[warp.place()].labels; }

    void use_integers(const WarpView& warp, Slot slot, LaneMask lanes) {
        const LaneLabels& held = labels_of(warp).of(warp, slot);
        for (const u32 lane : Lanes{held.lanes & lanes})
            if (is_integer_label(held[lane])) found_.use(warp, held[lane]);
    }

    static LaneMask lanes_where(const WarpView& warp, const OperandUse& predicate) {
        const LaneMask set = bits_at(warp.cells(predicate), sizeof(LaneMask));
        return predicate.operand->negated ? ~set : set;
    }

    LaneLabels inherited(const WarpView& warp, const OpInfo& info, LaneMask lanes) {
        const BlockLabels& labels = labels_of(warp);
        const std::span<const OperandUse> sources = info.sources();
        LaneLabels result;
        if (info.operation == Operation::call || info.writes.empty()) return result;
        if (info.operation == Operation::select && sources.size() == 3 && sources[2].type == ptx::Type::pred) {
            const LaneMask first = lanes_where(warp, sources[2]);
            include(result, labels.of(warp, sources[0]), lanes & first);
            include(result, labels.of(warp, sources[1]), lanes & ~first);
            include(result, labels.of(warp, sources[2]), lanes);
            return result;
        }
        for (const OperandUse& source : sources) include(result, labels.of(warp, source), lanes);
        const Hazard hazard = facts_.hazards[warp.pc()];
        if (hazard == Hazard::maths_result)
            for (const OperandUse& parameter : facts_.parameters[info.function])
                include(result, labels.of(warp, parameter), lanes);
        if (result.lanes == 0 || (hazard == Hazard::none && (info.is_move() || info.is_transfer()))) return result;
        // `valid && sum > 0` is false where `valid` is.
        if (info.type == ptx::Type::pred && info.does({Operation::bit_and, Operation::bit_or}))
            for (const OperandUse& source : sources)
                result.lanes &= labels.of(warp, source).lanes |
                                (lanes_where(warp, source) ^ (info.operation == Operation::bit_or ? ~LaneMask{0} : 0));
        // Halves are packed, and their signs changed, by work on their bits.
        const bool works_on_bits = hazard == Hazard::none && !info.is_comparison() && !ptx::is_signed(info.type) &&
                                   !ptx::is_float(info.source_type);
        const OperandUse& made = info.writes[0];
        const LaneCells cells(warp.cells(made), made.type);
        for (const u32 lane : Lanes{result.lanes})
            if (!is_integer_label(result[lane]) &&
                (!works_on_bits || class_within(cells[lane], ptx::size_of(made.type), made.type) == FloatClass::finite))
                result.set(lane, 0);
        return result;
    }

    void judge(const WarpView& warp, LaneMask lanes, LaneLabels& result) {
        if (facts_.hazards[warp.pc()] == Hazard::atomic_sum) return judge_sums(warp);
        BlockState& block = blocks_[warp.place()];
        const KeptOperands* kept = facts_.in_place[warp.pc()] ? &block.kept[warp.warp()] : nullptr;
        // It was reached by a jump, so what it overwrote is not known.
        if (kept != nullptr && (kept->step.instruction + 1 != warp.step().instruction || kept->pc != warp.pc())) return;
        NumberJudge{warp, lanes, block.labels, facts_, found_, kept}.judge(result);
    }

    void keep_operands(const WarpView& warp, const OpInfo& next) {
        if (next.function != kernel_.info[warp.pc()].function) return;
        KeptOperands& kept = blocks_[warp.place()].kept[warp.warp()];
        kept = {warp.step(), warp.pc() + 1};
        for (const OperandUse& read : next.sources())
            kept.cells[read].assign(warp.cells(read),
                                    warp.cells(read) + cell_bytes_of(read.type) * kernel_.ops[0].cell_count);
    }

    // The lanes of a matrix's fragment may get what others have read, so all get the first label that any has.
    void load(const WarpView& warp, const WarpAccess& access, const OpInfo& info) {
        if (info.writes.empty() || (access.region.space != Space::local && access.region.space != Space::shared))
            return;
        const bool own = info.operation != Operation::opaque;
        loaded_.resize(own ? info.writes.size() : 1);
        const auto size = static_cast<u32>(access.width / loaded_.size());
        for (u32 i = 0; i < loaded_.size(); ++i)
            for (const u32 lane : Lanes{access.lanes})
                if (const Label label = labels_of(warp).at(warp, lane, access.address(lane) + i * size, size))
                    for (const u32 to : Lanes{own ? lane_bit(lane) : warp.live()}) loaded_[i].set(to, label);
    }

    void store(const WarpView& warp, const WarpAccess& access, const OpInfo& info) {
        const BlockLabels& labels = labels_of(warp);
        const std::vector<OperandUse> values = info.values();
        const bool own = info.is_transfer() || info.is_atomic();
        LaneLabels any;
        for (const OperandUse& value : values) include(any, labels.of(warp, value), ~LaneMask{0});
        const auto count = static_cast<u32>(own && !values.empty() ? values.size() : 1);
        const u32 size = access.width / count;
        for (u32 i = 0; i < count; ++i) {
            const LaneLabels& held = own && !values.empty() ? labels.of(warp, values[i]) : any;
            for (const u32 lane : Lanes{access.lanes}) {
                const bool from_other = !own && held[lane] == 0 && any.lanes != 0;
                const Label label = held[from_other ? lowest_lane(any.lanes) : lane];
                FloatClass became = FloatClass::finite;
                if (label != 0 && access.values != nullptr) {
                    became = class_of_bytes({access.values + lane * access.width + i * size, size}, info);
                } else if (label != 0 && own) {
                    became = class_within(LaneCells(warp.cells(values[i]), values[i].type)[lane], size, info.type);
                }
                store_element(warp, access, lane, access.address(lane) + i * size, size, label, became);
            }
        }
    }

    static FloatClass class_of_bytes(std::span<const std::byte> bytes, const OpInfo& info) {
        // A struct may be copied byte by byte.
        if (bytes.size() == 1) return FloatClass::infinity;
        for (std::size_t at = 0; at < bytes.size(); at += sizeof(u64)) {
            const auto size = static_cast<u32>(std::min(sizeof(u64), bytes.size() - at));
            const FloatClass found = class_within(bits_at(&bytes[at], size), size, info.type);
            if (found != FloatClass::finite) return found;
        }
        return FloatClass::finite;
    }

    void store_element(const WarpView& warp, const WarpAccess& access, u32 lane, Address address, u32 size, Label label,
                       FloatClass became) {
        const OpInfo& info = kernel_.info[warp.pc()];
        const Space space = access.region.space;
        if (is_integer_label(label) && space != Space::local) return found_.use(warp, label);
        if (!is_integer_label(label) && became == FloatClass::finite) label = 0;
        if (space == Space::global) {
            if (label != 0) found_.use(warp, label, became, address, size);
            return;
        }
        // An atomic adds to what is there.
        if (label != 0 || access.kind == AccessKind::store) labels_of(warp).assign_at(warp, lane, address, size, label);
        if (label != 0 && space == Space::local && !info.in_library)
            blocks_[warp.place()].printable.insert({address, size, info.line_id});
    }

    void print(const WarpView& warp, const OpInfo& info, LaneMask lanes) {
        constexpr u64 most_argument_bytes = 32 * sizeof(u64);
        const std::set<Printable>& printable = blocks_[warp.place()].printable;
        const LaneCells low(warp.cells(info.reads[2]), ptx::Type::b32);
        const LaneCells high(warp.cells(info.reads[3]), ptx::Type::b32);
        for (const u32 lane : Lanes{lanes}) {
            const Address start = low[lane] | high[lane] << 32;
            for (const auto& [address, size, line_id] : printable) {
                // The two may name different parts of one depot.
                if (line_id != info.line_id || static_cast<u32>(address - start) >= most_argument_bytes) continue;
                const Label label = labels_of(warp).at(warp, lane, address, size);
                const FloatClass became = class_of(read_bits(warp, lane, address, size), ptx::Type::f64);
                if (is_integer_label(label) || (label != 0 && became != FloatClass::finite))
                    found_.use(warp, label, became);
            }
        }
    }

    static u64 read_bits(const WarpView& warp, u32 lane, Address address, u32 size) {
        u64 bits = 0;
        warp.read(lane, address, std::as_writable_bytes(std::span(&bits, 1)).first(std::min<u32>(size, sizeof bits)));
        return bits;
    }

    void note_sums(const WarpView& warp, const WarpAccess& access) {
        const OpInfo& info = kernel_.info[warp.pc()];
        const ptx::Type type = element_of(info.type);
        const u32 size = float_bits(type) / 8;
        const u32 packed = ptx::size_of(info.type) / size;
        const std::vector<OperandUse> values = info.values();
        for (const u32 lane : Lanes{access.lanes}) {
            for (u32 i = 0; i < values.size() * packed; ++i) {
                const Address address = access.address(lane) + i * size;
                const u64 cell = LaneCells(warp.cells(values[i / packed]), info.type)[lane];
                const Sum sum{
                    lane, address, {read_bits(warp, lane, address, size), type}, {cell >> (16 * (i % packed)), type}};
                if (class_of(sum.held.bits, type) == FloatClass::finite) sums_.push_back(sum);
            }
        }
    }

    void judge_sums(const WarpView& warp) {
        const std::vector<Sum> sums = std::exchange(sums_, {});
        for (const Sum& sum : sums) {
            const u32 size = float_bits(sum.held.type) / 8;
            const Number now{read_bits(warp, sum.lane, sum.address, size), sum.held.type};
            const auto brings_it = [&](const Sum& other) {
                return other.address == sum.address && class_of(other.added.bits, now.type) != FloatClass::finite;
            };
            const FloatClass became = class_of(now.bits, now.type);
            if (became == FloatClass::finite || std::ranges::any_of(sums, brings_it)) continue;
            const Label label = found_.add(warp, sum.lane, {Flaw::not_finite, {sum.held, sum.added}, now});
            if (label != 0 && space_of(sum.address) == Space::global) {
                found_.use(warp, label, became, sum.address, size);
            } else if (label != 0) {
                labels_of(warp).assign_at(warp, sum.lane, sum.address, size, label);
            }
        }
    }

    const Kernel& kernel_;
    NumberFacts& facts_;
    BadNumbers& found_;
    std::vector<BlockState> blocks_;  // By place.
    std::vector<LaneLabels> loaded_;  // By the register that the instruction being executed loads.
    std::vector<Sum> sums_;           // Of that instruction.
};

}  // namespace

std::unique_ptr<Observer> watch_numbers(const Launch& launch, NumberFacts& facts, BadNumbers& found) {
    return std::make_unique<NumberWatcher>(launch, facts, found);
}

}  // namespace warpchalk::numbers
