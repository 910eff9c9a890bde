#include "tests/gui/legibility.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <bitset>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <map>
#include <set>

#include "gui/draw/diagram.hpp"

namespace warpchalk::testing {
namespace {

constexpr float least_share_used = 0.4F;

gui::Painter& painter_for(gui::PictureSize size) {
    // Loading fonts costs more than laying out.
    static std::map<std::pair<u32, u32>, gui::Painter> painters;
    return painters.try_emplace({size.width, size.height}, size).first->second;
}

bool is_wire(const gui::Shape& shape) {
    return shape.kind == gui::Shape::Kind::line || shape.kind == gui::Shape::Kind::curve;
}

// Of text, from its baseline to the height of a digit.
gui::Rect bounds_of(const gui::Shape& shape) {
    const auto& [a, b, c] = shape.points;
    if (shape.kind == gui::Shape::Kind::text)
        return {a.x + 1, a.y - 0.68F * shape.size, c.x - a.x - 2, 0.68F * shape.size};
    const auto [left, right] = std::minmax({a.x, b.x, c.x});
    const auto [top, bottom] = std::minmax({a.y, b.y, c.y});
    return gui::Rect{left, top, right - left, bottom - top}.inset(shape.kind == gui::Shape::Kind::box ? 0 : -0.5F);
}

// About every third pixel of what is not clipped.
std::vector<gui::Point> points_along(const gui::Shape& wire) {
    const gui::Point from = wire.points[0];
    const gui::Point to = wire.points[2];
    const int steps = 2 + static_cast<int>(std::hypot(to.x - from.x, to.y - from.y) / 3);
    std::vector<gui::Point> points;
    for (int step = 0; step <= steps; ++step) {
        const float share = gui::real(step) / gui::real(steps);
        const gui::Point at = wire.kind == gui::Shape::Kind::curve
                                  ? gui::Canvas::along_curve(from, to, share)
                                  : gui::Point{std::lerp(from.x, to.x, share), std::lerp(from.y, to.y, share)};
        if (wire.clip.contains(at)) points.push_back(at);
    }
    return points;
}

// Across its middle, the stage says that it waits for an answer, or why it has nothing to show.
bool gives_reason(gui::Scene scene, gui::Painter& painter, const gui::Drawing& drawing, gui::Rect stage) {
    scene.stage.draw = [](gui::Canvas& canvas, gui::Rect area, const gui::Playback&, gui::Commands&) {
        gui::draw_reason(canvas, area, "A reason");
    };
    const gui::Drawing sample = painter.trace(scene);
    const auto reason = std::ranges::find(sample, std::string("A reason"), &gui::Shape::text);
    return reason != sample.end() && std::ranges::any_of(drawing, [&](const gui::Shape& shape) {
               const gui::Point middle = bounds_of(shape).centre();
               return shape.kind == reason->kind && shape.size == reason->size &&
                      std::bit_cast<u32>(shape.colour) == std::bit_cast<u32>(reason->colour) &&
                      stage.contains(middle) && std::abs(middle.x - stage.centre().x) < 2;
           });
}

void check_frame(const gui::Scene& scene, gui::PictureSize size) {
    const gui::Session& session = scene.session;
    CAPTURE(size.width, session.name(), session.page, session.view, session.moment.position, session.look.present);
    const std::string problems = faults_of_picture(scene, size);
    CAPTURE(problems);
    CHECK(problems.empty());
}

}  // namespace

std::string wires_across_text(const gui::Drawing& drawing) {
    std::vector<std::pair<gui::Rect, const gui::Shape*>> texts;
    for (const gui::Shape& shape : drawing) {
        if (shape.kind == gui::Shape::Kind::text) texts.emplace_back(bounds_of(shape), &shape);
    }
    std::set<std::string> crossed;
    for (auto wire = drawing.begin(); wire != drawing.end(); ++wire) {
        // Faint hatching is a ground, and no wire.
        if (!is_wire(*wire) || wire->colour.alpha < 64) continue;
        const auto is_covered = [&](gui::Point at) {
            return std::any_of(wire, drawing.end(), [&](const gui::Shape& later) {
                return later.kind == gui::Shape::Kind::box && later.thickness == 0 && later.colour.alpha == 255 &&
                       bounds_of(later).contains(at);
            });
        };
        const gui::Rect reach = bounds_of(*wire);
        for (const auto& [ink, text] : texts) {
            if (!overlap(ink, reach)) continue;
            for (const gui::Point at : points_along(*wire)) {
                if (ink.contains(at) && text->clip.contains(at) && !is_covered(at)) crossed.insert(text->text);
            }
        }
    }
    std::string problems;
    for (const std::string& text : crossed) problems += "a wire crosses: " + text + "\n";
    return problems;
}

float share_used(const gui::Drawing& drawing, gui::Rect area) {
    constexpr int across = 12;
    constexpr int down = 6;
    std::bitset<std::size_t{across} * down> used;
    const auto use = [&](gui::Rect ink) {
        if (!overlap(ink, area)) return;
        const auto part = [](float at, float length, int parts) {
            return std::clamp(static_cast<int>(at / length * gui::real(parts)), 0, parts - 1);
        };
        for (int row = part(ink.y - area.y, area.h, down); row <= part(ink.bottom() - area.y, area.h, down); ++row) {
            for (int column = part(ink.x - area.x, area.w, across);
                 column <= part(ink.right() - area.x, area.w, across); ++column)
                used.set(static_cast<std::size_t>(row) * across + static_cast<std::size_t>(column));
        }
    };
    for (const gui::Shape& shape : drawing) {
        if (is_wire(shape)) {
            for (const gui::Point at : points_along(shape)) use({at.x, at.y, 1, 1});
        } else if (const gui::Rect ink = bounds_of(shape);
                   ink.w <= area.w || ink.h <= area.h) {  // Or it is the ground.
            if (overlap(ink, shape.clip)) use(ink);
        }
    }
    return gui::real(used.count()) / gui::real(used.size());
}

std::string faults_of_picture(const gui::Scene& scene, gui::PictureSize size) {
    std::size_t texts_on_stage = 0;
    gui::Rect stage;
    gui::Scene watched = scene;
    watched.stage.draw = [&](gui::Canvas& canvas, gui::Rect area, const gui::Playback& playback,
                             gui::Commands& commands) {
        texts_on_stage = canvas.places_of_text([&] { scene.stage.draw(canvas, area, playback, commands); }).size();
        stage = {area.x * canvas.scale(), area.y * canvas.scale(), area.w * canvas.scale(), area.h * canvas.scale()};
    };
    gui::Painter& painter = painter_for(size);
    const gui::Drawing drawing = painter.trace(watched);
    std::string problems = illegible_text(painter.log().text) + wires_across_text(drawing);
    if (stage.w > 0 && texts_on_stage == 0) problems += "nothing is written on the stage\n";
    for (const gui::DrawnText& text : painter.log().text)
        if (scene.session.look.present && text.pixels < 20) problems += "too small: " + text.text + "\n";
    if (const float used = stage.w > 0 ? share_used(drawing, stage) : 1;
        used < least_share_used && !gives_reason(scene, painter, drawing, stage))
        problems += fmt::format("only {:.0f}% of the stage is used\n", used * 100);
    return problems;
}

std::string illegible_text(const std::vector<gui::DrawnText>& drawn) {
    struct Box {
        float left, top, right, bottom;
        const gui::DrawnText* text;
    };
    std::string problems;
    std::vector<Box> boxes;
    for (const gui::DrawnText& text : drawn) {
        if (text.shortened) problems += "cut short: " + text.text + "\n";
        if (text.text.find('`') != std::string::npos || text.text.ends_with("·") || text.text.ends_with("· ") ||
            text.text.starts_with("·") || text.text.find("·  ·") != std::string::npos)
            problems += "stray sign: " + text.text + "\n";
        boxes.push_back({text.ink.x + 0.7F, text.ink.y, text.ink.right() - 0.7F, text.ink.bottom(), &text});
    }
    std::stable_sort(boxes.begin(), boxes.end(), [](const Box& a, const Box& b) { return a.top < b.top; });
    const Box* const end = boxes.data() + boxes.size();
    for (const Box* a = boxes.data(); a != end; ++a) {
        for (const Box* b = a + 1; b != end && b->top < a->bottom; ++b) {
            if (a->left < b->right && b->left < a->right)
                problems += "overlap: " + b->text->text + " | " + a->text->text + "\n";
        }
    }
    return problems;
}

const gui::FrameLog& laid_out(const gui::Scene& scene, gui::PictureSize size) {
    return painter_for(size).lay_out(scene);
}

void check_legible(const gui::Session& session) {
    const std::shared_ptr<const gui::Scene> scene = gui::prepare_scene(session);
    check_frame(*scene, {1280, 720});
    check_frame(*scene, {1920, 1080});
}

void check_presentable(gui::Session session) {
    session.look.present = true;
    check_frame(*gui::prepare_scene(session), {1280, 720});
}

}  // namespace warpchalk::testing
