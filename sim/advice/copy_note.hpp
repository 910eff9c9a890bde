// The note on a run that spends far longer moving data to and from the GPU than computing with it.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "sim/machine/global_memory.hpp"
#include "sim/model/recording.hpp"

namespace warpchalk::advice {

class CopyNote {
public:
    // Before the event takes effect.
    void see(const HostEvent& event, const GlobalMemory& memory);
    // With its `seconds_saved`. Empty unless the report's timeline shows a cure that is worth the trouble.
    std::optional<Finding> note(const Report& report) const;

    // The copies that one line of the host's code makes.
    struct Line {
        std::string array;  // The first that it copied.
        u64 uploaded_bytes = 0;
        u64 needless_bytes = 0;  // Which the GPU held already.
    };

private:
    std::map<SourceLine, Line> lines_;
    std::set<Address> copied_;
};

}  // namespace warpchalk::advice
