// The order among a launch and its descendants. To all other work they are one operation.
#pragma once

#include <vector>

#include "sim/machine/kernel.hpp"

namespace warpchalk::order {

class Families {
public:
    using Member = u32;

    Member add_root();
    Member add_child(Member parent, ChildOrder order);

    bool are_related(Member one, Member other) const { return nodes_[one].root == nodes_[other].root; }
    bool is_ancestor(Member ancestor, Member member) const;
    // Whether what `earlier` did, when it had asked for that many children, comes before all that `later` does.
    bool precedes(Member earlier, u32 children, Member later) const;

private:
    struct Node {
        Member root = 0;
        Member parent = 0;
        Member jump = 0;  // An ancestor, such that any other is a few jumps away.
        u32 depth = 0;
        ChildOrder order;
    };

    Member ancestor_at(Member member, u32 depth) const;

    std::vector<Node> nodes_;
};

}  // namespace warpchalk::order
