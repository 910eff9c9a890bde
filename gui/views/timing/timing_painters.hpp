// The pictures of the timing model's estimates.
#pragma once

#include "gui/draw/diagram.hpp"
#include "gui/model/timing/scheduler_model.hpp"
#include "gui/model/timing/speed_model.hpp"
#include "gui/model/timing/time_axis.hpp"

namespace warpchalk::gui {

void draw_warp_cycles(Canvas& canvas, Rect area, const SchedulerModel& model, float travel, Commands& commands);

void draw_roofline(Canvas& canvas, Rect area, const Roofline& roofline, Commands& commands);
// Its bands are to one scale with those of `other`, which may be null.
void draw_byte_flow(Canvas& canvas, Rect area, const KernelEstimate& estimate, const KernelEstimate* other = nullptr);
// Each of the machine's SMs, lit if it gets a block.
void draw_busy_sms(Canvas& canvas, Rect area, u64 blocks, u32 sms);
void draw_line_times(Canvas& canvas, Rect area, const std::vector<TimedLine>& lines, double seconds);
void draw_variant_times(Canvas& canvas, Rect area, const std::vector<Variant>& variants, Commands& commands);
void draw_knob_sweep(Canvas& canvas, Rect area, const KnobSweep& sweep, Commands& commands);

float time_axis_height(const TimeAxis& axis);
void draw_time_axis(Canvas& canvas, Rect area, const TimeAxis& axis, Commands& commands);

Colour colour_of_role(const Theme& theme, Variant::Role role);
// A round distance between ticks, of at least `least`: 1, 2 or 5 times a power of ten.
double round_step(double least);

}  // namespace warpchalk::gui
