#include "sim/decode/conditions.hpp"

#include <algorithm>
#include <set>

#include "sim/machine/branch_counts.hpp"
#include "sim/source/excerpt.hpp"

namespace warpchalk {
namespace {

bool is_users_test(const OpInfo& info) {
    return info.kind == OpKind::branch && info.instruction->guard && info.instruction->opcode == "bra" &&
           !info.in_library;
}

bool is_copy(const OpInfo& info) {
    return info.operation == Operation::move && info.reads.size() == 1;
}

std::ptrdiff_t count_in(const inspect::Excerpt& code, std::string_view words) {
    return std::ranges::count_if(code.tokens(),
                                 [&](const inspect::Token& token) { return inspect::is_among(token.text, words); });
}

// It sets the truth value that it has found, and jumps to where that is taken up.
bool cuts_short(const Kernel& kernel, const FlowGraph::Node& node) {
    for (Pc joining = kernel.info[node.end - 1].targets[0]; is_copy(kernel.info[joining]); ++joining) {
        if (kernel.info[joining].type != ptx::Type::pred) continue;
        for (Pc pc = node.begin; pc < node.end; ++pc)
            if (kernel.info[pc].writes == kernel.info[joining].reads) return true;
    }
    return false;
}

// It is a `?:` whose value the next branch of its line tests.
bool chooses_for_a_test(const Kernel& kernel, const OpInfo& branch, const inspect::SourceReader& source) {
    if (branch.rejoin == no_pc || !source.at(branch.where).has("?")) return false;
    Pc pc = branch.rejoin;
    if (!is_copy(kernel.info[pc])) return false;
    std::set<Slot> derived{kernel.info[pc].reads[0]};
    const auto reads_derived = [&] {
        return std::ranges::any_of(kernel.info[pc].reads, [&](Slot slot) { return derived.contains(slot); });
    };
    for (; kernel.info[pc].kind < OpKind::branch; ++pc)
        if (reads_derived()) derived.insert(kernel.info[pc].writes.begin(), kernel.info[pc].writes.end());
    return is_users_test(kernel.info[pc]) && kernel.info[pc].line_id == branch.line_id && reads_derived();
}

// Each `&&` and `||` adds a branch to a condition, and each `?:` one for either side.
std::size_t branches_added_by(const inspect::Excerpt& code) {
    return static_cast<std::size_t>(2 * count_in(code, " ? ") + count_in(code, " && || and or "));
}

// `bool inside = a && b;`, whose branches the optimiser joins to those of the `if` that tests it.
bool only_names_a_truth(const inspect::Excerpt& code) {
    return code[code[0].text == "const" ? 1 : 0].text == "bool" && count_in(code, " ; ") == 1;
}

class ConditionFinder {
public:
    ConditionFinder(const FlowGraph& graph, Kernel& kernel)
        : graph_(graph), kernel_(kernel), predecessors_(graph.nodes.size()), claimed_(graph.nodes.size()) {
        for (u32 node = 0; node < graph.nodes.size(); ++node) {
            if (only_jumps(node)) continue;
            for (const u32 next : graph.nodes[node].successors) predecessors_[past_jumps(next)].push_back(node);
        }
    }

    void count_all() {
        for (u32 node = 0; node < graph_.nodes.size(); ++node) {
            if (!is_free_test(node)) continue;
            Condition whole;
            for (Condition growing{{node}, {}}; grow(growing);)
                if (outcomes_of(growing).size() == 2) whole = growing;
            if (!whole.later.empty()) count_as_one(whole);
        }
    }

private:
    // Nodes. The test of a loop has two beginnings: before the first trip, and after each.
    struct Condition {
        std::vector<u32> beginnings;
        std::vector<u32> later;

        std::vector<u32> all() const {
            std::vector<u32> nodes = beginnings;
            nodes.insert(nodes.end(), later.begin(), later.end());
            return nodes;
        }
    };

    const OpInfo& branch_of(u32 node) const { return kernel_.info[graph_.nodes[node].end - 1]; }
    bool is_free_test(u32 node) const { return !claimed_[node] && is_users_test(branch_of(node)); }
    bool only_jumps(u32 node) const {
        const FlowGraph::Node& code = graph_.nodes[node];
        return code.end - code.begin == 1 && branch_of(node).kind == OpKind::branch && code.successors.size() == 1;
    }
    u32 past_jumps(u32 node) const {
        constexpr u32 most_jumps = 8;  // An empty loop is a ring of them.
        for (u32 jumps = 0; jumps < most_jumps && only_jumps(node); ++jumps) node = graph_.nodes[node].successors[0];
        return node;
    }

    // How many may follow the first, by the lines of these branches; none unless parentheses hold the lines together.
    std::size_t most_later_branches(const std::vector<u32>& nodes) const {
        const auto [first, last] = std::ranges::minmax(nodes, {}, [&](u32 node) { return branch_of(node).where; });
        SourceLine where = branch_of(first).where;
        const SourceLine& end = branch_of(last).where;
        if (where.line != end.line && only_names_a_truth(source_.at(where)))
            return branches_added_by(source_.at(where)) + branches_added_by(source_.at(end));
        std::size_t added = 0;
        std::ptrdiff_t open = 0;
        for (; where.file == end.file; ++where.line) {
            const inspect::Excerpt code = source_.at(where);
            added += branches_added_by(code);
            if (where.line == end.line) return added;
            open += count_in(code, " ( ") - count_in(code, " ) ");
            if (open <= 0) break;
        }
        return 0;
    }

    std::vector<u32> outcomes_of(const Condition& condition) const {
        std::vector<u32> outcomes;
        for (const u32 node : condition.all()) {
            for (const u32 successor : graph_.nodes[node].successors) {
                const u32 next = past_jumps(successor);
                if (std::ranges::count(condition.later, next) + std::ranges::count(outcomes, next) == 0)
                    outcomes.push_back(next);
            }
        }
        return outcomes;
    }

    // Adds a branch that only the condition leads to or, failing that, one that it shares with another beginning.
    bool grow(Condition& condition) const {
        const std::vector<u32> members = condition.all();
        std::optional<Condition> best;
        for (const u32 next : outcomes_of(condition)) {
            if (next == 0 || !is_free_test(next) || std::ranges::count(members, next) != 0) continue;
            Condition larger = condition;
            larger.later.push_back(next);
            for (const u32 before : predecessors_[next])
                if (std::ranges::count(members, before) == 0) larger.beginnings.push_back(before);
            const auto can_begin = [&](u32 node) { return node != next && is_free_test(node); };
            if (!std::ranges::all_of(larger.beginnings, can_begin)) continue;
            if (larger.later.size() > most_later_branches(larger.all())) continue;
            if (!best || larger.beginnings.size() < best->beginnings.size()) best = std::move(larger);
        }
        if (best) condition = std::move(*best);
        return best.has_value();
    }

    void count_as_one(const Condition& condition) {
        const std::vector<u32> outcomes = outcomes_of(condition);
        for (const u32 node : condition.all()) {
            const auto outcome = [&](std::size_t way) -> std::optional<u32> {
                const auto found = std::ranges::find(outcomes, past_jumps(graph_.nodes[node].successors[way]));
                if (found == outcomes.end()) return std::nullopt;
                return static_cast<u32>(found - outcomes.begin());
            };
            count_as_part(kernel_.ops[graph_.nodes[node].end - 1],
                          {.condition = conditions_,
                           .counter = branch_of(condition.beginnings.front()).counter,
                           .begins = std::ranges::count(condition.beginnings, node) != 0,
                           .if_taken = outcome(1),
                           .if_not_taken = outcome(0)});
            claimed_[node] = true;
        }
        ++conditions_;
    }

    const FlowGraph& graph_;
    Kernel& kernel_;
    inspect::SourceReader source_{kernel_.program->sources()};
    std::vector<std::vector<u32>> predecessors_;
    std::vector<bool> claimed_;
    u32 conditions_ = 0;
};

}  // namespace

void count_conditions_as_written(const FlowGraph& graph, Kernel& kernel) {
    const inspect::SourceReader source(kernel.program->sources());
    for (const FlowGraph::Node& node : graph.nodes) {
        const OpInfo& last = kernel.info[node.end - 1];
        if (is_users_test(last) && (cuts_short(kernel, node) || chooses_for_a_test(kernel, last, source)))
            leave_uncounted(kernel.ops[node.end - 1]);
    }
}

void count_optimised_conditions(const FlowGraph& graph, Kernel& kernel) {
    ConditionFinder(graph, kernel).count_all();
}

}  // namespace warpchalk
