#include "gui/views/estimate_frame.hpp"

#include "gui/draw/diagram.hpp"
#include "gui/model/session/navigation.hpp"

namespace warpchalk::gui {

EstimateNotice::EstimateNotice(const Timing& timing, const Session& session)
    : absence(timing.absence),
      pending(timing.pending),
      has_picture(timing.run != nullptr),
      estimator(session.window.estimator) {}

void EstimateNotice::draw(Canvas& canvas, Rect area) const {
    if (!absence.empty()) return draw_reason(canvas, area, absence);
    // It fades in, so that a quick estimate does not make the picture flash.
    const float veil = canvas.eased("estimate veil", pending ? 1 : 0);
    if (!pending) return;
    canvas.wake_in(0.2);
    const std::string progress = estimator ? estimator->progress() : "";
    const std::string words = "Estimating" + (progress.empty() ? "…" : ": " + progress);
    if (!has_picture) return draw_reason(canvas, area, words);
    canvas.fill(area.inset(-6), canvas.theme.panel.faded(0.7F * veil));
    if (veil < 0.95F) return;
    const Rect box = area.inset(std::max(0.0F, area.w / 2 - 190), 0).with_height(76);
    canvas.fill(box, canvas.theme.raised, 8);
    draw_reason(canvas, box.inset(8), words + "\nWhat is shown is of the run before.");
}

Stage stage_without_estimate(const Timing& timing, const Session& session) {
    Stage stage{timing.pending                ? "The optimised build is being compiled and timed."
                : estimates_withheld(session) ? "First make your prediction."
                                              : "This run has no estimate.",
                thread_details(session)};
    stage.draw = [notice = EstimateNotice({.pending = timing.pending, .absence = timing.absence}, session)](
                     Canvas& canvas, Rect area, const Playback&, Commands&) { notice.draw(canvas, area); };
    return stage;
}

EstimateHeader::EstimateHeader(const LaunchTiming& timing, const Session& session)
    : kinds(launch_kinds(timing)), origin(estimate_origin(session)) {}

void EstimateHeader::draw_launches(Canvas& canvas, Rect& row, Commands& commands) const {
    if (kinds.size() < 2) return;
    std::vector<MenuItem> items;
    items.reserve(kinds.size());
    for (const LaunchKind& kind : kinds) items.push_back({kind.label, kind.shown});
    std::string label = std::ranges::find(kinds, true, &LaunchKind::shown)->label;
    const auto width = [&] { return canvas.width(label, canvas.theme.body().sized(15)) + 34; };
    if (width() > row.w * 0.36F) label = "Kernel";
    const std::optional<std::size_t> picked = dropdown(canvas, row.cut_right(width(), 10), "launch", label, items);
    if (picked) commands.emplace_back(GoToLaunch{kinds[*picked].index});
}

void EstimateHeader::draw_origin(Canvas& canvas, Rect row) const {
    const TextStyle style = canvas.theme.note();
    const std::size_t size = origin.find(", with");
    const std::string briefly = "Estimated" + (size == std::string::npos ? "" : origin.substr(size + 1));
    const std::string& words = canvas.width(origin, style) < row.w ? origin : briefly;
    if (row.w > 40) draw_excerpt(canvas, row.cut_right(canvas.width(words, style) + 1), words, style);
}

std::vector<StageKey> EstimateHeader::keys() const {
    if (kinds.size() < 2) return {};
    const auto shown = static_cast<std::size_t>(std::ranges::find(kinds, true, &LaunchKind::shown) - kinds.begin());
    return {{'.', "Go to the next kernel", GoToLaunch{kinds[(shown + 1) % kinds.size()].index}},
            {',', "Go to the kernel before", GoToLaunch{kinds[(shown + kinds.size() - 1) % kinds.size()].index}}};
}

}  // namespace warpchalk::gui
