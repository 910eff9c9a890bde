// The moments that an export is made of.
#pragma once

#include "gui/model/files/lecture_commands.hpp"

namespace warpchalk::gui {

inline constexpr u64 most_slides = 2000;

SlideRange all_slides(const Session& session, SlideKind kind);
// Where no end is asked for.
SlideRange usual_range(const Session& session, ExportFormat format, SlideKind kind, std::optional<u64> first);
// "10 accesses", "3 bookmarks"
std::string slide_count_text(const Session& session, SlideKind kind);

// On the timeline.
u64 step_number(const Session& session);
void go_to_step(Session& session, u64 number);

// Throws InputError if the range is not within all the slides, and Unsupported if it is longer than `most_slides`.
void check_slides(const Session& session, SlideRange range);

struct Slide {
    Session session;                            // At rest.
    std::string label;                          // "access 3 of 10"
    BookmarkClick click = BookmarkClick::none;  // What led to it from the slide before; none at a new page or bookmark.
};

// A page or a bookmark that asks a question comes again with its answer; a bookmark comes with the steps that the
// clicker would take; and in present mode a page's words come first, by themselves.
using SlideVisitor = std::function<void(const Slide&)>;
void visit_slides(Session session, SlideRange range, const SlideVisitor& visit);

}  // namespace warpchalk::gui
