// The state of a walk backwards through a run: the values found so far, and the places whose last writer is sought.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "sim/base/function_ref.hpp"
#include "sim/origin/origin.hpp"

namespace warpchalk {

// The values that something went into, in order.
using ValueUsers = std::vector<ValueLink>;

// A register, a byte of local memory, or what a lane brings to a `_sync` operation.
enum class ThreadLocation : u64 {};

constexpr ThreadLocation register_location(u32 depth, Slot slot) {
    return ThreadLocation{u64{depth} << 32 | slot};
}
// `offset` is on the thread's stack.
constexpr ThreadLocation local_location(u64 offset) {
    return ThreadLocation{u64{1} << 62 | offset};
}
inline constexpr ThreadLocation brought_location{u64{1} << 63};
ThreadLocation local_location_at(Address address);

struct ThreadQuestions {
    std::map<ThreadLocation, ValueUsers> locations;
    u32 function = 0;  // Of the step of this thread's that the walk passed last.

    void add(ThreadLocation location, const ValueUsers& users);
    // Empty if the location was not asked about.
    ValueUsers take(ThreadLocation location);
    void drop(ThreadLocation from, ThreadLocation before) {
        locations.erase(locations.lower_bound(from), locations.lower_bound(before));
    }
};

// By lane.
using WarpQuestions = std::map<u32, ThreadQuestions>;

struct OpenCell {
    u32 value = 0;
    u64 missing = 0;                 // A bit for each byte whose writer is still sought.
    std::optional<u32> accumulated;  // The value that atomics have since made of it.
    std::vector<Span> writes;        // Of a global cell: where a kernel may write it.
};

// Some of a cell's bytes, counted from its start.
struct CellPart {
    u32 offset = 0;
    u32 size = 0;
    u64 bits = 0;  // Those of them that were missing.
};

void merge_users(ValueUsers& into, const ValueUsers& more);

class OpenQuestions {
public:
    // 0 for global memory, and one more than the block's index for shared.
    using CellKey = std::pair<u64, Address>;
    static CellKey key_of(Address address, u64 block) {
        return {space_of(address) == Space::shared ? block + 1 : 0, address};
    }

    OpenQuestions(const Replay& replay, std::size_t most_values)
        : allocations(replay.allocations()), replay_(replay), most_values_(most_values) {}

    std::vector<Allocation> allocations;  // As they were where the walk began.
    Origin origin;
    std::map<u64, std::map<u32, WarpQuestions>> blocks;  // Those with a question about a thread or a shared cell.
    std::multimap<CellKey, OpenCell> cells;

    bool full() const { return origin.values.size() >= most_values_ || links_ >= links_per_value * most_values_; }
    TracedValue& value(u32 index) { return origin.values[index]; }
    u32 add(TracedValue value);
    void link(const ValueUsers& users, u32 source);
    // What the cell holds at this point of the walk. Its writer is sought from now on.
    u32 ask_about_cell(const Region& region, Address address, u32 width, u64 block, const ThreadStep& used);
    // An argument or an index: one value stands for all with the same name and text.
    u32 given(TracedValue::Kind kind, std::string name, std::string text, const ThreadStep& used);

    // Of the latest allocation that holds the address, even if it has been freed.
    std::optional<Region> global_region(Address address) const;
    bool asks_about(CellKey first, u64 bytes) const;
    // Visits the open cells that lack some of these bytes, and closes those that then lack none.
    void answer(CellKey first, u64 bytes, FunctionRef<void(OpenCell&, const CellPart&)> visit);
    // Nothing more will be found about the block: it had not begun, or else the walk gives up on it.
    void close_block(u64 block, bool giving_up);
    void give_up_on(const OpenCell& cell);

private:
    static constexpr std::size_t links_per_value = 10;

    const Replay& replay_;
    std::size_t most_values_;
    std::size_t links_ = 0;
    std::map<std::pair<std::string, std::string>, u32> given_;
};

}  // namespace warpchalk
