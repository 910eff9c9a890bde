#include "sim/explain/inspector.hpp"

#include <tuple>

#include "sim/explain/clause_evaluation.hpp"
#include "sim/inspect/kernel_names.hpp"
#include "sim/inspect/tiles.hpp"

namespace warpchalk::inspect {
namespace {

// With no variables to ask, a condition is part out from the source, and must agree with the branch.
std::optional<LaneMask> lanes_where_it_holds(KernelSource& kernel, const Step& step, const WarpView& warp,
                                             const Expr& condition) {
    const CodeContext& context = kernel.function(warp.kernel().info[step.pc].function).context;
    LaneMask held = 0;
    for (const u32 lane : Lanes{step.active}) {
        SourceBindings bindings(kernel.source(), context, warp.launch(), warp.thread(lane));
        const std::optional<bool> truth = truth_of(Evaluator(bindings).evaluate(condition));
        if (!truth) return std::nullopt;
        if (*truth) held |= lane_bit(lane);
    }
    return held == step.taken || held == (step.active & ~step.taken) ? std::optional(held) : std::nullopt;
}

ClausePlace place_of_clause(const ProgramSource& source, const Clause& clause) {
    return {clause.kind, source.range_of(clause.first, clause.last)};
}

}  // namespace

struct Inspector::State {
    std::map<const Program*, ProgramSource> programs;
    std::map<const Kernel*, KernelSource> kernels;
    std::map<std::tuple<u32, Address, u32, bool>, Array> arrays;
    std::map<std::pair<u32, u32>, std::vector<Array>> tiles;
    std::map<const Clause*, Decision> decisions;
};

Inspector::Inspector() : state_(std::make_unique<State>()) {}
Inspector::~Inspector() = default;

KernelSource& Inspector::source_of(const Kernel& kernel) {
    ProgramSource& program = state_->programs.try_emplace(kernel.program, *kernel.program).first->second;
    return state_->kernels.try_emplace(&kernel, program, kernel).first->second;
}

const Array& Inspector::array(const WarpView& warp, const Region& region) {
    const bool freed = region.space == Space::global && warp.allocation(region.id).freed;
    const auto [known, added] = state_->arrays.try_emplace({warp.launch().index, region.begin, region.id, freed});
    if (!added) return known->second;
    known->second = region.space == Space::global
                        ? describe_as_in_kernel(warp.launch(), region, warp.allocation(region.id))
                        : describe_array(warp, region);
    return known->second;
}

const Array& Inspector::array(const WarpView& warp, const Region& region, Address address) {
    if (region.space != Space::shared || region.id >= warp.kernel().shared_arrays.size()) return array(warp, region);
    const std::vector<Array>& parts = tiles(warp.launch(), region.id);
    return parts.empty() ? array(warp, region) : tile_at(parts, address);
}

const std::vector<Array>& Inspector::tiles(const Launch& launch, u32 id) {
    const auto [known, added] = state_->tiles.try_emplace({launch.index, id});
    if (added) {
        known->second = tiles_of(source_of(*launch.kernel).source(), launch,
                                 describe_array(launch, launch.shared_region(id), nullptr));
    }
    return known->second;
}

std::optional<ClausePlace> Inspector::clause(const WarpView& warp) {
    KernelSource& kernel = source_of(warp.kernel());
    const Clause* clause = kernel.place(warp.user_pc()).clause;
    return clause != nullptr ? std::optional(place_of_clause(kernel.source(), *clause)) : std::nullopt;
}

std::optional<Decision> Inspector::decision(const Step& step, const WarpView& warp) {
    if (step.kind != OpKind::branch) return std::nullopt;
    KernelSource& kernel = source_of(warp.kernel());
    const OpPlace& place = kernel.place(step.pc);
    if (!place.settles || place.clause->condition == nullptr) return std::nullopt;
    const Clause& clause = *place.clause;
    std::optional<LaneMask> held = clause.ends_do_loop ? step.taken : step.active & ~step.taken;
    if (!kernel.function(warp.kernel().info[step.pc].function).variables)
        held = lanes_where_it_holds(kernel, step, warp, *clause.condition);
    if (!held) return std::nullopt;
    const auto [known, added] = state_->decisions.try_emplace(&clause);
    if (added) {
        const SourceRange range = kernel.source().range_of(clause.condition->first, clause.condition->last);
        known->second = {kernel.source().text_of(range), {clause.kind, range}};
    }
    return Decision{known->second.condition, known->second.place, *held, step.active & ~*held};
}

std::optional<SourceRange> Inspector::access_range(const Step& step, const WarpView& warp, u32 lane) {
    KernelSource& kernel = source_of(warp.kernel());
    const std::optional<LaneAccess> access = lane_access(step, warp, lane);
    std::optional<ClausePoint> point = access ? kernel.locate(warp) : std::nullopt;
    if (!point) return std::nullopt;
    const Array* hit = access->region ? &array(warp, *access->region, access->address) : nullptr;
    choose_clause(kernel.source(), *point, warp, lane, *access, hit);
    ClauseEvaluation evaluation(kernel.source(), *point, step.position);
    evaluation.evaluate(warp, *point, lane);
    const AccessSite* site = evaluation.note_access(*access, hit, !point->in_call);
    if (site == nullptr) return std::nullopt;
    return kernel.source().range_of(site->expression->first, site->expression->last);
}

std::vector<ThreadLabel> Inspector::labels(const Launch& launch, ThreadId thread) {
    KernelSource& kernel = source_of(*launch.kernel);
    SourceBindings bindings(kernel.source(), kernel.function(0).context, launch, thread);
    std::vector<ThreadLabel> found;
    for (const Declaration* variable : kernel.labels(launch))
        if (const std::optional<u64> bits = bindings.initial_value(*variable).bits)
            found.push_back({std::string(variable->name), static_cast<s64>(*bits)});
    return found;
}

std::vector<ThreadLabel> Inspector::labels(const WarpView& warp, u32 lane) {
    std::vector<ThreadLabel> found = labels(warp.launch(), warp.thread(lane));
    KernelSource& kernel = source_of(warp.kernel());
    const std::vector<const Declaration*>& chosen = kernel.labels(warp.launch());
    std::optional<VariablePlaces>& places = kernel.function(0).variables;
    if (!places || found.size() != chosen.size()) return found;
    const StackFrame frame = warp.stack().back();
    const LanePoint point{warp, frame, lane, instruction_after(warp, frame)};
    for (std::size_t i = 0; i < chosen.size(); ++i) {
        // Another loop may declare the name again.
        const ptx::DebugVariable* variable = places->find(chosen[i]->name, 0, 0, point.instruction);
        if (variable == nullptr || !variable->type->is_integer() ||
            !places->debug().scopes[variable->scope].holds(point.instruction))
            variable = places->find(chosen[i]->name, kernel.source().line_of(*chosen[i]), 0, point.instruction);
        const std::optional<u64> bits = variable != nullptr ? places->read(*variable, point).bits : std::nullopt;
        if (bits) found[i].value = static_cast<s64>(*bits);
    }
    return found;
}

}  // namespace warpchalk::inspect
