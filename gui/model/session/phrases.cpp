#include "gui/model/session/phrases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "gui/model/run/quoted_code.hpp"
#include "sim/analysis/common/array_words.hpp"
#include "sim/base/text.hpp"
#include "sim/isa/matrix.hpp"

namespace warpchalk::gui {
namespace {

std::string elements_text(const ShownAccess& access) {
    const u32 width = access.request().width;
    std::set<Address> distinct;
    for (const LaneAccess& lane : access.lanes) distinct.insert(lane.address);
    const auto [low, high] = std::ranges::minmax(access.lanes, {}, &LaneAccess::address);
    const std::string first = element_text(low, width);
    const std::string last = element_text(high, width);
    if (distinct.size() == 1) {
        const bool shared_by_lanes = access.lanes.size() > 1 && access.space() != Space::local;
        const std::string all = access.lanes.size() == 2 ? "both" : "all " + number_word(access.lanes.size());
        return shared_by_lanes ? fmt::format("{}, the same for {} lanes", first, all) : first;
    }
    if (distinct.size() == 2) return fmt::format("{} and {}", first, last);
    if (high.address - low.address == (distinct.size() - 1) * width) return fmt::format("{} to {}", first, last);
    return fmt::format("{} places from {} to {}", number_word(distinct.size()), first, last);
}

std::string resting_sentence(const Moment& moment, LaneMask working) {
    const u32 lanes = moment.lanes_in(moment.warp.warp);
    const u32 resting = lanes - lane_count(working);
    if (resting == 0) return {};
    return fmt::format(" {} of its {} lanes {} nothing to do.", capitalised(number_word(resting)), number_word(lanes),
                       resting == 1 ? "has" : "have");
}

std::string access_caption(const Moment& moment) {
    const ShownAccess& access = *moment.access;
    const std::string fault = fault_sentence(access);
    const bool copies = moment.launch->kernel->info[access.step.pc].copy.action == CopyStep::Action::start &&
                        access.request().kind == AccessKind::load;
    const std::string verb(copies ? "starts copying" : verb_of(access.request().kind));
    const MatrixTransfer* transfer = matrix_transfer(*moment.launch->kernel, access.step.pc);
    const std::string elements =
        transfer != nullptr && transfer->role && !access.lanes.empty()
            ? fmt::format("a tile of {} × {} that starts at {}", transfer->fragment.rows, transfer->fragment.columns,
                          element_text(access.lanes.front(), transfer->fragment.element_bytes()))
            : elements_text(access);
    return fmt::format("{} {} {}.{}", warp_text(moment), verb, elements,
                       fault.empty() ? resting_sentence(moment, access.request().lanes) : " " + fault);
}

std::string decision_caption(const Moment& moment) {
    const inspect::Decision& decision = *moment.decision;
    const std::string outcome =
        decision.held != 0 && decision.failed != 0
            ? fmt::format("true for {}, false for {}", lanes_text(decision.held), lanes_text(decision.failed))
            : fmt::format("{} for {}", decision.held != 0, lanes_text(decision.held | decision.failed));
    return fmt::format("{} tests {}: {}.", warp_text(moment), decision.condition, outcome);
}

std::string instruction_text(const Step& step) {
    const ptx::Instruction* instruction = step.launch->kernel->info[step.pc].instruction;
    return instruction != nullptr ? instruction->spelling() : "ret";
}

std::string ending_caption(const Session& session) {
    const Report& report = session.run->report();
    const bool finished = std::ranges::all_of(report.launches, &LaunchReport::finished);
    if (!finished) return "The run stopped here, before the kernel had finished.";
    const auto errors = static_cast<u64>(std::ranges::count(report.findings, Severity::error, &Finding::severity));
    return errors == 0 ? "Every thread has finished."
                       : fmt::format("Every thread has finished, with {}.", counted(errors, "error"));
}

std::string fault_phrase(const LaneAccess& lane, u32 width) {
    if (lane.array == nullptr) return "in no array at all";
    const inspect::Array& array = *lane.array;
    const std::string title = inspect::array_title(array);
    if (lane.address < array.begin) return "before the start of " + title;
    if (lane.address + width > array.begin + array.bytes)
        return fmt::format("past the end of {}, which has {}", title, inspect::size_text(array));
    return lane.address % width != 0 ? "misaligned" : fmt::format("refused: {} may not be used so", title);
}

}  // namespace

std::string number_word(u64 number) {
    constexpr std::array words{"no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"};
    return number < words.size() ? words[number] : with_commas(number);
}

std::string percent_text(u64 part, u64 whole) {
    const double percent = whole == 0 ? 0.0 : 100.0 * static_cast<double>(part) / static_cast<double>(whole);
    return percent > 0 && percent < 0.01 ? "under 0.01%" : fmt::format("{:.3g}%", percent);
}

std::string brief_number(const std::string& text, std::size_t letters) {
    constexpr double tolerance = 0.05;
    if (text.size() <= letters) return text;
    double number = 0;
    if (!read_number(text, number).rest.empty()) return {};
    for (const std::string_view suffix : {"", "k", "M", "G", "T"}) {
        for (int decimals = 3; decimals >= 0; --decimals) {
            const double places = std::pow(10, decimals);
            const double rounded = std::round(number * places) / places;
            if (!suffix.empty() && std::abs(rounded) >= 1000) break;
            std::string brief = fmt::format("{}{}", rounded, suffix);
            if (const std::size_t zero = rounded < 0 ? 1 : 0; brief.size() > letters && std::abs(rounded) < 1)
                brief.erase(zero, 1);
            if (brief.size() <= letters && std::abs(rounded - number) <= tolerance * std::abs(number)) return brief;
        }
        number /= 1000;
    }
    return {};
}

std::string_view space_word(Space space) {
    constexpr std::array words{"generic", "global", "shared", "local", "constant", "parameter"};
    return words[static_cast<std::size_t>(space)];
}

std::string block_text(const Launch& launch, u64 block) {
    return "block " + index_text(block, launch.grid);
}

std::string warp_text(const Moment& moment, bool briefly) {
    if (briefly && moment.warp.block == 0) return fmt::format("Warp {}", moment.warp.warp);
    return fmt::format("{}, warp {}", capitalised(block_text(*moment.launch, moment.warp.block)), moment.warp.warp);
}

std::string element_text(const LaneAccess& lane, u32 width) {
    if (lane.array != nullptr && is_compilers_variable(lane.array->name)) return "a variable of the compiler's own";
    return lane.array != nullptr ? inspect::element_name(*lane.array, lane.address, width)
                                 : fmt::format("address {:#x}", lane.address);
}

std::vector<std::vector<LaneAccess>> refused_by_reason(const ShownAccess& access) {
    std::vector<std::vector<LaneAccess>> groups;
    const auto reason = [&](const LaneAccess& lane) { return fault_phrase(lane, access.request().width); };
    for (const LaneAccess& lane : access.lanes) {
        if (!lane.faulted) continue;
        const auto same = std::ranges::find(groups, reason(lane), [&](const auto& group) { return reason(group[0]); });
        (same != groups.end() ? *same : groups.emplace_back()).push_back(lane);
    }
    return groups;
}

std::string fault_sentence(const ShownAccess& access) {
    std::vector<std::string> parts;
    for (const std::vector<LaneAccess>& group : refused_by_reason(access)) {
        const bool one = group.size() == 1;
        const std::string_view noun = !parts.empty() ? "" : one ? " lane" : " lanes";
        parts.push_back(fmt::format("{}{} {} {}", number_word(group.size()), noun, one ? "is" : "are",
                                    fault_phrase(group.front(), access.request().width)));
    }
    return parts.empty() ? "" : capitalised(listed(parts)) + ".";
}

std::string step_caption(const Session& session) {
    const Moment& moment = session.moment;
    if (moment.launch == nullptr) return "No kernel ran, so there are no threads to show.";
    if (!moment.step) {
        return fmt::format("{} is about to start, with {} of {}. Press Play or Step.",
                           brief_name(moment.launch->kernel->name), counted(moment.launch->grid.count(), "block"),
                           counted(moment.launch->block.count(), "thread"));
    }
    if (moment.accessed()) return access_caption(moment);
    if (moment.position == session.run->replay.end()) return ending_caption(session);
    if (moment.decision) return decision_caption(moment);
    const Step& step = *moment.step;
    const std::string who = warp_text(moment);
    if (moment.warp_finished) return who + " has finished.";
    const std::string line = step.where->known() ? fmt::format("line {}", step.where->line) : "a line with no source";
    if (step.kind == OpKind::barrier) return fmt::format("{} reaches the barrier on {}.", who, line);
    const std::string what =
        session.unit == Unit::instruction ? fmt::format("{}, part of {}", instruction_text(step), line) : line;
    return fmt::format("{} runs {}.{}", who, what, resting_sentence(moment, step.active));
}

}  // namespace warpchalk::gui
