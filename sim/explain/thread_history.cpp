#include "sim/explain/thread_history.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "sim/explain/substitution.hpp"
#include "sim/model/machine.hpp"

namespace warpchalk::inspect {
namespace {

constexpr std::size_t history_entries_kept = 1000;

template <class Entry>
void append_bounded(std::vector<Entry>& entries, Entry entry) {
    if (entries.size() == 2 * history_entries_kept)
        entries.erase(entries.begin(), entries.begin() + history_entries_kept);
    entries.push_back(std::move(entry));
}

}  // namespace

struct ThreadHistory::State {
    using EvaluationPointer = std::shared_ptr<ClauseEvaluation>;

    // A clause that the thread has begun, and may have left for a call.
    struct Open {
        std::pair<u32, u32> depth;  // In calls, and then in inlined ones.
        EvaluationPointer evaluation;
        bool repeats = false;  // The thread has jumped back since.
    };

    Inspector& inspector;
    u32 launch;
    ThreadId thread;
    ProgramSource* source = nullptr;
    std::vector<Open> open;
    std::vector<EvaluationPointer> evaluations;
    std::map<const Declaration*, EvaluationPointer> definitions;  // The latest of each.
    std::map<const Clause*, EvaluationPointer> latest;
    std::set<const Clause*> since_jump;  // The optimiser interleaves clauses, so the thread comes back to these.
    std::vector<ThreadAccess> accesses;
    std::optional<std::pair<EvaluationPointer, AccessSite>> latest_site;  // It is worded only on request.

    EvaluationPointer begin_clause(const Step& step, const WarpView& warp, const ClausePoint& point, u32 lane) {
        EvaluationPointer& evaluation = latest[point.place->clause];
        if (!point.function->variables && !since_jump.insert(point.place->clause).second) return evaluation;
        evaluation = std::make_shared<ClauseEvaluation>(*source, point, step.position);
        evaluation->evaluate(warp, point, lane);
        for (const Evaluated& part : evaluation->trace())
            if (const Declaration* variable = assigned_variable(*part.expression)) definitions[variable] = evaluation;
        append_bounded(evaluations, evaluation);
        return evaluation;
    }

    // Null between clauses.
    ClauseEvaluation* evaluation_for(const Step& step, const WarpView& warp, const ClausePoint& point, u32 lane) {
        const std::pair depth(point.call_depth, point.place->inline_depth);
        const bool works = point.place->works;
        while (!open.empty() && open.back().depth > depth) open.pop_back();
        const bool same_depth = !open.empty() && open.back().depth == depth;
        if (same_depth && !open.back().repeats && open.back().evaluation->is_at(*point.place))
            return open.back().evaluation.get();
        if (!works) return nullptr;
        if (same_depth) open.pop_back();
        open.push_back({depth, begin_clause(step, warp, point, lane)});
        return open.back().evaluation.get();
    }

    void note_access(const Step& step, const WarpView& warp, u32 lane, const LaneAccess& access, const Array* array,
                     ClauseEvaluation* evaluation, const ClausePoint* point) {
        const bool faulted = has_lane(step.access->faulted, lane);
        const auto bytes =
            std::span<const std::byte>(step.access->values[lane]).first(std::min(access.width, StepAccess::max_width));
        if (evaluation != nullptr && access.kind == AccessKind::load && !faulted &&
            evaluation->note_load(access.address, bytes))
            evaluation->evaluate(warp, *point, lane);

        const Space space = access.region ? access.region->space : step.access->space;
        const bool to_array =
            array != nullptr && !array->name.empty() && !array->scalar && access.address - array->begin < array->bytes;
        if ((space == Space::local || space == Space::param) && !faulted && !to_array) return;
        ThreadAccess made{access.kind, space, access.address, access.width};
        made.element = array != nullptr ? element_name(*array, access.address, access.width)
                                        : "address " + value_text({.size = 8, .kind = ElementType::Kind::pointer},
                                                                  std::as_bytes(std::span(&access.address, 1)));
        if (!faulted && array != nullptr) made.value = value_text(*array, access.address, bytes);
        if (!made.value.empty() && access.width > bytes.size()) made.value += " ...";
        made.faulted = faulted;
        made.position = step.position;
        latest_site.reset();
        if (const AccessSite* site =
                evaluation != nullptr ? evaluation->note_access(access, array, !point->in_call) : nullptr)
            latest_site.emplace(open.back().evaluation, *site);
        append_bounded(accesses, std::move(made));
    }

    void note_branch(const Step& step, const WarpView& warp, u32 lane, ClauseEvaluation* evaluation) {
        if (const std::optional<Decision> decision =
                evaluation != nullptr ? inspector.decision(step, warp) : std::nullopt)
            evaluation->note_outcome(has_lane(decision->held, lane));
        const OpInfo& info = warp.kernel().info[step.pc];
        const bool jumped = !step.conditional || has_lane(step.taken, lane);
        if (!jumped || info.targets.empty() || info.targets[0] > step.pc || !info.where.known() || open.empty()) return;
        open.back().repeats = true;
        since_jump.clear();
    }

    std::vector<Explained> explained_now() const {
        return open.empty() ? std::vector<Explained>{} : explain(*source, *open.back().evaluation);
    }

    void add_conditions(std::vector<Explained>& found) const {
        for (const Open& outer : open) {
            const std::vector<Clause>& clauses = outer.evaluation->function().clauses;
            for (u32 under = outer.evaluation->clause().under; under != no_clause; under = clauses[under].under) {
                const auto evaluation = latest.find(&clauses[under]);
                if (evaluation != latest.end() && clauses[under].condition != nullptr)
                    found.push_back(explain(*source, *evaluation->second).back());
            }
        }
    }

    void add_definitions(std::vector<const Declaration*> wanted, std::vector<Explained>& found) const {
        std::set<const Declaration*> done;
        while (!wanted.empty()) {
            const auto evaluation = definitions.find(wanted.back());
            wanted.pop_back();
            if (evaluation == definitions.end() || evaluation->second == open.back().evaluation ||
                !done.insert(evaluation->first).second)
                continue;
            const std::vector<Explained> explained = explain(*source, *evaluation->second);
            const auto last = std::find_if(explained.rbegin(), explained.rend(),
                                           [&](const Explained& one) { return one.defines == evaluation->first; });
            if (last == explained.rend()) continue;
            wanted.insert(wanted.end(), last->uses.begin(), last->uses.end());
            found.push_back(*last);
        }
    }
};

ThreadHistory::ThreadHistory(Inspector& inspector, u32 launch, ThreadId thread)
    : state_(std::make_unique<State>(inspector, launch, thread)) {}
ThreadHistory::~ThreadHistory() = default;
ThreadHistory::ThreadHistory(ThreadHistory&&) noexcept = default;
ThreadHistory& ThreadHistory::operator=(ThreadHistory&&) noexcept = default;

bool ThreadHistory::feed(const Step& step, const WarpView& warp) {
    State& state = *state_;
    if (step.name.launch != state.launch || step.name.block != state.thread.block) return false;
    const u32 warp_size = step.launch->machine().warp_size;
    const u32 lane = state.thread.thread % warp_size;
    if (step.name.warp != state.thread.thread / warp_size || !has_lane(step.active, lane)) return false;
    // By now the frames of a call or a return have changed.
    if (step.kind == OpKind::call || step.kind == OpKind::ret || step.kind == OpKind::exit) return true;
    KernelSource& kernel = state.inspector.source_of(warp.kernel());
    state.source = &kernel.source();
    std::optional<ClausePoint> point = kernel.locate(warp);
    const std::optional<LaneAccess> access = lane_access(step, warp, lane);
    const Array* array =
        access && access->region ? &state.inspector.array(warp, *access->region, access->address) : nullptr;
    if (point && access) choose_clause(*state.source, *point, warp, lane, *access, array);
    ClauseEvaluation* evaluation = point ? state.evaluation_for(step, warp, *point, lane) : nullptr;
    if (access) state.note_access(step, warp, lane, *access, array, evaluation, point ? &*point : nullptr);
    if (evaluation != nullptr && point->place->finished && !point->in_call)
        evaluation->note_results(warp, *point, lane);
    if (step.kind == OpKind::branch) state.note_branch(step, warp, lane, evaluation);
    return true;
}

std::vector<Explanation> ThreadHistory::current() const {
    std::vector<Explanation> found;
    for (Explained& explained : state_->explained_now()) found.push_back(std::move(explained.explanation));
    return found;
}

std::vector<Explanation> ThreadHistory::background() const {
    std::vector<Explained> explained;
    state_->add_conditions(explained);
    std::vector<const Declaration*> wanted;
    for (const std::vector<Explained>& list : {explained, state_->explained_now()})
        for (const Explained& one : list) wanted.insert(wanted.end(), one.uses.begin(), one.uses.end());
    state_->add_definitions(std::move(wanted), explained);
    std::vector<Explanation> found;
    found.reserve(explained.size());
    for (Explained& one : explained) found.push_back(std::move(one.explanation));
    std::ranges::sort(
        found, {}, [](const Explanation& one) { return std::tuple(one.position, one.range.line, one.range.column); });
    return found;
}

std::vector<Explanation> ThreadHistory::explanations() const {
    std::vector<Explanation> found;
    for (const State::EvaluationPointer& evaluation : state_->evaluations)
        for (Explained& explained : explain(*state_->source, *evaluation))
            found.push_back(std::move(explained.explanation));
    return found;
}

const std::vector<ThreadAccess>& ThreadHistory::accesses() const {
    return state_->accesses;
}

std::optional<Explanation> ThreadHistory::latest_subscript() const {
    if (!state_->latest_site) return std::nullopt;
    const auto& [evaluation, site] = *state_->latest_site;
    return explain_access(*state_->source, *evaluation, site);
}

}  // namespace warpchalk::inspect
