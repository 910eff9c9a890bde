// A pointer to a local variable that is used after the variable's function has returned, or its block has ended.
// Not modelled: a struct whose block has ended, since the compiler itself reads one there to return it.
#include <fmt/format.h>

#include <algorithm>

#include "sim/analysis/common/array_words.hpp"
#include "sim/analysis/common/occurrence.hpp"
#include "sim/analysis/objects/each_kernel.hpp"
#include "sim/analysis/objects/local_variables.hpp"
#include "sim/machine/array_addresses.hpp"
#include "sim/ptx/names.hpp"

namespace warpchalk {
namespace {

// The accesses to one variable that is gone.
struct LateAccess {
    const LocalVariable* variable = nullptr;  // Null if it has no name.
    u32 function = 0;
    bool returned = false;
    Occurrence occurrence;
    std::string action;
    ThreadSet threads;
};

class DeadLocals final : public Observer {
public:
    DeadLocals(const Launch& launch, const GlobalMemory& /*memory*/, const LocalVariables& locals)
        : Observer(launch.kernel->local_arrays.empty() ? 0 : u32{accesses}),
          launch_(launch),
          kernel_(*launch.kernel),
          locals_(locals) {}

    bool wants(const Region& region, AccessKind /*kind*/) const override { return region.space == Space::local; }

    void on_access(const WarpView& warp, const WarpAccess& access) override {
        if (access.region.space != Space::local || names_own_frame(warp)) return;
        const LocalArray& array = kernel_.local_arrays[access.region.id];
        const LocalVariable* variable = locals_.at(access.region, access.first);
        if (array.function == 0 && (variable == nullptr || variable->debug->scope == 0)) return;
        const std::optional<Pc> owner_at = place_of_owner(warp, access.region);
        if (!owner_at || (variable != nullptr && has_left_block(*variable, *owner_at)))
            note(warp, access, variable, !owner_at);
    }

    void report(Findings& findings) const {
        using enum FindingKind;
        for (const LateAccess& late : late_)
            findings.add(worded(late),
                         {out_of_bounds, misaligned, host_pointer, uninitialized, race, assertion, arithmetic});
    }

private:
    bool names_own_frame(const WarpView& warp) const {
        const OpInfo& info = kernel_.info[warp.pc()];
        const OperandUse* address = info.read_as(OperandRole::address);
        return address != nullptr && address->operand != nullptr && !address->operand->elements.empty() &&
               is_frame_pointer(*kernel_.functions[info.function].source, address->operand->elements[0]);
    }

    // Where the call that has this array stands now; empty if it has returned.
    std::optional<Pc> place_of_owner(const WarpView& warp, const Region& region) const {
        const LocalArray& array = kernel_.local_arrays[region.id];
        for (const StackFrame& frame : warp.stack()) {
            if (frame.function != array.function) continue;
            const std::optional<Address> own = warp.local_address(frame, array.symbol, array.offset_in_symbol);
            if (!own || local_address::frame_start_of(*own) == local_address::frame_start_of(region.begin))
                return frame.pc;
        }
        return std::nullopt;
    }

    // The compiler leaves a few instructions of a block out of its ranges, so their lines must agree.
    bool has_left_block(const LocalVariable& variable, Pc pc) const {
        const KernelFunction& function = kernel_.functions[variable.function];
        if (variable.debug->scope == 0 || variable.debug->type->kind == ptx::SourceType::Kind::record ||
            variable.scope->holds(pc - function.entry))
            return false;
        const SourceLine& here = kernel_.info[pc].where;
        const u32 first = variable.declared_at.line;
        u32 last = 0;
        for (const ptx::CodeRange& range : variable.scope->ranges) {
            for (u32 at = range.begin; at < std::min<std::size_t>(range.end, function.source->instructions.size());
                 ++at) {
                const SourceLine& where = kernel_.info[function.entry + at].where;
                if (where.file != here.file || where.line < first) continue;
                last = std::max(last, where.line);
            }
        }
        return last != 0 && !kernel_.info[pc].in_library && (here.line < first || here.line > last);
    }

    void note(const WarpView& warp, const WarpAccess& access, const LocalVariable* variable, bool returned) {
        const u32 function = kernel_.local_arrays[access.region.id].function;
        auto late = std::ranges::find_if(
            late_, [&](const LateAccess& known) { return known.variable == variable && known.function == function; });
        if (late == late_.end()) {
            const std::string element =
                variable == nullptr
                    ? "a local variable"
                    : inspect::element_name(variable->as_array(),
                                            locals_.depot_offset(access.region, access.first) - variable->offset(),
                                            access.width);
            late = late_.insert(late, {variable, function, returned, Occurrence::at(warp, lowest_lane(access.lanes)),
                                       fmt::format("{} {} through a pointer", verb_of(access.kind), element)});
        }
        if (late->occurrence.where.line == warp.where().line) late->threads.add(warp, access.lanes);
    }

    Finding worded(const LateAccess& late) const {
        const std::string name = late.variable != nullptr ? late.variable->debug->name : "it";
        const std::string function = ptx::function_name(kernel_.functions[late.function].source->name);
        Finding finding = finding_about(
            FindingKind::use_after_free, launch_, late.occurrence, late.threads,
            late.returned
                ? fmt::format("{}, but {} is gone: it belongs to {}, which has returned.", late.action, name, function)
                : fmt::format("{}, but {} is gone: the block that declares it has ended.", late.action, name));
        if (late.variable != nullptr) add_allocation_site(finding, late.variable->as_array());
        finding.advice =
            "A local variable lasts only until its closing brace, and then its memory is used for others. " +
            std::string(late.returned ? "Let the caller declare it and pass it in, or return the values in a struct."
                                      : "Declare it where it outlasts the pointer.");
        return finding;
    }

    const Launch& launch_;
    const Kernel& kernel_;
    const LocalVariables& locals_;
    std::vector<LateAccess> late_;
};

}  // namespace

std::unique_ptr<Analysis> make_dead_locals(const GlobalMemory& memory) {
    return std::make_unique<EachKernel<DeadLocals, LocalVariables>>(memory);
}

}  // namespace warpchalk
