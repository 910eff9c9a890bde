#include "gui/model/debugging/value_trail.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "gui/model/run/quoted_code.hpp"
#include "gui/model/session/phrases.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::gui {
namespace {

using TracedKind = TracedValue::Kind;
using TracedMaker = TracedValue::Maker;

const Launch& launch_of_deed(const ThreadStep& thread_step, const Replay& replay) {
    return *replay.launches()[thread_step.launch].launch;
}

std::string doer_text(const ThreadStep& thread_step, const Replay& replay) {
    const Launch& launch = launch_of_deed(thread_step, replay);
    std::string text = "thread " + index_text(thread_step.thread.thread, launch.block);
    if (launch.grid.count() > 1) text += " of " + block_text(launch, thread_step.thread.block);
    if (replay.launches().size() > 1)
        text += fmt::format(" in launch {} ({})", launch.index + 1, brief_name(launch.kernel->name));
    return text;
}

// "b3 t9", "b(3,2) t(9,9)"
std::string doer_label(const ThreadStep& thread_step, const Replay& replay) {
    const Launch& launch = launch_of_deed(thread_step, replay);
    const auto tight = [](std::string index) {
        std::erase(index, ' ');
        return index;
    };
    return fmt::format("b{} t{}", tight(index_text(thread_step.thread.block, launch.grid)),
                       tight(index_text(thread_step.thread.thread, launch.block)));
}

std::string at_line_text(const SourceLine& where) {
    return where.known() && !has_extension(where.file, ".toml") ? fmt::format(" at line {}", where.line) : "";
}

std::string many_values_text(const TracedValue& example, u64 count) {
    if (example.kind == TracedKind::cell) return counted(count, "cell") + " of " + value_group(example);
    if (example.kind == TracedKind::exchange) return counted(count, "value") + " of " + value_group(example);
    if (example.kind == TracedKind::variable) return counted(count, example.name);
    if (example.kind == TracedKind::contribution) return counted(count, "atomic update");
    return example.kind == TracedKind::index ? "the thread's indices" : counted(count, "argument");
}

std::string source_title(const TracedValue& source, const TracedValue& result, const Replay& replay) {
    const std::string title = value_title(source, replay);
    if (source.kind == TracedKind::exchange) return title + "'s value";
    if (source.kind == TracedKind::variable) return (result.kind == source.kind ? "the earlier " : "the ") + title;
    const bool same_cell = source.kind == TracedKind::cell && result.kind == TracedKind::cell &&
                           source.array == result.array && source.address == result.address;
    return same_cell ? "the earlier " + title : title;
}

// "x[3] and a", "12 cells of a and 12 cells of b"
std::string values_list_text(const std::vector<ValueRef>& values, const TracedValue& result, const Replay& replay) {
    constexpr std::size_t most_named = 2;
    constexpr std::size_t most_items = 4;
    std::vector<std::pair<std::string, std::vector<ValueRef>>> groups;
    for (const ValueRef value : values) {
        const std::string name = value_group(*value);
        auto group =
            std::ranges::find(groups, name, [](const auto& known) -> const std::string& { return known.first; });
        if (group == groups.end()) group = groups.insert(group, {name, {}});
        group->second.push_back(value);
    }
    std::vector<std::string> items;
    for (const auto& [name, members] : groups) {
        if (members.size() > most_named || members.front()->kind == TracedKind::contribution) {
            u64 count = 0;
            for (const ValueRef member : members)
                count += member->array != nullptr
                             ? std::max(member->width / member->array->element_size(member->width), 1U)
                             : 1;
            items.push_back(many_values_text(*members.front(), count));
            continue;
        }
        for (const ValueRef member : members) {
            // One cell may have been read at two times.
            if (std::string title = source_title(*member, result, replay); std::ranges::count(items, title) == 0)
                items.push_back(std::move(title));
        }
    }
    if (items.size() > most_items) {
        items.resize(most_items);
        items.back() = "more";
    }
    return listed(items);
}

std::string sources_clause(ValueRef value, const Replay& replay) {
    std::vector<ValueRef> data;
    std::vector<ValueRef> addresses;
    for (const ValueLink& link : value->sources) (link.as_address ? addresses : data).push_back(value.source(link));
    std::string text;
    if (!data.empty()) {
        text = fmt::format(", from {}{}", value->cut_short ? "at least " : "", values_list_text(data, *value, replay));
    } else if (!value->cut_short && value->obstacle.empty()) {
        text = ", from constants alone";
    }
    if (!addresses.empty()) text += "; " + values_list_text(addresses, *value, replay) + " chose an address";
    if (!value->obstacle.empty()) text += fmt::format("; its way through {} cannot be followed", value->obstacle);
    return text + ".";
}

std::string making_text(const TracedValue& value, const Replay& replay) {
    const std::string doer = doer_text(value.made, replay);
    const std::string line = at_line_text(value.where);
    const std::string number = value.text.empty() ? "a value" : value.text;
    if (value.kind == TracedKind::exchange)
        return fmt::format("{} gave {} to a {}{}", capitalised(doer), number, value.name, line);
    if (value.kind == TracedKind::contribution)
        return fmt::format("{} gave {} to an {}{}", capitalised(doer), number, value_title(value, replay), line);
    if (value.kind == TracedKind::variable)
        return fmt::format("{} was worked out by {}{}", value_equation(value, replay), doer,
                           value.used.position != 0 ? line : "");
    return fmt::format("{} was written by {}{}", value_equation(value, replay), doer, line);
}

std::string host_sentence(ValueRef value, const Replay& replay) {
    const std::string& call = replay.recording().events[value->event].call;
    const std::string by = (call.empty() ? "" : " by " + call) + at_line_text(value->where);
    if (std::holds_alternative<host::LibraryCall>(replay.recording().events[value->event].action))
        return fmt::format("{} was computed{}.", value_equation(*value, replay), by);
    if (value->sources.empty())
        return fmt::format("{} is an input: the host put it there{}.", value_equation(*value, replay), by);
    return fmt::format("{} was copied{}{}", value_equation(*value, replay), by, sources_clause(value, replay));
}

}  // namespace

std::string value_group(const TracedValue& value) {
    switch (value.kind) {
        case TracedKind::cell:
            if (value.array == nullptr) return "no array";
            return is_compilers_variable(value.array->name) ? "temporaries" : inspect::array_title(*value.array);
        case TracedKind::exchange:
            return value.name + "s";
        case TracedKind::contribution:
            return "atomics";
        case TracedKind::argument:
            return "arguments";
        case TracedKind::index:
            return "indices";
        case TracedKind::variable:
            break;
    }
    return value.name;
}

std::string value_title(const TracedValue& value, const Replay& replay) {
    if (value.kind == TracedKind::contribution) return "atomic " + value.name;
    if (value.kind != TracedKind::exchange) return is_compilers_variable(value.name) ? "a temporary" : value.name;
    return fmt::format("lane {}", value.made.thread.thread % launch_of_deed(value.made, replay).machine().warp_size);
}

std::string value_equation(const TracedValue& value, const Replay& replay) {
    return value_title(value, replay) + (value.text.empty() ? "" : " = " + value.text);
}

std::string maker_label(const TracedValue& value, const Replay& replay) {
    switch (value.maker) {
        case TracedMaker::thread:
            return doer_label(value.made, replay);
        case TracedMaker::atomics:
            return "atomics";
        case TracedMaker::host:
            return "host";
        case TracedMaker::launch:
            return "launch";
        case TracedMaker::initialiser:
            return "initial";
        case TracedMaker::nobody:
            return "unwritten";
        case TracedMaker::refusal:
            return "refused";
        case TracedMaker::unknown:
            break;
    }
    return "?";
}

std::string value_sentence(ValueRef value, const Replay& replay) {
    const std::string equation = value_equation(*value, replay);
    switch (value->maker) {
        case TracedMaker::thread:
            return making_text(*value, replay) + sources_clause(value, replay);
        case TracedMaker::atomics:
            return equation + " was accumulated" + sources_clause(value, replay);
        case TracedMaker::host:
            return host_sentence(value, replay);
        case TracedMaker::launch:
            return equation + (value->kind == TracedKind::argument ? " is an argument of the kernel."
                                                                   : " is given by the launch.");
        case TracedMaker::initialiser:
            return equation + " is the value that its declaration gives it.";
        case TracedMaker::nobody:
            return fmt::format("Nothing had written {}, so on a GPU it could hold anything.", value->name);
        case TracedMaker::refusal:
            return fmt::format("The read of {} was refused, and gave 0.", value->name);
        case TracedMaker::unknown:
            break;
    }
    return equation + " was written further back than the search has gone.";
}

std::string inputs_sentence(ValueRef value, const Replay& replay) {
    const std::vector<ValueRef> all = ancestry(value);
    std::vector<ValueRef> inputs;
    std::set<std::pair<u32, ThreadId>> threads;
    bool cut_short = false;
    for (const ValueRef one : all) {
        if (one->sources.empty() && one != value && one->maker != TracedMaker::thread) inputs.push_back(one);
        if (one->maker == TracedMaker::thread) threads.emplace(one->made.launch, one->made.thread);
        cut_short = cut_short || one->cut_short;
    }
    if (inputs.empty()) return value_sentence(value, replay);
    return fmt::format("{} comes from {}{}{}.", value_equation(*value, replay), cut_short ? "at least " : "",
                       values_list_text(inputs, *value, replay),
                       threads.empty() ? "" : ", through " + counted(threads.size(), "thread"));
}

}  // namespace warpchalk::gui
