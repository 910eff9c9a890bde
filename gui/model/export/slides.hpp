// The moments that an export is made of.
#pragma once

#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

inline constexpr u64 most_slides = 2000;

enum class SlideKind : u8 { steps, bookmarks, pages };

// Steps are counted from 0, as the timeline counts them, and the others from 1. Both ends are included.
struct SlideRange {
    SlideKind kind = SlideKind::steps;
    u64 first = 0;
    u64 last = 0;

    u64 size() const { return last - first + 1; }
};

SlideRange all_slides(const Session& session, SlideKind kind);
// "10 accesses", "3 bookmarks"
std::string slide_count_text(const Session& session, SlideKind kind);

// On the timeline.
u64 step_number(const Session& session);
void go_to_step(Session& session, u64 number);

// Throws InputError if the range is not within all the slides, and Unsupported if it is longer than `most_slides`.
void check_slides(const Session& session, SlideRange range);

// `visit` gets a copy of the session at each in turn, at rest, and a label such as "access 3 of 10". A page comes
// again with its answer, if it asks a question; and in present mode its words come first, by themselves.
using SlideVisitor = std::function<void(Session&, const std::string& label)>;
void visit_slides(Session session, SlideRange range, const SlideVisitor& visit);

}  // namespace warpchalk::gui
