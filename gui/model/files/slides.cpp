#include "gui/model/files/slides.hpp"

#include <fmt/format.h>

#include <array>

#include "gui/model/session/navigation.hpp"
#include "gui/model/session/own_steps.hpp"
#include "gui/model/session/presenting.hpp"
#include "gui/model/session/setup.hpp"
#include "gui/model/session/timeline_model.hpp"
#include "sim/base/error.hpp"

namespace warpchalk::gui {
namespace {

constexpr u64 usual_gif_steps = 40;
constexpr u64 usual_page_steps = 200;

std::string_view slide_word(SlideKind kind) {
    return std::array{"step", "bookmark", "page"}[static_cast<std::size_t>(kind)];
}

void visit_at_rest(const Session& session, const std::string& label, const SlideVisitor& visit,
                   BookmarkClick click = BookmarkClick::none) {
    Slide slide{session, label, click};
    slide.session.playback = {.speed = session.playback.speed};
    slide.session.notice.clear();
    visit(slide);
}

void visit_page(Session& session, u64 number, const std::string& label, const SlideVisitor& visit) {
    session.page = number - 1;
    TurnPage{0}(session);
    if (session.look.present && !session.current_page()->text.empty()) {
        toggle_slide(session);
        visit_at_rest(session, label, visit);
        toggle_slide(session);
    }
    visit_at_rest(session, label, visit);
    if (!session.question_open()) return;
    RevealAnswer{}(session);
    visit_at_rest(session, label + " · the answer", visit, BookmarkClick::answer);
}

void visit_bookmark(Session& session, u64 number, const std::string& label, const SlideVisitor& visit) {
    enter_bookmark(session, number - 1);
    visit_at_rest(session, label, visit);
    for (u64 clicks = 0; clicks < most_slides; ++clicks) {
        session.target.check_cancelled();
        const BookmarkClick click = click_within_bookmark(session);
        if (click == BookmarkClick::none) return;
        const std::string detail = click == BookmarkClick::answer ? " · the answer"
                                   : click == BookmarkClick::step ? " · " + timeline_model(session).label
                                                                  : "";
        visit_at_rest(session, label + detail, visit, click);
    }
}

}  // namespace

SlideRange all_slides(const Session& session, SlideKind kind) {
    if (kind == SlideKind::bookmarks) return {kind, 1, session.window.lecture.size()};
    if (kind == SlideKind::pages) return {kind, 1, session.target.scenario ? session.target.scenario->pages.size() : 0};
    const OwnSteps* own = own_steps(session);
    return {kind, 0, own != nullptr ? own->count(session) : session.run->replay.count(session.unit)};
}

SlideRange usual_range(const Session& session, ExportFormat format, SlideKind kind, std::optional<u64> first) {
    SlideRange range = all_slides(session, kind);
    range.first = first.value_or(range.first);
    const u64 most = format == ExportFormat::gif ? usual_gif_steps : usual_page_steps;
    if (kind == SlideKind::steps && range.first <= range.last) range.last = std::min(range.last, range.first + most);
    return range;
}

std::string slide_count_text(const Session& session, SlideKind kind) {
    const OwnSteps* own = own_steps(session);
    const std::string_view step = own != nullptr ? own->noun : unit_word(session.unit);
    return counted(all_slides(session, kind).last, kind == SlideKind::steps ? step : slide_word(kind));
}

u64 step_number(const Session& session) {
    const OwnSteps* own = own_steps(session);
    return own != nullptr ? own->now(session) : session.run->replay.number_at(session.unit, session.moment.position);
}

void go_to_step(Session& session, u64 number) {
    if (const OwnSteps* own = own_steps(session)) return own->move(session, static_cast<s64>(number));
    move_to(session, session.run->replay.position_of(session.unit, number));
}

void check_slides(const Session& session, SlideRange range) {
    const SlideRange all = all_slides(session, range.kind);
    for (const u64 number : {range.first, range.last}) {
        if (number >= all.first && number <= all.last) continue;
        throw InputError(fmt::format(
            "There is no {} {}: {} {}.", slide_word(range.kind), number,
            std::array{"the run makes", "the lecture has", "the target has"}[static_cast<std::size_t>(range.kind)],
            slide_count_text(session, range.kind)));
    }
    if (range.first > range.last)
        throw InputError(fmt::format("The range ends at {}, before its start at {}.", range.last, range.first));
    if (range.size() > most_slides) {
        throw Unsupported(fmt::format("An export holds at most {} steps, and this range has {}.",
                                      with_commas(most_slides), with_commas(range.size())));
    }
}

void visit_slides(Session session, SlideRange range, const SlideVisitor& visit) {
    check_slides(session, range);
    const u64 count = all_slides(session, range.kind).last;
    if (range.kind != SlideKind::bookmarks) stop_walking(session);
    for (u64 number = range.first; number <= range.last; ++number) {
        session.target.announce(fmt::format("Exporting {} of {}", number - range.first + 1, range.size()));
        if (range.kind == SlideKind::bookmarks) {
            visit_bookmark(session, number, fmt::format("{} of {}", number, count), visit);
        } else if (range.kind == SlideKind::pages) {
            visit_page(session, number, fmt::format("page {} of {}", number, count), visit);
        } else {
            go_to_step(session, number);
            visit_at_rest(session, timeline_model(session).label, visit,
                          number > range.first ? BookmarkClick::step : BookmarkClick::none);
        }
    }
}

}  // namespace warpchalk::gui
