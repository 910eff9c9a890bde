#include "sim/timeline/family.hpp"

namespace warpchalk::timeline {

Task Family::add(Engines& engines, const Gaps& gaps, const Launch& child, Job job) {
    for (; line_.size() > 1 && line_.back().launch != child.parent; line_.pop_back()) {
        const Ancestor& done = line_.back();
        Ancestor& above = line_[line_.size() - 2];
        above.all = engines.join(above.all, done.all);
        above.streams[done.stream] = done.all;
    }
    Ancestor& parent = line_.back();
    const double delay = parent.dispatch == parent.own ? gaps.child : gaps.sibling;
    parent.dispatch = engines.add({.gap = delay}, 0, std::array{After{parent.dispatch}});
    const Task before = child.order.tail ? parent.all : parent.streams[child.order.stream];
    job.gap = 0;
    const Task task = engines.add(job, 0, std::array{After{parent.dispatch}, After{before, gaps.next_child}});
    // A copy has no number of its own, and no children.
    const u32 number = child.kernel != nullptr ? child.index : ~u32{0};
    line_.push_back({.launch = number, .stream = child.order.stream, .own = task, .dispatch = task, .all = task});
    return task;
}

}  // namespace warpchalk::timeline
