#include "sim/device/range_log.hpp"

#include "sim/base/error.hpp"

namespace warpchalk {
namespace {

// A copy with no call is how a recording holds the host's own writes to managed memory.
u64 bytes_copied_by(const HostEvent& event) {
    if (event.call.empty()) return 0;
    if (const auto* in = std::get_if<host::CopyIn>(&event.action)) return in->bytes.view.size();
    if (const auto* out = std::get_if<host::CopyOut>(&event.action)) return out->size;
    const auto* within = std::get_if<host::CopyWithin>(&event.action);
    return within != nullptr ? within->size : 0;
}

}  // namespace

void RangeLog::close(RangeReport& range, u32 launches_begun) const {
    range.launches = launches_begun - range.first_launch;
    range.copied_bytes = copied_bytes_ - range.copied_bytes;
}

void RangeLog::note(const HostEvent& event, u32 launches_begun) {
    copied_bytes_ += bytes_copied_by(event);
    if (const auto* begin = std::get_if<host::BeginRange>(&event.action)) {
        if (begin->parent && *begin->parent >= ranges_.size())
            throw InputError("a range lies within one that has not begun");
        ranges_.push_back({.name = begin->name,
                           .where = event.callers.empty() ? SourceLine{} : event.callers.front(),
                           .parent = begin->parent,
                           .is_mark = begin->is_mark,
                           .ended = begin->is_mark,
                           .first_launch = launches_begun,
                           .copied_bytes = begin->is_mark ? 0 : copied_bytes_});
    }
    if (const auto* end = std::get_if<host::EndRange>(&event.action)) {
        if (end->range >= ranges_.size() || ranges_[end->range].ended)
            throw InputError("a range ends that is not open");
        close(ranges_[end->range], launches_begun);
        ranges_[end->range].ended = true;
    }
}

std::vector<RangeReport> RangeLog::report(const std::vector<LaunchReport>& launches) const {
    if (ranges_.empty()) return {};
    std::vector<u64> instructions_before{0};
    for (const LaunchReport& launch : launches)
        instructions_before.push_back(instructions_before.back() + launch.instructions);
    std::vector<RangeReport> ranges = ranges_;
    for (RangeReport& range : ranges) {
        if (!range.ended) close(range, static_cast<u32>(launches.size()));
        range.instructions =
            instructions_before[range.first_launch + range.launches] - instructions_before[range.first_launch];
    }
    return ranges;
}

}  // namespace warpchalk
