#include "gui/model/course/glossary_model.hpp"

#include <algorithm>
#include <utility>

#include "sim/base/text.hpp"

namespace warpchalk::gui {
namespace {

const auto& loaded_glossary(const Library& library) {
    static std::vector<std::string> problems;
    static const std::pair<Glossary, const std::vector<std::string>&> loaded{library.glossary(problems), problems};
    return loaded;
}

}  // namespace

void TermLinker::add_linked(std::vector<markdown::Inline>& line, const markdown::Inline& part) {
    using Kind = markdown::Inline::Kind;
    if ((part.kind != Kind::text && part.kind != Kind::code) || !part.link.empty()) return line.push_back(part);
    std::size_t done = 0;
    const auto add_up_to = [&](std::size_t end) {
        if (end > done) line.emplace_back(part).text = part.text.substr(done, end - done);
        done = end;
    };
    for (const TermMention& mention : loaded_glossary(session_.library()).first.mentions(part.text, session_.name())) {
        if (std::ranges::count(linked_, mention.term) != 0) continue;
        linked_.push_back(mention.term);
        // Code stays in one piece, under its first term.
        const bool whole = part.kind == Kind::code;
        add_up_to(whole ? 0 : mention.begin);
        add_up_to(whole ? part.text.size() : mention.end);
        line.back().term = mention.term->name;
        line.back().definition = mention.term->definition;
        if (whole) return;
    }
    add_up_to(part.text.size());
}

void TermLinker::link(markdown::Document& words) {
    markdown::for_each_line(words, [this](const markdown::Block& block, std::vector<markdown::Inline>& line) {
        if (block.kind != markdown::Block::Kind::paragraph) return;
        for (const markdown::Inline& part : std::exchange(line, {})) add_linked(line, part);
    });
}

std::optional<GlossaryModel> glossary_model(const Session& session, std::vector<const Term*> on_page) {
    const std::optional<std::string>& open_at = session.glossary_term;
    if (!open_at) return std::nullopt;
    const auto& [glossary, problems] = loaded_glossary(session.library());
    GlossaryModel model{.on_page = std::move(on_page), .chosen = glossary.find(*open_at), .problems = problems};
    for (const Term& term : glossary.terms()) {
        if (std::ranges::count(model.on_page, &term) == 0) model.others.push_back(&term);
    }
    return model;
}

GlossaryModel narrowed(GlossaryModel model, std::string_view letters) {
    const std::string wanted = lower_case(letters);
    const auto matches = [&](const std::string& name) { return lower_case(name).find(wanted) != std::string::npos; };
    const auto misses = [&](const Term* term) {
        return !matches(term->name) && std::ranges::none_of(term->forms, matches);
    };
    std::erase_if(model.on_page, misses);
    std::erase_if(model.others, misses);
    return model;
}

void OpenGlossary::operator()(Session& session) const {
    session.glossary_term = term;
}

void close_glossary(Session& session) {
    session.glossary_term.reset();
}

}  // namespace warpchalk::gui
