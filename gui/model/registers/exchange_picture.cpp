// Values that cross between lanes: in a shuffle to one lane each, and in a vote into a result for all.
#include <fmt/format.h>

#include <algorithm>

#include "gui/model/registers/registers_model.hpp"
#include "gui/model/registers/value_types.hpp"
#include "gui/model/session/phrases.hpp"
#include "sim/inspect/program_source.hpp"
#include "sim/isa/warp_collectives.hpp"

namespace warpchalk::gui {
namespace {

struct TypedExchange {
    LaneExchange made;
    ExchangeForm form;
    inspect::ElementType type;
    bool is_half = false;  // Of a value of 64 bits, whose other half has yet to cross.
};

// With the two halves of a value as one.
std::vector<TypedExchange> typed_exchanges(const Kernel& kernel, const WarpHistory& history) {
    std::vector<TypedExchange> typed;
    ExchangedType::Part waiting = ExchangedType::Part::whole;
    for (const LaneExchange& made : history.exchanges) {
        const auto [type, part] = exchanged_type(kernel, made);
        if (part == ExchangedType::Part::whole || waiting == ExchangedType::Part::whole || part == waiting ||
            typed.back().made.sources != made.sources) {
            const bool is_half = part != ExchangedType::Part::whole;
            typed.push_back({made, exchange_form(kernel.ops[made.pc()]),
                             is_half ? inspect::ElementType{.size = sizeof(u32)} : type, is_half});
            waiting = part;
            continue;
        }
        TypedExchange& whole = typed.back();
        for (const u32 lane : Lanes{made.lanes}) {
            u64& value = whole.made.values[lane];
            value =
                part == ExchangedType::Part::lower ? value << 32 | made.values[lane] : made.values[lane] << 32 | value;
        }
        whole.type = type;
        whole.is_half = false;
        waiting = ExchangedType::Part::whole;
    }
    return typed;
}

std::vector<LaneValue> brought_values(const TypedExchange& exchange, u32 lanes) {
    std::vector<LaneValue> values(lanes);
    for (const u32 lane : Lanes{exchange.made.lanes})
        values[lane] = lane_value(exchange.type, exchange.made.values[lane]);
    return values;
}

ShuffleRound shuffle_round(const TypedExchange& exchange, u32 lanes) {
    ShuffleRound round{exchange.made.lanes, brought_values(exchange, lanes), std::vector<std::optional<u32>>(lanes)};
    for (const u32 lane : Lanes{round.lanes})
        if (const LaneMask source = exchange.made.sources[lane]; source != 0) round.sources[lane] = lowest_lane(source);
    return round;
}

// The rounds of one reduction or scan come from one line, with no access between, and each pairs the lanes anew.
std::size_t first_round(std::span<const TypedExchange> exchanges) {
    std::size_t first = exchanges.size() - 1;
    for (; first > 0 && !exchanges[first].made.after_access; --first) {
        const TypedExchange& earlier = exchanges[first - 1];
        const SourceLine& where = *exchanges[first].made.where;
        const auto repeats = [&](const TypedExchange& later) { return later.made.sources == earlier.made.sources; };
        if (earlier.form.intrinsic != exchanges[first].form.intrinsic || earlier.is_half ||
            earlier.made.where->line != where.line || earlier.made.where->file != where.file ||
            std::ranges::any_of(exchanges.subspan(first), repeats))
            break;
    }
    return first;
}

std::string shuffle_sentence(const ShuffleRound& round) {
    LaneMask moved = 0;
    LaneMask lost = 0;
    for (const u32 lane : Lanes{round.lanes}) {
        if (!round.sources[lane]) lost |= lane_bit(lane);
        if (round.sources[lane].value_or(lane) != lane) moved |= lane_bit(lane);
    }
    if (lost != 0)
        return fmt::format("{} {} a lane that takes no part, which is undefined.", lanes_text(lost),
                           lane_count(lost) == 1 ? "reads" : "read");
    if (moved == 0) return "each lane keeps its own value.";
    const u32 first = lowest_lane(moved);
    const u32 from = *round.sources[first];
    const auto holds = [&](LaneMask lanes, const auto& source_of) {
        for (const u32 lane : Lanes{lanes})
            if (round.sources[lane] != source_of(lane)) return false;
        return true;
    };
    if (holds(round.lanes, [&](u32) { return from; }))
        return fmt::format("every lane gets the value of lane {}.", from);
    if (holds(round.lanes, [&](u32 lane) { return lane ^ first ^ from; }))
        return fmt::format("lane i swaps values with lane i ^ {}.", first ^ from);
    if (!holds(moved, [&](u32 lane) { return lane + from - first; }))
        return "each lane gets the value of the lane that it names.";
    const u32 kept = lane_count(round.lanes & ~moved);
    return fmt::format("lane i gets the value of lane i {} {}{}.", from > first ? "+" : "-",
                       from > first ? from - first : first - from,
                       kept == 0   ? ""
                       : kept == 1 ? ", but one lane keeps its own"
                                   : fmt::format(", but {} lanes keep their own", number_word(kept)));
}

void add_shuffle(std::span<const TypedExchange> exchanges, std::vector<VariableRow> changed, RegistersModel& model) {
    ShufflePicture picture{.results = std::vector<LaneValue>(model.lanes), .changed = std::move(changed)};
    for (const TypedExchange& exchange : exchanges.subspan(first_round(exchanges)))
        picture.rounds.push_back(shuffle_round(exchange, model.lanes));
    const ShuffleRound& round = picture.rounds.back();
    for (const u32 lane : Lanes{round.lanes})
        picture.results[lane] = round.sources[lane] ? round.brought[*round.sources[lane]] : LaneValue{"?", "undefined"};
    model.caption += exchanges.back().is_half ? " shuffles half of a 64-bit value: " : " shuffles: ";
    model.caption += shuffle_sentence(round);
    const u32 own = model.chosen_lane;
    if (has_lane(round.lanes, own)) {
        model.side = {"brings  " + round.brought[own].exact, "gets    " + picture.results[own].exact};
        if (round.sources[own]) model.side.back() += fmt::format(", from lane {}", *round.sources[own]);
    }
    model.picture = std::move(picture);
}

std::vector<std::string> result_labels(const TypedExchange& exchange, u32 lane) {
    if (!has_lane(exchange.made.answered, lane)) return {"unused"};
    const u64 bits = exchange.made.results[lane];
    if (exchange.form.kind == ExchangeForm::Kind::vote) return {bits != 0 ? "true" : "false"};
    if (exchange.form.kind != ExchangeForm::Kind::reduction)
        return {fmt::format("{:#010x}", bits), fmt::format("{:#x}", bits)};
    const LaneValue value = lane_value(exchange.type, bits);
    return {value.exact, value.brief};
}

void add_vote(const TypedExchange& exchange, std::vector<VariableRow> changed, RegistersModel& model) {
    using Kind = ExchangeForm::Kind;
    const LaneExchange& made = exchange.made;
    const Kind kind = exchange.form.kind;
    VotePicture picture{.brought = brought_values(exchange, model.lanes), .changed = std::move(changed)};
    for (const u32 lane : Lanes{made.lanes}) {
        if ((kind == Kind::vote || kind == Kind::ballot) && made.values[lane] != 0) picture.ayes |= lane_bit(lane);
        const auto pool = std::ranges::find_if(picture.pools, [&](const VotePool& one) {
            const u32 other = lowest_lane(one.lanes);
            return made.sources[other] == made.sources[lane] && made.results[other] == made.results[lane];
        });
        if (pool != picture.pools.end()) {
            pool->lanes |= lane_bit(lane);
        } else {
            picture.pools.push_back({lane_bit(lane), result_labels(exchange, lane)});
        }
    }
    const bool as_one = picture.pools.size() == 1;
    picture.in_bits = kind == Kind::ballot && as_one;
    const std::string outcome =
        as_one ? fmt::format("each lane gets {}.", picture.pools[0].labels[0])
               : fmt::format("{} groups of lanes get a result each.", number_word(picture.pools.size()));
    const std::string ayes =
        fmt::format("{} of {} lanes {} yes", number_word(lane_count(picture.ayes)), number_word(lane_count(made.lanes)),
                    lane_count(picture.ayes) == 1 ? "says" : "say");
    model.caption += kind == Kind::match       ? " looks for equal values: " + outcome
                     : kind == Kind::reduction ? " reduces its lanes' values: " + outcome
                                               : fmt::format(" votes: {}, and {}", ayes, outcome);
    if (has_lane(made.lanes, model.chosen_lane)) {
        model.side = {"brings  " + picture.brought[model.chosen_lane].exact,
                      "gets    " + result_labels(exchange, model.chosen_lane).front()};
    }
    model.picture = std::move(picture);
}

// By the rest of the exchange's line. The optimised build has no names for them.
std::vector<VariableRow> changed_after_exchange(const Session& session, const WarpHistory& history, u32 lane) {
    constexpr std::size_t most = 2;
    const LaneExchange& exchange = history.exchanges.back();
    if (exchange.position <= history.since || exchange.position == session.moment.position ||
        !inspect::is_as_written(*session.moment.launch->kernel, 0))
        return {};
    std::vector<VariableRow> rows = variables_picture(session, history, lane).rows;
    std::erase_if(rows, [](const VariableRow& row) { return !row.changed; });
    std::ranges::stable_sort(rows, {}, &VariableRow::rank);
    rows.resize(std::min(rows.size(), most));
    return rows;
}

}  // namespace

void add_exchange(const Session& session, const WarpHistory& history, RegistersModel& model) {
    const std::vector<TypedExchange> exchanges = typed_exchanges(*session.moment.launch->kernel, history);
    const TypedExchange& latest = exchanges.back();
    std::vector<VariableRow> changed = changed_after_exchange(session, history, model.chosen_lane);
    model.caption = warp_text(session.moment, true);
    model.working = latest.made.lanes;
    model.side_heading =
        fmt::format("Lane {}, on {}", model.chosen_lane, quote_line(session, *latest.made.where, model));
    model.side = {"takes no part"};
    if (model.code.empty()) model.code = latest.form.intrinsic;
    if (latest.form.kind == ExchangeForm::Kind::shuffle) {
        add_shuffle(exchanges, std::move(changed), model);
    } else {
        add_vote(latest, std::move(changed), model);
    }
}

}  // namespace warpchalk::gui
