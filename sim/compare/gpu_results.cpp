#include "sim/compare/gpu_results.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/digest.hpp"

namespace warpchalk::compare {
namespace {

class KeyMaker {
public:
    explicit KeyMaker(Build build) { add_text(name_of(build)); }

    void add(const host::AddSource& added) {
        // A scenario's own file counts through the calls that it makes, so that its pages can be reworded.
        if (added.file.name.ends_with(".toml")) return;
        add_text(added.file.text);
        for (const std::string& define : added.file.defines) add_text(define);
    }
    void add(const host::Allocate& allocate) {
        blocks_[allocate.address] = {++allocations_, allocate.size};
        digest_.add(allocate.size);
    }
    void add(const host::Free& free) { add_word(free.address); }
    void add(const host::CopyIn& copy) {
        add_word(copy.to);
        add_text(copy.symbol);
        digest_.add(copy.bytes.view);
    }
    void add(const host::CopyWithin& copy) {
        for (const u64 word : {copy.to, copy.from, copy.size}) add_word(word);
    }
    void add(const host::Fill& fill) {
        for (const u64 word : {fill.to, fill.size, u64{fill.value}}) add_word(word);
    }
    void add(const host::LibraryCall& call) {
        for (const auto& [place, bytes] : call.results) {
            for (const u64 word : {place.address, place.run_bytes, place.pitch}) add_word(word);
            digest_.add(bytes.view);
        }
    }
    void add(const host::LaunchKernel& launch) {
        add_text(launch.kernel);
        for (const Dim3& extent : {launch.grid, launch.block}) digest_.add(extent.x).add(extent.y).add(extent.z);
        digest_.add(launch.dynamic_shared_bytes).add(launch.cooperative ? 1 : 0);
        for (std::size_t at = 0; at < launch.arguments.size(); at += sizeof(u64)) {
            u64 word = 0;
            std::memcpy(&word, &launch.arguments[at], std::min(sizeof word, launch.arguments.size() - at));
            add_word(word);
        }
    }
    void add(const auto& /*nothing_to_a_gpu*/) {}

    std::string key() const { return fmt::format("{:016x}", digest_.value()); }

private:
    struct Block {
        u64 number = 0;
        u64 size = 0;
    };

    void add_text(std::string_view text) { digest_.add(std::as_bytes(std::span(text))); }

    // An address counts as an allocation's number and an offset.
    void add_word(u64 word) {
        const auto after = blocks_.upper_bound(word);
        const auto block = after == blocks_.begin() ? blocks_.end() : std::prev(after);
        if (block != blocks_.end() && word - block->first <= block->second.size) {
            digest_.add(block->second.number).add(word - block->first);
        } else {
            digest_.add(0).add(word);
        }
    }

    Digest digest_;
    std::map<Address, Block> blocks_;
    u64 allocations_ = 0;
};

}  // namespace

std::string results_key(const Recording& recording) {
    KeyMaker maker(recording.settings.build);
    for (const HostEvent& event : recording.events)
        std::visit([&](const auto& action) { maker.add(action); }, event.action);
    return maker.key();
}

const GpuResults* find_results(std::span<const GpuResults> all, std::string_view key) {
    const auto found = std::ranges::find(all, key, &GpuResults::key);
    return found == all.end() ? nullptr : &*found;
}

std::vector<Allocation> comparable_allocations(std::span<const Allocation> allocations) {
    std::vector<Allocation> kept;
    for (const Allocation& allocation : allocations)
        if (allocation.kind != AllocationKind::heap) kept.push_back(allocation);
    return kept;
}

}  // namespace warpchalk::compare
