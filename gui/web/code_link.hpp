// Code that a link carries, once the worker's script has unpacked it into the fields `file.NAME` and `arguments`.
#pragma once

#include "gui/model/editing/editor.hpp"
#include "gui/shell/address.hpp"

namespace warpchalk::gui {

// A lesson's files, where the user has changed them, or all of a program.
LinkFields code_fields(const Session& session, Editor& editor);

// Keeps the link's code beside the user's own, and gives the rest of the link. Throws InputError.
LinkFields with_code_received(const Platform& platform, const LinkFields& fields);

}  // namespace warpchalk::gui
