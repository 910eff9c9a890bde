#include "gui/model/files/lecture_commands.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "gui/model/course/guess.hpp"
#include "gui/model/course/page_words.hpp"
#include "gui/model/files/file_names.hpp"
#include "gui/model/files/slides.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/session/setup.hpp"
#include "sim/base/error.hpp"

namespace warpchalk::gui {
namespace {

std::string bookmark_problem(const Lecture& lecture, std::size_t index, std::string_view reason) {
    return fmt::format("Bookmark {} of {}: {}", index + 1, std::filesystem::path(lecture.path).filename().string(),
                       reason);
}

// Returns whether another program has changed the file.
bool reload_if_changed(Session& session) {
    LectureState& state = session.window.lecture;
    if (!state.lecture || !session.files().exists(state.lecture->path) ||
        session.files().read_text(state.lecture->path) == state.lecture->text)
        return false;
    state.lecture = std::make_shared<const Lecture>(load_lecture(session.files(), state.lecture->path));
    state.current = std::min(state.current, std::max<std::size_t>(state.size(), 1) - 1);
    return true;
}

// `change` may also move `current`. Unless the result can be saved, nothing changes.
void change_lecture(Session& session, const std::function<void(Lecture&, LectureState&)>& change) {
    auto& state = session.window.lecture;
    try {
        if (reload_if_changed(session))
            throw InputError("The lecture's file had changed, and was read again. Try once more.");
        LectureState changed = state;
        Lecture lecture =
            state.lecture
                ? *state.lecture
                : Lecture{.path = whole_path(session.files(), unused_name(session.files(), "lecture", ".lecture"))};
        change(lecture, changed);
        save_lecture(session.files(), lecture);
        changed.lecture = std::make_shared<const Lecture>(std::move(lecture));
        state = std::move(changed);
    } catch (const InputError& error) {
        session.notice = error.what();
    }
}

void change_bookmark(Session& session, const std::function<void(Bookmark&)>& change) {
    if (session.window.lecture.bookmark() == nullptr) return;
    change_lecture(session, [&](Lecture& lecture, const LectureState& state) {
        change(lecture.bookmarks[state.current]);
        lecture.bookmarks[state.current].written.clear();
    });
}

void insert_bookmark(Lecture& lecture, LectureState& state, std::size_t index, Bookmark bookmark) {
    state.current = std::min(index, lecture.bookmarks.size());
    lecture.bookmarks.insert(lecture.bookmarks.begin() + static_cast<std::ptrdiff_t>(state.current),
                             std::move(bookmark));
}

// Where several bookmarks in a row are on one page, the answer waits for the last of them.
bool owes_answer(const Session& session) {
    const LectureState& state = session.window.lecture;
    const Bookmark& here = *state.bookmark();
    if (!session.question_open() || here.page != session.page + 1) return false;
    // At the desk, a bookmark with knobs of its own is about another run than the question is.
    if (!session.look.present && session.knobs != session.current_page()->setup.knobs) return false;
    if (state.current + 1 == state.size()) return true;
    const Bookmark& next = state.lecture->bookmarks[state.current + 1];
    return next.target != here.target || next.page != here.page;
}

bool opens_on_slide(const Session& session) {
    return session.window.lecture.bookmark()->slide || needs_own_slide(note_words(session));
}

}  // namespace

void enter_bookmark(Session& session, std::size_t index) {
    auto& state = session.window.lecture;
    state.current = index;
    state.clicked = 0;
    state.walking = true;
    state.listing = state.naming = false;
    const std::shared_ptr<const Lecture> lecture = state.lecture;
    try {
        show_bookmark(session, lecture->bookmarks[index]);
        session.presenting.on_slide = opens_on_slide(session);
    } catch (const std::runtime_error& error) {
        throw InputError(bookmark_problem(*lecture, index, error.what()));
    }
}

void OpenLecture::operator()(Session& session) const {
    const auto lecture = std::make_shared<const Lecture>(load_lecture(session.files(), path));
    session.window.lecture = {.lecture = lecture, .listing = lecture->bookmarks.empty()};
    GoToBookmark{start}(session);
    for (std::size_t index = 0; index < lecture->bookmarks.size(); ++index) {
        try {
            bookmarked_target(session.library(), lecture->bookmarks[index]);
        } catch (const std::runtime_error& error) {
            session.notice = bookmark_problem(*lecture, index, error.what());
            return;
        }
    }
}

void GoToBookmark::operator()(Session& session) const {
    if (index >= session.window.lecture.size()) return;
    try {
        enter_bookmark(session, index);
    } catch (const InputError& error) {
        session.failure = error.what();
    }
}

BookmarkClick click_within_bookmark(Session& session) {
    auto& state = session.window.lecture;
    if (state.bookmark() == nullptr || !session.failure.empty()) return BookmarkClick::none;
    const Bookmark bookmark = *state.bookmark();
    if (session.look.present && session.presenting.on_slide && (!bookmark.slide || owes_answer(session))) {
        session.presenting.on_slide = false;
        return BookmarkClick::picture;
    }
    if (session.guess_open()) {
        RevealGuess{}(session);
        return BookmarkClick::answer;
    }
    if (state.clicked < bookmark.clicks && step_number(session) != all_slides(session, SlideKind::steps).last) {
        ++state.clicked;
        step_forward(session);
        return BookmarkClick::step;
    }
    if (!owes_answer(session)) return BookmarkClick::none;
    RevealAnswer{}(session);
    state.clicked = bookmark.clicks;
    return BookmarkClick::answer;
}

void TurnBookmark::operator()(Session& session) const {
    if (by > 0 && click_within_bookmark(session) != BookmarkClick::none) return;
    auto& state = session.window.lecture;
    if (by < 0 && state.bookmark() != nullptr && session.failure.empty()) {
        if (session.reveal && state.bookmark()->page && !state.bookmark()->revealed) {
            GoToBookmark{state.current}(session);
            session.presenting.on_slide = false;
            return;
        }
        if (state.clicked > 0) {
            --state.clicked;
            return step_back(session);
        }
        if (session.look.present && !session.presenting.on_slide && opens_on_slide(session))
            return GoToBookmark{state.current}(session);
    }
    reload_if_changed(session);
    const std::size_t index = state.current + static_cast<std::size_t>(by);
    if (index < state.size()) return GoToBookmark{index}(session);
    session.notice = by > 0 ? "That was the last bookmark." : "This is the first bookmark.";
}

void ListBookmarks::operator()(Session& session) const {
    auto& state = session.window.lecture;
    if (open) reload_if_changed(session);
    state.listing = open;
    state.naming = false;
}

void SelectBookmark::operator()(Session& session) const {
    auto& state = session.window.lecture;
    if (index >= state.size()) return;
    state.current = index;
    state.clicked = 0;
}

void add_bookmark(Session& session) {
    reload_if_changed(session);
    change_lecture(session, [&](Lecture& lecture, LectureState& state) {
        insert_bookmark(lecture, state, state.current + 1, bookmark_of(session));
        state.naming = !state.listing;
    });
}

void SetNote::operator()(Session& session) const {
    change_bookmark(session, [&](Bookmark& bookmark) { bookmark.note = note; });
}

void retake_bookmark(Session& session) {
    change_bookmark(session, [&](Bookmark& bookmark) {
        Bookmark fresh = bookmark_of(session);
        fresh.note = bookmark.note;
        fresh.clicks = bookmark.clicks;
        fresh.comments = bookmark.comments;
        bookmark = std::move(fresh);
    });
}

void MoveBookmark::operator()(Session& session) const {
    const auto& before = session.window.lecture;
    const std::size_t place = before.current + static_cast<std::size_t>(by);
    if (place >= before.size()) return;
    change_lecture(session, [&](Lecture& lecture, LectureState& state) {
        std::swap(lecture.bookmarks[state.current], lecture.bookmarks[place]);
        state.current = place;
    });
}

void delete_bookmark(Session& session) {
    if (session.window.lecture.bookmark() == nullptr) return;
    change_lecture(session, [](Lecture& lecture, LectureState& state) {
        state.deleted.emplace_back(state.current, lecture.bookmarks[state.current]);
        lecture.bookmarks.erase(lecture.bookmarks.begin() + static_cast<std::ptrdiff_t>(state.current));
        if (state.current > 0 && state.current == lecture.bookmarks.size()) --state.current;
    });
}

void restore_bookmark(Session& session) {
    if (session.window.lecture.deleted.empty()) return;
    change_lecture(session, [](Lecture& lecture, LectureState& state) {
        insert_bookmark(lecture, state, state.deleted.back().first, state.deleted.back().second);
        state.deleted.pop_back();
    });
}

void SetLectureTitle::operator()(Session& session) const {
    change_lecture(session, [&](Lecture& lecture, const LectureState&) { lecture.title = title; });
}

void SaveLectureAs::operator()(Session& session) const {
    change_lecture(session, [&](Lecture& lecture, LectureState& state) {
        const std::filesystem::path file = whole_path(session.files(), is_lecture(path) ? path : path + ".lecture");
        if (file != lecture.path && session.files().exists(file))
            throw InputError(fmt::format("{} is there already. Choose another name.", file.string()));
        // Paths in the file are relative to its folder.
        if (file.parent_path() != std::filesystem::path(lecture.path).parent_path()) {
            for (Bookmark& bookmark : lecture.bookmarks) bookmark.written.clear();
            for (auto& [place, bookmark] : state.deleted) bookmark.written.clear();
        }
        lecture.path = file;
        session.notice = "Saved as " + lecture.path;
    });
}

}  // namespace warpchalk::gui
