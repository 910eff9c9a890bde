#include "gui/model/registers/registers_model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "gui/model/registers/value_types.hpp"
#include "gui/model/run/block_hue.hpp"
#include "gui/model/run/quoted_code.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/session/phrases.hpp"
#include "gui/model/threads/threads_commands.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::gui {
namespace {

std::vector<std::string> registers_choices(const Kernel& kernel) {
    std::vector<std::string> choices{"auto", "variables"};
    if (std::ranges::any_of(kernel.info, is_exchange)) choices.emplace_back("shuffle");
    if (std::ranges::any_of(kernel.info, &OpInfo::is_matrix)) choices.emplace_back("fragments");
    if (choices.size() == 2) choices.clear();
    return choices;
}

// Before anything has run, each lane has only its index.
VariablesPicture starting_picture(const Session& session, u32 lanes) {
    const Moment& moment = session.moment;
    const Dim3 block = moment.launch->block;
    VariablesPicture picture{.remark = "Each thread has registers of its own."};
    for (const auto& [name, axis] :
         {std::pair{"threadIdx.x", &Dim3::x}, std::pair{"threadIdx.y", &Dim3::y}, std::pair{"threadIdx.z", &Dim3::z}}) {
        if (axis != &Dim3::x && block.*axis == 1) continue;
        VariableRow& row = picture.rows.emplace_back(VariableRow{name});
        for (u32 lane = 0; lane < lanes; ++lane) {
            const u32 index = block.coordinates(moment.thread(lane).thread).*axis;
            row.lanes.push_back(lane_value(type_in_register(ptx::Type::u32), index));
        }
    }
    return picture;
}

std::string changes_sentence(const VariablesPicture& picture) {
    constexpr std::size_t most_named = 3;
    std::vector<std::string> names;
    for (const VariableRow& row : picture.rows) {
        const std::string name = row.name.substr(0, row.name.find_first_of("[."));
        if (row.changed && std::ranges::count(names, name) == 0) names.push_back(name);
    }
    if (names.empty() || names.size() > most_named) return "";
    return fmt::format(" Changed: {}.", listed(names));
}

void add_variables_picture(const Session& session, const WarpHistory& history, RegistersModel& model) {
    VariablesPicture picture = variables_picture(session, history, model.chosen_lane);
    quote_line(session, *session.moment.step->where, model);
    // A caption that has two sentences already has no room for a third.
    if (model.caption.find(". ") == std::string::npos) model.caption += changes_sentence(picture);
    if (picture.rows.empty()) picture = starting_picture(session, model.lanes);
    model.picture = std::move(picture);
}

void add_fitting_picture(const Session& session, RegistersModel& model) {
    const WarpHistory history = warp_history(session);
    const Position exchange = history.exchanges.empty() ? 0 : history.exchanges.back().position;
    const Position matrix = history.matrix_step;
    std::string_view wanted = model.choice;
    if (wanted == "auto")
        wanted = std::max(exchange, matrix) <= history.since ? "variables"
                 : exchange > matrix                         ? "shuffle"
                                                             : "fragments";
    if (wanted == "variables") return add_variables_picture(session, history, model);

    const bool shuffle = wanted == "shuffle";
    const Position position = shuffle ? exchange : matrix;
    if (position == 0) {
        model.picture = NoRegisters{fmt::format("This warp has {} {}. Press ] to go to the next.",
                                                shuffle ? "made no shuffle or vote" : "held no fragment",
                                                history.whole ? "yet" : "lately")};
        return;
    }
    model.current = position > history.since;
    if (shuffle) {
        add_exchange(session, history, model);
    } else {
        add_fragments(session, position, model);
    }
    if (!model.current) model.caption = "Earlier: " + model.caption;
}

}  // namespace

LaneValue lane_value(const inspect::ElementType& type, u64 bits) {
    const std::span<const std::byte> bytes = std::as_bytes(std::span(&bits, 1)).first(type.size != 0 ? type.size : 4);
    const bool floating = type.kind == inspect::ElementType::Kind::floating;
    LaneValue value{.exact = inspect::value_text(type, bytes), .number = inspect::numeric_value(type, bytes)};
    if (!std::isfinite(value.number.value_or(0))) value.number.reset();
    // Neighbouring lanes' whole numbers often differ only in their last digit.
    const std::size_t letters = floating ? 5 : 7;
    value.brief = value.exact.size() <= letters ? value.exact : brief_number(value.exact, 5);
    if (!value.brief.empty()) return value;
    value.brief = floating ? fmt::format("{:.0e}", value.number.value_or(0)) : value.exact;
    replace_each(value.brief, "e-0", "e-");
    return value;
}

std::string quote_line(const Session& session, const SourceLine& where, RegistersModel& model) {
    model.code = quoted_code(session.moment.launch->kernel->program->sources(), where);
    return where.known() ? fmt::format("line {}", where.line) : "a line with no source";
}

RegistersModel registers_model(const Session& session) {
    const Moment& moment = session.moment;
    RegistersModel model{.caption = step_caption(session),
                         .picture = NoRegisters{"Registers appear here once a launch succeeds."}};
    if (moment.launch == nullptr) return model;
    model.block = moment.warp.block;
    model.hue = block_hue(moment.launch->grid, model.block);
    model.first_thread = moment.thread(0).thread;
    model.lanes = moment.lanes_in(moment.warp.warp);
    model.working = moment.step ? moment.step->active : first_lanes(model.lanes);
    // A followed thread in another warp still says which lane matters.
    model.chosen_lane = std::min(moment.chosen.thread % moment.warp_size(), model.lanes - 1);
    model.heading = fmt::format("{} · warp {}", block_text(*moment.launch, model.block), moment.warp.warp);
    const auto choice = session.show.find("registers");
    model.choice = choice != session.show.end() ? choice->second : "auto";
    model.choices = registers_choices(*moment.launch->kernel);
    if (model.choices.empty() && model.choice != "auto") model.choices = {"auto"};
    if (moment.step) {
        add_fitting_picture(session, model);
    } else {
        model.picture = starting_picture(session, model.lanes);
    }
    return model;
}

void next_registers_picture(Session& session) {
    if (session.moment.launch == nullptr) return;
    const std::vector<std::string> choices = registers_choices(*session.moment.launch->kernel);
    if (choices.empty()) session.notice = "This kernel has no shuffle, vote or fragment: only variables.";
    const auto shown = session.show.find("registers");
    const auto now = shown != session.show.end() ? std::ranges::find(choices, shown->second) : choices.begin();
    const bool is_last = now == choices.end() || std::next(now) == choices.end();
    SetShown{"registers", is_last ? "auto" : *std::next(now)}(session);
}

void toggle_fragment_values(Session& session) {
    std::string& shown = session.show["fragments"];
    shown = shown == "values" ? "lanes" : "values";
}

void GoToExchange::operator()(Session& session) const {
    const Position now = session.moment.position;
    const Span span = way == Way::forwards ? Span{now, session.run->replay.end()} : Span{0, now - (now > 0 ? 1 : 0)};
    const std::optional<Position> found = find_step(*session.run, span, way, [](const InstructionDesc& instruction) {
        return instruction.is_matrix || is_exchange(instruction);
    });
    session.playback.playing = false;
    if (found) return move_to(session, *found);
    session.notice =
        fmt::format("There is no {} shuffle, vote or fragment.", way == Way::forwards ? "later" : "earlier");
}

}  // namespace warpchalk::gui
