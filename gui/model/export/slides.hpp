// The moments that an export is made of: steps of a run, or the bookmarks of a lecture.
#pragma once

#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

inline constexpr u64 most_slides = 2000;

// Steps are counted from 0, in the session's unit, and bookmarks from 1. Both ends are included.
struct SlideRange {
    bool of_lecture = false;
    u64 first = 0;
    u64 last = 0;

    u64 size() const { return last - first + 1; }
};

SlideRange all_slides(const Session& session, bool of_lecture);

// Throws InputError if the range is not within all the slides, and Unsupported if it is longer than `most_slides`.
void check_slides(const Session& session, SlideRange range);

// `visit` gets a copy of the session at each in turn, at rest, and a label such as "access 3 of 10".
void visit_slides(Session session, SlideRange range, const std::function<void(Session&, const std::string&)>& visit);

}  // namespace warpchalk::gui
