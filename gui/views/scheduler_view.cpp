// One SM's warps against cycles, with a slider for how many there are.
#include <cmath>

#include "gui/views/estimate_frame.hpp"
#include "gui/views/timing/timing_painters.hpp"

namespace warpchalk::gui {
namespace {

void draw_warp_slider(Canvas& canvas, Rect& row, const SchedulerModel& model, u32 warps, Commands& commands) {
    const Theme& theme = canvas.theme;
    constexpr float notches = most_shown_warps - 1;
    const bool narrow = row.w < 400;
    canvas.text_in(row.cut_left(76, 10), counted(warps, "warp"), {Face::bold, 15, theme.text});
    const Rect track = row.cut_left(std::min(row.w * (narrow ? 0.4F : 0.36F), 260.0F), 16);
    if (const std::optional<float> share =
            slider(canvas, track, "warps", std::min(1.0F, real(warps - 1) / notches), 1 / notches)) {
        const auto wanted = static_cast<u32>(std::lround(*share * notches)) + 1;
        if (wanted != warps) commands.emplace_back(Latest{"warps", SetWarps{wanted}});
    }
    if (!model.turned) return;
    const std::string own = std::to_string(model.moment.cycles->own_warps);
    const std::string label = narrow ? own : "As launched: " + own;
    Rect place = row.cut_left(canvas.width(label, theme.note().sized(12.5F)) + 17, 8);
    if (small_button(canvas, place, "own warps", label, "Go back to the warps that the launch gives an SM"))
        commands.emplace_back(SetWarps{});
}

}  // namespace

Stage prepare_scheduler_view(const Session& session) {
    SchedulerMoment moment = scheduler_moment(session);
    if (moment.timing.estimate == nullptr || (moment.timing.pending && !moment.cycles))
        return stage_without_estimate(moment.timing, session);
    if (!moment.cycles)
        return stage_without_estimate(
            {.absence = "The cycles of this launch were not kept. Choose an earlier one of its kernel."}, session);
    const auto model = std::make_shared<const SchedulerModel>(scheduler_model(std::move(moment), session));
    const EstimateHeader header(model->moment.timing, session);
    const u32 warps = show_options(session.show).warps.value_or(model->moment.cycles->own_warps);
    Stage stage{model->caption, model->details, nullptr, header.keys()};
    stage.keys.push_back({']', "Twice as many warps", SetWarps{warps * 2}});
    stage.keys.push_back({'[', "Half as many warps", SetWarps{warps / 2}});
    stage.keys.push_back({'h', "As many warps as the launch gives an SM", SetWarps{}});
    stage.draw = [model, header, warps, notice = EstimateNotice(model->moment.timing, session)](
                     Canvas& canvas, Rect area, const Playback& playback, Commands& commands) {
        Rect row = area.cut_top(area.h > 400 ? 30 : 24, 4);
        header.draw_launches(canvas, row, commands);
        draw_warp_slider(canvas, row, *model, warps, commands);
        header.draw_origin(canvas, row.w > 70 ? row : area.cut_top(18));
        draw_warp_cycles(canvas, area, *model, playback.travel(), commands);
        notice.draw(canvas, area);
    };
    return stage;
}

}  // namespace warpchalk::gui
