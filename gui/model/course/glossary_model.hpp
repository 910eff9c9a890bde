// Text with its glossary terms marked, and the glossary as a list.
#pragma once

#include "gui/model/session/session.hpp"
#include "scenarios/course/glossary.hpp"
#include "scenarios/markdown/document.hpp"

namespace warpchalk::gui {

// Marks each term the first time that it appears in the texts of one page.
class TermLinker {
public:
    explicit TermLinker(const Session& session) : session_(session) {}

    void link(markdown::Document& words);
    // They last as long as the program.
    const std::vector<const Term*>& linked() const { return linked_; }

private:
    void add_linked(std::vector<markdown::Inline>& line, const markdown::Inline& part);

    const Session& session_;
    std::vector<const Term*> linked_;
};

struct GlossaryModel {
    std::vector<const Term*> on_page;
    std::vector<const Term*> others;
    const Term* chosen = nullptr;
    std::vector<std::string> problems;  // With the user's own glossaries.
};

// Empty while the glossary is closed. `on_page` are the terms of the lesson's page.
std::optional<GlossaryModel> glossary_model(const Session& session, std::vector<const Term*> on_page);

// Only the terms that have these letters in a name, whatever their case.
GlossaryModel narrowed(GlossaryModel model, std::string_view letters);

struct OpenGlossary {
    std::string term;  // May be empty.
    void operator()(Session& session) const;
};

void close_glossary(Session& session);

}  // namespace warpchalk::gui
