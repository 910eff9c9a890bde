// What the views of estimates have alike: they may have none to show, or be waiting for one.
#pragma once

#include "gui/model/timing/launch_kinds.hpp"
#include "gui/views/view.hpp"

namespace warpchalk::gui {

// Why there is no picture; or, over the one before, that another is on its way. Otherwise it draws nothing.
struct EstimateNotice {
    EstimateNotice(const Timing& timing, const Session& session);
    void draw(Canvas& canvas, Rect area) const;

    std::string absence;
    bool pending;
    bool has_picture;
    std::shared_ptr<const Estimator> estimator;
};

Stage stage_without_estimate(const Timing& timing, const Session& session);

// At the right of a view's first row: the choice of launch, and that this is an estimate.
struct EstimateHeader {
    EstimateHeader(const LaunchTiming& timing, const Session& session);
    // Takes its room off the right of `row`.
    void draw_launches(Canvas& canvas, Rect& row, Commands& commands) const;
    void draw_origin(Canvas& canvas, Rect row) const;
    std::vector<StageKey> keys() const;

    std::vector<LaunchKind> kinds;
    std::string origin;
};

}  // namespace warpchalk::gui
