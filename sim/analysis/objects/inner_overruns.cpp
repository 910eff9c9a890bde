// An index that leaves its row, its field or its local variable, and lands in a neighbour that memory cannot tell
// apart.
#include <fmt/format.h>

#include <algorithm>

#include "sim/analysis/common/array_words.hpp"
#include "sim/analysis/common/occurrence.hpp"
#include "sim/analysis/objects/each_kernel.hpp"
#include "sim/analysis/objects/subscripts.hpp"

namespace warpchalk {
namespace {

constexpr std::size_t most_related_overruns = 3;

// The accesses of one line that leave one kind of array.
struct InnerOverrun {
    const ptx::SourceType* array = nullptr;
    std::string_view variable;
    Occurrence occurrence;
    std::string action;  // "reads tile[0][8], but tile[0] has 8 ints."
    bool is_row = false;
    bool of_first_row = false;     // The source names row 0.
    std::optional<Region> region;  // With `address` and `width`: where the first one lands, if that is known.
    Address address = 0;
    u32 width = 0;
    SourceLine declared_at;
    Range indices;
    ThreadSet threads;
};

std::string elements_text(const ptx::SourceType& array) {
    if (array.size == 0) return counted(array.count, "element");
    inspect::Array described{.bytes = array.size};
    described.element = inspect::element_type(inspect::innermost(array, described.extents));
    if (described.extents.size() == 1) described.extents.clear();
    return inspect::size_text(described);
}

std::string inner_overrun_advice(const InnerOverrun& overrun, std::span<const u64> extents) {
    const auto count = static_cast<s64>(std::max<u64>(overrun.array->count, 1));
    const auto [lowest, highest] = overrun.indices;
    const std::string rule = fmt::format("This index must be from 0 to {}. ", count - 1);
    const std::string_view room = overrun.is_row ? "give each row room for it" : "make the array longer";
    if (lowest < 0)
        return rule + fmt::format(
                          "If it reaches for a neighbour, test for the edge first, or {} and shift the indices.", room);
    if (highest == count)
        return rule + fmt::format(
                          "It is one too far: look for `<=` in place of `<`, or for a neighbour at the edge. "
                          "Test for that, or {}.",
                          room);
    if (overrun.is_row && overrun.of_first_row)
        return rule + fmt::format("To go through all of {0} with one index, use a pointer to its first element.",
                                  overrun.variable);
    if (overrun.is_row && extents.size() == 2 && std::cmp_less(highest, extents[0]))
        return rule + "It would fit the number of rows, so the two subscripts or the two sizes may be swapped.";
    return rule + fmt::format("Test it first, or {}.", room);
}

class InnerOverruns final : public Observer {
public:
    InnerOverruns(const Launch& launch, const GlobalMemory& memory, Subscripts& subscripts)
        : Observer(accesses | faults), launch_(launch), memory_(memory), subscripts_(subscripts) {
        follow_anyway(subscripts.passings());
    }

    void on_access(const WarpView& warp, const WarpAccess& access) override {
        if (const SubscriptChain* chain = subscripts_.at(launch_, warp.pc())) {
            check(warp, *chain, access.lanes, &access);
        } else if (access.region.space == Space::local) {
            check_variable(warp, access);
        }
    }

    void on_executed(const WarpView& warp, const Executed& executed) override {
        if (const SubscriptChain* chain = subscripts_.at(launch_, warp.pc()))
            check(warp, *chain, executed.enabled, nullptr);
    }

    void on_fault(const WarpView& /*warp*/, const MemoryFault& fault) override {
        memory_refused_ =
            memory_refused_ || fault.kind == FaultKind::out_of_bounds || fault.kind == FaultKind::unmapped;
    }

    void report(Findings& findings) const {
        using enum FindingKind;
        // The last row has no neighbour, and that finding knows more causes.
        if (memory_refused_) return;
        std::vector<InnerOverrun> left = overruns_;
        std::erase_if(
            left, [&](const InnerOverrun& one) { return findings.is_silenced(out_of_bounds, one.occurrence.where); });
        while (!left.empty()) {
            const auto others = std::stable_partition(left.begin() + 1, left.end(), [&](const InnerOverrun& later) {
                return later.variable == left[0].variable || left[0].threads.includes(later.threads);
            });
            const Finding bare = finding_about(out_of_bounds, launch_, left[0].occurrence, {});
            findings.add(findings.needs_words(bare) ? worded({left.begin(), others}) : bare,
                         {race, uninitialized, assertion, arithmetic});
            left.erase(left.begin(), others);
        }
    }

private:
    static s64 index_of(const Subscript& subscript, const WarpView& warp, const StackFrame& frame, u32 lane) {
        if (!subscript.reg) return subscript.constant;
        return static_cast<s64>(warp.read_register(frame, *subscript.reg, lane).value_or(0)) /
               static_cast<s64>(subscript.stride);
    }

    void check(const WarpView& warp, const SubscriptChain& chain, LaneMask lanes, const WarpAccess* access) {
        const StackFrame frame = warp.innermost();
        for (const Subscript& subscript : chain.subscripts) {
            if (subscript.array == nullptr) continue;
            const u64 bytes = subscript.array->count * subscript.stride;
            const auto offsets = subscript.reg ? warp.register_cells(frame, *subscript.reg) : std::nullopt;
            for (const u32 lane : Lanes{lanes}) {
                if (subscript.reg && (offsets ? (*offsets)[lane] : 0) < bytes) continue;
                InnerOverrun& overrun =
                    note(warp, lane, *subscript.array, index_of(subscript, warp, frame, lane), access);
                if (overrun.action.empty()) describe(overrun, chain, subscript, warp, lane, access);
            }
        }
    }

    // Variables whose address is never taken, and padding, share the bounds of the variable before them.
    void check_variable(const WarpView& warp, const WarpAccess& access) {
        const std::vector<LocalArray>& arrays = launch_.kernel->local_arrays;
        const u32 id = access.region.id;
        const bool is_part =
            id != 0 && arrays[id - 1].function == arrays[id].function && arrays[id - 1].symbol == arrays[id].symbol;
        const LocalVariable* variable = is_part ? subscripts_.locals().at(access.region, access.region.begin) : nullptr;
        if (variable == nullptr || variable->offset() != arrays[id].offset_in_symbol) return;
        const ptx::SourceType& type = *variable->debug->type;
        if (type.kind != ptx::SourceType::Kind::array) return;
        for (const u32 lane : Lanes{access.lanes}) {
            const u64 offset = access.address(lane) - access.region.begin;
            if (offset < type.size) continue;
            const auto index = static_cast<s64>(offset / std::max<u64>(type.target->size, 1));
            InnerOverrun& overrun = note(warp, lane, type, index, nullptr);
            if (!overrun.action.empty()) continue;
            overrun.variable = variable->debug->name;
            overrun.declared_at = variable->declared_at;
            overrun.action = fmt::format("{} {}, but {} has {}.", verb_of(access.kind),
                                         inspect::element_name(variable->as_array(), offset, access.width),
                                         overrun.variable, elements_text(type));
        }
    }

    InnerOverrun& note(const WarpView& warp, u32 lane, const ptx::SourceType& array, s64 index,
                       const WarpAccess* access) {
        auto overrun = std::ranges::find_if(overruns_, [&](const InnerOverrun& known) {
            return known.array == &array && known.occurrence.where.line == warp.where().line;
        });
        if (overrun == overruns_.end()) {
            overrun = overruns_.insert(
                overrun, {.array = &array, .occurrence = Occurrence::at(warp, lane), .indices = {index, index}});
            if (access != nullptr) {
                overrun->region = access->region;
                overrun->address = access->address(lane);
                overrun->width = access->width;
            }
        }
        overrun->indices = {std::min(overrun->indices.first, index), std::max(overrun->indices.last, index)};
        overrun->threads.add(warp, lane_bit(lane));
        return *overrun;
    }

    void describe(InnerOverrun& overrun, const SubscriptChain& chain, const Subscript& faulty, const WarpView& warp,
                  u32 lane, const WarpAccess* access) const {
        const StackFrame frame = warp.innermost();
        std::string element;
        std::string array;
        for (const Subscript& subscript : chain.subscripts) {
            element += subscript.before;
            if (&subscript == &faulty) array = element;
            element += fmt::format("[{}]", index_of(subscript, warp, frame, lane));
        }
        overrun.variable = chain.variable;
        overrun.is_row = faulty.before.empty();
        overrun.of_first_row = overrun.is_row && !(&faulty)[-1].reg && (&faulty)[-1].constant == 0;
        overrun.action =
            fmt::format("{} {}{}, but {}{} has {}.", access != nullptr ? verb_of(access->kind) : "uses", element,
                        chain.after, overrun.is_row ? "the row " : "", array, elements_text(*faulty.array));
        for (const LocalVariable& variable : subscripts_.locals().of(frame.function))
            if (variable.is_in_memory() && variable.debug->name == chain.variable)
                overrun.declared_at = variable.declared_at;
    }

    Finding worded(std::span<const InnerOverrun> bug) const {
        const InnerOverrun& first = bug.front();
        Finding finding =
            finding_about(FindingKind::out_of_bounds, launch_, first.occurrence, first.threads, first.action);
        inspect::Array array{
            .name = std::string(first.variable), .space = Space::local, .declared_at = first.declared_at};
        if (first.region) {
            inspect::Array whole = array_in(launch_, *first.region, memory_);
            if (!whole.name.empty() && whole.element.size != 0 && first.address - whole.begin < whole.bytes) {
                finding.details.push_back(fmt::format("That is where {} lies, so a GPU notices nothing.",
                                                      inspect::element_name(whole, first.address, first.width)));
                array = std::move(whole);
            }
        }
        if (first.indices.first != first.indices.last)
            finding.details.push_back(fmt::format("The indices that lie outside it run from {} to {}.",
                                                  first.indices.first, first.indices.last));
        if (array.space != Space::global) add_allocation_site(finding, array);
        for (const InnerOverrun& later : bug.subspan(1, std::min(bug.size() - 1, most_related_overruns)))
            finding.related.push_back(
                {later.occurrence.where,
                 fmt::format("likewise, {} {}", thread_text(launch_, later.occurrence.thread), later.action),
                 later.occurrence.step, later.occurrence.thread, later.occurrence.callers});
        finding.advice = inner_overrun_advice(first, array.extents);
        return finding;
    }

    const Launch& launch_;
    const GlobalMemory& memory_;
    Subscripts& subscripts_;
    std::vector<InnerOverrun> overruns_;  // In the order in which they first happened.
    bool memory_refused_ = false;
};

}  // namespace

std::unique_ptr<Analysis> make_inner_overruns(const GlobalMemory& memory) {
    return std::make_unique<EachKernel<InnerOverruns, Subscripts>>(memory);
}

}  // namespace warpchalk
