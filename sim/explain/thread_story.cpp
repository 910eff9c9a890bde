#include "sim/explain/thread_story.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "sim/explain/telling.hpp"
#include "sim/model/machine.hpp"

namespace warpchalk::inspect {
namespace {

constexpr std::size_t story_entries_kept = 1000;

template <class Entry>
void add_to_story(std::vector<Entry>& entries, Entry entry) {
    if (entries.size() == 2 * story_entries_kept) entries.erase(entries.begin(), entries.begin() + story_entries_kept);
    entries.push_back(std::move(entry));
}

ThreadAccess::Kind thread_access_kind(AccessKind kind) {
    if (kind == AccessKind::atomic) return ThreadAccess::Kind::atomic;
    return kind == AccessKind::load ? ThreadAccess::Kind::read : ThreadAccess::Kind::write;
}

}  // namespace

struct ThreadStory::State {
    using VisitPointer = std::shared_ptr<Visit>;

    // A clause that the thread has begun, and may have left for a call.
    struct Open {
        std::pair<u32, u32> depth;  // In calls, and then in inlined ones.
        VisitPointer visit;
        bool repeats = false;  // The thread has jumped back since.
    };

    Inspector& inspector;
    u32 launch;
    ThreadId thread;
    ProgramSource* source = nullptr;
    std::vector<Open> open;
    std::vector<VisitPointer> visits;
    std::map<const Declaration*, VisitPointer> definitions;  // The latest of each.
    std::map<const Clause*, VisitPointer> latest;
    std::set<const Clause*> since_jump;  // The optimiser interleaves clauses, so the thread comes back to these.
    std::vector<ThreadAccess> accesses;

    VisitPointer begin_visit(const Step& step, const WarpView& warp, const ClausePoint& point, u32 lane) {
        VisitPointer& visit = latest[point.place->clause];
        if (!point.function->variables && !since_jump.insert(point.place->clause).second) return visit;
        visit = std::make_shared<Visit>(*source, point, step.position);
        visit->evaluate(warp, point, lane);
        for (const Evaluated& worked : visit->trace())
            if (const Declaration* variable = assigned_variable(*worked.expression)) definitions[variable] = visit;
        add_to_story(visits, visit);
        return visit;
    }

    // Null between clauses.
    Visit* visit_for(const Step& step, const WarpView& warp, const ClausePoint& point, u32 lane) {
        const std::pair depth(point.call_depth, point.place->inline_depth);
        const bool works = point.place->works;
        while (!open.empty() && open.back().depth > depth) open.pop_back();
        const bool same_depth = !open.empty() && open.back().depth == depth;
        if (same_depth && !open.back().repeats && open.back().visit->is_at(*point.place))
            return open.back().visit.get();
        if (!works) return nullptr;
        if (same_depth) open.pop_back();
        open.push_back({depth, begin_visit(step, warp, point, lane)});
        return open.back().visit.get();
    }

    void note_access(const Step& step, const WarpView& warp, u32 lane, const LaneAccess& access, const Array* array,
                     Visit* visit, const ClausePoint* point) {
        const bool faulted = has_lane(step.access->faulted, lane);
        const auto bytes =
            std::span<const std::byte>(step.access->values[lane]).first(std::min(access.width, StepAccess::max_width));
        if (visit != nullptr && access.kind == AccessKind::load && !faulted && visit->note_load(access.address, bytes))
            visit->evaluate(warp, *point, lane);

        const Space space = access.region ? access.region->space : step.access->space;
        const bool to_array =
            array != nullptr && !array->name.empty() && !array->scalar && access.address - array->begin < array->bytes;
        if ((space == Space::local || space == Space::param) && !faulted && !to_array) return;
        ThreadAccess told{thread_access_kind(access.kind), space, access.address, access.width};
        told.element = array != nullptr ? element_name(*array, access.address, access.width)
                                        : "address " + value_text({.size = 8, .kind = ElementType::Kind::pointer},
                                                                  std::as_bytes(std::span(&access.address, 1)));
        if (!faulted && array != nullptr) told.value = value_text(*array, access.address, bytes);
        told.faulted = faulted;
        told.position = step.position;
        if (const Site* site = visit != nullptr ? visit->note_access(access, array, !point->in_call) : nullptr)
            told.subscript = tell_site(*source, *visit, *site);
        add_to_story(accesses, std::move(told));
    }

    void note_branch(const Step& step, const WarpView& warp, u32 lane, Visit* visit) {
        if (const std::optional<Decision> decision = visit != nullptr ? inspector.decision(step, warp) : std::nullopt)
            visit->note_outcome(has_lane(decision->held, lane));
        const OpInfo& info = warp.kernel().info[step.pc];
        const bool jumped = !step.conditional || has_lane(step.taken, lane);
        if (!jumped || info.targets.empty() || info.targets[0] > step.pc || !info.where.known() || open.empty()) return;
        open.back().repeats = true;
        since_jump.clear();
    }

    std::vector<Told> told_now() const {
        return open.empty() ? std::vector<Told>{} : tell(*source, *open.back().visit);
    }

    void add_conditions(std::vector<Told>& found) const {
        for (const Open& outer : open) {
            const std::vector<Clause>& clauses = outer.visit->function().clauses;
            for (u32 under = outer.visit->clause().under; under != no_clause; under = clauses[under].under) {
                const auto visit = latest.find(&clauses[under]);
                if (visit != latest.end() && clauses[under].condition != nullptr)
                    found.push_back(tell(*source, *visit->second).back());
            }
        }
    }

    void add_definitions(std::vector<const Declaration*> wanted, std::vector<Told>& found) const {
        std::set<const Declaration*> done;
        while (!wanted.empty()) {
            const auto visit = definitions.find(wanted.back());
            wanted.pop_back();
            if (visit == definitions.end() || visit->second == open.back().visit || !done.insert(visit->first).second)
                continue;
            const std::vector<Told> told = tell(*source, *visit->second);
            const auto last =
                std::find_if(told.rbegin(), told.rend(), [&](const Told& one) { return one.defines == visit->first; });
            if (last == told.rend()) continue;
            wanted.insert(wanted.end(), last->uses.begin(), last->uses.end());
            found.push_back(*last);
        }
    }
};

ThreadStory::ThreadStory(Inspector& inspector, u32 launch, ThreadId thread)
    : state_(std::make_unique<State>(inspector, launch, thread)) {}
ThreadStory::~ThreadStory() = default;
ThreadStory::ThreadStory(ThreadStory&&) noexcept = default;
ThreadStory& ThreadStory::operator=(ThreadStory&&) noexcept = default;

bool ThreadStory::feed(const Step& step, const WarpView& warp) {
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
    const Array* array = access && access->region ? &state.inspector.array(warp, *access->region) : nullptr;
    if (point && access) settle_rivals(*state.source, *point, warp, lane, *access, array);
    Visit* visit = point ? state.visit_for(step, warp, *point, lane) : nullptr;
    if (access) state.note_access(step, warp, lane, *access, array, visit, point ? &*point : nullptr);
    if (visit != nullptr && point->place->finished && !point->in_call) visit->note_results(warp, *point, lane);
    if (step.kind == OpKind::branch) state.note_branch(step, warp, lane, visit);
    return true;
}

std::vector<Explanation> ThreadStory::current() const {
    std::vector<Explanation> found;
    for (Told& told : state_->told_now()) found.push_back(std::move(told.explanation));
    return found;
}

std::vector<Explanation> ThreadStory::background() const {
    std::vector<Told> told;
    state_->add_conditions(told);
    std::vector<const Declaration*> wanted;
    for (const std::vector<Told>& list : {told, state_->told_now()})
        for (const Told& one : list) wanted.insert(wanted.end(), one.uses.begin(), one.uses.end());
    state_->add_definitions(std::move(wanted), told);
    std::vector<Explanation> found;
    found.reserve(told.size());
    for (Told& one : told) found.push_back(std::move(one.explanation));
    std::ranges::sort(
        found, {}, [](const Explanation& one) { return std::tuple(one.position, one.range.line, one.range.column); });
    return found;
}

std::vector<Explanation> ThreadStory::history() const {
    std::vector<Explanation> found;
    for (const State::VisitPointer& visit : state_->visits)
        for (Told& told : tell(*state_->source, *visit)) found.push_back(std::move(told.explanation));
    return found;
}

const std::vector<ThreadAccess>& ThreadStory::accesses() const {
    return state_->accesses;
}

}  // namespace warpchalk::inspect
