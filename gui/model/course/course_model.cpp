#include "gui/model/course/course_model.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gui/model/session/setup.hpp"
#include "scenarios/course/progress.hpp"

namespace warpchalk::gui {
namespace {

u64 pages_among(const std::set<u64>& numbers, const Lesson& lesson) {
    return static_cast<u64>(
        std::ranges::count_if(numbers, [&](u64 page) { return page >= 1 && page <= lesson.pages; }));
}

CourseRow lesson_row(const Lesson& lesson, const CourseProgress& progress) {
    CourseRow row{
        .name = lesson.name, .title = lesson.title, .summary = lesson.summary, .open = OpenLesson{lesson.folder}};
    const auto found = progress.lessons.find(lesson.name);
    if (found == progress.lessons.end() || lesson.pages == 0) return row;
    const LessonProgress& seen = found->second;
    const u64 done = pages_among(seen.done, lesson);
    row.share = static_cast<double>(done) / static_cast<double>(lesson.pages);
    if (done == lesson.pages) {
        row.status = lesson.questions == 0
                         ? "Finished"
                         : fmt::format("{} of {} right", pages_among(seen.right, lesson), lesson.questions);
        return row;
    }
    row.status = fmt::format("{} of {} pages", done, lesson.pages);
    // Back to where the user was, unless that page is done with: then to the first that is not.
    u64 page = std::clamp<u64>(seen.page, 1, lesson.pages);
    while (seen.done.contains(page)) page = page % lesson.pages + 1;
    row.open = OpenLesson{lesson.folder, static_cast<u32>(page)};
    return row;
}

void add_course_row(CourseModel& model, const std::string& heading, CourseRow row) {
    if (model.groups.empty() || model.groups.back().heading != heading) model.groups.push_back({heading});
    model.groups.back().rows.push_back(std::move(row));
}

// The first that is unfinished, from the last one visited onwards.
void choose_next(CourseModel& model, const std::string& last) {
    std::vector<const CourseRow*> rows;
    for (const CourseGroup& group : model.groups) {
        for (const CourseRow& row : group.rows) rows.push_back(&row);
    }
    std::ranges::rotate(rows, std::ranges::find(rows, last, &CourseRow::name));
    const auto next = std::ranges::find_if(rows, [](const CourseRow* row) { return row->share < 1; });
    if (next == rows.end()) return;
    model.next_label = fmt::format("{}: {}", (*next)->status.empty() ? "Start" : "Continue", (*next)->title);
    model.next = (*next)->open;
}

CourseModel read_course(const Platform& platform) {
    const Library& library = platform.library;
    CourseModel model;
    CourseProgress progress;
    try {
        progress = library.progress();
    } catch (const std::runtime_error& error) {
        model.problem = fmt::format("Your progress cannot be read: {}", error.what());
    }
    const std::vector<Lesson> course = library.lessons();
    u64 finished = 0;
    for (const Lesson& lesson : course) {
        CourseRow row = lesson_row(lesson, progress);
        finished += row.share >= 1 ? 1 : 0;
        add_course_row(model, lesson.chapter.empty() ? "More lessons" : lesson.chapter, std::move(row));
    }
    const std::vector<Lesson> problems = library.exercises();
    u64 passed = 0;
    for (const Lesson& exercise : problems) {
        const bool has_passed = progress.passed_exercises.contains(exercise.name);
        passed += has_passed ? 1 : 0;
        add_course_row(model, "Exercises",
                       {exercise.name, exercise.title, exercise.summary, has_passed ? "Passed" : "",
                        has_passed ? 1.0 : 0.0, true, OpenLesson{exercise.folder}});
    }
    model.totals = fmt::format("{} of {} finished · {} of {} passed", finished, counted(course.size(), "lesson"),
                               passed, counted(problems.size(), "exercise"));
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
