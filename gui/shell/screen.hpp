// The whole frame: it lays the panels out round the stage. The window and exported pictures draw the same one.
#pragma once

#include "gui/model/panels/findings_model.hpp"
#include "gui/model/panels/source_model.hpp"
#include "gui/model/panels/timeline_model.hpp"
#include "gui/panels/knobs_panel.hpp"
#include "gui/views/view.hpp"
#include "scenarios/catalogue.hpp"

namespace warpchalk::gui {

// Pixels to the design unit in a window of this size.
float scale_for(float width, float height);

class Screen {
public:
    explicit Screen(std::vector<Lesson> lessons = {}) : lessons_(std::move(lessons)) {}

    // Rebuilds the models first if the session has changed. Returns what the user asked for.
    Commands draw(Canvas& canvas, const Session& session);
    // "threads · Threads · access 10 of 10 · block 2 · thread 1 · warpchalk", as of the last frame.
    std::string title(const Session& session) const;

private:
    struct Models {
        const View* view = nullptr;
        Stage stage;
        SourceModel source;
        std::vector<KnobRow> knobs;
        LessonModel lesson;
        std::vector<FindingRow> findings;
        TimelineModel timeline;
    };

    void prepare(const Session& session);
    void draw_left_column(Canvas& canvas, Rect column, Commands& commands);
    void draw_right_column(Canvas& canvas, Rect column, const Session& session, Commands& commands) const;
    bool findings_on_left() const { return models_.lesson.page == nullptr; }

    std::vector<Lesson> lessons_;
    Models models_;
    std::optional<u64> revision_;
    int frames_unsettled_ = 0;  // Scrolling needs a frame to learn the size of new content.
    KnobDrafts drafts_;
    std::string guess_;
};

}  // namespace warpchalk::gui
