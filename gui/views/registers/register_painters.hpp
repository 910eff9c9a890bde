// The pictures of the Registers view.
#pragma once

#include "gui/draw/diagram.hpp"
#include "gui/model/registers/registers_model.hpp"

namespace warpchalk::gui {

struct RegistersScene {
    Canvas& canvas;
    const RegistersModel& model;
    Commands& commands;
    float travel = 1;
    bool roomy = true;  // Not so in present mode.

    // A click there follows the lane's thread. Returns whether the pointer is over it.
    bool offer_lane(Rect box, u32 lane, std::string_view id, u64 index) const;
    // The lanes as numbered boxes: all, or so many from `first` on. `face` colours those that work.
    void draw_lanes(Rect row, const std::function<Colour(u32 lane)>& face = {}, u32 first = 0,
                    std::optional<u32> count = {}) const;
    // In a box of that colour, or in the colour of a change.
    void draw_value(Rect box, const LaneValue& value, Colour face, float size) const;
    // The size of type at which so many letters fill the box; less than can be read, if they do not fit.
    static float size_to_fill(Rect box, std::size_t letters);
};

void draw_registers(Canvas& canvas, const RegistersModel& model, Rect area, const Playback& playback, bool presenting,
                    Commands& commands);

void draw_variables(const RegistersScene& scene, const VariablesPicture& picture, Rect area);
void draw_shuffle(const RegistersScene& scene, const ShufflePicture& picture, Rect area);
void draw_vote(const RegistersScene& scene, const VotePicture& picture, Rect area);
void draw_fragments(const RegistersScene& scene, const FragmentPicture& picture, Rect area);

}  // namespace warpchalk::gui
