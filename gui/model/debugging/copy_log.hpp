// The asynchronous copies of one block, up to the moment. The simulator moves the bytes at once; here they are in
// flight until a wait covers them, since a GPU promises no more.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "gui/model/run/copy_ends.hpp"
#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

// Copies of one thread that end together.
struct CopyGroup {
    u32 thread = 0;
    u32 number = 0;  // Among the thread's, from 1.
    CopyStep::Ending ending = CopyStep::Ending::group;
    bool committed = false;
    Address mbarrier = 0;  // That it signals, if any, in this phase.
    bool phase = false;
    Position landed = 0;  // 0 while it is in flight.
};

struct LoggedCopy {
    CopyEnds ends;
    std::size_t group = 0;
    Position started = 0;
};

struct CopyEvent {
    CopyStep step;
    Position position = 0;
    const SourceLine* where = nullptr;
    bool line_over = false;  // Its warp has gone on to another line.
};

struct CopyLog {
    std::vector<CopyGroup> groups;
    std::vector<LoggedCopy> copies;
    std::map<u32, CopyEvent> latest;       // By warp.
    std::map<Address, Address> in_flight;  // The targets: from, and up to. They are apart.
    bool whole = false;                    // Otherwise the groups' numbers count from where it begins.

    bool is_in_flight(Address address, u32 bytes) const;
};

bool has_async_copies(const Kernel& kernel);
// It lasts until one for another moment is asked for. It moves the replay.
const CopyLog& copy_log(const Session& session, u64 block);

}  // namespace warpchalk::gui
