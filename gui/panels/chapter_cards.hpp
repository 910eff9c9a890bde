// The body of the start screen: a card for each chapter.
#pragma once

#include "gui/model/course/course_model.hpp"
#include "gui/panels/scene.hpp"

namespace warpchalk::gui {

void draw_chapters(Canvas& canvas, Rect rect, const CourseModel& model, const Frame& frame);

}  // namespace warpchalk::gui
