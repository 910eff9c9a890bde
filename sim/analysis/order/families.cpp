#include "sim/analysis/order/families.hpp"

namespace warpchalk::order {

Families::Member Families::add_root() {
    const auto member = static_cast<Member>(nodes_.size());
    nodes_.push_back({member, member, member});
    return member;
}

Families::Member Families::add_child(Member parent, ChildOrder order) {
    const Node& above = nodes_[parent];
    const Node& far = nodes_[above.jump];
    const bool doubles = above.depth - far.depth == far.depth - nodes_[far.jump].depth;
    nodes_.push_back({above.root, parent, doubles ? far.jump : parent, above.depth + 1, std::move(order)});
    return static_cast<Member>(nodes_.size() - 1);
}

Families::Member Families::ancestor_at(Member member, u32 depth) const {
    while (nodes_[member].depth > depth) {
        const Node& node = nodes_[member];
        member = nodes_[node.jump].depth >= depth ? node.jump : node.parent;
    }
    return member;
}

bool Families::is_ancestor(Member ancestor, Member member) const {
    return ancestor_at(member, nodes_[ancestor].depth) == ancestor;
}

bool Families::precedes(Member earlier, u32 children, Member later) const {
    if (is_ancestor(later, earlier)) return true;
    if (is_ancestor(earlier, later)) {
        const ChildOrder& child = nodes_[ancestor_at(later, nodes_[earlier].depth + 1)].order;
        return child.tail || children <= child.birth;
    }
    // A grid is not complete until its descendants are, so the two siblings that they descend from decide.
    const Node* first = &nodes_[ancestor_at(earlier, nodes_[later].depth)];
    const Node* second = &nodes_[ancestor_at(later, first->depth)];
    while (first->parent != second->parent) {
        const bool jumps = first->jump != second->jump;
        first = &nodes_[jumps ? first->jump : first->parent];
        second = &nodes_[jumps ? second->jump : second->parent];
    }
    const auto awaited = second->order.after.find(first->order.stream);
    return second->order.tail || (awaited != second->order.after.end() && awaited->second > first->order.birth);
}

}  // namespace warpchalk::order
