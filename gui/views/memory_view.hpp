// What the Memory view's pictures share: the row of lanes that their wires lead to.
#pragma once

#include "gui/draw/diagram.hpp"
#include "gui/model/views/memory_model.hpp"

namespace warpchalk::gui {

// Four lanes, with their four banks or their one transaction, then span most of the stage.
inline constexpr float widest_lane_pitch = 200;

struct MemoryScene {
    Canvas& canvas;
    const MemoryModel& model;
    const Playback& playback;
    Commands& commands;
    std::vector<Rect> lanes;
    bool roomy = true;  // Not so in present mode.

    Colour colour() const { return model.writes ? canvas.theme.write : canvas.theme.read; }
    bool has_chosen(LaneMask mask) const { return model.chosen_lane && has_lane(mask, *model.chosen_lane); }
    // Joins each of these lanes to a place in memory.
    void connect(LaneMask mask, Point place, std::span<const Rect> text = {}) const;
    // Takes room off the right of `row` for the lanes that were refused, if any were.
    void draw_refusal(Rect& row) const;
    // Each takes its room off the left of `row`. A click on one shows how it arises.
    void draw_figures(Rect& row) const;
    float figures_width(float height) const;
    // That, if one was clicked, over the wires in `area`.
    void draw_explanation(Rect area) const;
};

// Each draws in `area`, which begins at the foot of the lanes.
void draw_sectors(const MemoryScene& scene, const SectorPicture& picture, Rect area);
void draw_banks(const MemoryScene& scene, const BankPicture& picture, Rect area);

}  // namespace warpchalk::gui
