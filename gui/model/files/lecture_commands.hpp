// Making a lecture and walking through it. Every change is saved at once.
#pragma once

#include "gui/model/files/bookmark.hpp"

namespace warpchalk::gui {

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

enum class BookmarkClick : u8 { none, picture, step, answer };

// Takes the next that the current bookmark has left of these: the picture after its slide, the answer to its guess,
// its own steps, and the answer to its page's question.
BookmarkClick click_within_bookmark(Session& session);

// What the clicker does: it leaves a bookmark only once that has no click left.
struct TurnBookmark {
    int by = 1;
    void operator()(Session& session) const;
};

// Page Down goes back to turning the lesson's pages.
inline void stop_walking(Session& session) {
    session.window.lecture.walking = false;
}

// The next bookmark begins a new one.
inline void close_lecture(Session& session) {
    session.window.lecture = {};
}

struct ListBookmarks {
    bool open = true;
    void operator()(Session& session) const;
};

struct SelectBookmark {
    std::size_t index = 0;
    void operator()(Session& session) const;
};

// After the current one. With no lecture open, it begins a file in the current folder.
void add_bookmark(Session& session);

// These act on the current one.
struct SetNote {
    std::string note;
    void operator()(Session& session) const;
};

// It keeps its note, and takes the rest from what is shown.
void retake_bookmark(Session& session);

struct MoveBookmark {
    int by = 1;
    void operator()(Session& session) const;
};

void delete_bookmark(Session& session);
void restore_bookmark(Session& session);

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
