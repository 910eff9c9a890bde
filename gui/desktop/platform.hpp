// The model's platform on a Linux computer: its own files, compilers and GPU.
#pragma once

#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

const Platform& desktop_platform();

// As Library::load. A program is not trusted.
Target load_target(const std::vector<std::string>& words, const std::vector<std::string>& arguments = {},
                   const CompileOptions& compile = {});

inline Session open_session(const Target& target, const Place& place = {}) {
    return open_session(target, place, desktop_platform());
}

// The file is replaced only once it is complete.
void export_session(const Session& session, const ExportOrder& order);

}  // namespace warpchalk::gui
