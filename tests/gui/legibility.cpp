#include "tests/gui/legibility.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <map>

namespace warpchalk::testing {
namespace {

void check_frame(const gui::Scene& scene, gui::PictureSize size) {
    const gui::Session& session = scene.session;
    CAPTURE(size.width, session.name(), session.page, session.view, session.moment.position, session.look.present);
    bool stage_is_blank = false;
    gui::Scene watched = scene;
    watched.stage.draw = [&](gui::Canvas& canvas, gui::Rect area, const gui::Playback& playback,
                             gui::Commands& commands) {
        stage_is_blank = canvas.places_of_text([&] { scene.stage.draw(canvas, area, playback, commands); }).empty();
    };
    const std::vector<gui::DrawnText>& drawn = laid_out(watched, size).text;
    std::string problems = stage_is_blank ? "nothing is written on the stage\n" : "";
    problems += illegible_text(drawn);
    for (const gui::DrawnText& text : drawn)
        if (session.look.present && text.pixels < 20) problems += "too small: " + text.text + "\n";
    CAPTURE(problems);
    CHECK(problems.empty());
}

}  // namespace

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
    // Loading fonts costs more than laying out.
    static std::map<std::pair<u32, u32>, gui::Painter> painters;
    return painters.try_emplace({size.width, size.height}, size).first->second.lay_out(scene);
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
