#include "sim/trace/trace_text.hpp"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "sim/base/error.hpp"
#include "sim/explain/thread_history.hpp"
#include "sim/model/machine.hpp"
#include "sim/replay/step_requests.hpp"
#include "sim/source/excerpt.hpp"
#include "sim/trace/step_wording.hpp"

namespace warpchalk {
namespace {

constexpr std::size_t widest_traced_line = 100;
constexpr std::string_view trace_columns = " step  line\n";
constexpr std::string_view trace_detail_indent = "                 ";

bool counts_as_step(const Step& step, Unit unit) {
    return unit == Unit::instruction || (unit == Unit::line ? step.ends_line : step.is_access_step);
}

// What a warp has done since its last step was printed.
struct OpenStep {
    LaneMask chosen = 0;
    LaneMask took_part = 0;
    Position began = 0;
    std::vector<std::string> details;
};

class TraceWriter {
public:
    TraceWriter(Replay& replay, const TraceSelection& selection, const Palette& palette,
                const std::function<void(std::string_view)>& write)
        : replay_(replay), selection_(selection), palette_(palette), write_(write) {}

    void write_launch(const LaunchSpan& span) {
        const LaunchSelection chosen(selection_, *span.launch);
        if (!chosen.blocks()) return;
        Span steps = replay_.span_of_blocks(span.launch->index, chosen.blocks()->first, chosen.blocks()->last);
        if (steps.end <= start_) return;
        history_.reset();
        if (const std::optional<ThreadId> thread = chosen.only_thread())
            history_.emplace(inspector_, span.launch->index, *thread);
        if (!history_) steps.begin = std::max(steps.begin, start_);

        replay_.seek(steps.begin + 1);  // Where the launch's arrays exist.
        launch_heading_ = heading_of(*span.launch);
        last_warp_.reset();
        open_steps_.clear();
        number_ = replay_.number_at(selection_.unit, steps.begin);
        replay_.play(steps, [&](const Step& step, const WarpView& warp) {
            number_ += counts_as_step(step, selection_.unit) ? 1 : 0;
            if (step.name.launch == span.launch->index) follow(step, warp, chosen);
            return !full();
        });
    }

    void start_at(Position position) { start_ = position; }
    bool full() const { return full_; }
    u64 written() const { return written_; }

private:
    using WarpKey = std::pair<u64, u32>;

    std::string heading_of(const Launch& launch) const {
        const std::string call = shortened(inspect::launch_text(launch, replay_.allocations()), widest_traced_line);
        const std::string number = replay_.launches().size() > 1 ? fmt::format("Launch {}: ", launch.index + 1) : "";
        return fmt::format("{}{}{} on {}, in warps of {}\n", written_ > 0 ? "\n" : "", number,
                           palette_.paint(Ink::strong, call), launch.machine().name, launch.machine().warp_size);
    }

    void follow(const Step& step, const WarpView& warp, const LaunchSelection& chosen) {
        if (history_)
            visit_requests(step, warp, [&](const Step& part, const WarpView&) { return history_->feed(part, warp); });
        if (step.position <= start_) return;
        const auto [entry, is_new] = open_steps_.try_emplace({step.name.block, step.name.warp});
        OpenStep& open = entry->second;
        if (is_new) open.chosen = chosen.lanes(step.name.block, step.name.warp);
        if (const LaneMask lanes = step.active & open.chosen; lanes != 0) {
            if (open.took_part == 0) open.began = step.position;
            open.took_part = selection_.unit == Unit::access ? lanes : open.took_part | lanes;
            add_details(open.details, step, warp, lanes);
        }
        if (counts_as_step(step, selection_.unit)) {
            const bool shown = selection_.unit == Unit::access ? !open.details.empty() : open.took_part != 0;
            if (shown) write_step(open, step, warp);
            open = {open.chosen};
        }
        if (warp.live() == 0) open_steps_.erase(entry);
    }

    void add_details(std::vector<std::string>& details, const Step& step, const WarpView& warp, LaneMask lanes) {
        const Unit unit = selection_.unit;
        if (unit == Unit::instruction) {
            const std::string result = result_text(warp, lanes);
            details.push_back(result.empty()
                                  ? ptx_text(warp.kernel(), step.pc)
                                  : fmt::format("{:44} {}", ptx_text(warp.kernel(), step.pc), printable(result)));
        }
        if (step.access && step.is_access_step) {
            visit_requests(step, warp, [&](const Step& part, const WarpView&) {
                for (std::string& text : access_texts(inspector_, *part.access, warp, lanes, palette_))
                    details.push_back(std::move(text));
                return true;
            });
        }
        if (unit != Unit::line) return;
        if (step.kind == OpKind::barrier) details.emplace_back("waits at the barrier");
        if (const std::optional<inspect::Decision> decision =
                history_ ? std::nullopt : inspector_.decision(step, warp)) {
            std::string text = printable(decision_text(*decision, warp, lanes));
            if (!text.empty()) details.push_back(std::move(text));
        }
    }

    void write_step(const OpenStep& open, const Step& step, const WarpView& warp) {
        if (selection_.most_steps != 0 && written_ == selection_.most_steps) {
            full_ = true;
            write_(
                fmt::format("\nStopped after {}. Go on with --from {}, see all with --limit 0, or choose threads with\n"
                            "--block, --warp and --thread.\n",
                            counted(written_, "step"), number_));
            return;
        }
        std::string text = std::exchange(launch_heading_, {}) + warp_heading(open, step, warp);
        if (selection_.unit == Unit::instruction) {
            text += instruction_lines(open, step, warp);
        } else {
            text += source_row(std::to_string(number_), *step.where) + absence_note(open, warp) + '\n';
            for (const std::string& line : explanations(open)) text += fmt::format("{}{}\n", trace_detail_indent, line);
            for (const std::string& line : open.details) text += fmt::format("{}{}\n", trace_detail_indent, line);
        }
        ++written_;
        write_(text);
    }

    std::string warp_heading(const OpenStep& open, const Step& step, const WarpView& warp) {
        const WarpKey key{step.name.block, step.name.warp};
        if (std::exchange(last_warp_, key) == key) return {};
        last_line_ = {};
        const std::string labels = printable(labels_text(inspector_, warp, open.chosen));
        const std::string title = fmt::format("Block {}, warp {}: {}", index_text(key.first, step.launch->grid),
                                              key.second, threads_text(warp, open.chosen));
        return fmt::format("\n{}{}\n{}", palette_.paint(Ink::cyan, title), labels.empty() ? "" : ", with " + labels,
                           written_ == 0 ? palette_.paint(Ink::faint, trace_columns) : "");
    }

    std::string source_row(std::string_view number, const SourceLine& where) const {
        const Sources& sources = replay_.report().sources;
        const std::string line = where.known() ? std::to_string(where.line) : "";
        std::string text = palette_.paint(Ink::faint, fmt::format("{:>5} {:>5} | ", number, line)) +
                           shortened(inspect::code_of(source_line_text(sources, where)), widest_traced_line);
        if (where.known() && !sources.empty() && where.file != sources.front().name) {
            text += palette_.paint(Ink::faint, fmt::format("  (in {})", printable(where.file)));
        }
        return text;
    }

    // The source line is repeated only when it changes.
    std::string instruction_lines(const OpenStep& open, const Step& step, const WarpView& warp) {
        const SourceLine line{step.where->file, step.where->line};
        std::string text = std::exchange(last_line_, line) == line ? "" : source_row("", line) + '\n';
        text += palette_.paint(Ink::faint, fmt::format("{:>5}{:{}}", number_, "", trace_detail_indent.size() - 5)) +
                open.details.front() + absence_note(open, warp) + '\n';
        for (const std::string& detail : std::span(open.details).subspan(1))
            text += fmt::format("{}  {}\n", trace_detail_indent, detail);
        return text;
    }

    std::string absence_note(const OpenStep& open, const WarpView& warp) const {
        if (open.took_part == open.chosen) return {};
        return palette_.paint(Ink::yellow, fmt::format("   [only {}]", threads_text(warp, open.took_part)));
    }

    std::vector<std::string> explanations(const OpenStep& open) const {
        std::vector<std::string> texts;
        if (!history_ || selection_.unit != Unit::line) return texts;
        for (const inspect::Explanation& explanation : history_->explanations()) {
            if (explanation.position >= open.began) texts.push_back(printable(explanation.text()));
        }
        return texts;
    }

    Replay& replay_;
    const TraceSelection& selection_;
    const Palette& palette_;
    const std::function<void(std::string_view)>& write_;
    inspect::Inspector inspector_;
    Position start_ = 0;
    u64 number_ = 0;
    u64 written_ = 0;
    bool full_ = false;

    // Of the launch at hand.
    std::optional<inspect::ThreadHistory> history_;
    std::string launch_heading_;  // Until it is printed.
    std::map<WarpKey, OpenStep> open_steps_;
    std::optional<WarpKey> last_warp_;
    SourceLine last_line_;
};

std::string what_there_is(const Replay& replay, Unit unit) {
    const Launch& first = *replay.launches().front().launch;
    return fmt::format(
        "The run has {} and {}. {} {} of {}, in {} each. Blocks, warps and threads count from 0, and launches from 1.",
        counted(replay.count(unit), "step"), counted(replay.launches().size(), "launch"),
        replay.launches().size() > 1 ? "The first has" : "The launch has", counted(first.grid.count(), "block"),
        counted(first.block.count(), "thread"), counted(first.machine().warps_in(first.block), "warp"));
}

}  // namespace

void write_trace(Replay& replay, const TraceSelection& selection, const Palette& palette,
                 const std::function<void(std::string_view)>& write) {
    if (replay.end() == 0) return write("No kernel ran, so there is nothing to trace.\n");
    TraceWriter writer(replay, selection, palette, write);
    const u64 skipped = std::min(std::max<u64>(selection.first_step, 1) - 1, replay.count(selection.unit));
    writer.start_at(replay.position_of(selection.unit, skipped));
    bool any_chosen = false;
    for (const LaunchSpan& launch : replay.launches()) {
        any_chosen = any_chosen || LaunchSelection(selection, *launch.launch).blocks();
        if (!writer.full()) writer.write_launch(launch);
    }
    if (!any_chosen) throw InputError("there is no such thread. " + what_there_is(replay, selection.unit));
    if (writer.written() == 0)
        write(wrapped("", "The chosen threads take no such step. " + what_there_is(replay, selection.unit)));
}

}  // namespace warpchalk
