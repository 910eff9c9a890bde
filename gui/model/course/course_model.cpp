#include "gui/model/course/course_model.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "gui/model/session/setup.hpp"
#include "scenarios/course/outline.hpp"

namespace warpchalk::gui {
namespace {

CourseNeeds course_needs(const std::vector<std::string>& names, const Outline& outline,
                         const CourseProgress& progress) {
    CourseNeeds needs{names};
    for (const std::string& name : names) {
        const Lesson& lesson = outline.lesson(name);
        const bool is_met = standing_in_lesson(lesson, progress).share >= 1;
        needs.text +=
            fmt::format("{} {}{}", needs.text.empty() ? "Needs first:" : ",", lesson.title, is_met ? "\u00a0✓" : "");
        needs.are_met = needs.are_met && is_met;
    }
    return needs;
}

CourseRow course_row(const Lesson& entry, bool is_exercise, const Outline& outline, const CourseProgress& progress) {
    CourseRow row{.name = entry.name,
                  .title = entry.title,
                  .summary = entry.summary,
                  .standing = (is_exercise ? standing_in_exercise : standing_in_lesson)(entry, progress),
                  .needs = course_needs(entry.needs, outline, progress),
                  .is_exercise = is_exercise,
                  .open = OpenLesson{entry.folder}};
    if (row.standing.status.empty() || row.standing.share >= 1) return row;
    // Back to where the user was, unless that page is done with: then to the first that is not.
    const LessonProgress& seen = progress.lessons.at(entry.name);
    u64 page = std::clamp<u64>(seen.page, 1, entry.pages);
    while (seen.done.contains(page)) page = page % entry.pages + 1;
    row.open = OpenLesson{entry.folder, static_cast<u32>(page)};
    return row;
}

// The first that is unfinished, from the last lesson visited onwards. Exercises come after all lessons.
void choose_next(CourseModel& model, const std::string& last) {
    std::vector<CourseRow*> rows;
    for (CourseGroup& group : model.groups) {
        for (CourseRow& row : group.rows) rows.push_back(&row);
    }
    std::ranges::stable_sort(rows, {}, &CourseRow::is_exercise);
    std::ranges::rotate(rows, std::ranges::find(rows, last, &CourseRow::name));
    const auto next = std::ranges::find_if(rows, [](const CourseRow* row) { return row->standing.share < 1; });
    if (next == rows.end()) return;
    CourseRow& row = **next;
    row.is_next = true;
    model.next_label = fmt::format("{}: {}", row.standing.status.empty() ? "Start" : "Continue", row.title);
    model.next = row.open;
}

CourseModel read_course(const Platform& platform) {
    const Library& library = platform.library;
    Outline outline = course_outline(library.lessons(), library.exercises());
    CourseProgress progress;
    try {
        progress = library.progress();
    } catch (const std::runtime_error& error) {
        outline.problems.insert(outline.problems.begin(),
                                fmt::format("Your progress cannot be read: {}", error.what()));
    }
    CourseModel model{.problem = fmt::format("{}", fmt::join(outline.problems, "\n"))};
    for (const Chapter& chapter : outline.chapters)
        model.groups.push_back(
            {chapter.title, model.groups.size() + 1, course_needs(chapter.needs, outline, progress)});
    const auto add_rows = [&](const std::vector<Lesson>& entries, bool are_exercises) {
        std::size_t finished = 0;
        for (const Lesson& entry : entries) {
            CourseGroup& group = *std::ranges::find(model.groups, entry.chapter, &CourseGroup::heading);
            if (group.rows.emplace_back(course_row(entry, are_exercises, outline, progress)).standing.share < 1)
                continue;
            ++group.finished;
            ++finished;
        }
        return fmt::format("{} of {}", finished, counted(entries.size(), are_exercises ? "exercise" : "lesson"));
    };
    model.totals = add_rows(outline.lessons, false) + " finished · ";
    model.totals += add_rows(outline.exercises, true) + " passed";
    choose_next(model, progress.last_lesson);
    if (!platform.extras.empty()) model.groups.insert(model.groups.begin(), {extras_heading});
    for (const auto& [title, summary, open] : platform.extras)
        model.groups.front().rows.push_back(
            {.name = title, .title = title, .summary = summary, .open = open, .is_extra = true});
    return model;
}

// By where it lies: a copy of a lesson elsewhere has the same name, but is not that lesson.
bool is_listed_lesson(const Session& session) {
    const Scenario& scenario = *session.target.scenario;
    const std::vector<Lesson>& seen = lessons_first_seen(session);
    if (std::ranges::count(seen, scenario.name, &Lesson::name) != 0)
        return std::ranges::find(seen, scenario.name, &Lesson::name)->folder == scenario.folder;
    try {
        const std::optional<Lesson> added = session.library().find_lesson(scenario.name);
        return added && added->folder == scenario.folder;
    } catch (const std::runtime_error&) {
        return false;
    }
}

// One that is missing or has a mistake is still offered, by its name: opening it says what is wrong.
NextLink exercise_link(const Library& library, const std::string& name, const std::optional<Lesson>& next) {
    static const std::vector<Lesson> first_seen = library.exercises();
    const auto listed = std::ranges::find(first_seen, name, &Lesson::name);
    const OpenLesson open{library.find_exercise(name).value_or(name)};
    return {"exercise", "Exercise: " + (listed != first_seen.end() ? listed->title : name),
            [open, next](Session& session) {
                open(session);
                session.lesson_after_exercise = next;
            }};
}

}  // namespace

const std::vector<Lesson>& lessons_first_seen(const Session& session) {
    static const std::vector<Lesson> all = [&] {
        try {
            return session.library().lessons();
        } catch (const std::runtime_error&) {
            return std::vector<Lesson>{};  // The start screen gives the reason.
        }
    }();
    return all;
}

void OpenLesson::operator()(Session& session) const {
    try {
        OpenTarget{session.library().load({folder}, {}, {}), {.page = page}}(session);
    } catch (const std::runtime_error& error) {
        if (!course_model(session)) throw;
        // The start screen hides the panel that lists failures.
        const std::string_view reason = error.what();
        session.notice = reason.substr(0, reason.find('\n'));
    }
}

std::shared_ptr<const CourseModel> course_model(const Session& session) {
    const StartScreen& screen = session.start_screen;
    return screen.view == session.view ? screen.model : nullptr;
}

void toggle_course(Session& session) {
    session.start_screen = {
        course_model(session) ? nullptr : std::make_shared<const CourseModel>(read_course(*session.platform)),
        session.view};
    session.playback.playing = false;
}

void KeepProgress::operator()(Session& session) const {
    session.window.keeps_progress = true;
    if (!offer_course) return;
    try {
        const CourseProgress progress = session.library().progress();
        const auto is_begun = [](const auto& lesson) { return !lesson.second.done.empty(); };
        const bool is_new = progress.passed_exercises.empty() && std::ranges::none_of(progress.lessons, is_begun);
        if (is_new && session.platform->extras.empty()) return;
    } catch (const std::runtime_error&) {
        return;  // The first attempt to save says why.
    }
    toggle_course(session);
}

void PageVisit::operator()(Session& session) const {
    try {
        session.library().update_progress([&](CourseProgress& progress) {
            progress.last_lesson = lesson;
            LessonProgress& seen = progress.lessons[lesson];
            seen.page = page;
            if (done) seen.done.insert(page);
            if (right) seen.right.insert(page);
        });
    } catch (const std::runtime_error& error) {
        session.window.keeps_progress = false;
        session.notice = fmt::format("Your progress is not being saved: {}", error.what());
    }
}

std::optional<PageVisit> visit_to_save(const Session& session) {
    if (!session.window.keeps_progress || session.current_page() == nullptr || !is_listed_lesson(session))
        return std::nullopt;
    return PageVisit{session.target.scenario->name, session.page + 1, !session.question_open(),
                     session.reveal && session.reveal->verdict == Verdict::right};
}

std::vector<NextLink> links_after(const Session& session) {
    const Scenario& scenario = *session.target.scenario;
    const std::vector<Lesson>& course = lessons_first_seen(session);
    const auto here = std::ranges::find(course, scenario.folder, &Lesson::folder);
    const auto next = here != course.end() && here + 1 != course.end() ? std::optional(here[1]) : std::nullopt;
    std::vector<NextLink> next_links;
    if (!scenario.exercise.empty()) next_links.push_back(exercise_link(session.library(), scenario.exercise, next));
    if (next) {
        next_links.push_back({"next lesson", "Next lesson: " + next->title, OpenLesson{next->folder}});
    } else if (here != course.end()) {
        next_links.push_back({"course", "The end: see your progress and the exercises", toggle_course});
    }
    return next_links;
}

}  // namespace warpchalk::gui
