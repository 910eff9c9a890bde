// The page's compiler: what the site has compiled ahead, and for the rest its server, if it has one.
#pragma once

#include "gui/model/session/session.hpp"
#include "scenarios/site/orders.hpp"

namespace warpchalk::gui {

// Empty if the site has no such file.
std::optional<std::string> site_file(const std::string& path);

// For a program of the user's own that is one file with no main(); else null. Throws as `guessed_scenario` does.
std::shared_ptr<const Scenario> guess_in_page(const Target& target);

Toolchain web_toolchain();

// While this holds, the user's own code is not sent, so that a run which was stopped does not begin again unasked.
void hold_own_code(bool held);

}  // namespace warpchalk::gui
