// A local variable, or a part of one, that is read before it has a value. It is reported once that value is used.
// Not modelled: what the toolkit's own code reads or does with it, and structs that have bit-fields.
#include <fmt/format.h>

#include <algorithm>

#include "sim/analysis/common/array_words.hpp"
#include "sim/analysis/common/as_written_checks.hpp"
#include "sim/analysis/common/source_text.hpp"
#include "sim/analysis/flow/taint_tracker.hpp"
#include "sim/analysis/objects/each_kernel.hpp"
#include "sim/analysis/objects/unset_registers.hpp"
#include "sim/machine/array_addresses.hpp"

namespace warpchalk {
namespace {

// Following a value is slow, and a warp that has made this many without using one is only moving them about.
constexpr u32 most_values_followed = 64;

// One line's reads of one variable.
struct UnsetRead {
    struct Use {
        Occurrence occurrence;  // At the read.
        u64 offset = 0;
        SourceLine used_at;
    };

    const LocalVariable* variable = nullptr;
    u32 line_id = 0;
    u32 width = 0;
    bool partly_set = false;  // By the thread that read it first.
    ThreadSet threads;
    std::optional<Use> use;
};

// The lanes that have given each thing a value.
struct SetByLanes {
    std::vector<LaneMask> stack_bytes;
    std::vector<std::vector<LaneMask>> registers;  // By frame, and then as UnsetRegisters numbers them.
    u32 values_followed = 0;
};

// Unlike padding, and a word of bit-fields, which is read in order to set one.
bool holds_plain_data(const ptx::SourceType& type, u64 offset, u32 depth = 0) {
    using Kind = ptx::SourceType::Kind;
    constexpr u32 deepest = 16;
    if (depth == deepest) return false;
    if (type.kind == Kind::array)
        return type.target->size != 0 && holds_plain_data(*type.target, offset % type.target->size, depth + 1);
    if (type.kind != Kind::record) return type.is_scalar();
    if (type.members == nullptr || std::ranges::any_of(*type.members, &ptx::Member::bit_field)) return false;
    return std::ranges::any_of(*type.members, [&](const ptx::Member& member) {
        return offset - member.value < member.type->size &&
               holds_plain_data(*member.type, offset - member.value, depth + 1);
    });
}

// The toolkit's code does the arithmetic of these types.
bool is_library_number(const LocalVariable& variable) {
    const std::string& type = variable.debug->type->name;
    return type.starts_with("half") || type.starts_with("__half") || type.starts_with("__nv_bfloat16");
}

// The compiler stores a struct as a vector, a byte at a time, or in several stores from one address.
bool stores_whole_record(const Kernel& kernel, Pc pc) {
    constexpr Pc reach = 64;
    const OpInfo& store = kernel.info[pc];
    if (store.values().size() > 1 || ptx::size_of(store.type) == 1) return true;
    const Slot base = *store.read_as(OperandRole::address);
    for (Pc at = pc - std::min(pc, reach); at < std::min<std::size_t>(pc + reach, kernel.info.size()); ++at) {
        const OpInfo& other = kernel.info[at];
        if (at != pc && other.kind == OpKind::access && other.operation == Operation::store &&
            other.function == store.function && other.line_id == store.line_id &&
            other.read_as(OperandRole::address)->slot == base)
            return true;
    }
    return false;
}

class UnsetLocals final : public TaintTracker, public Undecided {
public:
    UnsetLocals(const Launch& launch, const GlobalMemory& /*memory*/, const UnsetRegisters& registers)
        : TaintTracker(is_needed(registers) ? accesses | faults | blocks | synchronisation : 0),
          launch_(launch),
          kernel_(*launch.kernel),
          registers_(registers),
          locals_(registers.locals()) {
        if (is_needed(registers)) follow_anyway(registers.followed());
    }

    bool wants(const Region& region, AccessKind /*kind*/) const override { return region.space == Space::local; }

    void on_block_start(const BlockEvent& block) override {
        warps_.resize(std::max<std::size_t>(warps_.size(), block.place + 1));
        warps_[block.place].assign(launch_.machine().warps_in(launch_.block), {});
    }

    // What a refused access would have set is not known.
    void on_fault(const WarpView& /*warp*/, const MemoryFault& /*fault*/) override {
        faulting_ = true;
        follow(true);
    }

    void on_access(const WarpView& warp, const WarpAccess& access) override {
        if (access.region.space != Space::local) return;
        std::vector<LaneMask>& set = state_of(warp).stack_bytes;
        const u64 start = stack_offset(access.region.begin);
        set.resize(std::max<std::size_t>(set.size(), start + access.region.size));
        LaneMask unset = 0;
        const auto visit = [&](Address address, LaneMask lanes) {
            LaneMask any = 0;
            for (LaneMask& byte : std::span(set).subspan(start + (address - access.region.begin), access.width)) {
                any |= byte;
                if (access.kind != AccessKind::load) byte |= lanes;
            }
            unset |= lanes & ~any;
        };
        if (access.span == access.width) {
            visit(access.first, access.lanes);
        } else {
            for (const u32 lane : Lanes{access.lanes}) visit(access.address(lane), lane_bit(lane));
        }
        if (unset != 0 && kernel_.info[warp.pc()].operation == Operation::load) note_load(warp, access, unset);
    }

    void on_executed(const WarpView& warp, const Executed& executed) override {
        const Pc pc = warp.pc();
        const u32 function = kernel_.info[pc].function;
        if (pc == kernel_.functions[function].entry) enter(warp, function, executed.active);
        if (const UnsetRegisters::Step* step = registers_.at(pc)) apply(warp, *step, executed.enabled);
        TaintTracker::on_executed(warp, executed);
        faulted_ = faulting_;
    }

    void on_use(const WarpView& warp, const TaintedUse& use) override {
        UnsetRead& read = reads_[use.source.subject];
        const OpInfo& info = kernel_.info[warp.pc()];
        // The toolkit's block-wide algorithms work on every thread's items, however few are valid.
        if (read.use || (info.in_library && !info.is_atomic())) return;
        if (use.only_copy && read.variable->holds_records() && stores_whole_record(kernel_, warp.pc())) return;
        read.use = {use.occurrence(), use.source.origin[use.lane], warp.where()};
    }

    // A sum may be stored only after a long loop. Structs are often copied with fields that are never used.
    bool is_undecided() const override {
        return !reads_.empty() &&
               std::ranges::none_of(reads_, [](const UnsetRead& read) { return read.use.has_value(); }) &&
               !std::ranges::all_of(reads_, [](const UnsetRead& read) { return read.variable->holds_records(); });
    }

    // One finding for each variable.
    void report(Findings& findings) const {
        using enum FindingKind;
        std::vector<const LocalVariable*> reported;
        for (const UnsetRead& read : reads_) {
            if (!read.use || std::ranges::count(reported, read.variable) != 0) continue;
            reported.push_back(read.variable);
            findings.add(worded(read),
                         {out_of_bounds, misaligned, host_pointer, barrier_divergence, race, assertion, arithmetic});
        }
    }

private:
    static bool is_needed(const UnsetRegisters& registers) {
        return registers.any() || registers.locals().any_in_memory();
    }

    SetByLanes& state_of(const WarpView& warp) { return warps_[warp.place()][warp.warp()]; }

    static u64 stack_offset(Address address) {
        const u32 frame_start = local_address::frame_start_of(address);
        return frame_start +
               (address - local_address::in_frame(local_address::of(local_address::array_of(address), 0), frame_start));
    }

    void enter(const WarpView& warp, u32 function, LaneMask lanes) {
        const std::vector<LocalVariable>& variables = locals_.of(function);
        if (variables.empty()) return;
        SetByLanes& state = state_of(warp);
        const StackFrame frame = warp.innermost();
        state.registers.resize(std::max<std::size_t>(state.registers.size(), frame.frame + 1));
        state.registers[frame.frame].assign(registers_.count_in(function), 0);
        for (const LocalVariable& variable : variables) {
            const std::optional<Address> address =
                variable.is_in_memory()
                    ? warp.local_address(frame, variable.debug->home.name, static_cast<u32>(variable.offset()))
                    : std::nullopt;
            if (!address) continue;
            const u64 end =
                std::min<u64>(stack_offset(*address) + variable.debug->type->size, state.stack_bytes.size());
            for (u64 byte = stack_offset(*address); byte < end; ++byte) state.stack_bytes[byte] &= ~lanes;
        }
    }

    void apply(const WarpView& warp, const UnsetRegisters::Step& step, LaneMask lanes) {
        std::vector<LaneMask>& set = state_of(warp).registers[warp.innermost().frame];
        // There is no value to follow.
        if (const auto source = lanes != 0 ? note_read(warp, step.folded_read, lanes, 0, false) : std::nullopt)
            reads_[source->subject].use = {Occurrence::at(warp, lowest_lane(lanes))};
        LaneMask result = lanes;
        for (const UnsetRegisters::Register& read : step.reads) {
            const LaneMask unset = lanes & ~set[read.index];
            if (step.copies) result &= ~unset;
            if (step.copies || unset == 0) continue;
            const LocalVariable* variable = read.variable != nullptr ? read.variable : never_set_variable(warp);
            if (std::optional<TaintSource> source = note_read(warp, variable, unset, 0, false))
                track_operand(warp, unset, read.slot, std::move(*source));
        }
        for (const u32 written : step.writes) set[written] = (set[written] & ~lanes) | result;
    }

    // A variable that nothing ever sets has no register of its own.
    const LocalVariable* never_set_variable(const WarpView& warp) {
        const auto [known, added] = never_set_.try_emplace(warp.pc());
        if (!added) return known->second;
        const OpInfo& info = kernel_.info[warp.pc()];
        const Excerpt line = code_at(launch_, info.where);
        for (const LocalVariable& variable : locals_.of(info.function)) {
            const ptx::DebugVariable& debug = *variable.debug;
            if (debug.home.kind == ptx::Placement::Kind::nowhere && debug.moves.empty() && !debug.parameter &&
                debug.type->is_scalar() && debug.line <= info.where.line && line.has(debug.name))
                known->second = &variable;
        }
        return known->second;
    }

    void note_load(const WarpView& warp, const WarpAccess& access, LaneMask lanes) {
        const LocalVariable* variable = locals_.at(access.region, access.address(lowest_lane(lanes)));
        if (variable == nullptr || (kernel_.info[warp.pc()].in_library && !is_library_number(*variable))) return;
        const auto offset_of = [&](u32 lane) {
            return locals_.depot_offset(access.region, access.address(lane)) - variable->offset();
        };
        const ptx::SourceType& type = *variable->debug->type;
        for (const u32 lane : Lanes{lanes})
            if (offset_of(lane) >= type.size || !holds_plain_data(type, offset_of(lane))) lanes &= ~lane_bit(lane);
        if (lanes == 0) return;
        const u32 first = lowest_lane(lanes);
        const std::vector<LaneMask>& set = state_of(warp).stack_bytes;
        const u64 start = stack_offset(access.address(first)) - offset_of(first);
        const bool partly_set =
            std::ranges::any_of(std::span(set).subspan(start, std::min<u64>(type.size, set.size() - start)),
                                [&](LaneMask byte) { return has_lane(byte, first); });
        std::optional<TaintSource> source = note_read(warp, variable, lanes, access.width, partly_set);
        if (!source) return;
        for (const u32 lane : Lanes{lanes}) source->origin[lane] = offset_of(lane);
        track(warp, lanes, std::move(*source));
    }

    // Gives what to follow, if anything.
    std::optional<TaintSource> note_read(const WarpView& warp, const LocalVariable* variable, LaneMask lanes, u32 width,
                                         bool partly_set) {
        if (variable == nullptr || faulted_) return std::nullopt;
        const u32 line_id = kernel_.info[warp.user_pc()].line_id;
        auto read = std::ranges::find_if(
            reads_, [&](const UnsetRead& known) { return known.variable == variable && known.line_id == line_id; });
        if (read == reads_.end()) read = reads_.insert(read, {variable, line_id, width, partly_set});
        read->threads.add(warp, lanes);
        if (read->use || ++state_of(warp).values_followed > most_values_followed) return std::nullopt;
        return TaintSource{static_cast<u32>(read - reads_.begin()), Occurrence::at(warp, 0)};
    }

    Finding worded(const UnsetRead& read) const {
        const UnsetRead::Use& use = *read.use;
        const inspect::Array array = read.variable->as_array();
        const std::string element = inspect::element_name(array, use.offset, read.width);
        Finding finding = finding_about(FindingKind::uninitialized, launch_, use.occurrence, read.threads,
                                        fmt::format("reads {}, but has not given it a value.", element));
        if (use.used_at.known() && use.used_at.line != finding.where.line)
            finding.related.push_back({use.used_at, "what it gets is garbage, and ends up here."});
        add_allocation_site(finding, array);
        finding.advice = "A local variable starts with whatever was left in its place, not with zero. ";
        const ptx::SourceType& type = *read.variable->debug->type;
        if (type.is_scalar()) {
            finding.advice += fmt::format(
                "Give it a value where it is declared, as in `{} {} = {};`, or set it on every way to this line.",
                type.name, array.name, type.is_number() ? "0" : "nullptr");
        } else if (read.partly_set) {
            finding.advice += fmt::format(
                "Only a part of {} is set. Set the rest too, or clear all of it with `= {{}}` where it is declared.",
                array.name);
        } else {
            finding.advice += fmt::format("To clear all of {}, add `= {{}}` where it is declared.", array.name);
        }
        return finding;
    }

    const Launch& launch_;
    const Kernel& kernel_;
    const UnsetRegisters& registers_;
    const LocalVariables& locals_;
    std::vector<std::vector<SetByLanes>> warps_;  // By place.
    std::vector<UnsetRead> reads_;
    std::map<Pc, const LocalVariable*> never_set_;
    bool faulting_ = false;
    bool faulted_ = false;  // Before the present instruction.
};

}  // namespace

std::unique_ptr<Analysis> make_unset_locals(const GlobalMemory& memory) {
    return std::make_unique<EachKernel<UnsetLocals, UnsetRegisters>>(memory);
}

}  // namespace warpchalk
