// Draws a result, its reference and where they differ, with the pattern in words and the first differences.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "gui/draw/diagram.hpp"
#include "gui/model/files/browser.hpp"
#include "gui/model/session/phrases.hpp"
#include "gui/model/views/difference_model.hpp"
#include "gui/views/view.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::gui {
namespace {

enum class DifferenceMap : u8 { differences, found, expected };

constexpr int value_shades = 12;
constexpr float difference_map_gap = 14;
constexpr float difference_title_height = 22;

class DifferencePainter {
public:
    DifferencePainter(Canvas& canvas, const DifferencePicture& picture, Commands& commands)
        : canvas_(canvas),
          theme_(canvas.theme),
          picture_(picture),
          compared_(*picture.comparison),
          commands_(commands) {}

    void draw(Rect area) {
        if (area.w > area.h) {
            draw_words(area.cut_right(std::max(area.w * 0.33F, 250.0F), 20));
        } else {
            draw_words(area.cut_bottom(area.h * 0.45F, 10));
        }
        draw_value_legend(area.cut_bottom(18, 1));
        draw_difference_legend(area.cut_bottom(18, 4));
        draw_maps(area);
    }

private:
    using Agreement = DifferencePicture::Agreement;

    // A cell may be stretched, so that a tall array and a wide one both fill their room.
    Point cell_in(Point room) const {
        constexpr float most_stretch = 2.5F;
        const float across = std::min(room.x / real(picture_.columns), 150.0F);
        const float down = std::min((room.y - difference_title_height) / real(picture_.rows), 110.0F);
        return {std::min(across, down * most_stretch),
                std::min(down, across * (picture_.is_exact ? 1.25F : most_stretch))};
    }

    // The differences have the most room, and the two arrays share the rest.
    void draw_maps(Rect area) {
        const auto size_in = [&](Point room) { return cell_in(room).x * cell_in(room).y; };
        const float gap = difference_map_gap;
        const Point third{(area.w - 2 * gap) / 3, area.h};
        const Point band{area.w, (area.h - 2 * gap) / 3};
        const Point quarter{(area.w - gap) * 0.4F, (area.h - gap) / 2};
        std::array<Rect, 3> places;
        if (1.5F * size_in(quarter) > std::max(size_in(third), size_in(band))) {
            places[0] = area.cut_left(area.w - gap - quarter.x, gap);
            places[1] = area.cut_top(quarter.y, gap);
            places[2] = area;
        } else {
            for (Rect& place : places)
                place = size_in(third) > size_in(band) ? area.cut_left(third.x, gap) : area.cut_top(band.y, gap);
        }
        draw_map(places[0], DifferenceMap::differences, "Differences");
        draw_map(places[1], DifferenceMap::found, compared_.result.title);
        draw_map(places[2], DifferenceMap::expected, compared_.reference_name);
    }

    Colour colour_of(Agreement agreement) const {
        if (agreement == Agreement::all) return mix(theme_.panel, theme_.good, 0.22F);
        return agreement == Agreement::some ? theme_.write : theme_.bad;
    }

    // In a few steps, so that neighbours merge.
    Colour colour_of(float shade) const {
        const float stepped = std::round(shade * value_shades) / value_shades;
        return shade < 0 ? theme_.keyword
                         : mix(theme_.raised, theme_.read, (picture_.is_exact ? 0.6F : 0.85F) * stepped);
    }

    Colour colour_of(const DifferencePicture::Bin& bin, DifferenceMap map) const {
        if (!bin.index) return theme_.panel;
        if (map == DifferenceMap::differences) return colour_of(bin.agreement);
        return colour_of(map == DifferenceMap::found ? bin.found : bin.expected);
    }

    void draw_map(Rect area, DifferenceMap map, const std::string& title) {
        const Point cell = cell_in({area.w, area.h});
        const Rect whole{area.x, area.y + difference_title_height, cell.x * real(picture_.columns),
                         cell.y * real(picture_.rows)};
        const Rect name = area.cut_top(difference_title_height - 3);
        draw_excerpt(canvas_, name, title, {Face::bold, 14.5F, theme_.text});
        const auto place_of = [&](std::size_t place, std::size_t count = 1) {
            const std::size_t row = place / picture_.columns;
            return Rect{whole.x + cell.x * real(place % picture_.columns), whole.y + cell.y * real(row),
                        cell.x * real(count), cell.y};
        };
        const bool has_gaps = std::min(cell.x, cell.y) >= 9;
        for (std::size_t place = 0, count = 1; place < picture_.bins.size(); place += count) {
            const Colour colour = colour_of(picture_.bins[place], map);
            for (count = 1; !has_gaps && (place + count) % picture_.columns != 0; ++count) {
                const Colour next = colour_of(picture_.bins[place + count], map);
                if (next.red != colour.red || next.green != colour.green || next.blue != colour.blue) break;
            }
            canvas_.fill(place_of(place, count).inset(has_gaps ? 0.75F : 0), colour);
            if (picture_.is_exact && cell.y >= 18 && cell.x >= 22)
                draw_number(place_of(place), picture_.bins[place], map);
        }
        const auto first = std::ranges::find(picture_.bins, compared_.first, &DifferencePicture::Bin::index);
        if (compared_.first && first != picture_.bins.end())
            canvas_.outline(place_of(static_cast<std::size_t>(first - picture_.bins.begin())).inset(has_gaps ? 0 : -2),
                            theme_.chosen, 1, 2);

        const Touch touch = canvas_.touch(whole, "difference map", static_cast<u64>(map));
        if (!touch.hovered && !touch.clicked) return;
        const auto under = [](float distance, float each, std::size_t count) {
            return std::min(static_cast<std::size_t>(std::max(distance / each, 0.0F)), count - 1);
        };
        const std::size_t place = under(canvas_.pointer().y - whole.y, cell.y, picture_.rows) * picture_.columns +
                                  under(canvas_.pointer().x - whole.x, cell.x, picture_.columns);
        const std::optional<std::size_t> index = picture_.bins[place].index;
        if (!index) return;
        canvas_.outline(place_of(place), theme_.text, 1, 1.5F);
        canvas_.tooltip(fmt::format("{} is {}, and the reference has {}. Click to see where it came from.",
                                    compared_.name_of(*index), compared_.found.text(*index),
                                    compared_.expected.text(*index)));
        if (touch.clicked) commands_.emplace_back(ExplainDifference{index});
    }

    std::string brief(const std::string& number, float room) const {
        const auto letters = static_cast<std::size_t>(std::max(room, 0.0F) / canvas_.width("0", theme_.code()));
        // As many digits as fit, since the last ones may be all that differs.
        if (double value = 0; number.size() > letters && read_number(number, value).rest.empty()) {
            for (int digits = 17; digits >= 2; --digits)
                if (std::string text = fmt::format("{:.{}g}", value, digits); text.size() <= letters) return text;
        }
        const std::string text = brief_number(number, letters);
        return text.empty() ? number : text;
    }

    // The map of the differences has the elements' numbers.
    void draw_number(Rect rect, const DifferencePicture::Bin& bin, DifferenceMap map) {
        if (!bin.index) return;
        rect = rect.inset(2, 0);
        if (map == DifferenceMap::differences) {
            const Colour ink = bin.agreement != Agreement::all ? theme_.on_bright : theme_.muted;
            if (canvas_.width(std::to_string(compared_.found.size() - 1), theme_.code()) <= rect.w)
                canvas_.text_if_fits(rect, std::to_string(*bin.index), theme_.code().in(ink));
            return;
        }
        const bool is_found = map == DifferenceMap::found;
        const Colour ink = (is_found ? bin.found : bin.expected) < 0 ? theme_.on_bright : theme_.text;
        canvas_.text_if_fits(rect, brief((is_found ? compared_.found : compared_.expected).text(*bin.index), rect.w),
                             theme_.code().in(ink));
    }

    void draw_difference_legend(Rect row) {
        const auto explain = [&](Agreement agreement, std::string_view meaning) {
            if (std::ranges::none_of(picture_.bins, [&](const DifferencePicture::Bin& bin) {
                    return bin.index && bin.agreement == agreement;
                }))
                return;
            if (const auto swatch = legend_entry(canvas_, row, meaning)) canvas_.fill(*swatch, colour_of(agreement));
        };
        explain(Agreement::all, picture_.is_exact ? "agrees" : "all agree");
        explain(Agreement::some, "some differ");
        explain(Agreement::none, picture_.is_exact ? "differs" : "all differ");
        if (const auto swatch = compared_.first ? legend_entry(canvas_, row, "first wrong") : std::nullopt)
            canvas_.outline(*swatch, theme_.chosen, 1, 2);
        if (canvas_.width(picture_.layout, theme_.note()) < row.w) canvas_.text_in(row, picture_.layout, theme_.note());
    }

    void draw_value_legend(Rect row) {
        constexpr float shade_width = 7;
        const std::string from = "values from " + picture_.least;
        const std::string to = "to " + picture_.most;
        const auto width = [&](const std::string& words) { return canvas_.width(words, theme_.note()) + 1; };
        if (!picture_.least.empty() && width(from) + width(to) + shade_width * (value_shades + 3) <= row.w) {
            canvas_.text_in(row.cut_left(width(from), shade_width), from, theme_.note());
            for (int shade = 0; shade <= value_shades; ++shade)
                canvas_.fill(row.cut_left(shade_width).with_height(14), colour_of(real(shade) / value_shades));
            row.cut_left(shade_width);
            canvas_.text_in(row.cut_left(width(to), 16), to, theme_.note());
        }
        if (std::ranges::none_of(picture_.bins,
                                 [](const DifferencePicture::Bin& bin) { return bin.found < 0 || bin.expected < 0; }))
            return;
        if (const auto swatch = legend_entry(canvas_, row, "NaN or infinity")) canvas_.fill(*swatch, colour_of(-1.0F));
    }

    void draw_words(Rect area) {
        constexpr float line = 22;
        const auto say = [&](const std::string& sentence, const TextStyle& style, float kept) {
            if (paragraph_height(canvas_, sentence, style, area.w) > area.h - kept) return;
            paragraph(canvas_, area, sentence, style);
            area.cut_top(8);
        };
        const float table = picture_.listed.empty() ? 0 : 2 * line;
        for (const std::string& sentence : picture_.pattern) say(sentence, theme_.body(), table);
        say(picture_.tolerance, picture_.listed.empty() ? theme_.body() : theme_.note(), table);
        if (picture_.listed.empty() || area.h < table) return;
        const auto draw_row = [&](Rect row, const std::array<std::string, 3>& texts, const TextStyle& style,
                                  Colour middle) {
            const float each = row.w * 0.31F;
            canvas_.text_in(row.cut_right(each), brief(texts[2], each - 8), style, Align::right);
            canvas_.text_in(row.cut_right(each), brief(texts[1], each - 8), style.in(middle), Align::right);
            draw_excerpt(canvas_, row, texts[0], style);
        };
        Rect heads = area.cut_top(line);
        canvas_.text_in(heads.cut_right(area.w * 0.31F), "reference", theme_.note(), Align::right);
        canvas_.text_in(heads.cut_right(area.w * 0.31F), "result", theme_.note(), Align::right);
        canvas_.text_in(heads, "element", theme_.note());
        for (const std::size_t index : picture_.listed) {
            if (area.h < line) break;
            const Rect row = area.cut_top(line);
            const Touch touch = canvas_.touch(row, "difference", index);
            if (touch.hovered) canvas_.fill(row.inset(-4, 0), theme_.raised, 4);
            if (touch.clicked) commands_.emplace_back(ExplainDifference{index});
            draw_row(row, {compared_.name_of(index), compared_.found.text(index), compared_.expected.text(index)},
                     theme_.code(), theme_.bad);
        }
    }

    Canvas& canvas_;
    const Theme& theme_;
    const DifferencePicture& picture_;
    const reference::Comparison& compared_;
    Commands& commands_;
};

void draw_difference_controls(Canvas& canvas, Rect row, const DifferenceModel& model, Commands& commands) {
    if (model.picture && model.picture->comparison->first) {
        const reference::Comparison& comparison = *model.picture->comparison;
        const TextStyle style{Face::bold, 15};
        std::string label = fmt::format("Why is {} wrong?", comparison.name_of(*comparison.first));
        if (canvas.width(label, style) + 26 > row.w * 0.4F) label = "Why?";
        if (button(canvas, row.cut_right(canvas.width(label, style) + 26, 10), "why wrong", label, Emphasis::primary,
                   "Go to the first difference, and see where it came from (h)"))
            commands.emplace_back(ExplainDifference{});
    }
    for (const DifferenceMenu& menu : model.menus) {
        const auto width_of = [&](const std::string& label) { return canvas.width(label, canvas.theme.body()) + 36; };
        const float room = row.w / real(&model.menus.back() - &menu + 1) * (&menu == &model.menus.back() ? 1 : 1.3F);
        const std::string label = width_of(menu.label) <= room ? menu.label : width_of(menu.id) <= room ? menu.id : "";
        std::vector<MenuItem> items;
        items.reserve(menu.items.size());
        for (const DifferenceMenu::Item& item : menu.items) items.push_back({item.label, item.ticked});
        if (const auto picked = dropdown(canvas, row.cut_left(width_of(label), 6), menu.id, label, items))
            commands.push_back(menu.items[*picked].command);
    }
}

}  // namespace

Stage prepare_difference_view(const Session& session) {
    DifferenceModel prepared = difference_model(session, Browse{});
    Stage stage{prepared.caption, thread_details(session)};
    stage.shows_both_sides = true;
    if (prepared.picture) stage.keys = {{'h', "See where the first difference came from", ExplainDifference{}}};
    stage.draw = [model = std::move(prepared)](Canvas& canvas, Rect area, const Playback&, Commands& commands) {
        draw_difference_controls(canvas, area.cut_bottom(30, 10), model, commands);
        if (!model.picture) return draw_reason(canvas, area.inset(area.w * 0.1F, 0), model.reason);
        DifferencePainter(canvas, *model.picture, commands).draw(area);
    };
    return stage;
}

}  // namespace warpchalk::gui
