#include "gui/model/course/page_words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <mutex>

#include "scenarios/markdown/picture.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::gui {
namespace {

using markdown::Form;

// Every scene asks again, so a picture is kept for as long as any scene shows it and its file is unchanged.
std::shared_ptr<const markdown::Picture> shown_picture(const Files& files, const std::string& folder,
                                                       const std::string& written) {
    static std::mutex mutex;
    static std::map<std::string, std::weak_ptr<const markdown::Picture>> known;
    const std::string path = markdown::picture_path(written);
    if (files.fetch_picture) files.fetch_picture(folder + "/" + path);
    const std::scoped_lock lock(mutex);
    auto& kept = known[fmt::format("{}\n{}\n{}", folder, path, files.stamp(folder + "/" + path))];
    std::shared_ptr<const markdown::Picture> picture = kept.lock();
    if (!picture) kept = picture = std::make_shared<const markdown::Picture>(markdown::read_picture(folder, written));
    return picture;
}

markdown::Document words_in(const Files& files, const std::string& folder, std::string_view text, Form form) {
    return markdown::read_markdown(text, form,
                                   [&](const std::string& written) { return shown_picture(files, folder, written); });
}

std::vector<markdown::Inline> phrase_of(const markdown::Document& words) {
    return words.empty() ? std::vector<markdown::Inline>{} : words.front().inlines;
}

std::string choice_letter(std::size_t index) {
    return index < 26 ? fmt::format("({:c})", 'a' + index) : fmt::format("({})", index + 1);
}

}  // namespace

markdown::Document lesson_words(const Session& session, std::string_view text, Form form) {
    return words_in(session.files(), session.target.scenario->folder, text, form);
}

PageWords page_words(const Session& session) {
    const Page* page = session.current_page();
    if (page == nullptr) return {};
    PageWords words{.text = lesson_words(session, page->text, Form::page)};
    for (const Excerpt& excerpt : page->excerpts) {
        if (!excerpt.label.empty())
            words.text.push_back(markdown::plain_block(excerpt.label, markdown::Block::Kind::label));
        words.text.push_back(markdown::plain_block(excerpt.text, markdown::Block::Kind::code));
        words.text.back().close = !excerpt.label.empty();
    }
    if (!page->prediction) return words;
    words.question = lesson_words(session, page->prediction->question, Form::page);
    for (const std::string& choice : page->prediction->choices)
        words.choices.push_back(lesson_words(session, choice, Form::phrase));
    if (!session.reveal) return words;
    words.answer = phrase_of(lesson_words(session, session.reveal->answer.text, Form::phrase));
    if (const std::string& text = session.reveal->answer.text; !text.ends_with('.') && !text.ends_with(';'))
        words.answer.push_back({.text = "."});
    words.explanation = lesson_words(session, page->prediction->explanation, Form::page);
    return words;
}

markdown::Document lettered_choices(const PageWords& words, bool apart) {
    markdown::Document all(apart || words.choices.empty() ? 0 : 1, markdown::Block{.close = true});
    for (std::size_t i = 0; i < words.choices.size(); ++i) {
        if (apart) {
            all.push_back({.kind = markdown::Block::Kind::item,
                           .blocks = words.choices[i],
                           .marker = choice_letter(i),
                           .close = i > 0});
            continue;
        }
        // A letter stays on the line of its choice.
        all[0].inlines.push_back({.text = (i == 0 ? "" : "    ") + choice_letter(i) + "\u00a0"});
        for (const markdown::Inline& part : phrase_of(words.choices[i])) all[0].inlines.push_back(part);
    }
    return all;
}

markdown::Document explained_answer(const PageWords& words) {
    std::vector<markdown::Inline> answer = words.answer;
    for (markdown::Inline& part : answer) part.bold = true;
    markdown::Document all = words.explanation;
    markdown::lead_with(all, std::move(answer));
    return all;
}

markdown::Document note_words(const Session& session) {
    const LectureState& state = session.window.lecture;
    if (!state.walking || state.bookmark() == nullptr) return {};
    return words_in(session.files(), std::filesystem::path(state.lecture->path).parent_path(), state.bookmark()->note,
                    Form::note);
}

bool needs_own_slide(const markdown::Document& note) {
    constexpr std::size_t most_lines = 4;
    constexpr std::size_t letters_in_line = 110;
    std::size_t lines = 0;
    for (const std::string& line : words_between(markdown::plain_text(note), "\n"))
        lines += 1 + line.size() / letters_in_line;
    markdown::for_each_line(note, [&](const markdown::Block&, const std::vector<markdown::Inline>& inlines) {
        for (const markdown::Inline& part : inlines)
            lines += part.picture ? most_lines + 1 : part.kind == markdown::Inline::Kind::display ? 2 : 0;
    });
    return lines > most_lines;
}

}  // namespace warpchalk::gui
