// The chosen thread's panel: its expressions with their values put in, its variables, and what it did.
#pragma once

#include <string>
#include <vector>

#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

// What a click on a line does. It is void once a view has put another line in that place.
struct DetailLink {
    std::string line;
    Command command;
};

struct ThreadDetails {
    std::string title;  // "block 2 · thread 1"; empty if no kernel ran.
    std::string status;
    std::vector<std::string> explanations;  // Their spaces line values up under names.
    std::string subscript;                  // The explanation of its latest access.
    std::vector<std::string> variables;     // "i = 17"
    std::string side_heading;
    std::vector<std::string> side;
    std::vector<DetailLink> variable_links;  // By line, as is the next.
    std::vector<DetailLink> side_links;
};

ThreadDetails thread_details(const Session& session);

// Those of the moment's launch, up to now. Of a long-running block, only the latest.
Span recent_steps_of_block(const Session& session, u64 block);

}  // namespace warpchalk::gui
