// The bar above the Threads view. Every control in it has a key, so it is left out where room is short.
#include <algorithm>

#include "gui/model/threads/threads_commands.hpp"
#include "gui/views/threads/painters.hpp"

namespace warpchalk::gui {
namespace {

constexpr float control_gap = 10;

struct WidthDraft {
    std::string shown;  // What the session had when `typed` was last made from it.
    std::string typed;
};

// One of a few, side by side or in a menu.
std::optional<std::size_t> choice(const PaintContext& context, Rect& bar, const std::string& id,
                                  const std::vector<std::string>& labels, std::size_t current, bool side_by_side) {
    Canvas& canvas = context.canvas;
    const TextStyle style = context.theme.note();
    if (!side_by_side) {
        std::vector<MenuItem> items;
        items.reserve(labels.size());
        for (std::size_t i = 0; i < labels.size(); ++i) items.push_back({labels[i], i == current});
        const Rect box = bar.cut_left(canvas.width(labels[current], style) + 34, control_gap);
        const Touch touch = canvas.touch(box, id);
        canvas.fill(box, mix(context.theme.raised, context.theme.text, touch.hovered ? 0.1F : 0), 6);
        canvas.text({box.x + 9, box.centre().y}, labels[current], style.in(context.theme.text));
        const Point at{box.right() - 13, box.centre().y};
        canvas.triangle({at.x - 4, at.y - 2}, {at.x + 4, at.y - 2}, {at.x, at.y + 4}, context.theme.muted);
        return canvas.menu(box, id + " menu", touch.clicked, items);
    }
    std::optional<std::size_t> picked;
    for (std::size_t i = 0; i < labels.size(); ++i) {
        const Rect box = bar.cut_left(canvas.width(labels[i], style) + 18, i + 1 < labels.size() ? 1 : 2 * control_gap);
        const Touch touch = canvas.touch(box, id + " " + labels[i]);
        if (i == current || touch.hovered)
            canvas.fill(box, i == current ? context.theme.rule : context.theme.raised, 6);
        canvas.text(box.centre(), labels[i], style.in(i == current ? context.theme.text : context.theme.muted),
                    Align::centre);
        if (touch.clicked) picked = i;
    }
    return picked;
}

void draw_launch_stepper(const PaintContext& context, Rect& bar, bool roomy) {
    const ThreadsModel& model = context.model;
    if (model.launch_label.empty()) return;
    if (arrow_button(context.canvas, bar.cut_right(26, 3), "next launch", true, model.later_launch, "Next launch (.)"))
        context.commands.emplace_back(GoToNeighbourLaunch{1});
    if (arrow_button(context.canvas, bar.cut_right(26, 8), "previous launch", false, model.earlier_launch,
                     "Previous launch (,)"))
        context.commands.emplace_back(GoToNeighbourLaunch{-1});
    if (!roomy) return;
    const TextStyle style = context.theme.note();
    context.canvas.text_in(bar.cut_right(context.canvas.width(model.launch_label, style) + 1, control_gap),
                           model.launch_label, style);
}

void draw_width_field(const PaintContext& context, Rect bar) {
    const TextStyle style = context.theme.note();
    if (bar.w < 150) return;
    context.canvas.text_in(bar.cut_left(context.canvas.width("Row width", style) + 1, 6), "Row width", style);
    WidthDraft& draft = context.canvas.kept<WidthDraft>();
    if (const std::string now = by_array_text(context.model.options.widths); now != draft.shown) draft = {now, now};
    const Rect field = bar.cut_left(draft.typed.size() > 6 ? 160 : 74);
    if (context.canvas.text_field(field, "row width", draft.typed))
        context.commands.emplace_back(SetShown{"width", draft.typed});
    if (context.canvas.hovering(field))
        context.canvas.tooltip("Draw arrays as matrices: 32, or A=4, B=2. Press Enter.");
}

}  // namespace

void draw_threads_controls(const PaintContext& context, Rect bar) {
    const ThreadsModel& model = context.model;
    const bool roomy = bar.w >= (model.launch_label.empty() ? 900.0F : 1050.0F);
    draw_launch_stepper(context, bar, bar.w >= 700);
    const auto picture = static_cast<std::size_t>(model.options.picture);
    if (const auto picked = choice(context, bar, "picture", {"Threads", "Rounds", "SMs", "Launches"}, picture, roomy))
        context.commands.emplace_back(SetShown{"picture", std::string(picture_names[*picked])});
    if (const auto* sms = std::get_if<SmPicture>(&context.model.picture)) {
        if (const auto picked = choice(context, bar, "sms", {"All", "One SM"}, sms->close_up ? 1 : 0, roomy))
            context.commands.emplace_back(SetShown{"sms", *picked == 1 ? "one" : "all"});
    }
    if (model.options.picture != Picture::threads) return;

    const auto level = static_cast<std::size_t>(model.zoom.level);
    if (const auto picked = choice(context, bar, "zoom", {"Grid", "Block", "Warp", "Thread"}, level, bar.w >= 520))
        context.commands.emplace_back(ZoomTo{real(*picked)});
    const std::vector<std::string> colourings{"Colour by step",   "Colour by value", "Colour by writer",
                                              "Colour by writes", "Colour by reads", "Colour by thread"};
    if (const auto picked =
            choice(context, bar, "colour", colourings, static_cast<std::size_t>(model.options.colouring), false))
        context.commands.emplace_back(SetShown{"colour", std::string(colouring_names[*picked])});
    draw_width_field(context, bar);
}

}  // namespace warpchalk::gui
