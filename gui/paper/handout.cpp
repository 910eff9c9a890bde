#include "gui/paper/handout.hpp"

#include <fmt/ranges.h>

#include <utility>

#include "gui/draw/marked_text.hpp"
#include "gui/model/course/guess.hpp"
#include "gui/model/course/lesson_model.hpp"
#include "gui/model/editing/source_model.hpp"
#include "gui/model/files/slides.hpp"
#include "gui/model/session/setup.hpp"
#include "gui/paper/page_flow.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::gui {
namespace {

using Keep = PageFlow::Keep;
using markdown::Document;
using markdown::plain_block;

constexpr TextStyle paper_title{Face::bold, 24, light_theme.text};
constexpr TextStyle paper_heading{Face::bold, 18.5F, light_theme.text};
constexpr TextStyle paper_body{Face::sans, 14, light_theme.text};
constexpr TextStyle paper_aside{Face::sans, 12.5F, light_theme.muted};
constexpr std::size_t longest_listing = 70;
constexpr std::size_t lines_around = 12;

Document led_by(std::string word, Document words) {
    markdown::lead_with(words, {{.text = std::move(word), .bold = true}});
    return words;
}

// Of the page, or of the bookmark's guess.
Document question_in(const Session& session) {
    if (const std::optional<GuessQuestion> guess = guess_question(session))
        return {plain_block(guess->caption + " " + guess->question)};
    const PageWords words = page_words(session);
    Document question = words.question;
    markdown::append(question, lettered_choices(words, true));
    return question;
}

Document answer_in(const Session& session) {
    if (const std::optional<GuessVerdict> verdict = guess_verdict(session)) return {plain_block(verdict->text)};
    return explained_answer(page_words(session));
}

class HandoutWriter {
public:
    HandoutWriter(Tracer& tracer, const std::string& title, const SheetVisitor& visit) : flow_(tracer, title, visit) {
        flow_.add_words({plain_block(title)}, paper_title, Keep::with_next);
    }

    void add_to_handout(const Slide& slide) {
        const Session& session = slide.session;
        if (slide.click == BookmarkClick::step) return add_figure(session);
        if (slide.click == BookmarkClick::none) add_opening(session, turn_to_page_of(session));
        if (session.guess_open()) return add_question(session);
        if (guess_verdict(session)) {
            flow_.add_words(answer_in(session), paper_body);
        } else if (session.reveal && !std::exchange(answered_, true)) {
            add_question(session);
            flow_.add_words(led_by("Answer:", answer_in(session)), paper_body);
            add_source(session);
        }
        // Before its first step a run has little to show, and the answer's picture follows.
        const bool waits = session.question_open() && !session.window.lecture.walking &&
                           (session.current_page()->is_check || session.moment.position == 0);
        if (!waits) add_figure(session);
    }

    void add_to_worksheet(const Slide& slide) {
        const Session& session = slide.session;
        if (slide.click != BookmarkClick::none) return;
        const bool asks_page = !session.guess_open() && session.question_open() && turn_to_page_of(session);
        if (!asks_page && !session.guess_open()) return;
        add_opening(session, asks_page);
        if (!asks_page) {
            add_knobs(session);
            flow_.add_words({plain_block(guess_question(session)->line, markdown::Block::Kind::code)}, paper_body,
                            Keep::with_next);
        } else if (!session.current_page()->is_check) {
            add_figure(session, Keep::with_next);
        }
        flow_.add_words(question_in(session), paper_body, Keep::with_next);
        flow_.add_answer_line();
        Session answered = session;
        asks_page ? RevealAnswer{}(answered) : RevealGuess{}(answered);
        key_.push_back({.kind = markdown::Block::Kind::item,
                        .blocks = answer_in(answered),
                        .marker = fmt::format("Question {}:", sections_)});
    }

    void add_key() {
        if (key_.empty())
            throw InputError("A worksheet is made of questions, and there is none here. A handout needs none.");
        flow_.end_page();
        flow_.add_words({plain_block("Answer key")}, paper_title, Keep::with_next);
        flow_.add_words(key_, paper_body);
    }

    void finish() { flow_.end_page(); }

private:
    struct Listing {
        std::size_t length = 0;
        std::map<std::size_t, std::string> lines;
    };

    // False if it has none, or the same as the last time: several bookmarks may be on one page.
    bool turn_to_page_of(const Session& session) {
        const std::string page = session.current_page() == nullptr
                                     ? ""
                                     : fmt::format("{} {}", session.target.scenario->file.path, session.page);
        if (std::exchange(last_page_, page) == page) return false;
        answered_ = false;
        return !page.empty();
    }

    void add_question(const Session& session) {
        flow_.add_words(led_by("Question:", question_in(session)), paper_body, Keep::with_next);
    }

    void add_opening(const Session& session, bool with_page) {
        const Page* page = session.current_page();
        Document note = note_words(session);
        markdown::Block title = plain_block(page != nullptr ? read_prose(page->title).text : export_title(session, {}));
        if (page == nullptr && !note.empty() && note.front().kind == markdown::Block::Kind::heading) {
            title.inlines = note.front().inlines;
            note.erase(note.begin());
        }
        title.inlines.insert(title.inlines.begin(), {.text = fmt::format("{}. ", ++sections_)});
        flow_.add_space(22);
        flow_.add_words({title}, paper_heading, Keep::with_next);
        if (with_page) flow_.add_words(page_words(session).text, paper_body);
        flow_.add_words(note, paper_body);
        add_source(session);
        if (page != nullptr && page->is_check) add_knobs(session);
    }

    // Only the lines that have not been listed as they now are. Of a long file, those around the current one.
    void add_source(const Session& session) {
        const SourceModel source = source_model(session);
        if (source.file == nullptr) return;
        const std::vector<std::string_view>& lines = source.file->lines;
        const std::size_t middle = std::max(source.line, source.line_in_sight);
        const bool whole = lines.size() <= longest_listing;
        const std::size_t end =
            whole ? lines.size() : std::min(lines.size(), std::max(middle, lines_around) + lines_around);
        auto& [length, listed] = listings_[session.name() + "/" + source.file_name];
        // Lines that have moved or gone cannot be told as changes.
        if (std::exchange(length, lines.size()) != lines.size()) listed.clear();
        const bool is_first = listed.empty();
        std::vector<std::string> fresh;
        for (std::size_t i = whole ? 0 : end - 2 * lines_around; i < end; ++i) {
            const auto [before, is_new] = listed.try_emplace(i, lines[i]);
            if (!is_new && before->second == lines[i]) continue;
            before->second = lines[i];
            if (is_new &&
                (source.left_out.contains(static_cast<u32>(i + 1)) || (i + 1 == lines.size() && lines[i].empty())))
                continue;
            fresh.push_back(fmt::format("{:>3}  {}", i + 1, lines[i]));
            replace_each(fresh.back(), "\t", "    ");
        }
        if (fresh.empty()) return;
        flow_.add_words({plain_block(source.file_name + (is_first || !whole ? "" : ", where it now differs"))},
                        paper_aside, Keep::with_next);
        flow_.add_words({plain_block(fmt::to_string(fmt::join(fresh, "\n")), markdown::Block::Kind::code)}, paper_body);
    }

    void add_knobs(const Session& session) {
        std::vector<std::string> settings;
        // A check has no picture, and its words say what it changes.
        const Page* check =
            session.question_open() && session.current_page()->is_check ? session.current_page() : nullptr;
        for (const KnobRow& row : knob_rows(session)) {
            const std::string& name = row.knob->name;
            if (check == nullptr || check->prediction->setup.knobs.at(name) == check->setup.knobs.at(name))
                settings.push_back(name + " = " + row.text);
        }
        if (!settings.empty())
            flow_.add_words({plain_block(fmt::format("With {}:", fmt::join(settings, ", ")))}, paper_aside,
                            Keep::with_next);
    }

    void add_figure(const Session& session, Keep keep = Keep::apart) {
        add_knobs(session);
        flow_.add_figure(*scene_for(session, ExportLayout::figure), keep);
    }

    PageFlow flow_;
    u32 sections_ = 0;
    std::string last_page_;
    bool answered_ = false;  // That page's question.
    std::map<std::string, Listing> listings_;
    Document key_;
};

}  // namespace

void write_handout(const Session& session, const ExportOrder& order, Tracer& tracer, const SheetVisitor& visit) {
    const bool is_worksheet = order.layout == ExportLayout::worksheet;
    HandoutWriter writer(tracer, export_title(session, order), visit);
    Session printed = session;
    printed.look = {.light = true};
    visit_slides(printed, *order.range, [&](const Slide& slide) {
        is_worksheet ? writer.add_to_worksheet(slide) : writer.add_to_handout(slide);
    });
    if (is_worksheet) writer.add_key();
    writer.finish();
}

}  // namespace warpchalk::gui
