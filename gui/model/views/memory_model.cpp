#include "gui/model/views/memory_model.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gui/model/run/block_hue.hpp"
#include "gui/model/session/phrases.hpp"
#include "sim/analysis/common/array_words.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::gui {
namespace {

void add_plain_cells(const Session& session, MemoryModel& model) {
    const ShownAccess& access = *session.moment.access;
    const u32 width = access.request().width;
    const bool own_copies = access.space() == Space::local;
    std::map<Address, PlainCell> cells;
    CellPicture picture{.details = fmt::format("{} memory", space_word(access.space()))};
    for (const LaneAccess& lane : access.lanes) {
        if (lane.faulted) continue;
        PlainCell& cell = cells[own_copies ? lane.lane : lane.address];
        cell.element = element_text(lane, width);
        cell.lanes |= lane_bit(lane.lane);
        if (lane.array == nullptr) continue;
        cell.value = inspect::value_text(*lane.array, lane.address,
                                         std::span(access.step.access->values[lane.lane]).first(width));
        picture.name = inspect::array_title(*lane.array);
    }
    for (auto& [place, cell] : cells) picture.cells.push_back(std::move(cell));

    const std::string start = fmt::format("{} {}", warp_text(session.moment, true), verb_of(access.request().kind));
    if (own_copies) {
        model.caption = start + " local memory: each thread has a copy of its own.";
        picture.explanation =
            "Local memory is private to a thread, but lies in DRAM beside global memory. Its traffic is not counted.";
    } else {
        model.caption = cells.size() == 1
                            ? fmt::format("{} one address of {}: it is broadcast.", start, picture.details)
                            : fmt::format("{} {} different addresses of {}, one after another.", start,
                                          number_word(cells.size()), picture.details);
        picture.explanation =
            capitalised(picture.details) + " serves one address at a time, to all the lanes that want it.";
    }
    model.picture = std::move(picture);
}

std::string refused_elements(const ShownAccess& access) {
    std::vector<std::string> parts;
    for (const std::vector<LaneAccess>& refused : refused_by_reason(access)) {
        const auto [low, high] = std::ranges::minmax(refused, {}, &LaneAccess::address);
        const std::string first = element_text(low, access.request().width);
        parts.push_back(low.address == high.address ? first
                                                    : first + " to " + element_text(high, access.request().width));
    }
    return listed(parts);
}

void add_access(const Session& session, MemoryModel& model) {
    const ShownAccess& access = *session.moment.access;
    model.working = access.request().lanes | access.step.access->faulted;
    model.refused = access.step.access->faulted;
    model.writes = access.request().kind != AccessKind::load;
    model.current = session.moment.accessed();
    if (model.refused != 0) model.refusal = refused_elements(access);
    if (!model.current) {
        model.heading += " · its latest access";
        if (access.step.where->known()) model.heading += fmt::format(", on line {}", access.step.where->line);
    }

    const auto strays = [&](const LaneAccess& lane) {
        return !lane.faulted && lane.array != nullptr && lane.array->space != access.space();
    };
    if (access.request().lanes == 0) {
        model.picture = NoPicture{"Every lane was refused, so no memory moved."};
    } else if (std::ranges::any_of(access.lanes, strays)) {
        model.picture = NoPicture{"Its lanes go to different kinds of memory at once. The Threads view shows where."};
    } else if (access.space() == Space::global) {
        add_sectors(session, model);
    } else if (access.space() == Space::shared) {
        add_banks(session, model);
    } else {
        add_plain_cells(session, model);
    }
}

void add_backdrop(const Session& session, NoPicture& picture) {
    const Moment& moment = session.moment;
    const std::vector<TracedAccess>& accesses = moment.trace(*session.run).of(moment.warp).accesses;
    const auto next = std::ranges::upper_bound(accesses, moment.position, {}, &TracedAccess::position);
    const inspect::Array* array = next == accesses.end() || next->lanes.empty() ? nullptr : next->lanes.front().array;
    if (array == nullptr || (array->space != Space::global && array->space != Space::shared)) return;
    const Machine& machine = moment.launch->machine();
    const bool shared = array->space == Space::shared;
    const u32 bytes = shared ? Machine::bank_bytes : machine.sector_bytes;
    const u64 units = std::min<u64>(shared ? machine.banks : 2, round_up(array->bytes, bytes) / bytes);
    for (u64 unit = 0; unit < units; ++unit) {
        const Address start = array->begin + unit * bytes;
        picture.backdrop.push_back(
            {shared ? std::to_string(start / bytes % machine.banks) : fmt::format("{} {}", machine.sector_noun, unit),
             bytes, pieces_of(*array, start, bytes, next->width)});
    }
    picture.name = inspect::array_title(*array);
    picture.details = shared ? "its first words, over their banks"
                             : fmt::format("how it begins, in {}s of {} bytes", machine.sector_noun, bytes);
}

}  // namespace

Traffic site_traffic(const Session& session) {
    const ShownAccess& access = *session.moment.access;
    const std::vector<SiteCounts>& sites = session.run->report().launches[access.step.name.launch].sites;
    const auto site = std::ranges::find(sites, access.step.site, &SiteCounts::pc);
    if (site == sites.end()) return {};
    const Counts& counts = site->counts;
    const bool shared = access.space() == Space::shared;
    switch (access.request().kind) {
        case AccessKind::load:
            return shared ? counts.shared_load : counts.global_load;
        case AccessKind::store:
            return shared ? counts.shared_store : counts.global_store;
        default:
            return shared ? counts.shared_atomic : counts.global_atomic;
    }
}

MemoryModel memory_model(const Session& session) {
    const Moment& moment = session.moment;
    MemoryModel model;
    if (moment.launch != nullptr) {
        model.strip = grid_strip(moment);
        model.block = moment.warp.block;
        model.hue = block_hue(moment.launch->grid, model.block);
        model.first_thread = moment.thread(0).thread;
        model.lanes = moment.lanes_in(moment.warp.warp);
        model.working = moment.step ? moment.step->active : first_lanes(model.lanes);
        model.chosen_lane = moment.chosen_lane();
        model.heading = fmt::format("{} · warp {} · {}", block_text(*moment.launch, model.block), moment.warp.warp,
                                    counted(model.lanes, "lane"));
        model.picture = NoPicture{session.run->replay.count(Unit::access) == 0 ? "This run touches no memory."
                                  : moment.step ? "This warp has not touched memory yet. Step on to see an access."
                                                : "Nothing has run yet. Press Step to see the first access."};
    }
    if (moment.access) add_access(session, model);
    if (!moment.access && moment.launch != nullptr) add_backdrop(session, std::get<NoPicture>(model.picture));
    if (const auto index = session.explained_figure; index && *index < model.figures.size()) model.explained = index;
    if (!model.current || model.refused != 0 || model.caption.empty()) model.caption = step_caption(session);
    return model;
}

ThreadDetails memory_details(const Session& session, const MemoryModel& model) {
    ThreadDetails details = thread_details(session);
    if (!model.working_out.empty() && !details.subscript.empty() && model.current) {
        details.explanations = model.working_out;
        details.explanations.insert(details.explanations.begin(), details.subscript);
    }
    if (!model.totals.empty()) {
        details.side_heading = "This access, whole launch";
        details.side = model.totals;
        if (session.settings.build == Build::optimised && model.refused == 0 && site_traffic(session).requests == 0)
            details.side = {"not counted: the assembler", "drops this access, or joins", "it to another"};
    }
    return details;
}

void ExplainFigure::operator()(Session& session) const {
    const std::size_t figures = memory_model(session).figures.size();
    std::optional<std::size_t>& shown = session.explained_figure;
    const std::size_t wanted = index.value_or(shown ? *shown + 1 : 0);
    shown = wanted < figures && shown != wanted ? std::optional(wanted) : std::nullopt;
    if (figures == 0) session.notice = "This picture has no count to explain.";
}

void TurnPass::operator()(Session& session) const {
    const MemoryModel model = memory_model(session);
    if (const auto* banks = std::get_if<BankPicture>(&model.picture)) {
        const auto count = static_cast<int>(banks->passes.size());
        session.pass = static_cast<u32>((static_cast<int>(banks->pass) + by % count + count) % count);
    }
}

}  // namespace warpchalk::gui
