// The Registers view: what the lanes of one warp hold, and what passes between them.
#pragma once

#include <variant>

#include "gui/model/debugging/thread_details.hpp"
#include "gui/model/registers/warp_history.hpp"
#include "gui/model/session/view_stops.hpp"

namespace warpchalk::gui {

struct LaneValue {
    std::string brief;  // Rounded if long. Empty if there is no value.
    std::string exact;
    std::optional<double> number;  // If it is finite.
    bool changed = false;          // By the present step.
};

LaneValue lane_value(const inspect::ElementType& type, u64 bits);

struct VariableRow {
    std::string name;  // "sum", "acc[1][2]", "%f7"
    std::string note;  // Of a PTX register: "fma, line 12".
    std::vector<LaneValue> lanes;
    bool alike = false;  // Every lane has the same value.
    bool changed = false;
    u32 rank = 0;  // Where there is not room for all, the lowest stay.
};

// One thread's array. Its last extent is across.
struct OwnArray {
    std::string name;
    u32 columns = 1;
    std::vector<LaneValue> cells;
    std::vector<std::string> names;  // Of the cells.
    u64 count = 0;                   // Of a long one, more than there are cells.
    bool changed = false;
};

struct VariablesPicture {
    std::vector<VariableRow> rows;
    std::vector<OwnArray> arrays;  // The chosen lane's.
    std::string remark;
};

struct ShuffleRound {
    LaneMask lanes = 0;
    std::vector<LaneValue> brought;           // By lane, as is the next.
    std::vector<std::optional<u32>> sources;  // Empty where the lane asked for takes no part.
};

struct ShufflePicture {
    std::vector<ShuffleRound> rounds;  // The earlier rounds of its loop, and then the shuffle itself.
    std::vector<LaneValue> results;
    std::vector<VariableRow> changed;
};

// Lanes whose values make one result, which they all get.
struct VotePool {
    LaneMask lanes = 0;
    std::vector<std::string> labels;  // The result, from the fullest to the shortest.
};

struct VotePicture {
    std::vector<LaneValue> brought;
    LaneMask ayes = 0;
    std::vector<VotePool> pools;
    bool in_bits = false;  // There is one pool, whose result has a bit for each lane.
    std::vector<VariableRow> changed;
};

struct FragmentCell {
    u32 lane = 0;
    u32 element = 0;  // Among the lane's.
    LaneValue value;
};

struct FragmentMatrix {
    std::string name;                  // "A", "tile 0"
    std::vector<std::string> details;  // From the fullest to the shortest.
    u32 rows = 0;
    u32 columns = 0;
    // A lane has this many neighbours together, in a row or else down a column.
    u32 run = 1;
    bool runs_down = false;
    std::vector<FragmentCell> cells;           // Row by row.
    std::optional<u32> first_addressing_lane;  // Of a tile: it says where row 0 lies, and the next lanes the others.
    std::string sign;                          // What stands before it.
};

struct FragmentPicture {
    std::vector<FragmentMatrix> matrices;
    bool shows_values = false;  // In place of the lanes' numbers.
    std::string remark;
};

struct NoRegisters {
    std::string reason;
};

struct RegistersModel {
    std::string caption;
    std::string heading;
    std::string code;  // The line or the instruction that the picture is of.
    u64 block = 0;
    u32 hue = 0;
    u32 first_thread = 0;
    u32 lanes = 0;
    LaneMask working = 0;
    u32 chosen_lane = 0;
    bool current = true;  // The picture is of the present step, and not of the warp's latest of that kind.
    std::variant<NoRegisters, VariablesPicture, ShufflePicture, VotePicture, FragmentPicture> picture;
    std::string choice;                // The option `registers`.
    std::vector<std::string> choices;  // Those of its values that the kernel has pictures for.
    std::string side_heading;          // For the thread's panel, as is the next.
    std::vector<std::string> side;
};

RegistersModel registers_model(const Session& session);

// These move the replay. The last two set the picture, and the words that go with it.
VariablesPicture variables_picture(const Session& session, const WarpHistory& history, u32 chosen_lane);
void add_exchange(const Session& session, const WarpHistory& history, RegistersModel& model);
void add_fragments(const Session& session, Position position, RegistersModel& model);
// "line 12", with the line's text in `model.code`.
std::string quote_line(const Session& session, const SourceLine& where, RegistersModel& model);

void next_registers_picture(Session& session);
void toggle_fragment_values(Session& session);

// To the next or the previous shuffle, vote or step on fragments, by any warp.
struct GoToExchange {
    Way way = Way::forwards;
    void operator()(Session& session) const;
};

}  // namespace warpchalk::gui
