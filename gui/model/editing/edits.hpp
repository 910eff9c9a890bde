// Running edited text. The target changes only once the new text has compiled, so the last good picture stays.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cuda/compile/diagnostic.hpp"
#include "gui/model/editing/document.hpp"
#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

using TextsByName = std::map<std::string, std::string>;

// A feature of the session: what became of the latest text that was handed in.
struct Edits {
    TextsByName texts;
    std::vector<Diagnostic> errors;
    bool awaits_consent = false;          // It compiles, but has changed host code, which would run natively.
    std::vector<std::string> idle_knobs;  // The labels of those whose piece of the source was edited away.
};

bool edit_failed(const Session& session);

struct EditableFile {
    std::string name;  // A SourceFile's.
    FileHome home;
    std::string ran;      // The text of the run on show, before any knob edited it.
    bool header = false;  // The compiler reads it from disk, so edits count once they are saved.
};

// None for a recording or an executable.
std::vector<EditableFile> editable_files(const Session& session);

struct ApplyEdits {
    TextsByName texts;  // A file that is left out stays as it ran.
    bool may_run_host_code = false;
    void operator()(Session& session) const;
};

// Whether the two differ only in comments, spacing and the bodies of device functions.
bool same_host_code(std::string_view one, std::string_view other);

}  // namespace warpchalk::gui
