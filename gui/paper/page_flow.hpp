// Words and figures, flowing down pages of A4 whose margins suit Letter too.
#pragma once

#include "gui/draw/markdown_layout.hpp"
#include "gui/paper/sheets.hpp"

namespace warpchalk::gui {

class PageFlow {
public:
    // Two pixels to the design unit, and 96 of those to the inch.
    static constexpr Paper paper{{1587, 2245}, 0.375F};

    // Whether what is added must be on the page of what comes next, as a heading must.
    enum class Keep : u8 { apart, with_next };

    // The tracer's canvas is 1600 x 900.
    PageFlow(Tracer& tracer, std::string title, SheetVisitor visit)
        : tracer_(tracer), title_(std::move(title)), visit_(std::move(visit)) {}

    void add_words(const markdown::Document& words, const TextStyle& style, Keep keep = Keep::apart);
    void add_figure(const Scene& scene, Keep keep);
    // To write on.
    void add_answer_line();
    // In design units. It is dropped at the top of a page.
    void add_space(float height) { space_ = std::max(space_, 2 * height); }
    // Also to finish.
    void end_page();

private:
    // In pixels, from its own top and the page's left margin.
    struct Piece {
        Drawing drawing;
        float height = 0;
        float space_above = 0;
    };

    Piece traced(const std::function<Typeset(const Canvas&)>& set);
    void add(Piece piece, Keep keep);
    void put(const Piece& piece);
    void turn_page();

    Tracer& tracer_;
    std::string title_;
    SheetVisitor visit_;
    std::vector<Piece> waiting_;
    float space_ = 0;
    Drawing page_;
    float used_ = 0;
    u32 pages_ = 0;
};

}  // namespace warpchalk::gui
