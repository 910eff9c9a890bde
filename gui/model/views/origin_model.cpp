#include "gui/model/views/origin_model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "gui/model/debugging/value_trail.hpp"
#include "gui/model/run/quoted_code.hpp"
#include "gui/model/threads/array_shape.hpp"
#include "sim/base/paths.hpp"

namespace warpchalk::gui {
namespace {

using ChipRole = ValueChip::Role;

LitArray map_of_array(const Session& session, const std::vector<ValueRef>& cells, ValueRef focus) {
    constexpr u64 most_bins = 48;
    const inspect::Array& array = *cells.front()->array;
    const u64 size = array.element_size(cells.front()->width);
    const u64 count = std::max<u64>((array.bytes + size - 1) / size, 1);
    const u64 width = std::clamp<u64>(matrix_width(session, array).value_or(count), 1, count);
    const u64 height = (count + width - 1) / width;
    LitArray map{.name = inspect::array_title(array),
                 .rows = static_cast<u32>(std::min(height, most_bins)),
                 .columns = static_cast<u32>(std::min(width, most_bins))};
    std::set<u64> elements;
    std::set<LitArray::Bin> bins;
    for (const ValueRef cell : cells) {
        const u64 offset = cell->address - array.begin;
        for (u64 element = offset / size; element * size < offset + cell->width; ++element) {
            elements.insert(element);
            bins.insert({static_cast<u32>(element / width * map.rows / height),
                         static_cast<u32>(element % width * map.columns / width), cell == focus});
        }
    }
    map.lit.assign(bins.begin(), bins.end());
    map.note = fmt::format("{} of {}", with_commas(elements.size()), with_commas(count));
    return map;
}

// Of global and constant arrays, the earliest sources first.
std::vector<LitArray> maps_behind(const Session& session, ValueRef focus) {
    constexpr std::size_t most_maps = 3;
    std::vector<const inspect::Array*> arrays;
    std::map<const inspect::Array*, std::vector<ValueRef>> cells;
    for (const ValueRef value : ancestry(focus)) {
        const inspect::Array* array = value->array;
        if (array == nullptr || array->space == Space::shared || array->scalar ||
            value->maker == TracedValue::Maker::refusal)
            continue;
        if (!cells.contains(array)) arrays.push_back(array);
        cells[array].push_back(value);
    }
    if (!arrays.empty() && arrays.front() == focus->array) std::ranges::rotate(arrays, arrays.begin() + 1);
    std::vector<LitArray> maps;
    for (const inspect::Array* array : std::span(arrays).first(std::min(arrays.size(), most_maps)))
        maps.push_back(map_of_array(session, cells[array], focus));
    return maps;
}

bool is_too_many_for_tree(ValueRef focus) {
    constexpr std::size_t most_in_tree = 48;
    return ancestry(focus).size() > most_in_tree;
}

bool is_folded(const Session& session, ValueRef focus) {
    const auto option = session.show.find("fold");
    if (focus->sources.empty()) return false;
    return option == session.show.end() ? is_too_many_for_tree(focus) : option->second == "on";
}

std::string folded_tip(const Origin& origin, const Fold& fold, const FoldedNode& node, const Sources& sources) {
    std::vector<std::string> names;
    names.reserve(node.sources.size());
    for (const u32 source : node.sources)
        if (std::ranges::count(names, fold.nodes[source].name) == 0) names.push_back(fold.nodes[source].name);
    std::string tip = fmt::format("{}{} {}", node.name, node.amount.starts_with('=') ? "" : ":", node.amount);
    if (!names.empty()) tip += ", from " + listed(names);
    if (origin.values[node.example].kind == TracedValue::Kind::exchange)
        tip += ".\nThe lanes of a warp passed these from register to register, without memory";
    if (node.where.known()) tip += fmt::format(".\nLine {}: {}", node.where.line, quoted_code(sources, node.where));
    return node.clue.empty() ? tip : tip + '\n' + node.clue;
}

FoldedOrigin folded_origin(const Session& session, const Trail& trail) {
    const ValueRef focus = trail.back().value();
    FoldedOrigin folded{fold_origin(session.run->replay, *focus.origin, focus.index)};
    std::vector<FoldedNode>& nodes = folded.fold.nodes;
    nodes.front().name = value_title(*focus, session.run->replay);
    for (u32 index = 0; index < nodes.size(); ++index) {
        if (is_compilers_variable(nodes[index].name)) nodes[index].name = "temporaries";
        std::vector<u32>& path = folded.paths.emplace_back(path_of(trail));
        std::ranges::copy(way_back(*focus.origin, focus.index, nodes[index].example), std::back_inserter(path));
        std::vector<ValueRef> cells;
        for (const u32 member : nodes[index].members)
            if (const ValueRef cell{focus.origin, member};
                nodes[index].is_input && cell->array != nullptr && cell->maker != TracedValue::Maker::refusal)
                cells.push_back(cell);
        if (cells.empty()) continue;
        FoldedInput& input = folded.inputs.emplace_back(FoldedInput{index, map_of_array(session, cells, focus)});
        const auto tile = std::ranges::find(nodes, index, &FoldedNode::stages);
        if (tile != nodes.end()) input.tile = static_cast<u32>(tile - nodes.begin());
    }
    for (const FoldedNode& node : nodes)
        folded.tips.push_back(folded_tip(*focus.origin, folded.fold, node, session.run->report().sources));
    return folded;
}

// Only while the run stands where the value took it: after a step, the source follows the steps again.
PointedLine line_led_to(const Session& session, const OriginModel& model) {
    const TrailStop& focus = model.shown.trail.back();
    const Position position = step_of_value(*focus.value()).position;
    if (!model.shown.held || (position != 0 && position != session.moment.position)) return {};
    if (focus.named_line.known()) return {focus.named_line};
    if (const std::optional<u32> odd = model.folded ? model.folded->node_with_clue() : std::nullopt) {
        const FoldedNode& node = model.folded->fold.nodes[*odd];
        if (node.where.known()) return {node.where, node.clue};
    }
    return {position == 0 && !has_extension(focus.value()->where.file, ".toml") ? focus.value()->where : SourceLine{}};
}

struct LatestOriginModel {
    TrailStop focus;
    std::vector<u32> path;
    ViewOptions show;
    std::string summary;
    std::vector<LitArray> maps;
    std::shared_ptr<const FoldedOrigin> folded;
};

// The sources of a level's chips, each once, and the place among them that must be seen.
std::pair<std::vector<ValueRef>, std::size_t> sources_of_level(const ValueLevel& below,
                                                               std::optional<ValueRef> wanted) {
    std::vector<ValueRef> sources;
    std::map<const Origin*, std::vector<u32>> places;  // One more than each value's.
    std::optional<std::size_t> anchor;
    for (const ValueChip& chip : below.chips) {
        std::vector<u32>& place_of = places[chip.value.origin];
        place_of.resize(chip.value.origin->values.size());
        for (const ValueLink& link : chip.value->sources) {
            const ValueRef source = chip.value.source(link);
            if (place_of[link.value] == 0) {
                sources.push_back(source);
                place_of[link.value] = static_cast<u32>(sources.size());
            }
            if (wanted ? source == *wanted : !anchor && chip.role != ChipRole::other) anchor = place_of[link.value] - 1;
        }
    }
    return {std::move(sources), anchor.value_or(0)};
}

void wire_level(const ValueLevel& below, ValueLevel& level) {
    std::map<const Origin*, std::vector<ValueChip*>> chips;
    for (ValueChip& chip : level.chips) {
        chips[chip.value.origin].resize(chip.value.origin->values.size());
        chips[chip.value.origin][chip.value.index] = &chip;
    }
    for (std::size_t place = 0; place < below.chips.size(); ++place) {
        const ValueChip& result = below.chips[place];
        const std::vector<ValueChip*>& chip_of = chips[result.value.origin];
        for (const ValueLink& link : result.value->sources) {
            ValueChip* chip = chip_of.empty() ? nullptr : chip_of[link.value];
            if (chip == nullptr) continue;
            if (chip->wires.empty() || result.role >= ChipRole::on_trail) {
                chip->path = result.path;
                chip->path.push_back(link.value);
            }
            chip->wires.push_back({place, link.as_address});
            if (result.role == ChipRole::focus || result.role == ChipRole::behind_focus)
                chip->role = ChipRole::behind_focus;
        }
    }
}

}  // namespace

std::optional<u32> FoldedOrigin::node_with_clue() const {
    const auto odd = std::ranges::find_if(fold.nodes, [](const FoldedNode& node) { return !node.clue.empty(); });
    return odd == fold.nodes.end() ? std::nullopt : std::optional(static_cast<u32>(odd - fold.nodes.begin()));
}

OriginModel origin_model(const Session& session) {
    OriginModel model{.shown = shown_trail(session)};
    if (model.shown.trail.empty()) {
        model.caption = "Where did a value come from?";
        return model;
    }
    const TrailStop& focus = model.shown.trail.back();
    const Replay& replay = session.run->replay;
    LatestOriginModel& latest = session.run->cache<LatestOriginModel>();
    const std::vector<u32> path = path_of(model.shown.trail);
    if (latest.focus.value() != focus.value() || latest.path != path || latest.show != session.show) {
        latest = {focus, path, session.show, inputs_sentence(focus.value(), replay)};
        if (is_folded(session, focus.value())) {
            latest.folded = std::make_shared<const FoldedOrigin>(folded_origin(session, model.shown.trail));
        } else {
            latest.maps = maps_behind(session, focus.value());
        }
    }
    model.folded = latest.folded;
    model.caption = value_sentence(focus.value(), replay);
    if (latest.summary != model.caption) model.summary = latest.summary;
    model.maps = latest.maps;
    model.points_at = line_led_to(session, model);
    return model;
}

void toggle_folding(Session& session) {
    const Trail trail = shown_trail(session).trail;
    if (trail.empty()) return;
    const bool wanted = !is_folded(session, trail.back().value());
    session.show["fold"] = wanted ? "on" : "off";
    if (wanted == is_too_many_for_tree(trail.back().value())) session.show.erase("fold");
}

std::vector<ValueLevel> value_levels(const Trail& trail, std::size_t most_levels, std::size_t most_chips) {
    const std::size_t above_focus = std::min<std::size_t>(2, most_levels / 2);
    const std::size_t base = std::max(trail.size() + above_focus, most_levels) - most_levels;
    const auto role_at = [&](std::size_t depth) {
        return depth + 1 == trail.size() ? ChipRole::focus : ChipRole::on_trail;
    };
    std::vector<ValueLevel> levels{{{{.value = trail[base].value(), .role = role_at(base)}}}};
    for (std::size_t depth = 1; depth <= base; ++depth) levels[0].chips[0].path.push_back(trail[depth].index);

    for (std::size_t depth = base + 1; levels.size() < most_levels; ++depth) {
        std::optional<ValueRef> wanted;
        if (depth < trail.size()) wanted = ValueRef{trail[depth - 1].origin.get(), trail[depth].index};
        const auto [sources, anchor] = sources_of_level(levels.back(), wanted);
        if (sources.empty()) break;
        // What is folded away takes the room of a chip at each end.
        const std::size_t count =
            sources.size() <= most_chips ? sources.size() : std::max<std::size_t>(most_chips, 3) - 2;
        const std::size_t first = std::min(anchor - std::min(anchor, wanted ? count / 2 : 0), sources.size() - count);
        ValueLevel level{.folded_before = first, .folded_after = sources.size() - count - first};
        for (const ValueRef source : std::span(sources).subspan(first, count)) level.chips.push_back({source});
        wire_level(levels.back(), level);
        if (wanted) {
            level.chips[anchor - first].value = trail[depth].value();
            level.chips[anchor - first].role = role_at(depth);
        }
        levels.push_back(std::move(level));
    }
    return levels;
}

}  // namespace warpchalk::gui
