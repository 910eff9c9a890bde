#include "gui/model/session/presenting.hpp"

#include "gui/model/session/navigation.hpp"
#include "gui/model/session/scheduler_stepping.hpp"
#include "gui/model/session/setup.hpp"

namespace warpchalk::gui {
namespace {

// More steps than this would keep a class waiting; arrows and Space still go through them.
constexpr double most_steps_to_click = 12;

bool has_steps_to_click(const Session& session) {
    if (session.view == "gpu" || session.view == "speed" || steps_scheduler(session) ||
        session.current_page()->is_check)
        return false;
    const double left = (1 - timeline_share(session)) / timeline_share(session, 1);
    // The timeline ends half a step after the last.
    return left > 0.75 && left < most_steps_to_click + 1;
}

bool has_slide(const Session& session) {
    return !session.current_page()->text.empty();
}

}  // namespace

void toggle_slide(Session& session) {
    bool& on_slide = session.presenting.on_slide;
    on_slide = !on_slide;
}

void click_on(Session& session) {
    if (session.presenting.on_slide) return toggle_slide(session);
    if (session.current_page() == nullptr) return step_forward(session);
    if (session.question_open()) return RevealAnswer{}(session);
    if (has_steps_to_click(session)) {
        step_forward(session);
        ++session.presenting.steps_clicked;
    } else if (session.page + 1 < session.target.scenario->pages.size()) {
        TurnPage{1}(session);
        session.presenting.on_slide = has_slide(session);
    } else {
        session.notice = "That was the last page.";
    }
}

void click_back(Session& session) {
    auto& presenting = session.presenting;
    if (session.current_page() == nullptr) return presenting.on_slide ? toggle_slide(session) : step_back(session);
    if (presenting.on_slide) return TurnPage{-1}(session);
    if (presenting.steps_clicked > 0) {
        --presenting.steps_clicked;
        return step_back(session);
    }
    if (session.reveal) return TurnPage{0}(session);
    if (has_slide(session)) return toggle_slide(session);
    TurnPage{-1}(session);
}

}  // namespace warpchalk::gui
