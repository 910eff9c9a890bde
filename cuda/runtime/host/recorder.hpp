// Writes the host's events to a recording as they happen, and with them what no call shows: the bytes that the host
// changed in managed and pinned memory, found by comparing with a copy.
#pragma once

#include <map>
#include <vector>

#include "sim/format/chalk_file.hpp"

namespace warpchalk::runtime {

class Recorder {
public:
    Recorder(const std::string& path, const Settings& settings) : writer_(path, {}, settings) {}

    // Before and after the simulator applies an event. One that it refuses gets no `after`.
    void before(const HostEvent& event);
    void after(const HostEvent& event);
    void add_call(HostCall call) { writer_.add_call(std::move(call)); }
    void finish(const Recording& ending) { writer_.finish(ending); }
    u64 events() const { return events_; }

private:
    struct Copy {
        u64 allocated_at = 0;                // The event's number.
        const std::byte* storage = nullptr;  // The allocation itself, where it is never protected.
        std::vector<std::byte> bytes;        // As a replay would have them.
    };
    struct Span {
        Address begin = 0;
        Address end = 0;
    };

    static std::vector<Span> spans_used_by(const host::Action& action);
    template <typename Visit>
    void for_each_part(const host::Action& action, Visit visit);
    void append(const HostEvent& event);
    void record_changes(Address address, const std::byte* now, std::span<const std::byte> copy);

    ChalkWriter writer_;
    u64 events_ = 0;
    std::map<Address, Copy> copies_;
};

}  // namespace warpchalk::runtime
