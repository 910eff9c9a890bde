#include "gui/model/export/slides.hpp"

#include <fmt/format.h>

#include "gui/model/lecture/lecture_commands.hpp"
#include "gui/model/panels/timeline_model.hpp"
#include "gui/model/session/navigation.hpp"
#include "sim/base/error.hpp"

namespace warpchalk::gui {

SlideRange all_slides(const Session& session, bool of_lecture) {
    if (of_lecture) return {true, 1, session.feature<LectureState>().size()};
    return {false, 0, session.run->replay.count(session.unit)};
}

void check_slides(const Session& session, SlideRange range) {
    const SlideRange all = all_slides(session, range.of_lecture);
    for (const u64 number : {range.first, range.last}) {
        if (number >= all.first && number <= all.last) continue;
        throw InputError(range.of_lecture ? fmt::format("There is no bookmark {}: the lecture has {}.", number,
                                                        counted(all.last, "bookmark"))
                                          : fmt::format("There is no step {}: the run makes {}.", number,
                                                        counted(all.last, unit_word(session.unit))));
    }
    if (range.first > range.last)
        throw InputError(fmt::format("The range ends at {}, before its start at {}.", range.last, range.first));
    if (range.size() > most_slides) {
        throw Unsupported(fmt::format("An export holds at most {} steps, and this range has {}.",
                                      with_commas(most_slides), with_commas(range.size())));
    }
}

void visit_slides(Session session, SlideRange range, const std::function<void(Session&, const std::string&)>& visit) {
    check_slides(session, range);
    const u64 count = all_slides(session, range.of_lecture).last;
    for (u64 number = range.first; number <= range.last; ++number) {
        session.target.announce(fmt::format("Exporting {} of {}", number - range.first + 1, range.size()));
        if (range.of_lecture) {
            enter_bookmark(session, number - 1);
        } else if (const Position position = session.run->replay.position_of(session.unit, number);
                   position != session.moment.position) {
            move_to(session, position);
        }
        session.playback = {.speed = session.playback.speed};
        Session slide = session;
        visit(slide, range.of_lecture ? fmt::format("{} of {}", number, count) : timeline_model(session).label);
    }
}

}  // namespace warpchalk::gui
