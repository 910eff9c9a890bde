// Running edited text. The target changes only once the new text has compiled, so the last good picture stays.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "gui/model/editing/document.hpp"
#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

bool edit_failed(const Session& session);

struct EditableFile {
    std::string name;  // A SourceFile's.
    FileHome home;
    std::string ran;      // The text of the run on show, before any knob edited it.
    bool header = false;  // The compiler reads it from disk, so edits count once they are saved.
};

// None for a recording or an executable.
std::vector<EditableFile> editable_files(const Session& session);

// Stands in for the run of a program that could not be built, so that its sources can be shown and mended.
Recording unbuilt_program(std::string title, const Sources& sources, const Settings& settings);
bool is_unbuilt(const Recording& recording);

struct ApplyEdits {
    TextsByName texts;  // A file that is left out stays as it ran.
    bool may_run_host_code = false;
    void operator()(Session& session) const;
};

// Once one that was away is back.
void ask_compiler_again(Session& session);

// Whether the two differ only in comments, spacing and the bodies of device functions.
bool same_host_code(std::string_view one, std::string_view other);

}  // namespace warpchalk::gui
