// One HTML file that steps through frames, and needs no network. Nothing of the user's is ever read as markup or
// script.
#pragma once

#include "gui/export/exporter.hpp"
#include "gui/paper/svg.hpp"

namespace warpchalk::gui {

// What a frame says, for search, screen readers and copying.
struct SlideText {
    std::string label;  // "access 3 of 10"
    std::string caption;
    std::string note;
    std::string source;
    u32 line = 0;  // The current one; 0 for none.
};

class WebPage {
public:
    void add(const Drawing& drawing, const SlideText& text);
    std::size_t size() const { return frames_; }
    // With a `cover`, which is markup, the page opens with that, and its links such as "#7" lead to the frames.
    std::string html(const std::string& title, PictureSize size, const Theme& theme,
                     const std::string& cover = {}) const;

private:
    ShapeLibrary shapes_;
    std::vector<std::string> sources_;
    std::string slides_;
    std::size_t frames_ = 0;
};

// The session's window, without the controls that the page has itself.
void add_to_web_page(WebPage& page, Tracer& tracer, const Session& session, const std::string& label);

}  // namespace warpchalk::gui
