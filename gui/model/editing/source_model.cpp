#include "gui/model/editing/source_model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "gui/model/run/quoted_code.hpp"
#include "gui/model/session/host_stepping.hpp"
#include "gui/model/session/phrases.hpp"
#include "gui/model/session/scheduler_stepping.hpp"
#include "scenarios/scenario/preview.hpp"
#include "sim/advice/fragment_lines.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::gui {
namespace {

std::optional<LineMark> cost_mark(const Counts& counts, const Machine& machine) {
    std::optional<LineMark> mark;
    double worst = 1;
    const auto is_worst = [&worst](const Traffic& traffic) {
        const double ratio =
            static_cast<double>(traffic.transactions) / static_cast<double>(std::max<u64>(1, traffic.ideal));
        return ratio > std::exchange(worst, std::max(worst, ratio));
    };
    const auto tip = [](const Traffic& traffic, std::string_view noun) {
        return fmt::format("Over the launch this line takes {} where {} would do.", counted(traffic.transactions, noun),
                           with_commas(traffic.ideal));
    };
    for (const Traffic& traffic : {counts.global_load, counts.global_store, counts.global_atomic}) {
        if (!is_worst(traffic)) continue;
        mark = {percent_text(traffic.bytes, traffic.transactions * machine.sector_bytes) + " used",
                tip(traffic, machine.sector_noun)};
    }
    for (const Traffic& traffic : {counts.shared_load, counts.shared_store, counts.shared_atomic}) {
        if (is_worst(traffic)) mark = {fmt::format("{:.3g}-way", worst), tip(traffic, "pass")};
    }
    return mark;
}

void add_marks(const Session& session, SourceModel& model) {
    const Report& report = session.run->report();
    const bool costs = !session.show.contains("costs") || session.show.at("costs") != "off";
    if (const Launch* launch = session.moment.launch; launch != nullptr && costs) {
        const LaunchReport& counted_launch = report.launches[launch->index];
        for (const LineCounts& line : counted_launch.lines) {
            if (line.where.file != model.file_name) continue;
            Counts counts = line.counts;
            if (counts.global_load.excess() + counts.global_store.excess() != 0 &&
                advice::moves_fragments(*launch->kernel, counted_launch, line.where))
                counts.global_load = counts.global_store = {};
            if (auto mark = cost_mark(counts, launch->machine())) model.marks[line.where.line] = *mark;
        }
    }
    for (std::size_t i = 0; i < report.findings.size(); ++i) {
        const Finding& finding = report.findings[i];
        if (finding.where.file != model.file_name) continue;
        const auto mark = model.marks.find(finding.where.line);
        if (mark != model.marks.end() && mark->second.error) continue;
        if (finding.severity != Severity::note) {
            model.marks[finding.where.line] = {std::string(name_of(finding.kind)), finding.message, true, i};
        } else if (mark != model.marks.end()) {
            mark->second.tip = finding.message;
            mark->second.finding = i;
        }
    }
}

// Where the launch's kernel begins.
SourceLine kernel_start(const Launch& launch) {
    const std::vector<OpInfo>& info = launch.kernel->info;
    const auto first = std::ranges::find_if(info, [](const OpInfo& op) { return op.where.known(); });
    return first != info.end() ? first->where : launch.where;
}

SourceLine place_to_show(const Session& session) {
    const Moment& moment = session.moment;
    if (session.finding) {
        const Finding& finding = session.run->report().findings[*session.finding];
        if (!finding.step && finding.where.known()) return finding.where;
    }
    if (moment.step && moment.step->where->known()) return *moment.step->where;
    return moment.launch != nullptr ? kernel_start(*moment.launch) : SourceLine{};
}

std::optional<inspect::SourceRange> range_to_underline(const Session& session) {
    const Moment& moment = session.moment;
    if (!moment.accessed()) return moment.decision ? std::optional(moment.decision->place.range) : std::nullopt;
    const LaneAccess* own = moment.chosen_access();
    Replay& replay = session.run->replay;
    replay.seek(moment.position);
    return session.run->inspector.access_range(*moment.step, replay.warp(),
                                               own != nullptr ? own->lane : moment.access->lanes.front().lane);
}

// Empty unless the view's steps have lines of their own. A scenario has no host code to follow.
std::optional<HostLine> own_line(const Session& session, bool has_host_code) {
    if (has_host_code && steps_host(session)) return host_line(session);
    if (!steps_scheduler(session)) return std::nullopt;
    const SourceLine where = scheduler_line(session);
    return HostLine{where.known() ? where : place_to_show(session), where.known()};
}

void leave_out_emptied_lines(const Scenario& scenario, SourceModel& model) {
    if (model.file_name != scenario.source.name) return;
    const auto is_blank = [](std::string_view line) { return line.find_first_not_of(" \t") == std::string_view::npos; };
    const std::vector<std::string_view> written = split_lines(scenario.source.text);
    for (u32 line = 0; line < std::min(written.size(), model.file->lines.size()); ++line)
        if (is_blank(model.file->lines[line]) && !is_blank(written[line])) model.left_out.insert(line + 1);
}

void add_launch_line(const Session& session, SourceModel& model) {
    Replay& replay = session.run->replay;
    const Launch* launch = session.moment.launch;
    const std::size_t launches = replay.launches().size();
    // The host's steps pass all launches, and the stage names each.
    if (steps_host(session) && launches > 1) return;
    if (session.target.scenario && session.failure.empty()) {
        const std::vector<std::string> lines = launch_lines(*session.target.scenario, session.knobs);
        // Only the run knows a shape that the source chooses.
        const bool is_chosen =
            std::ranges::any_of(session.target.scenario->launches, &Expression::given, &LaunchPlan::shape);
        if (!lines.empty() && (launch == nullptr || (lines.size() == launches && !is_chosen))) {
            model.launch = lines[launch != nullptr ? launch->index : 0];
        }
    }
    if (launch == nullptr) return;
    if (model.launch.empty()) {
        model.launch = inspect::launch_text(*launch, replay.allocations()) + ";";
        model.launch.replace(0, launch->kernel->name.size(), brief_name(launch->kernel->name));
    }
    if (launches > 1) model.launch_number = fmt::format("{} of {}", launch->index + 1, launches);
}

// Breaks after a space if it can, and never inside a character.
u32 break_before(std::string_view text, u32 begin, u32 limit) {
    const std::size_t space = text.rfind(' ', limit);
    if (space != std::string_view::npos && space > begin + (limit - begin) / 3) return static_cast<u32>(space);
    while (limit > begin + 1 && is_continuation(text[limit])) --limit;
    return limit;
}

}  // namespace

void stop_editing(Session& session) {
    SourceChoice& choice = session.source;
    choice = {.ptx = choice.ptx};
}

SourceModel source_model(const Session& session, const PointedLine& pointed) {
    Run& run = *session.run;
    const Moment& moment = session.moment;
    const Sources& sources = run.report().sources;
    const bool has_host_code = !session.target.scenario || session.target.scenario->program;
    const std::optional<HostLine> own = own_line(session, has_host_code);
    const SourceLine of_step = own ? own->where : place_to_show(session);
    const SourceLine place = pointed.where.known() ? pointed.where : of_step;
    const SourceLine current = pointed.clue.empty() ? place : of_step;
    // A program's run knows only what was compiled.
    const SourceFile* described_in =
        has_host_code && session.target.scenario ? &session.target.scenario->file : nullptr;
    const std::string& chosen = session.source.file;
    const SourceFile* file =
        described_in != nullptr && described_in->name == chosen ? described_in : find_source(sources, chosen);
    const bool pinned = file != nullptr;
    if (file == nullptr) file = find_source(sources, place.file);
    if (file == nullptr && !sources.empty()) file = &sources.front();

    SourceModel model{.title = session.target.scenario ? "Kernel" : "Source",
                      .pinned = pinned,
                      .files = &session.files(),
                      .editable = editable_files(session),
                      .edits = session.edits,
                      .slow_to_build = has_host_code,
                      .toolchain = &session.platform->toolchain,
                      .has_run = !is_unbuilt(run.replay.recording())};
    for (const SourceFile& source : sources) model.file_names.push_back(source.name);
    if (described_in != nullptr) model.file_names.push_back(described_in->name);
    run.replay.seek(moment.position);
    add_launch_line(session, model);
    if (file == nullptr) return model;
    model.file_name = file->name;
    model.file = &run.highlighted(*file);
    if (file->name == place.file) model.line_in_sight = place.line;
    model.position = moment.position;
    if (has_extension(file->name, ".toml")) model.title = "Scenario";
    if ((own ? own->current : moment.step || session.finding || pointed.where.known()) && file->name == current.file)
        model.line = current.line;
    if (!own) model.underline = range_to_underline(session);
    if (model.underline && model.underline->file != file->name) model.underline.reset();
    if (session.target.scenario) leave_out_emptied_lines(*session.target.scenario, model);
    if (!session.withholding_findings()) add_marks(session, model);
    if (!pointed.clue.empty() && file->name == pointed.where.file && !model.marks[pointed.where.line].error)
        model.marks[pointed.where.line] = {.text = "clue", .tip = pointed.clue, .clue = true};
    for (const SourceLine& line : session.breakpoints.lines)
        if (line.file == file->name) model.breakpoints.insert(line.line);
    return model;
}

std::vector<SourceRow> source_rows(const SourceModel& model, u32 columns) {
    constexpr u32 hanging_indent = 4;
    columns = std::max(columns, 16U);
    std::vector<SourceRow> rows;
    for (u32 line = 1; model.file != nullptr && line <= model.file->lines.size(); ++line) {
        if (model.left_out.contains(line)) continue;
        std::string_view text = model.file->lines[line - 1];
        text = text.substr(0, text.find_last_not_of(" \t") + 1);
        const auto size = static_cast<u32>(text.size());
        const auto mark = model.marks.find(line);
        const u32 mark_columns = mark == model.marks.end() ? 0 : static_cast<u32>(mark->second.text.size()) + 1;
        SourceRow row{.line = line, .first = true};
        for (; row.begin < size && (text[row.begin] == ' ' || text[row.begin] == '\t'); ++row.begin) {
            row.indent += text[row.begin] == '\t' ? tab_columns : 1;
        }
        // Deep indentation gives way before a line is broken.
        if (row.indent + size - row.begin > columns) row.indent = std::min(row.indent, columns / 4);
        const u32 later_indent = std::min(row.indent, columns / 4) + hanging_indent;
        while (!row.last) {
            const u32 room = columns - row.indent;
            row.end = size - row.begin <= room ? size : break_before(text, row.begin, row.begin + room);
            row.last = row.end == size && (row.begin == size || row.end - row.begin + mark_columns <= room);
            rows.push_back(row);
            row = {.line = line, .begin = row.end, .indent = later_indent, .last = row.last};
            while (row.begin < size && text[row.begin] == ' ') ++row.begin;
        }
    }
    return rows;
}

}  // namespace warpchalk::gui
