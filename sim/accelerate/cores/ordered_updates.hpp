// Arrays that a launch changes only by atomics whose results it ignores, as a histogram does its bins. Each run of
// blocks logs its atomics, and the logs are applied to a copy of the arrays in the order of the runs: so floats, too,
// add up as on one core.
#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "sim/base/function_ref.hpp"
#include "sim/machine/global_memory.hpp"
#include "sim/machine/update_log.hpp"

namespace warpchalk {

class OrderedUpdates {
public:
    OrderedUpdates(GlobalMemory& memory, FunctionRef<bool(u32 allocation)> covers);

    bool empty() const { return copies_.empty(); }
    bool covers(u32 allocation) const { return covered_[allocation] != 0; }
    UpdateLog make_log() const { return {covered_}; }

    // On any thread. Runs count from 0, and the log is left empty. False if a float has ceased to be finite, since
    // analyses must see in which block that happens.
    bool hand_in(u64 run, UpdateLog& log);
    // Of the logs that wait for an earlier one.
    u64 waiting_bytes() const { return waiting_bytes_; }
    void commit();

private:
    struct Copy {
        std::vector<std::byte> before;
        std::vector<std::byte> now;
    };

    bool apply(const UpdateLog& log);

    GlobalMemory& memory_;
    std::vector<u8> covered_;
    std::map<u32, Copy> copies_;  // By allocation.
    std::mutex mutex_;
    std::map<u64, UpdateLog> waiting_;  // By run.
    std::vector<UpdateLog> spare_;
    u64 next_run_ = 0;
    std::atomic<u64> waiting_bytes_ = 0;
};

}  // namespace warpchalk
