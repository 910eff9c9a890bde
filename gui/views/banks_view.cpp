// Shared memory in the Memory view.
#include "gui/views/memory_view.hpp"

namespace warpchalk::gui {
namespace {

// While the run plays, the passes of each step go by in turn.
u32 pass_on_show(const BankPicture& picture, const Playback& playback) {
    if (!playback.playing) return picture.pass;
    const double phase = std::clamp(playback.since_step * playback.speed, 0.0, 0.999);
    return static_cast<u32>(phase * static_cast<double>(picture.passes.size()));
}

void draw_pass_buttons(const MemoryScene& scene, const BankPicture& picture, u32 shown, Rect row) {
    Canvas& canvas = scene.canvas;
    const float count = real(picture.passes.size());
    const auto words = [&](u32 pass) { return "pass " + std::to_string(pass + 1) + ": " + picture.passes[pass].text; };
    float widest = 0;
    for (u32 pass = 0; pass < picture.passes.size(); ++pass) {
        widest = std::max(widest, canvas.width(words(pass), {Face::bold, 15}) + 30);
    }
    const bool in_full = (widest + 10) * count <= row.w + 10;
    if (!in_full)
        draw_excerpt(canvas, row.cut_left(std::min(widest - 20, row.w * 0.4F)), words(shown), canvas.theme.body());
    const float gap = in_full ? 10 : 2;
    const float width = in_full ? widest : std::min(44.0F, (row.w + gap) / count - gap);
    for (u32 pass = 0; pass < picture.passes.size(); ++pass) {
        const Rect box = row.cut_left(width, gap);
        const std::string number = std::to_string(pass + 1);
        if (in_full) {
            if (button(canvas, box, "pass " + number, words(pass), pass == shown ? Emphasis::primary : Emphasis::plain))
                scene.commands.emplace_back(ShowPass{pass});
            continue;
        }
        if (canvas.touch(box, "pass", pass + 1).clicked) scene.commands.emplace_back(ShowPass{pass});
        canvas.fill(box, pass == shown ? canvas.theme.accent : canvas.theme.raised, std::min(5.0F, box.w / 4));
        if (canvas.width(std::to_string(picture.passes.size()), canvas.theme.note().sized(11)) <= box.w)
            canvas.text_if_fits(box, number,
                                canvas.theme.note().in(pass == shown ? canvas.theme.on_bright : canvas.theme.text));
    }
}

void draw_bank_word(const MemoryScene& scene, const BankWord& word, Rect box, LaneMask served) {
    Canvas& canvas = scene.canvas;
    const Theme& theme = canvas.theme;
    const bool now = (word.lanes & served) != 0;
    const Colour face = now               ? (scene.has_chosen(word.lanes & served) ? theme.chosen : scene.colour())
                        : word.lanes != 0 ? mix(theme.panel, scene.colour(), box.h < 12 ? 0.55F : 0.36F)
                                          : theme.raised;
    canvas.fill(box, word.in_array ? face : face.faded(0.3F), box.h < 12 ? 0 : 4);
    if (word.lanes != 0 && canvas.hovering(box)) canvas.tooltip(word.tip + ", for " + lanes_text(word.lanes));
}

void draw_word_number(Canvas& canvas, const BankWord& word, Rect box, LaneMask served) {
    const Theme& theme = canvas.theme;
    const Colour ink = (word.lanes & served) != 0 ? theme.on_bright : word.lanes != 0 ? theme.text : theme.muted;
    if (!word.in_array) return;
    // A bare number in a wide cell would be taken for its value.
    const std::string label = (box.w > 90 ? "word " : "") + std::to_string(word.number);
    const TextStyle style{Face::mono, std::clamp(box.w / 6, 11.5F, 20.0F), ink};
    if (word.span == 1 || !canvas.text_if_fits(box.inset(0, 1), word.tip, style))
        canvas.text_if_fits(box.inset(0, 1), label, style);
}

}  // namespace

void draw_banks(const MemoryScene& scene, const BankPicture& picture, Rect area) {
    Canvas& canvas = scene.canvas;
    const u32 shown = pass_on_show(picture, scene.playback);
    const LaneMask served = picture.passes[shown].lanes;
    draw_pass_buttons(scene, picture, shown,
                      area.cut_bottom(scene.roomy ? 32 : 26, std::clamp(area.h - 330, 4.0F, 24.0F)));

    const float least_wire = scene.model.explained ? (area.w > 700 ? 66.0F : 110.0F) : scene.roomy ? 56.0F : 30.0F;
    const float foot = scene.roomy ? 52 : 40;
    const float rows = real(picture.rows.size());
    const float folds = real(std::ranges::count_if(picture.rows, &BankRow::after_gap));
    const float down = std::min(54.0F, (area.h - least_wire - foot) / (rows + folds / 4));
    const Rect wires = area.cut_top(std::min(210.0F, area.h - foot - down * (rows + folds / 4)));
    Rect grid = area.cut_top(down * (rows + folds / 4));
    scene.draw_refusal(grid);
    const float across = std::min(widest_lane_pitch, (grid.w + 3) / real(picture.conflicted.size()));
    const float gap = across > 60 ? 8.0F : across > 28 ? 3.0F : 1.0F;

    std::vector<std::pair<const BankWord*, Rect>> words;
    for (const BankRow& row : picture.rows) {
        if (row.after_gap) grid.cut_top(down / 4);
        Rect band = grid.cut_top(down);
        band.h -= down > 14 ? 4 : 1;
        for (const BankWord& word : row.words) {
            if (word.span != 0) words.emplace_back(&word, Rect{band.x, band.y, across * real(word.span) - gap, band.h});
            band.x += across;
        }
    }
    for (const auto& [word, box] : words) draw_bank_word(scene, *word, box, served);
    // Where only the first row's numbers would fit, they would be taken for those of the banks.
    const bool numbered = canvas.width("00", canvas.theme.index().sized(9)) <= across - gap;
    const bool wide = std::ranges::any_of(words, [](const auto& cell) { return cell.first->span > 1; });
    const std::vector<Rect> text = canvas.places_of_text([&] {
        for (const auto& [word, box] : words) {
            if (wide ? word->span > 1 : numbered) draw_word_number(canvas, *word, box, served);
        }
    });
    for (const auto& [word, box] : words) scene.connect(word->lanes & served, box.top_centre(), text);

    const Rect numbers = area.cut_top(scene.roomy ? 28 : 20, 2);
    const LaneColumns banks({grid.x, numbers.y, grid.w + 2, numbers.h}, static_cast<u32>(picture.conflicted.size()),
                            widest_lane_pitch);
    banks.number(canvas, numbers, "bank",
                 [&](u32 bank) { return picture.conflicted[bank] ? canvas.theme.bad : canvas.theme.muted; });
    for (u32 bank = 0; bank < banks.lanes(); ++bank) {
        if (picture.conflicted[bank]) canvas.fill(banks.cell(bank, {0, numbers.bottom() - 3, 0, 2}), canvas.theme.bad);
    }
    named_heading(canvas, area.cut_top(heading_height), picture.name,
                  area.w > 900   ? picture.details
                  : area.w > 500 ? picture.brief
                                 : "a column per bank");
    scene.draw_explanation(wires);
}

}  // namespace warpchalk::gui
