#include "sim/origin/fold.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "sim/analysis/common/occurrence.hpp"
#include "sim/base/wording.hpp"
#include "sim/explain/inspector.hpp"
#include "sim/explain/kernel_source.hpp"
#include "sim/source/excerpt.hpp"

namespace warpchalk {
namespace {

bool is_input_cell(const TracedValue& value) {
    return value.kind == TracedValue::Kind::cell && value.sources.empty() && value.made.position == 0;
}

bool is_finite_text(const TracedValue& value) {
    return value.text.find("nan") == std::string::npos && value.text.find("inf") == std::string::npos;
}

std::string folded_name(const TracedValue& value) {
    switch (value.kind) {
        case TracedValue::Kind::cell:
            return value.array != nullptr ? inspect::array_title(*value.array) : "no array";
        case TracedValue::Kind::exchange:
            return value.name + "s";
        case TracedValue::Kind::contribution:
            return "atomic " + value.name;
        case TracedValue::Kind::index:
            return "indices";
        case TracedValue::Kind::variable:
        case TracedValue::Kind::argument:
            break;
    }
    return value.name;
}

class Folder {
public:
    Folder(Replay& replay, const Origin& origin, u32 root)
        : replay_(replay), values_(origin.values), all_(ancestry_of(origin, root)), node_of_(values_.size()) {}

    Fold fold() {
        gather();
        for (FoldedNode& node : nodes_) {
            link(node);
            count(node);
        }
        for (FoldedNode& node : nodes_) find_staging(node);
        find_bad_number();
        for (FoldedNode& node : nodes_) {
            if (node.is_input) find_missing_value(node);
            place(node);
        }
        for (FoldedNode& node : nodes_) word_clue(node);
        return {std::move(nodes_), std::ranges::any_of(all_, [&](u32 index) { return values_[index].cut_short; })};
    }

private:
    Position time_of(u32 index) const {
        return values_[index].made.position != 0 ? values_[index].made.position : values_[index].used.position;
    }

    void gather() {
        const u32 root = all_.front();
        nodes_.push_back({.name = values_[root].name, .members = {root}, .example = root});
        // Two reductions by shuffles are told apart by their lines.
        std::map<std::tuple<std::string, const inspect::Array*, bool, u32>, std::size_t> places;
        for (const u32 index : std::span(all_).subspan(1)) {
            const TracedValue& value = values_[index];
            const bool is_input = is_input_cell(value);
            const u32 line = value.kind == TracedValue::Kind::exchange ? value.where.line : 0;
            const auto [known, added] =
                places.try_emplace({folded_name(value), value.array, is_input, line}, nodes_.size());
            if (added) nodes_.push_back({.name = folded_name(value), .example = index, .is_input = is_input});
            FoldedNode& node = nodes_[known->second];
            node.members.push_back(index);
            if (time_of(index) > time_of(node.example)) node.example = index;
        }
        std::ranges::stable_sort(std::span(nodes_).subspan(1), {}, [&](const FoldedNode& node) {
            Position first = ~Position{0};
            for (const u32 member : node.members) first = std::min(first, time_of(member));
            const bool is_given = values_[node.example].maker == TracedValue::Maker::launch;
            return std::tuple(node.is_input, is_given, node.is_input ? first : ~time_of(node.example));
        });
        for (u32 node = 0; node < nodes_.size(); ++node)
            for (const u32 member : nodes_[node].members) node_of_[member] = node;
    }

    void link(FoldedNode& node) const {
        std::set<u32> sources;
        for (const u32 member : node.members)
            for (const ValueLink& source : values_[member].sources) sources.insert(node_of_[source.value]);
        node.sources.assign(sources.begin(), sources.end());
    }

    void count(FoldedNode& node) const {
        const TracedValue& example = values_[node.example];
        const inspect::Array* array = example.array;
        const u64 size = array != nullptr ? array->element_size(example.width) : 1;
        std::set<std::pair<u64, u64>> cells;
        u64 held = 0;
        for (const u32 member : node.members) {
            const TracedValue& value = values_[member];
            for (u64 at = 0; array != nullptr && at < value.width; at += size, ++held)
                cells.emplace(value.block, (value.address + at - array->begin) / size);
        }
        node.cells = cells.size();
        if (node.members.size() == 1 && !node.is_input && held <= 1) {
            node.amount = example.text.empty() ? "1 value" : "= " + example.text;
        } else if (node.is_input && array != nullptr) {
            node.amount = fmt::format("{} of {}", with_commas(node.cells), counted(array->bytes / size, "cell"));
        } else {
            node.amount = counted(std::max<u64>(held, node.members.size()), "value");
            if (node.cells != 0 && node.cells < held) node.amount += " in " + counted(node.cells, "cell");
            if (example.kind == TracedValue::Kind::exchange) node.amount += " between lanes";
        }
    }

    // Some of a tile's cells may be constants, as at the edge of its input.
    void find_staging(FoldedNode& node) const {
        const inspect::Array* array = values_[node.example].array;
        if (&node == nodes_.data() || array == nullptr || array->space != Space::shared) return;
        std::optional<u32> input;
        std::map<std::tuple<u32, u64, u32>, u64> copies;  // By launch, block and source.
        for (const u32 member : node.members) {
            const TracedValue& value = values_[member];
            const auto data = std::ranges::count(value.sources, false, &ValueLink::as_address);
            if (data == 0) continue;
            const u32 source = std::ranges::find(value.sources, false, &ValueLink::as_address)->value;
            if (data > 1 || !nodes_[node_of_[source]].is_input || input.value_or(node_of_[source]) != node_of_[source])
                return;
            input = node_of_[source];
            ++copies[{value.made.launch, value.block, source}];
        }
        node.stages = input;
        // A clamped edge repeats some cells, and a loop that stands still repeats all.
        if (input && std::ranges::all_of(copies, [&](const auto& one) { return one.second == copies.begin()->second; }))
            node.repeats = copies.begin()->second;
    }

    // The earliest that is not finite although its sources are, and from which the root has it. A constant is meant.
    void find_bad_number() {
        if (is_finite_text(values_[all_.front()])) return;
        const auto rank = [](const TracedValue& value) {
            return std::pair(value.array == nullptr, value.made.position);
        };
        std::vector<u32> bad{all_.front()};
        std::set<u32> seen;
        for (std::size_t next = 0; next < bad.size(); ++next) {
            const TracedValue& value = values_[bad[next]];
            bool inherited = false;
            for (const ValueLink& link : value.sources) {
                const TracedValue& source = values_[link.value];
                if (is_finite_text(source) || (source.sources.empty() && source.made.position != 0)) continue;
                inherited = true;
                if (seen.insert(link.value).second) bad.push_back(link.value);
            }
            if (!inherited && (!first_bad_ || rank(value) < rank(values_[*first_bad_]))) first_bad_ = bad[next];
        }
        if (first_bad_) nodes_[node_of_[*first_bad_]].example = *first_bad_;
    }

    void find_missing_value(FoldedNode& node) const {
        const auto missing =
            std::ranges::find_if(node.members, [&](u32 member) { return is_missing(values_[member]); });
        if (missing != node.members.end()) node.example = *missing;
    }

    static bool is_missing(const TracedValue& value) {
        return value.maker == TracedValue::Maker::nobody || value.maker == TracedValue::Maker::refusal;
    }

    // "shuffles in warp_max" says more than a line's number.
    void name_helper(FoldedNode& node, const TracedValue& value) {
        const Kernel& kernel = *replay_.launches()[value.made.launch].launch->kernel;
        const inspect::ProgramSource& source = inspector_.source_of(kernel).source();
        const inspect::SourceFunction* helper = source.function_at(value.where, false);
        if (helper != nullptr && helper != source.function_of(kernel) && !helper->name.empty())
            node.name += fmt::format(" in {}", helper->name);
    }

    // A helper such as `copy16(to, from)` says less than the line that calls it with the array's name.
    void place(FoldedNode& node) {
        const TracedValue& value = values_[node.example];
        node.where = value.where;
        if (value.kind == TracedValue::Kind::exchange && &node != nodes_.data()) name_helper(node, value);
        const ThreadStep& deed = node.is_input ? value.used : value.made;
        if (deed.position == 0 || value.array == nullptr) return;
        replay_.seek(deed.position);
        const Step& step = *replay_.step();
        const WarpView warp = replay_.warp();
        const auto code_at = [&](const SourceLine& line) {
            return inspect::Excerpt(source_line_text(replay_.report().sources, line));
        };
        const std::string& name = inspector_.array(warp, *value.region, value.address).name;
        const auto names_array = [&](const SourceLine& line) { return code_at(line).has(name); };
        const u32 lane = deed.thread.thread % warp.launch().machine().warp_size;
        // The optimiser may have moved the access to another line.
        const auto range = node.is_input ? inspector_.access_range(step, warp, lane) : std::nullopt;
        node.where = range ? SourceLine{range->file, range->line} : *step.where;
        if (range) node.read_as = inspector_.source_of(warp.kernel()).source().text_of(*range);
        if (!names_array(node.where) && !range) {
            const std::vector<SourceLine> callers = callers_of(warp.kernel(), warp.stack(), *step.where);
            if (const auto caller = std::ranges::find_if(callers, names_array); caller != callers.end())
                node.where = *caller;
        }
        if (!node.is_input || range) return;
        // A read that the optimiser has moved bears the line of its new place, which says nothing about it.
        if (replay_.recording().settings.build == Build::optimised && !names_array(node.where)) {
            node.where = {};
        } else {
            node.read_as = code_at(node.where).text();
        }
    }

    // The search passes through registers without a trace, but the check of arithmetic knows the line.
    const Finding* only_bad_arithmetic() const {
        const std::vector<Finding>& findings = replay_.report().findings;
        const auto is_bad_number = [](const Finding& finding) {
            return finding.kind == FindingKind::arithmetic && finding.severity == Severity::warning;
        };
        return std::ranges::count_if(findings, is_bad_number) == 1 ? &*std::ranges::find_if(findings, is_bad_number)
                                                                   : nullptr;
    }

    void word_clue(FoldedNode& node) const {
        const TracedValue& value = values_[node.example];
        const std::string line = node.where.known() ? fmt::format("Line {}", node.where.line) : "The run";
        if (is_missing(value) && !node.is_input) {
            node.clue = fmt::format("Nothing wrote {}.", value.name);
        } else if (value.maker == TracedValue::Maker::nobody) {
            node.clue = fmt::format("{} reads {}, which nothing had written.", line, value.name);
        } else if (value.maker == TracedValue::Maker::refusal) {
            node.clue = fmt::format("{} reads {}, and is refused.", line, value.name);
        } else if (first_bad_ == node.example) {
            const std::string name = value.array != nullptr ? value.name : "a value";
            node.clue = node.is_input ? fmt::format("{} reads {}, which is {} from the start.", line, name, value.text)
                                      : fmt::format("{} has {} = {}, although all that went into it is finite.", line,
                                                    name, value.text);
            if (const Finding* maker = only_bad_arithmetic();
                maker != nullptr && !node.is_input && maker->where != node.where)
                node.clue += fmt::format(" See the finding on line {}.", maker->where.line);
        } else if (node.repeats > 1) {
            const FoldedNode& input = nodes_[*node.stages];
            node.clue = fmt::format("{} copies the same {} of {} into {} {} times", line,
                                    input.cells == 1 ? "cell" : counted(input.cells, "cell"), input.name, node.name,
                                    with_commas(node.repeats));
            const auto moving = std::ranges::find_if(nodes_, [&](const FoldedNode& other) {
                return other.stages && other.repeats == 1 && other.members.size() > other.cells;
            });
            if (moving != nodes_.end())
                node.clue += fmt::format(", while line {} moves on through {}", moving->where.line,
                                         nodes_[*moving->stages].name);
            node.clue += '.';
        }
    }

    Replay& replay_;
    inspect::Inspector inspector_;
    const std::vector<TracedValue>& values_;
    std::vector<u32> all_;
    std::vector<u32> node_of_;  // By value.
    std::vector<FoldedNode> nodes_;
    std::optional<u32> first_bad_;
};

// Also gives, for each value that it reaches, the one through which it did.
std::vector<u32> search_sources(const Origin& origin, u32 value, std::vector<std::optional<u32>>& results) {
    std::vector<u32> found{value};
    results.resize(origin.values.size());
    results[value] = value;
    for (std::size_t next = 0; next < found.size(); ++next) {
        for (const ValueLink& link : origin.values[found[next]].sources) {
            if (results[link.value]) continue;
            results[link.value] = found[next];
            found.push_back(link.value);
        }
    }
    return found;
}

}  // namespace

std::vector<u32> ancestry_of(const Origin& origin, u32 value) {
    std::vector<std::optional<u32>> results;
    return search_sources(origin, value, results);
}

std::vector<u32> way_back(const Origin& origin, u32 value, u32 ancestor) {
    std::vector<std::optional<u32>> results;
    search_sources(origin, value, results);
    std::vector<u32> way;
    for (u32 at = ancestor; at != value; at = results[at].value()) way.push_back(at);
    std::ranges::reverse(way);
    return way;
}

Fold fold_origin(Replay& replay, const Origin& origin, u32 value) {
    return Folder(replay, origin, value).fold();
}

}  // namespace warpchalk
