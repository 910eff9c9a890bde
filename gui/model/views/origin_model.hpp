// The Origin view: a value at the bottom, above it the values that it was made from, and above them theirs.
#pragma once

#include <string>
#include <vector>

#include "gui/model/debugging/value_trail.hpp"
#include "gui/model/run/pointed_line.hpp"
#include "sim/origin/fold.hpp"

namespace warpchalk::gui {

// A whole array in small, with the cells lit that went into the value. A bin stands for one element or more.
struct LitArray {
    struct Bin {
        u32 row = 0;
        u32 column = 0;
        bool followed = false;
        auto operator<=>(const Bin&) const = default;
    };

    std::string name;
    std::string note;  // "12 of 144"
    u32 rows = 1;
    u32 columns = 1;
    std::vector<Bin> lit;
};

struct FoldedInput {
    u32 node = 0;
    LitArray map;
    std::optional<u32> tile;  // The node through which it went.
};

struct FoldedOrigin {
    Fold fold;
    std::vector<FoldedInput> inputs;
    std::vector<std::vector<u32>> paths;  // For WalkTo, to each node's example.
    std::vector<std::string> tips;        // Likewise by node.

    // The first that has one.
    std::optional<u32> node_with_clue() const;
    WalkTo walk_to(u32 node) const { return {paths[node], fold.nodes[node].where}; }
};

struct OriginModel {
    std::string caption;
    ShownTrail shown;
    std::string summary;
    std::vector<LitArray> maps;
    std::shared_ptr<const FoldedOrigin> folded;  // In place of the tree and the maps.
    PointedLine points_at;
};

// It is folded if too many values went into it for a tree, unless the option `fold` says otherwise.
OriginModel origin_model(const Session& session);
void toggle_folding(Session& session);

struct ValueChip {
    enum class Role : u8 { other, behind_focus, on_trail, focus };
    struct Wire {
        std::size_t result = 0;  // In the level below.
        bool as_address = false;
    };

    ValueRef value;
    std::vector<u32> path;  // For WalkTo.
    std::vector<Wire> wires;
    Role role = Role::other;
};

struct ValueLevel {
    std::vector<ValueChip> chips;
    u64 folded_before = 0;
    u64 folded_after = 0;
};

// From the bottom up, each with the sources of the chips below. Where there is no room, those near the trail are kept.
std::vector<ValueLevel> value_levels(const Trail& trail, std::size_t most_levels, std::size_t most_chips);

}  // namespace warpchalk::gui
