// Making a lecture and walking through it. Every change is saved at once.
#pragma once

#include "gui/model/lecture/bookmark.hpp"

namespace warpchalk::gui {

struct LectureState {
    static constexpr bool outlives_target = true;

    std::shared_ptr<const Lecture> lecture;  // Null until one is opened, or a bookmark is added.
    std::size_t current = 0;
    u32 clicked = 0;       // Of the current bookmark's `clicks`.
    bool walking = false;  // The clicker turns bookmarks and not pages, and the note is shown.
    bool listing = false;
    bool naming = false;  // The current bookmark is new, and its note is being asked for.
    std::vector<std::pair<std::size_t, Bookmark>> deleted;

    std::size_t size() const { return lecture ? lecture->bookmarks.size() : 0; }
    const Bookmark* bookmark() const { return current < size() ? &lecture->bookmarks[current] : nullptr; }
};

// Throws InputError, naming the bookmark, if it cannot be shown.
void enter_bookmark(Session& session, std::size_t index);

// A bookmark that cannot be opened is named at once, and not in the middle of the lecture.
struct OpenLecture {
    std::string path;
    std::size_t start = 0;
    void operator()(Session& session) const;
};

// One that cannot be shown leaves its reason in `failure`, and can be walked past.
struct GoToBookmark {
    std::size_t index = 0;
    void operator()(Session& session) const;
};

// Whether the current bookmark had a step left for the clicker to take.
bool click_through_bookmark(Session& session);

// What the clicker does: it reveals a guess and takes a bookmark's own steps before it leaves that.
struct TurnBookmark {
    int by = 1;
    void operator()(Session& session) const;
};

// Page Down goes back to turning the lesson's pages.
struct StopWalking {
    void operator()(Session& session) const { session.feature<LectureState>().walking = false; }
};

// The next bookmark begins a new one.
struct CloseLecture {
    void operator()(Session& session) const { session.feature<LectureState>() = {}; }
};

struct ListBookmarks {
    bool open = true;
    void operator()(Session& session) const;
};

struct SelectBookmark {
    std::size_t index = 0;
    void operator()(Session& session) const;
};

// After the current one. With no lecture open, it begins a file in the current folder.
struct AddBookmark {
    void operator()(Session& session) const;
};

// These act on the current one.
struct SetNote {
    std::string note;
    void operator()(Session& session) const;
};

// It keeps its note, and takes the rest from what is shown.
struct RetakeBookmark {
    void operator()(Session& session) const;
};

struct MoveBookmark {
    int by = 1;
    void operator()(Session& session) const;
};

struct DeleteBookmark {
    void operator()(Session& session) const;
};

struct RestoreBookmark {
    void operator()(Session& session) const;
};

struct SetLectureTitle {
    std::string title;
    void operator()(Session& session) const;
};

// Never over another file.
struct SaveLectureAs {
    std::string path;
    void operator()(Session& session) const;
};

}  // namespace warpchalk::gui
