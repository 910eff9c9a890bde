// The lesson's page, and its question.
#pragma once

#include "gui/model/panels/lesson_model.hpp"
#include "gui/panels/scene.hpp"

namespace warpchalk::gui {

// With the glossary, and the saving of progress.
void add_lesson_panel(const Session& session, Scene& scene);

// The height at which it would need no scrolling.
float lesson_height(const Canvas& canvas, const LessonModel& model, float width);
// `guess` is what has been typed so far.
void draw_lesson(Canvas& canvas, Rect rect, const LessonModel& model, std::string& guess, Commands& commands);

}  // namespace warpchalk::gui
