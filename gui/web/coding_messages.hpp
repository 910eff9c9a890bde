// The source, an exercise's marks and a program's output, as the page's values. page/coding_protocol.ts has their
// types.
#pragma once

#include "gui/draw/theme.hpp"
#include "gui/model/editing/editor.hpp"
#include "gui/web/host.hpp"

namespace warpchalk::gui {

// The editor has a document.
Js js_source(Editor& editor, const Theme& theme);
// Each is null for any other kind of target.
Js js_exercise(const Session& session);
Js js_program(const Session& session);

}  // namespace warpchalk::gui
