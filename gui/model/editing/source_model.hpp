// The source panel: the file that is running, where it has got to, and what its lines cost.
#pragma once

#include <map>
#include <set>

#include "gui/model/editing/edits.hpp"
#include "gui/model/run/pointed_line.hpp"
#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

struct LineMark {
    std::string text;  // "50% used", "4-way", "race"
    std::string tip;
    bool error = false;
    std::optional<std::size_t> finding;
    bool aside = false;  // It tells of nothing wrong.
    bool clue = false;   // Of something that may be.
};

struct SourceModel {
    std::string title;
    std::string file_name;
    const HighlightedFile* file = nullptr;  // Null if the run has no source.
    u32 line = 0;                           // The current one; 0 if there is none.
    u32 line_in_sight = 0;
    Position position = 0;
    std::optional<inspect::SourceRange> underline;
    std::map<u32, LineMark> marks;  // By line.
    std::string launch;
    std::string launch_number;  // "2 of 3", where there are several.
    std::set<u32> breakpoints;
    std::set<u32> left_out;               // Lines that a knob has emptied. They take no row.
    std::vector<std::string> file_names;  // That can be shown.
    bool pinned = false;                  // The user chose this one.
    const Files* files = nullptr;
    std::vector<EditableFile> editable;
    Edits edits;
    bool slow_to_build = false;
    const Toolchain* toolchain = nullptr;
    bool has_run = true;  // Not so of a program that is shown only to be mended.
};

void stop_editing(Session& session);

SourceModel source_model(const Session& session, const PointedLine& pointed = {});

inline constexpr u32 tab_columns = 4;

// A line, or the part of one that fits. Tabs and indentation are counted in `indent`.
struct SourceRow {
    u32 line = 0;
    u32 begin = 0;  // In bytes.
    u32 end = 0;
    u32 indent = 0;  // In columns.
    bool first = false;
    bool last = false;  // It has room for the line's mark.
};

std::vector<SourceRow> source_rows(const SourceModel& model, u32 columns);

}  // namespace warpchalk::gui
