// A launch's estimate: its roofline, its bytes and its lines, together or one at a time; and a knob's sweep.
#include "gui/model/threads/threads_commands.hpp"
#include "gui/views/estimate_frame.hpp"
#include "gui/views/timing/timing_painters.hpp"
#include "sim/base/text.hpp"
#include "sim/model/estimate_words.hpp"
#include "sim/model/machine.hpp"

namespace warpchalk::gui {
namespace {

Command show_part(SpeedPart part) {
    return SetShown{"part", std::string(part_names.at(static_cast<std::size_t>(part)))};
}

std::string part_title(SpeedPart part) {
    return part == SpeedPart::all ? "Overview"
                                  : capitalised(std::string(part_names.at(static_cast<std::size_t>(part))));
}

void draw_part_tabs(Canvas& canvas, Rect& row, const SpeedModel& model, Commands& commands) {
    const auto width = [&](SpeedPart part) { return canvas.width(part_title(part), {Face::bold, 15}) + 16; };
    float needed = 70;
    std::vector<MenuItem> items;
    for (const SpeedPart part : model.parts) {
        needed += width(part) + 4;
        items.push_back({part_title(part), part == model.part});
    }
    if (needed > row.w) {
        if (const auto picked = dropdown(canvas, row.cut_left(110, 8), "part", part_title(model.part), items))
            commands.push_back(show_part(model.parts[*picked]));
        return;
    }
    for (const SpeedPart part : model.parts) {
        const std::string title = part_title(part);
        if (button(canvas, row.cut_left(width(part), 4), title, title,
                   part == model.part ? Emphasis::primary : Emphasis::plain))
            commands.push_back(show_part(part));
    }
}

void draw_sweep_part(Canvas& canvas, Rect area, const SpeedModel& model, Commands& commands) {
    Rect title = area.cut_top(24, 2);
    const std::string label = model.sweep ? model.sweep->label : "a knob";
    std::vector<MenuItem> items;
    items.reserve(model.knobs.size());
    for (const auto& [name, words] : model.knobs) items.push_back({words, model.sweep && name == model.sweep->name});
    title.cut_left(heading(canvas, title, "Time against"), 10);
    if (const auto picked =
            dropdown(canvas, title.cut_left(canvas.width(label, canvas.theme.body()) + 36), "swept knob", label, items))
        commands.emplace_back(SetShown{"sweep", model.knobs[*picked].first});
    if (!model.sweep)
        return draw_reason(canvas, area, "The option 'sweep' names no knob that can be swept. Choose one above.");
    draw_knob_sweep(canvas, area, *model.sweep, commands);
}

// Where a few bars leave room, each side's bytes go beneath them: those are most often why the times differ.
void draw_kernels_part(Canvas& canvas, Rect area, const SpeedModel& model, Commands& commands) {
    constexpr float least_for_flow = 210;
    const float bars = 40 * real(model.variants.size());
    if (model.part != SpeedPart::kernels || area.h - bars < least_for_flow)
        return draw_variant_times(canvas, area, model.variants, commands);
    draw_variant_times(canvas, area.cut_top(bars, 16), model.variants, commands);
    const auto draw_flow = [&](Rect place, const std::string& whose, const KernelEstimate& estimate,
                               const KernelEstimate* other = nullptr) {
        draw_excerpt(canvas, place.cut_top(heading_height, 4), "Bytes moved: " + whose, canvas.theme.note());
        draw_byte_flow(canvas, place, estimate, other);
    };
    if (model.beside.estimate == nullptr || model.beside.pending || area.w < 620)
        return draw_flow(area, std::ranges::find(model.variants, Variant::Role::shown, &Variant::role)->label,
                         *model.timing.estimate);
    draw_flow(area.cut_left(area.w / 2 - 14, 28), model.sides[0], *model.timing.estimate, model.beside.estimate);
    draw_flow(area, model.sides[1], *model.beside.estimate, model.timing.estimate);
}

void draw_speed_part(Canvas& canvas, Rect area, const SpeedModel& model, SpeedPart part, Commands& commands) {
    const KernelEstimate& estimate = *model.timing.estimate;
    if (part == SpeedPart::roofline) return draw_roofline(canvas, area, model.roofline, commands);
    if (part == SpeedPart::sweep) return draw_sweep_part(canvas, area, model, commands);
    Rect title = area.cut_top(heading_height, 4);
    title.cut_left(heading(canvas, title,
                           part == SpeedPart::bytes   ? "Bytes moved"
                           : part == SpeedPart::lines ? "Time by line"
                                                      : "Time by kernel"),
                   20);
    if (part == SpeedPart::bytes) {
        for (const auto& [meaning, colour] : {std::pair{"read", canvas.theme.read}, {"written", canvas.theme.write}})
            if (const std::optional<Rect> swatch = legend_entry(canvas, title, meaning))
                canvas.fill(*swatch, colour, 3);
        return draw_byte_flow(canvas, area, estimate);
    }
    if (part == SpeedPart::lines) return draw_line_times(canvas, area, model.lines, estimate.seconds);
    draw_kernels_part(canvas, area, model, commands);
}

// As many parts as there is room for. A kernel with no arithmetic has no use for a roofline.
void draw_speed_overview(Canvas& canvas, Rect area, const SpeedModel& model, Commands& commands) {
    const auto draw = [&](Rect place, SpeedPart part) { draw_speed_part(canvas, place, model, part, commands); };
    const bool has_roof = !model.roofline.points.empty();
    const bool compares = model.variants.size() > 1;
    const SpeedPart list = compares && (!has_roof || !model.sides[0].empty()) ? SpeedPart::kernels : SpeedPart::lines;
    if (area.w < 620) {
        if (area.h < 330)
            return draw(area, has_roof ? SpeedPart::roofline : list == SpeedPart::kernels ? list : SpeedPart::bytes);
        draw(area.cut_top(area.h * 0.6F, 8), has_roof ? SpeedPart::roofline : SpeedPart::bytes);
        return draw(area, list);
    }
    Rect left = area.cut_left(area.w / 2 - 14, 28);
    const u64 blocks = model.timing.launch->grid.count();
    const u32 sms = machine_named(model.timing.run->report.settings.machine).limits.multiprocessors;
    if (model.timing.estimate->bottleneck == Bottleneck::too_few_blocks && blocks < sms && left.h >= 360)
        draw_busy_sms(canvas, left.cut_top(left.h * 0.36F, 12), blocks, sms);
    // A few kernels leave room for the lines beneath them.
    if (const float kernels = 26 + 30 * real(model.variants.size());
        !has_roof && compares && kernels < left.h * 0.45F) {
        draw(left.cut_top(kernels, 10), SpeedPart::kernels);
        draw(left, SpeedPart::lines);
        return draw(area, SpeedPart::bytes);
    }
    if (area.h < 360) {
        draw(left, has_roof ? SpeedPart::roofline : list);
        return draw(area, has_roof && list == SpeedPart::kernels ? list : SpeedPart::bytes);
    }
    if (!has_roof && !compares) {
        draw(left, SpeedPart::lines);
        return draw(area, SpeedPart::bytes);
    }
    draw(left, has_roof ? SpeedPart::roofline : SpeedPart::kernels);
    draw(area.cut_top(area.h * 0.54F, 14), SpeedPart::bytes);
    draw(area, has_roof ? list : SpeedPart::lines);
}

}  // namespace

Stage prepare_speed_view(const Session& session) {
    LaunchTiming timing = launch_timing(session);
    if (timing.estimate == nullptr) return stage_without_estimate(timing, session);
    const auto model = std::make_shared<const SpeedModel>(speed_model(std::move(timing), session));
    const EstimateHeader header(model->timing, session);
    Stage stage{model->caption, model->details, nullptr, header.keys()};
    const auto shown = static_cast<std::size_t>(std::ranges::find(model->parts, model->part) - model->parts.begin());
    stage.keys.push_back({'h', "Show the next part", show_part(model->parts[(shown + 1) % model->parts.size()])});
    stage.shows_both_sides = model->part != SpeedPart::bytes && model->part != SpeedPart::lines;
    stage.draw = [model, header, notice = EstimateNotice(model->timing, session)](Canvas& canvas, Rect area,
                                                                                  const Playback&, Commands& commands) {
        Rect row = area.cut_top(area.h > 400 ? 30 : 24, area.h > 400 ? 12 : 5);
        header.draw_launches(canvas, row, commands);
        draw_part_tabs(canvas, row, *model, commands);
        header.draw_origin(canvas, row);
        if (model->part == SpeedPart::all) {
            draw_speed_overview(canvas, area, *model, commands);
        } else {
            canvas.magnified(area, area.w > 1000 && area.h > 420 ? 1.25F : 1,
                             [&](Rect room) { draw_speed_part(canvas, room, *model, model->part, commands); });
        }
        notice.draw(canvas, area);
    };
    return stage;
}

}  // namespace warpchalk::gui
