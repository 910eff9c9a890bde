// The note on atomics that queue for the same few addresses.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "sim/advice/launch_notes.hpp"
#include "sim/advice/sampled_accesses.hpp"
#include "sim/analysis/common/array_words.hpp"
#include "sim/analysis/common/library_code.hpp"

namespace warpchalk::advice {
namespace {

struct Crowd {
    const SampledAccess* busiest_access = nullptr;
    Address busiest = 0;
    u64 updates = 0;
    std::map<Address, u64> by_address;
};

Crowd crowd_in(std::span<const SampledAccess> accesses) {
    Crowd crowd;
    u64 most = 0;
    for (const SampledAccess& access : accesses) {
        if (!access.on_line || access.request.kind != AccessKind::atomic) continue;
        for (const u32 lane : Lanes{access.request.lanes}) {
            crowd.updates += access.times;
            const u64 updates = crowd.by_address[access.request.addresses[lane]] += access.times;
            if (updates <= most) continue;
            most = updates;
            crowd.busiest = access.request.addresses[lane];
            crowd.busiest_access = &access;
        }
    }
    return crowd;
}

std::string atomics_advice(const Crowd& crowd, const inspect::Array& array, const std::string& element) {
    const bool is_one = crowd.by_address.size() == 1;
    const std::string title = inspect::array_title(array);
    if (is_one && crowd.updates == 1)
        return fmt::format(
            "Each block waits its turn at {}. Launch fewer blocks, and let each take more of the data in "
            "a loop before it updates the total.",
            element);
    if (array.space == Space::shared && is_one)
        return fmt::format(
            "Let each thread gather its own part in a variable, combine a warp's parts with "
            "`__shfl_down_sync`, and let one lane update {}.",
            element);
    if (array.space == Space::shared)
        return fmt::format(
            "Let each thread count a run of equal values in a variable and add it once, or spread the "
            "lanes over several copies of {} and add those up at the end.",
            title);
    if (is_one)
        return fmt::format(
            "Combine the values within each block first, in shared memory or with `__shfl_down_sync`, "
            "and let one thread of the block update {}.",
            element);
    return fmt::format(
        "Give each block its own copy of {0} in shared memory, update that, and add it to {0} once at "
        "the end. That pays when each block takes many more values than {0} has elements.",
        title);
}

}  // namespace

std::optional<Finding> crowded_atomics_note(const Subject& subject) {
    const Kernel& kernel = *subject.launch.kernel;
    const auto is_users_atomic = [&](const OpInfo& op) {
        return op.is_atomic() && op.where.line == subject.where.line && op.where.file == subject.where.file &&
               !is_algorithm_code(kernel, op);
    };
    const Counts counts = subject.counts();
    const u64 requests = counts.global_atomic.requests + counts.shared_atomic.requests;
    if (requests == 0 || std::ranges::none_of(kernel.info, is_users_atomic)) return std::nullopt;
    Finding note{.where = subject.where,
                 .message = fmt::format("Warps make {} on this line, and updates of one address must take turns.",
                                        counted(requests, "atomic request")),
                 .advice = "Combine the values within each block first, in shared memory, and update memory once."};
    const std::vector<SampledAccess> accesses = sample_accesses(subject);
    const Crowd crowd = crowd_in(accesses);
    if (crowd.updates == 0) return note;
    const inspect::Array array = array_in(subject.launch, crowd.busiest_access->region, subject.memory);
    const std::string element = inspect::element_name(array, crowd.busiest, crowd.busiest_access->request.width);
    note.message += crowd.by_address.size() == 1
                        ? fmt::format(" In the first block, every one goes to {}.", element)
                        : fmt::format(" In the first block, {} went to {}, and {} of them to {}.",
                                      counted(crowd.updates, "update"), counted(crowd.by_address.size(), "element"),
                                      with_commas(crowd.by_address.at(crowd.busiest)), element);
    note.advice = atomics_advice(crowd, array, element);
    return note;
}

}  // namespace warpchalk::advice
