// The Memory view: one warp's access, drawn as the memory that serves it is built.
#pragma once

#include <variant>

#include "gui/model/debugging/thread_details.hpp"
#include "gui/model/threads/grid_strip.hpp"

namespace warpchalk::gui {

// Bytes that some lanes asked for, counted from the start of their sector.
struct WantedBytes {
    u32 offset = 0;
    u32 size = 0;
    LaneMask lanes = 0;
    std::string tip;
};

struct Sector {
    s64 number = 0;                   // Counted from the start of its array.
    std::vector<WantedBytes> wanted;  // Empty for one that does not move, and is shown only for its place.
    bool after_gap = false;
};

struct MemoryLine {
    std::size_t first = 0;  // Into the sectors.
    std::size_t last = 0;
    std::vector<std::string> labels;  // From the fullest to the shortest.
};

struct Figure {
    std::string value;
    std::string meaning;
    bool bad = false;
    std::string how;  // It arises, in a few sentences.
};

// One element or field of a sector that is shown close up.
struct SectorPiece {
    u32 offset = 0;
    u32 size = 0;
    LaneMask lanes = 0;
    std::vector<std::string> labels;  // From the fullest to the shortest.
};

struct SectorPicture {
    std::string noun;  // "sector"
    u32 sector_bytes = 0;
    std::vector<Sector> sectors;
    std::vector<MemoryLine> lines;
    std::string folded;      // What the gaps leave out.
    std::string lines_text;  // "8 lines of 128 bytes"
    // The chosen lane's sector, where the row cannot show its fields or how little of it is wanted.
    std::size_t close_up = 0;
    std::vector<SectorPiece> pieces;
};

struct BankWord {
    s64 number = 0;  // Counted from the start of the array.
    bool in_array = false;
    LaneMask lanes = 0;
    u32 span = 1;  // A wide access's words are one cell: its first word has their number, and the others 0.
    std::string tip;
};

struct BankRow {
    std::vector<BankWord> words;  // By bank.
    bool after_gap = false;
};

struct BankPass {
    LaneMask lanes = 0;
    std::string text;  // "lanes 8 to 15"
};

struct BankPicture {
    std::vector<BankRow> rows;
    std::vector<bool> conflicted;  // By bank.
    std::vector<BankPass> passes;
    u32 pass = 0;
    std::string name;
    std::string details;
    std::string brief;  // Where there is no room for the details.
};

struct PlainCell {
    std::string element;
    std::string value;
    LaneMask lanes = 0;
};

// Constant, local and parameter memory have neither sectors nor banks to show.
struct CellPicture {
    std::vector<PlainCell> cells;
    std::string name;
    std::string details;
    std::string explanation;
};

// A sector or a bank, with what lies in it.
struct MemoryUnit {
    std::string title;
    u32 bytes = 0;
    std::vector<SectorPiece> pieces;
};

struct NoPicture {
    std::string reason;
    // Before a warp's first access: how the array that it will use begins, which gives no answer away.
    std::vector<MemoryUnit> backdrop;
    std::string name;
    std::string details;
};

struct MemoryModel {
    std::string caption;
    GridStrip strip;
    std::string heading;
    u64 block = 0;
    u32 hue = 0;
    u32 first_thread = 0;
    u32 lanes = 0;  // 0 if no kernel ran.
    LaneMask working = 0;
    LaneMask refused = 0;
    std::string refusal;  // "y[5] to y[7]"
    std::optional<u32> chosen_lane;
    bool writes = false;
    bool current = false;  // The access is the step's own, and not its warp's latest.
    std::variant<NoPicture, SectorPicture, BankPicture, CellPicture> picture;
    std::vector<Figure> figures;
    std::optional<std::size_t> explained;  // The figure that was clicked.
    // For the thread's panel: how its address finds its place, and this access over the whole launch.
    std::vector<std::string> working_out;
    std::vector<std::string> totals;
};

MemoryModel memory_model(const Session& session);
ThreadDetails memory_details(const Session& session, const MemoryModel& model);

// Each adds its picture, caption, working out and totals. The access has at least one lane that was served.
void add_sectors(const Session& session, MemoryModel& model);
void add_banks(const Session& session, MemoryModel& model);
// What lies in those bytes of the array, with none of it wanted. `width` stands in for an unknown type's size.
std::vector<SectorPiece> pieces_of(const inspect::Array& array, Address start, u32 bytes, u32 width);
// Of the moment's access, over its whole launch.
Traffic site_traffic(const Session& session);

// Shows how a figure arises, or hides that again. With no index, the next figure.
struct ExplainFigure {
    std::optional<std::size_t> index;
    void operator()(Session& session) const;
};

struct ShowPass {
    u32 pass = 0;
    void operator()(Session& session) const { session.pass = pass; }
};

struct TurnPass {
    int by = 1;
    void operator()(Session& session) const;
};

}  // namespace warpchalk::gui
