#include "gui/views/host_missing_wait.hpp"

#include <algorithm>

namespace warpchalk::gui {
namespace {

class MissingWaitPicture {
public:
    MissingWaitPicture(Canvas& canvas, float height)
        : canvas_(canvas), theme_(canvas.theme), size_(std::clamp(height / 21, 14.0F, 20.0F)) {}

    void draw(const MissingWaitModel& model, Rect area) {
        area = area.inset(0, std::max(0.0F, (area.h - 26 * size_) / 2));
        const float lane_height = area.h * 0.34F;
        const Rect upper = draw_lane(area.cut_top(lane_height), model.earlier.stream, theme_.block(2));
        const Rect lower = draw_lane(area.cut_bottom(lane_height), model.later.stream, theme_.block(0));

        const Rect earlier = part(upper, 0, 0.36F);
        draw_work(earlier, model.earlier);
        const Rect lingering = part(upper, 0.36F, 1);
        canvas_.fill(lingering, mix(theme_.panel, colour_of(model.earlier), 0.1F));
        canvas_.dashed_outline(lingering, colour_of(model.earlier));
        canvas_.text_in(lingering, "may still be running", {Face::sans, size_, theme_.text}, Align::centre);

        const Rect wait = part(lower, 0.16F, 0.56F);
        canvas_.fill(wait, mix(theme_.panel, theme_.bad, 0.14F));
        canvas_.dashed_outline(wait, theme_.bad);
        draw_two_lines(wait, "missing", model.call, theme_.bad);
        draw_broken_link({earlier.right(), earlier.bottom()}, wait.y);

        const Rect later = part(lower, 0.6F, 1);
        draw_work(later, model.later);
        const Rect element{later.x + later.w * 0.1F, area.centre().y - size_, later.w * 0.8F, 2 * size_};
        canvas_.fill(element, mix(theme_.panel, theme_.bad, 0.3F), 6);
        canvas_.outline(element, theme_.bad, 6, 2);
        canvas_.text_in(element.inset(6, 0), model.element, {Face::mono, size_, theme_.text}, Align::centre);
        draw_use(model.earlier, element.centre().x, upper.bottom(), element.y);
        draw_use(model.later, element.centre().x, lower.y, element.bottom());
    }

private:
    static Rect part(Rect row, float from, float to) {
        return {row.x + row.w * from, row.y, row.w * (to - from), row.h};
    }
    Colour colour_of(const UnorderedWork& work) const { return work.writes ? theme_.write : theme_.read; }

    // Gives the room for its work.
    Rect draw_lane(Rect lane, std::string_view stream, Colour colour) {
        canvas_.fill(lane, mix(theme_.panel, colour, 0.06F), 8);
        canvas_.outline(lane, colour.faded(0.8F), 8);
        lane = lane.inset(10, size_ * 0.45F);
        canvas_.text_in(part(lane.cut_top(size_ * 1.4F, size_ * 0.2F), 0, 0.34F), stream, {Face::bold, size_, colour});
        return lane;
    }

    void draw_two_lines(Rect box, std::string_view above, std::string_view below, Colour colour) {
        box = box.inset(6, std::max(0.0F, (box.h - 2.7F * size_) / 2));
        if (!above.empty()) canvas_.text_in(box.cut_top(box.h / 2), above, {Face::bold, size_, colour}, Align::centre);
        canvas_.text_in(box, below, {Face::mono, size_, theme_.text}, Align::centre);
    }

    void draw_work(Rect box, const UnorderedWork& work) {
        canvas_.fill(box, mix(theme_.panel, colour_of(work), 0.22F), 5);
        canvas_.outline(box, colour_of(work), 5, 2);
        draw_two_lines(box, work.line, work.what, colour_of(work));
    }

    void draw_arrow_head(Point tip, float way, Colour colour) {
        canvas_.triangle(tip, {tip.x - 7, tip.y - 10 * way}, {tip.x + 7, tip.y - 10 * way}, colour);
    }

    void draw_broken_link(Point from, float end) {
        constexpr float dash = 12;
        const auto dashes = static_cast<u32>(std::max(0.0F, end - 10 - from.y) / dash);
        for (u32 i = 0; i <= dashes; ++i) {
            const float y = from.y + dash * real(i);
            canvas_.line({from.x, y}, {from.x, std::min(y + dash / 2, end - 10)}, theme_.bad, 3);
        }
        draw_arrow_head({from.x, end}, 1, theme_.bad);
    }

    // The arrow goes the way of the value.
    void draw_use(const UnorderedWork& work, float x, float at_work, float at_element) {
        const float from = work.writes ? at_work : at_element;
        const float to = work.writes ? at_element : at_work;
        const float way = to > from ? 1 : -1;
        canvas_.line({x, from}, {x, to - 8 * way}, colour_of(work), 3);
        draw_arrow_head({x, to}, way, colour_of(work));
        const float y = at_element + (at_work > at_element ? 0.8F : -0.8F) * size_;
        canvas_.text({x + 14, y}, work.verb, {Face::bold, size_, colour_of(work)});
    }

    Canvas& canvas_;
    const Theme& theme_;
    float size_;  // Of the type.
};

}  // namespace

void draw_missing_wait(Canvas& canvas, const MissingWaitModel& model, Rect area) {
    MissingWaitPicture(canvas, area.h).draw(model, area);
}

}  // namespace warpchalk::gui
