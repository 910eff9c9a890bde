#include "gui/model/debugging/thread_details.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "gui/model/debugging/value_highlights.hpp"
#include "gui/model/debugging/value_trail.hpp"
#include "gui/model/run/quoted_code.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/session/phrases.hpp"
#include "sim/explain/thread_history.hpp"
#include "sim/inspect/variables.hpp"
#include "sim/replay/step_requests.hpp"

namespace warpchalk::gui {
namespace {

// In warp instructions: a longer history is picked up part of the way through.
constexpr u64 longest_history = 150'000;
constexpr std::size_t most_deeds_listed = 100;
constexpr std::size_t widest_explanation = 50;

// "x[i] = x[4]" would be read as an assignment. Empty for a subscript that needs no working out.
std::string subscript_text(const inspect::Explanation& subscript) {
    std::string text = subscript.text();
    const std::size_t equals = text.find(" = ");
    if (equals == std::string::npos) return "";
    return equals == text.rfind(" = ") ? text.replace(equals, 3, " is ") : text;
}

// A definition with several values takes two lines, so that each value stands under its name.
void add_explanation(std::vector<std::string>& lines, const inspect::Explanation& explanation) {
    const auto values = std::ranges::count_if(explanation.pieces, &inspect::Piece::substituted);
    std::string names;
    std::string numbers;
    for (const inspect::Piece& piece : explanation.pieces) {
        const std::size_t width = std::max(piece.source.size(), piece.value.size());
        names += fmt::format("{:^{}}", piece.source, width);
        numbers += fmt::format("{:^{}}", piece.value, width);
    }
    if (explanation.kind != inspect::Explanation::Kind::definition || values < 2 || explanation.result.empty() ||
        explanation.text().size() <= widest_explanation) {
        lines.push_back(explanation.text());
        return;
    }
    lines.push_back(fmt::format("{} = {}", explanation.target, names));
    lines.push_back(fmt::format("{:{}} = {} = {}", "", explanation.target.size(), numbers, explanation.result));
}

std::string deed_text(const inspect::ThreadAccess& access) {
    constexpr std::array verbs{"read ", "write", "atomic"};
    const char* verb = verbs[static_cast<std::size_t>(access.kind)];
    if (access.faulted) return fmt::format("{}  {}: refused", verb, access.element);
    return fmt::format("{}  {} {} {}", verb, access.element, access.kind == AccessKind::load ? "→" : "←", access.value);
}

Command follow_deed(const inspect::ThreadAccess& access, ThreadId thread) {
    if (access.faulted || access.space == Space::local) return nullptr;
    return [position = access.position, thread,
            cell = FollowCell{access.address, access.width, thread.block}](Session& session) {
        session.playback.playing = false;
        session.followed = thread;
        move_to(session, position);
        stop_following_value(session);
        cell(session);
        if (session.view != origin_view_name) show_origin(session);
    };
}

void add_variables(ThreadDetails& details, const Replay& replay, ThreadId thread) {
    const WarpView warp = replay.warp();
    const u32 lane = thread.thread % warp.launch().machine().warp_size;
    std::vector<inspect::Variable> variables = inspect::variables(warp, lane);
    // What differs from thread to thread matters most, and a pointer that merely names its array least.
    std::ranges::stable_sort(variables, {}, [](const inspect::Variable& variable) {
        return !variable.parameter ? 0 : variable.type.find('*') == std::string::npos ? 1 : 2;
    });
    for (const inspect::Variable& variable : variables) {
        if (variable.value.empty() || variable.value == variable.name) continue;
        details.variables.push_back(variable.name + " = " + variable.value);
        details.variable_links.push_back(
            {details.variables.back(), FollowVariable{variable.name, thread, replay.position()}});
    }
}

void add_history(ThreadDetails& details, const inspect::ThreadHistory& history, ThreadId thread) {
    for (const inspect::Explanation& explanation : history.background())
        add_explanation(details.explanations, explanation);
    std::vector<std::string>& lines = details.explanations;
    std::set<std::string> subscripts;
    bool after_subscript = false;
    for (const inspect::Explanation& explanation : history.current()) {
        if (explanation.kind != inspect::Explanation::Kind::subscript) {
            add_explanation(lines, explanation);
            after_subscript = false;
            continue;
        }
        const std::string text = subscript_text(explanation);
        if (text.empty() || !subscripts.insert(text).second) continue;
        // Short subscripts share a line.
        if (std::exchange(after_subscript, true) && lines.back().size() + text.size() < widest_explanation) {
            lines.back() += "     " + text;
        } else {
            lines.push_back(text);
        }
    }
    const std::span<const inspect::ThreadAccess> accesses = history.accesses();
    for (const auto& access : accesses.last(std::min(accesses.size(), most_deeds_listed))) {
        if (!access.faulted && is_compilers_variable(access.element)) continue;
        details.side.push_back(deed_text(access));
        details.side_links.push_back({details.side.back(), follow_deed(access, thread)});
    }
    if (!accesses.empty()) {
        const std::optional<inspect::Explanation> subscript = history.latest_subscript();
        details.subscript = subscript ? subscript->text() : accesses.back().element;
    }
}

void add_identity(ThreadDetails& details, const Session& session) {
    const Launch& launch = *session.moment.launch;
    const ThreadId thread = session.moment.chosen;
    const auto builtin = [](std::string_view name, u64 index, Dim3 extent) {
        return fmt::format("{}{} = {}", name, extent.count() == extent.x ? ".x" : "", index_text(index, extent));
    };
    details.explanations = {builtin("blockIdx", thread.block, launch.grid),
                            builtin("threadIdx", thread.thread, launch.block)};
    if (session.withholding()) return;
    for (const inspect::ThreadLabel& label : session.run->inspector.labels(launch, thread)) {
        details.explanations.push_back(fmt::format("{} starts as {}", label.name, label.value));
    }
}

}  // namespace

Span recent_steps_of_block(const Session& session, u64 block) {
    const Span whole = session.run->replay.span_of_blocks(session.moment.launch->index, block, block);
    const Position end = std::clamp(session.moment.position, whole.begin, whole.end);
    return {end - std::min(end - whole.begin, longest_history), end};
}

ThreadDetails thread_details(const Session& session) {
    const Moment& moment = session.moment;
    if (moment.launch == nullptr) return {};
    Run& run = *session.run;
    const ThreadId thread = moment.chosen;
    ThreadDetails details{.title = fmt::format("{} · thread {}", block_text(*moment.launch, thread.block),
                                               index_text(thread.thread, moment.launch->block)),
                          .side_heading = "What it did"};

    const Span span = recent_steps_of_block(session, thread.block);
    const bool cut = span.end - span.begin == longest_history;
    inspect::ThreadHistory history(run.inspector, moment.launch->index, thread);
    Position latest = 0;
    Position latest_in_scope = 0;
    const WarpChoice own = WarpChoice::of(moment.launch->index, thread.block, thread.thread / moment.warp_size());
    run.replay.play(span, own, [&](const Step& step, const WarpView& warp) {
        if (!visit_requests(step, warp, [&](const Step& part, const WarpView&) { return history.feed(part, warp); }))
            return true;
        latest = step.position;
        if (step.kind != OpKind::ret && step.kind != OpKind::exit) latest_in_scope = latest;
        return true;
    });
    add_history(details, history, thread);
    if (latest_in_scope != 0) {
        run.replay.seek(latest_in_scope);
        add_variables(details, run.replay, thread);
    }
    if (details.explanations.empty()) add_identity(details, session);
    if (cut) details.side_heading += " lately";
    if (details.side.empty()) details.side.emplace_back(cut ? "no access" : "no access so far");

    if (session.followed == thread) details.status = "followed";
    if (latest == 0 && !cut) details.status = "not started";
    return details;
}

}  // namespace warpchalk::gui
