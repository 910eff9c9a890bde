#include "gui/desktop/failures_page.hpp"

#include <fmt/format.h>

#include "gui/desktop/offscreen.hpp"
#include "gui/desktop/platform.hpp"
#include "gui/export/web_page.hpp"
#include "gui/model/files/slides.hpp"
#include "gui/model/session/own_steps.hpp"
#include "gui/shell/platform_parts.hpp"

namespace warpchalk::gui {
namespace {

constexpr u64 steps_before_failure = 6;

void visit_steps_before(Session session, const SlideVisitor& visit) {
    const OwnSteps* own = own_steps(session);
    const u64 failing = own != nullptr ? own->now(session) : session.moment.position;
    if (failing == 0) return;
    const u64 last = own != nullptr ? failing - 1 : session.run->replay.number_at(session.unit, failing - 1);
    const u64 first = last - std::min(last, steps_before_failure - 1);
    visit_slides(std::move(session), {SlideKind::steps, first, last}, visit);
}

}  // namespace

std::string failures_page(const std::string& title, const std::vector<std::string>& recordings,
                          const grading::StepsCover& cover) {
    const Look look{.light = true};
    Painter painter(PictureSize{});
    WebPage page;
    std::vector<std::size_t> failing_pictures;
    for (const std::string& path : recordings) {
        const Session session = ready_for_export(open_session(recorded_target(path), {.light = look.light}));
        const std::string failure =
            recordings.size() == 1 ? "the failure" : fmt::format("failure {}", failing_pictures.size() + 1);
        visit_steps_before(session, [&](const Slide& slide) {
            add_to_web_page(page, painter, slide.session, fmt::format("Before {}: {}", failure, slide.label));
        });
        add_to_web_page(page, painter, session, "The step of " + failure);
        failing_pictures.push_back(page.size());
    }
    return page.html(title, {}, theme_for(look), cover(failing_pictures));
}

}  // namespace warpchalk::gui
