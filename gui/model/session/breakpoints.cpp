#include "gui/model/session/breakpoints.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "gui/model/session/navigation.hpp"
#include "sim/base/wording.hpp"

namespace warpchalk::gui {
namespace {

// Returns whether it was there.
template <typename Item>
bool take_out(std::vector<Item>& items, const Item& item) {
    return std::erase(items, item) > 0;
}

// The line itself if it launches a kernel, or else the first from there on that has code, within one function.
std::optional<SourceLine> line_with_code(const Replay& replay, const SourceLine& wanted) {
    std::set<const Kernel*> seen;
    std::optional<SourceLine> found;
    for (const LaunchSpan& span : replay.launches()) {
        const Launch& launch = *span.launch;
        if (launch.where.file == wanted.file && launch.where.line == wanted.line) return wanted;
        if (!seen.insert(launch.kernel).second) continue;
        std::set<u32> begun;
        for (const OpInfo& op : launch.kernel->info) {
            if (op.where.known() && op.where.file == wanted.file && op.where.line <= wanted.line)
                begun.insert(op.function);
        }
        for (const OpInfo& op : launch.kernel->info) {
            if (op.where.file != wanted.file || op.where.line < wanted.line || !begun.contains(op.function)) continue;
            if (!found || op.where.line < found->line) found = {wanted.file, op.where.line};
        }
    }
    return found;
}

void toggle_in(Session& session, SourceLine line) {
    std::vector<SourceLine>& lines = session.breakpoints.lines;
    line.column = 0;
    if (take_out(lines, line)) return;
    const std::optional<SourceLine> code = line_with_code(session.run->replay, line);
    if (!code) session.notice = fmt::format("Line {} is in no kernel of this run, and launches none.", line.line);
    if (code && !take_out(lines, *code)) lines.push_back(*code);
}

void toggle_in(Session& session, ThreadId thread) {
    std::vector<ThreadId>& threads = session.breakpoints.threads;
    if (!take_out(threads, thread)) threads.push_back(thread);
}

void toggle_in(Session& session, WatchedCell cell) {
    if (cell.space == Space::local || cell.space == Space::param) {
        session.notice = "That cell is one thread's own. Put a breakpoint on the thread.";
        return;
    }
    if (cell.space == Space::shared && cell.kernel.empty() && session.moment.launch != nullptr)
        cell.kernel = session.moment.launch->kernel->name;
    std::vector<WatchedCell>& cells = session.breakpoints.cells;
    if (!take_out(cells, cell)) cells.push_back(std::move(cell));
}

}  // namespace

WatchedCell cell_of(const inspect::Array& array, Address address, u32 width, u64 block) {
    return {array.space,
            array.id,
            address - array.begin,
            std::max(width, 1U),
            array.space == Space::shared ? block : 0,
            inspect::element_name(array, address, width),
            {},
            array.space == Space::shared ? array.name : ""};
}

std::vector<BreakpointLabel> breakpoint_labels(const Session& session) {
    const Breakpoints& breakpoints = session.breakpoints;
    const Launch* launch = session.moment.launch;
    const auto thread_label = [launch](ThreadId thread) {
        if (launch == nullptr || !has_thread(*launch, thread))
            return fmt::format("block {} thread {}", thread.block, thread.thread);
        return fmt::format("block {} thread {}", index_text(thread.block, launch->grid),
                           index_text(thread.thread, launch->block));
    };
    const Sources& sources = session.run->report().sources;
    std::vector<BreakpointLabel> labels;
    for (const SourceLine& line : breakpoints.lines) {
        const bool main_file = !sources.empty() && sources.front().name == line.file;
        std::string text = fmt::format("{}{}", main_file ? "line " : line.file + ":", line.line);
        if (session.only_followed && launch != nullptr) text += " in " + thread_label(session.moment.chosen);
        labels.push_back({text, line});
    }
    for (const ThreadId thread : breakpoints.threads) labels.push_back({thread_label(thread), thread});
    for (const WatchedCell& cell : breakpoints.cells)
        labels.push_back(
            {cell.name + (cell.space == Space::shared ? fmt::format(" of block {}", cell.block) : ""), cell});
    return labels;
}

void ToggleBreakpoint::operator()(Session& session) const {
    std::visit([&session](const auto& which) { toggle_in(session, which); }, breakpoint);
}

void toggle_line_breakpoint(Session& session) {
    const std::optional<Step>& step = session.moment.step;
    if (step && step->where->known()) return toggle_in(session, *step->where);
    session.notice = "No line has run yet. Click a line's number, or take a step first.";
}

void toggle_thread_breakpoint(Session& session) {
    if (session.moment.launch != nullptr) toggle_in(session, session.moment.chosen);
}

void toggle_cell_breakpoint(Session& session) {
    const Moment& moment = session.moment;
    const LaneAccess* own = moment.chosen_access();
    if (own != nullptr && own->array != nullptr)
        return toggle_in(session,
                         cell_of(*own->array, own->address, moment.access->request().width, moment.warp.block));
    session.notice = "The chosen thread touches no cell in this step. Right-click a cell, or step to an access.";
}

void clear_breakpoints(Session& session) {
    session.breakpoints = {};
}

void stop_at(Session& session, const BreakpointHit& hit) {
    session.playback.playing = false;
    if (hit.thread) session.followed = hit.thread;
    move_to(session, hit.position);
    session.notice = "Breakpoint: " + hit.reason;
}

void RunToBreakpoint::operator()(Session& session) const {
    if (session.breakpoints.empty()) {
        session.notice = "There is no breakpoint to run to. Click a line's number to set one.";
        return;
    }
    const Position now = session.moment.position;
    const Position end = session.run->replay.end();
    const auto hit = backwards ? last_breakpoint_before(session, now) : breakpoint_between(session, now, end);
    if (hit) return stop_at(session, *hit);
    session.playback.playing = false;
    move_to(session, backwards ? 0 : end);
    session.notice = backwards ? "No earlier breakpoint: this is the start." : "No later breakpoint: this is the end.";
}

}  // namespace warpchalk::gui
