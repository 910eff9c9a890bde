// The start screen, which lists the course and the exercises, and the keeping of the user's progress.
#pragma once

#include "gui/model/session/session.hpp"
#include "scenarios/course/progress.hpp"

namespace warpchalk::gui {

struct OpenLesson {
    std::string folder;  // Or a lesson's name.
    std::optional<u32> page;
    void operator()(Session& session) const;
};

inline constexpr const char* extras_heading = "Lectures and programs";

// The lessons to take first.
struct CourseNeeds {
    std::vector<std::string> names;
    std::string text;  // "Needs first: Races ✓, Barriers"; empty if there are none.
    bool are_met = true;
};

struct CourseRow {
    std::string name;
    std::string title;
    std::string summary;
    Standing standing;
    CourseNeeds needs;
    bool is_exercise = false;
    Command open;
    bool is_extra = false;  // It has no progress.
    bool is_next = false;
};

// A chapter's lessons and then its exercises, or a site's extras.
struct CourseGroup {
    std::string heading;
    std::size_t number = 0;  // From 1; 0 for the extras.
    CourseNeeds needs;
    std::vector<CourseRow> rows;
    std::size_t finished = 0;  // Of the rows.
};

struct CourseModel {
    std::vector<CourseGroup> groups;
    std::string totals;      // "3 of 24 lessons finished · 2 of 16 exercises passed"
    std::string problem;     // Why progress is not shown, and needs that were left out.
    std::string next_label;  // "Continue: Divergence"; empty when all is done.
    Command next;
};

// As they were when first asked for, since every scene looks here.
const std::vector<Lesson>& lessons_first_seen(const Session& session);

// Null while the start screen is closed.
std::shared_ptr<const CourseModel> course_model(const Session& session);

// Opening it reads the folders of lessons and the progress afresh.
void toggle_course(Session& session);

// From now on, progress is saved. With `offer_course`, someone who has been here before gets the start screen.
struct KeepProgress {
    bool offer_course = false;
    void operator()(Session& session) const;
};

// That a page of a listed lesson has been on the screen.
struct PageVisit {
    std::string lesson;
    u64 page = 0;  // From 1.
    bool done = false;
    bool right = false;

    bool operator==(const PageVisit&) const = default;
    // Saves it. If that fails, it says so once, and progress is kept no longer.
    void operator()(Session& session) const;
};

// Empty unless progress is kept, and the session is on such a page.
std::optional<PageVisit> visit_to_save(const Session& session);

struct NextLink {
    std::string id;
    std::string label;  // "Next lesson: Divergence"
    Command open;
};

// Where to go from a lesson's end: its exercise if it has one, and then the next lesson, or after the last the start
// screen.
std::vector<NextLink> links_after(const Session& session);
}  // namespace warpchalk::gui
