// The host's memory and the device's, with the bus between them.
#include <map>

#include "gui/draw/diagram.hpp"
#include "gui/draw/marked_text.hpp"
#include "gui/model/session/host_stepping.hpp"
#include "gui/model/views/host_model.hpp"
#include "gui/views/estimate_frame.hpp"
#include "gui/views/host_card.hpp"
#include "gui/views/host_missing_wait.hpp"
#include "gui/views/timing/timing_painters.hpp"

namespace warpchalk::gui {
namespace {

// Where the bus meets one side.
struct BusPorts {
    float processor = 0;
    float elsewhere = 0;  // For an array that has no card.
    std::map<std::size_t, float> arrays;

    float of(std::optional<std::size_t> array, bool launch) const {
        const auto found = array ? arrays.find(*array) : arrays.end();
        return launch ? processor : found == arrays.end() ? elsewhere : found->second;
    }
};

void draw_host_range(Canvas& canvas, const std::string& range, Rect& bar) {
    const Theme& theme = canvas.theme;
    const TextStyle style{Face::bold, 13, theme.text};
    const Rect tag = bar.cut_left(std::min(canvas.width(range, style) + 21, bar.w * 0.35F), 6);
    canvas.fill(tag, mix(theme.panel, theme.block(1), 0.35F), 6);
    draw_excerpt(canvas, tag.inset(10, 0), range, style);
}

void draw_host_call(Canvas& canvas, const HostModel& model, Rect bar) {
    const Theme& theme = canvas.theme;
    if (!model.range.empty()) draw_host_range(canvas, model.range, bar);
    if (model.code.empty()) return;
    canvas.fill(bar, model.failed ? mix(theme.panel, theme.bad, 0.14F) : theme.raised, 6);
    bar = bar.inset(10, 0);
    const TextStyle result{Face::bold, 14, theme.bad};
    if (model.failed && bar.w > 600)
        canvas.text_in(bar.cut_right(canvas.width(model.result, result) + 1, 12), model.result, result);
    if (!model.line.empty())
        canvas.text_in(bar.cut_left(canvas.width(model.line, theme.note()) + 1, 12), model.line, theme.note());
    const TextStyle code =
        canvas.width(model.code, theme.figures()) <= bar.w ? theme.figures() : theme.code().sized(12.5F);
    draw_excerpt(canvas, bar, model.code, code);
}

// Where the whole does not fit, it loses its arguments, and then its grid.
void draw_launch(Canvas& canvas, Rect rect, std::string_view launch, const TextStyle& style) {
    const std::size_t arguments = launch.find(">>>(");
    if (canvas.width(launch, style) > rect.w && arguments != std::string_view::npos)
        launch = launch.substr(0, arguments + 3);
    if (canvas.width(launch, style) > rect.w) launch = launch.substr(0, launch.rfind("<<<"));
    draw_excerpt(canvas, rect, launch, style);
}

BusPorts draw_memory_side(Canvas& canvas, const HostModel& model, PageHome home, Rect area, float travel) {
    const Theme& theme = canvas.theme;
    const MemorySide& side = home == PageHome::host ? model.host : model.device;
    const Colour colour = theme.block(home == PageHome::host ? 0 : 2);
    const bool roomy = area.h > 300;
    canvas.fill(area, mix(theme.panel, colour, 0.06F), 8);
    canvas.outline(area, colour.faded(0.8F), 8);
    area = area.inset(roomy ? 10 : 7, roomy ? 10 : 5);

    Rect top = area.cut_top(roomy ? 32 : 24, roomy ? 8 : 4);
    BusPorts ports{top.centre().y, area.centre().y};
    const TextStyle title{Face::bold, roomy ? 15.0F : 13.0F, colour};
    const std::string words = area.w > 380 ? side.title : side.title.substr(0, side.title.find(' '));
    const float title_width = canvas.width(words, title) + 1;
    canvas.text_in(home == PageHome::host ? top.cut_left(title_width, 12) : top.cut_right(title_width, 12), words,
                   title);
    const bool launched = side.busy && home == PageHome::device;
    if (!launched)
        top = home == PageHome::host ? top.cut_right(std::min(top.w, 130.0F)) : top.cut_left(std::min(top.w, 130.0F));
    canvas.fill(top, launched && travel >= 1 ? colour : mix(theme.panel, colour, side.busy ? 0.35F : 0.14F), 5);
    if (launched) {
        draw_launch(canvas, top.inset(8, 0), side.processor,
                    theme.code().in(travel >= 1 ? theme.on_bright : theme.text));
    } else {
        const std::array labels{side.processor, side.processor.substr(0, side.processor.find(':'))};
        draw_fitting_label(canvas, top, labels, theme.note().in(side.busy ? theme.text : theme.muted));
    }
    if (side.cards.empty()) draw_reason(canvas, area, side.empty_reason);

    const float gap = roomy ? 8 : 4;
    const auto fitting = [&] { return static_cast<u32>(std::max(1.0F, (area.h + gap) / (least_card_height + gap))); };
    const Rect foot = model.most_cards > fitting() ? area.cut_bottom(15) : Rect{};
    const u32 slots = std::clamp(model.most_cards, 1U, std::min(8U, fitting()));
    const float height = std::min(190.0F, (area.h + gap) / real(slots) - gap);
    u64 left_out = side.alive;
    for (const ArrayCard& card : side.cards) {
        if (card.rank > slots) continue;
        const Rect box = area.cut_top(height, gap);
        draw_array_card(canvas, card, home, box, travel);
        ports.arrays[card.array] = box.centre().y;
        left_out -= card.freed ? 0 : 1;
    }
    if (left_out > 0 && foot.h > 0)
        canvas.text_in({foot.x, foot.y + 2, foot.w, foot.h}, "and " + counted(left_out, "more array"),
                       theme.note().sized(12.5F));
    return ports;
}

// A train of packets sets out from within one card, takes the bus, and ends within the other.
void draw_bytes_in_flight(Canvas& canvas, Point from, Point to, float travel, Colour colour) {
    constexpr int packets = 5;
    const float reach = (to.x - from.x) * 1.2F;
    for (int packet = 0; packet < packets; ++packet) {
        const float share = travel * 1.4F - 0.1F * real(packet);
        if (share <= 0 || share >= 1) continue;
        const float across = (std::min(share, 0.45F) + std::max(share - 0.55F, 0.0F)) / 0.9F;
        const float down = std::clamp((share - 0.45F) * 10, 0.0F, 1.0F);
        const Point at{from.x - reach + (to.x - from.x + 2 * reach) * across, from.y + (to.y - from.y) * down};
        canvas.fill({at.x - 9, at.y - 9, 18, 18}, canvas.theme.panel, 5);
        canvas.fill({at.x - 7, at.y - 7, 14, 14}, colour, 4);
    }
}

void draw_crossing(Canvas& canvas, const BusCrossing& crossing, Point from, Point to, float travel) {
    const Theme& theme = canvas.theme;
    const Colour colour = crossing.failed ? theme.bad : crossing.to_device ? theme.write : theme.read;
    const float way = to.x > from.x ? 1 : -1;
    const Point middle{(from.x + to.x) / 2, (from.y + to.y) / 2};
    const Point tail{to.x - way * 10, to.y};
    canvas.line(from, {middle.x, from.y}, colour, 3);
    if (crossing.failed) {
        for (const float slant : {-9.0F, 9.0F})
            canvas.line({middle.x - 9, from.y - slant}, {middle.x + 9, from.y + slant}, colour, 4);
        return;
    }
    canvas.line({middle.x, from.y}, {middle.x, to.y}, colour, 3);
    canvas.line({middle.x, to.y}, tail, colour, 3);
    canvas.triangle(to, {tail.x, to.y - 7}, {tail.x, to.y + 7}, colour);

    if (travel < 1) draw_bytes_in_flight(canvas, from, to, travel, colour);

    const TextStyle style{Face::bold, 13, theme.on_bright};
    const float width = canvas.width(crossing.label, style) + 12;
    const Rect tag{middle.x - way * 4 - width / 2, to.y - 11, width, 22};
    canvas.fill(tag, colour, 5);
    canvas.text(tag.centre(), crossing.label, style, Align::centre);
}

void draw_host_output(Canvas& canvas, const HostModel& model, Rect box) {
    const Theme& theme = canvas.theme;
    constexpr float pitch = 18;
    canvas.fill(box, theme.window, 6);
    box = box.inset(10, 3);
    heading(canvas, box.cut_left(66).cut_top(pitch), "Output");
    if (model.output.empty()) canvas.text_in(Rect(box).cut_top(pitch), "nothing yet", theme.note());
    const auto shown = std::min(model.output.size(), static_cast<std::size_t>(box.h / pitch));
    for (std::size_t i = model.output.size() - shown; i < model.output.size(); ++i) {
        const bool fresh = i + model.new_output >= model.output.size();
        draw_excerpt(canvas, box.cut_top(pitch), model.output[i], theme.code().in(fresh ? theme.text : theme.muted));
    }
}

void draw_host_trouble(Canvas& canvas, std::string_view trouble, Rect box) {
    constexpr float pitch = 18;
    const TextStyle style = canvas.theme.note().in(canvas.theme.text);
    canvas.fill(box, mix(canvas.theme.panel, canvas.theme.bad, 0.18F), 6);
    canvas.outline(box, canvas.theme.bad, 6);
    box = box.inset(10, 3);
    for (const std::string_view line : canvas.wrap(trouble, style, box.w)) {
        const bool last = box.h < 2 * pitch;
        draw_excerpt(canvas, box.cut_top(pitch),
                     last ? trouble.substr(static_cast<std::size_t>(line.data() - trouble.data())) : line, style);
        if (last) break;
    }
}

struct HostAxis {
    TimeAxis axis;
    EstimateNotice notice;
    bool alone = false;
};

// Takes its room off the foot of `area`: all of it, unless the memories fit above.
void draw_host_axis(Canvas& canvas, Rect& area, const HostAxis& shown, Commands& commands) {
    constexpr float least_for_memories = 230;
    const float wanted = time_axis_height(shown.axis);
    const Rect room = area.cut_bottom(!shown.alone && area.h - wanted >= least_for_memories ? wanted : area.h, 10);
    if (!shown.axis.bars.empty()) draw_time_axis(canvas, room, shown.axis, commands);
    shown.notice.draw(canvas, room);
}

void draw_host(Canvas& canvas, Rect area, const HostModel& model, const std::optional<HostAxis>& axis, float travel,
               Commands& commands) {
    const Theme& theme = canvas.theme;
    const bool roomy = area.h > 420;
    const float gap = roomy ? 10 : 5;
    Rect bar = area.cut_top(roomy ? 34 : 24, gap);
    if (small_button(canvas, bar, "time axis", "Time", "Lay the streams' work on an estimated time axis (g)",
                     axis.has_value()))
        commands.emplace_back(toggle_time_axis);
    draw_host_call(canvas, model, bar);
    if (!model.trouble.empty()) {
        draw_host_trouble(canvas, read_prose(model.trouble).text, area.cut_bottom(roomy ? 61 : 43, gap));
    } else if (model.output_lines > 0) {
        draw_host_output(canvas, model,
                         area.cut_bottom(7 + 18 * real(std::min(model.output_lines, roomy ? 4U : 2U)), gap));
    }
    if (model.missing_wait) return draw_missing_wait(canvas, *model.missing_wait, area);
    if (axis) draw_host_axis(canvas, area, *axis, commands);
    if (area.h <= 0) return;

    const float width = (area.w - std::clamp(area.w * 0.13F, 100.0F, 140.0F)) / 2;
    const BusPorts host = draw_memory_side(canvas, model, PageHome::host, area.cut_left(width), travel);
    const BusPorts device = draw_memory_side(canvas, model, PageHome::device, area.cut_right(width), travel);
    const Rect name = area.cut_bottom(20, 2);
    canvas.text_in(name, "the bus", theme.heading().sized(13.5F), Align::centre);
    const float spine = area.centre().x;
    const Colour metal = mix(theme.panel, theme.rule, 0.7F);
    canvas.fill({spine - 8, area.y + 6, 16, area.h - 6}, metal, 8);
    canvas.fill({area.x + 1, host.processor - 3, area.w - 2, 6}, metal);
    for (const BusCrossing& crossing : model.crossings) {
        const bool launch = crossing.launch;
        const bool managed = crossing.on_host && crossing.on_host == crossing.on_device;
        if (managed && (!host.arrays.contains(*crossing.on_host) || !device.arrays.contains(*crossing.on_host)))
            continue;
        const Point left{area.x - 6, host.of(crossing.on_host, launch)};
        const Point right{area.right() + 6,
                          crossing.on_device || launch ? device.of(crossing.on_device, launch) : left.y};
        draw_crossing(canvas, crossing, crossing.to_device ? left : right, crossing.to_device ? right : left, travel);
    }
}

}  // namespace

Stage prepare_host_view(const Session& session) {
    std::optional<HostAxis> axis;
    if (shows_time_axis(session)) {
        const TimeAxis laid = time_axis(session);
        axis = {laid, {laid.timing, session}, shows_only_time_axis(session)};
    }
    // Times that a program prints must be those of the bars above them.
    const bool is_large = axis && !axis->axis.size.empty() && !axis->axis.timing.pending;
    HostModel model = host_model(session, is_large ? &axis->axis.timing.run->output : nullptr);
    Stage stage{model.caption, model.details};
    stage.draw = [shown = std::move(model), axis](Canvas& canvas, Rect area, const Playback& playback,
                                                  Commands& commands) {
        draw_host(canvas, area, shown, axis, playback.travel(), commands);
    };
    stage.keys = {{'h', "Go into this launch, or the next", enter_launch},
                  {'g', "Show or hide the time axis", toggle_time_axis}};
    return stage;
}

}  // namespace warpchalk::gui
