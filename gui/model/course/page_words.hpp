// What a page and a note say, read from their Markdown.
#pragma once

#include "gui/model/session/session.hpp"
#include "scenarios/markdown/document.hpp"

namespace warpchalk::gui {

// All are empty where there is no page, and the last two until the answer is revealed.
struct PageWords {
    markdown::Document text;  // With its excerpts.
    markdown::Document question;
    std::vector<markdown::Document> choices;
    std::vector<markdown::Inline> answer;
    markdown::Document explanation;
};

PageWords page_words(const Session& session);
// Any other text of the lesson's.
markdown::Document lesson_words(const Session& session, std::string_view text, markdown::Form form);
// "(a) 32". With `apart`, each is an item of a list; else all are one paragraph.
markdown::Document lettered_choices(const PageWords& words, bool apart);
// The answer in bold, and then its explanation.
markdown::Document explained_answer(const PageWords& words);

// Of the bookmark that is being walked through; else empty.
markdown::Document note_words(const Session& session);
// Whether, when presenting, it would leave the stage too little room.
bool needs_own_slide(const markdown::Document& note);

}  // namespace warpchalk::gui
