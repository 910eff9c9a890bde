#include "gui/model/views/host_model.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace warpchalk::gui {
namespace {

// By step and array. Each step costs a seek, so all that its launch wrote are read at once.
struct LaunchResults {
    std::map<std::pair<std::size_t, std::size_t>, ArrayContents> contents;
};

ArrayContents left_by_launch(Run& run, std::size_t array, std::size_t number) {
    auto& contents = run.cache<LaunchResults>().contents;
    if (!contents.contains({number, array})) {
        const HostTrace& trace = host_trace(run);
        const HostStep& step = trace.step(number);
        run.replay.seek(run.replay.launches()[step.launch + step.launches - 1].steps.end);
        for (const StepUse& use : step.uses) {
            const TracedArray& used = trace.arrays[use.array];
            ArrayContents& read = contents[{number, use.array}];
            if (run.replay.read(used.address, std::span(read.bytes).first(std::min(used.size, host_sample_bytes))))
                read.known.set();
        }
    }
    return contents[{number, array}];
}

struct DeclaredValues {
    std::map<std::size_t, ArrayContents> contents;  // By array.
};

// What the first launch to use a variable finds in it, where the host has not written by then.
const ArrayContents& declared_contents(Run& run, std::size_t index) {
    const auto [known, added] = run.cache<DeclaredValues>().contents.try_emplace(index);
    ArrayContents& contents = known->second;
    if (!added) return contents;
    const HostTrace& trace = host_trace(run);
    const TracedArray& array = trace.arrays[index];
    const auto first = std::ranges::find_if(trace.steps, [&](const HostStep& step) {
        return step.launches > 0 && std::ranges::count(step.uses, index, &StepUse::array) != 0;
    });
    if (first == trace.steps.end()) return contents;
    run.replay.seek(run.replay.launches()[first->launch].steps.begin);
    if (run.replay.read(array.address, std::span(contents.bytes).first(std::min(array.size, host_sample_bytes))))
        contents.known.set();
    for (const ArrayChange& change : array.changes) {
        if (std::cmp_less_equal(change.step, first - trace.steps.begin())) contents.known &= ~change.mask;
    }
    return contents;
}

ArrayContents contents_within(Run& run, std::size_t index, std::size_t step, u32 copies_left) {
    const std::vector<ArrayChange>& changes = host_trace(run).arrays[index].changes;
    ArrayContents contents = host_trace(run).arrays[index].declared ? declared_contents(run, index) : ArrayContents{};
    SampleMask settled;
    for (auto after = std::ranges::upper_bound(changes, step, {}, &ArrayChange::step); after != changes.begin();
         --after) {
        const ArrayChange& change = *std::prev(after);
        const SampleMask wanted = change.mask & ~settled;
        if (wanted.none()) continue;
        settled |= wanted;
        ArrayContents source;
        if (!change.bytes.empty()) {
            std::ranges::copy(change.bytes, source.bytes.begin());
            source.known.set();
        } else if (!change.source) {
            source = left_by_launch(run, index, change.step);
        } else if (copies_left > 0 && change.source_offset < host_sample_bytes) {
            source = contents_within(run, *change.source, change.step - 1, copies_left - 1);
        }
        for (u64 at = change.offset, from = change.source_offset; std::max(at, from) < host_sample_bytes;
             ++at, ++from) {
            if (!wanted[at]) continue;
            contents.bytes[at] = source.bytes[from];
            contents.known[at] = source.known[from];
        }
    }
    return contents;
}

}  // namespace

ArrayContents array_contents(Run& run, std::size_t array, std::size_t step) {
    constexpr u32 longest_chain_of_copies = 3;
    return contents_within(run, array, step, longest_chain_of_copies);
}

}  // namespace warpchalk::gui
