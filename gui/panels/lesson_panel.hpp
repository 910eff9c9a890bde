// The lesson's page, and its question.
#pragma once

#include "gui/draw/canvas.hpp"
#include "gui/model/panels/lesson_model.hpp"

namespace warpchalk::gui {

// The height at which it would need no scrolling.
float lesson_height(const Canvas& canvas, const LessonModel& model, float width);
// `guess` is what has been typed so far.
void draw_lesson(Canvas& canvas, Rect rect, const LessonModel& model, std::string& guess, Commands& commands);

}  // namespace warpchalk::gui
