#include "sim/timing/block_sampler.hpp"

#include <algorithm>

#include "sim/machine/array_addresses.hpp"

namespace warpchalk::timing {
namespace {

constexpr u32 words_in_line = line_bytes / word_bytes;

void add_bytes(std::vector<LinePart>& parts, std::size_t first, Address begin, u64 size) {
    const u64 end = (begin + size + word_bytes - 1) / word_bytes;
    for (u64 word = begin / word_bytes; word < end;) {
        const auto within = static_cast<u32>(word % words_in_line);
        const auto count = static_cast<u32>(std::min<u64>(end - word, words_in_line - within));
        add_words(parts, first, word / words_in_line, static_cast<u32>(first_lanes(count) << within));
        word += count;
    }
}

void add_global_parts(std::vector<LinePart>& parts, const WarpAccess& access, u32 width) {
    const std::size_t first = parts.size();
    if (width == access.width && (access.dense || access.span == width))
        return add_bytes(parts, first, access.lowest_address(), access.span);
    Address previous = 0;
    bool rises = true;
    for (const u32 lane : Lanes{access.lanes}) {
        const Address address = access.address(lane) & ~Address{width - 1};
        if (address == previous) continue;
        // While the addresses rise, only the last part can have the same line.
        rises = rises && address > previous;
        add_bytes(parts, rises && parts.size() > first ? parts.size() - 1 : first, address, width);
        previous = address;
    }
}

// A line of local memory holds one word of each lane.
void add_local_parts(std::vector<LinePart>& parts, const WarpAccess& access, const Kernel& kernel) {
    const std::size_t first = parts.size();
    const u64 start = local_address::frame_start_of(access.region.begin) + kernel.local_arrays[access.region.id].offset;
    for (const u32 lane : Lanes{access.lanes}) {
        const u64 offset = start + (access.address(lane) - access.region.begin);
        for (u32 byte = 0; byte < access.width; byte += word_bytes)
            add_words(parts, first, (offset + byte) / word_bytes, 1U << (lane % words_in_line));
    }
}

struct AddressRuns {
    std::array<Address, max_lanes> addresses;  // Different ones, in rising order.
    std::array<u8, max_lanes> lanes;
    u32 count = 0;
};

AddressRuns address_runs(const WarpAccess& access) {
    AddressRuns runs;
    u32 lanes = 0;
    for (const u32 lane : Lanes{access.lanes}) runs.addresses[lanes++] = access.address(lane);
    std::sort(runs.addresses.begin(), runs.addresses.begin() + lanes);
    for (u32 i = 0; i < lanes; ++i) {
        if (i == 0 || runs.addresses[i] != runs.addresses[runs.count - 1]) {
            runs.addresses[runs.count] = runs.addresses[i];
            runs.lanes[runs.count++] = 0;
        }
        ++runs.lanes[runs.count - 1];
    }
    return runs;
}

void count_turns(SampledRequest& request, const WarpAccess& access, const Machine& machine) {
    const AddressRuns runs = address_runs(access);
    std::array<u16, max_lanes> by_bank{};
    u8 in_sector = 0;
    for (u32 i = 0; i < runs.count; ++i) {
        if (i == 0 || runs.lanes[i] > request.sharers) {
            request.sharers = runs.lanes[i];
            request.word = static_cast<u16>(runs.addresses[i] / word_bytes);
        }
        if (request.space == Space::shared) {
            u16& bank = by_bank[runs.addresses[i] / Machine::bank_bytes % machine.banks];
            bank += runs.lanes[i];
            request.turns = std::max(request.turns, bank);
            continue;
        }
        in_sector = std::max(in_sector, runs.lanes[i]);
        if (i + 1 == runs.count || (runs.addresses[i] ^ runs.addresses[i + 1]) >= machine.sector_bytes)
            request.turns += std::exchange(in_sector, 0);
    }
}

}  // namespace

void add_words(std::vector<LinePart>& parts, std::size_t first, u64 line, u32 words) {
    for (std::size_t i = parts.size(); i-- > first;) {
        if (parts[i].line != line) continue;
        parts[i].words |= words;
        return;
    }
    parts.push_back({line, words});
}

// Warps take turns, so that each has come equally far if the block is cut short.
BlockSampler::BlockSampler(const Launch& launch, GlobalMemory& memory, const assembled::MachineKernel& code)
    : Observer(accesses | blocks),
      launch_(launch),
      widths_(launch.kernel->info.size()),
      idleness_(launch.kernel->info.size()),
      trial_(launch, memory, {this}, Schedule::round_robin) {
    follow(true);
    for (const assembled::PlacedInstruction& instruction : code.instructions)
        if (instruction.is_ptx_access && instruction.access && !launch.kernel->info[instruction.pc].is_matrix)
            widths_[instruction.pc] = std::max(widths_[instruction.pc], instruction.access->width);
}

BlockSampler::Watched& BlockSampler::watch(u64 block) {
    const u32 warps = launch_.machine().warps_in(launch_.block);
    Watched& watched = watched_[block];
    watched.block.index = block;
    watched.block.warps.resize(warps);
    watched.splits.resize(warps);
    return watched;
}

SampledBlock BlockSampler::take(u64 block, u64 most) {
    alone_ = &watch(block);
    trial_.turn_to(block, 1);
    const u64 instructions = trial_.run(most);
    if (!following()) alone_->block.effort += instructions;
    alone_ = nullptr;
    return std::move(watched_.extract(block).mapped().block);
}

SampledBlock BlockSampler::take_accesses(u64 block, u64 most) {
    follow(false);
    SampledBlock taken = take(block, most);
    follow(true);
    return taken;
}

std::vector<SampledBlock> BlockSampler::take_together(std::span<const u64> chosen, u64 most) {
    for (const u64 block : chosen) watch(block);
    trial_.turn_to(0, launch_.grid.count());
    trial_.run(most);
    std::vector<SampledBlock> taken;
    for (const u64 block : chosen) taken.push_back(std::move(watched_.extract(block).mapped().block));
    return taken;
}

BlockSampler::Watched* BlockSampler::watched(const WarpView& warp) {
    if (alone_ != nullptr) return alone_;
    const auto found = watched_.find(warp.block());
    return found != watched_.end() ? &found->second : nullptr;
}

AccessCost BlockSampler::shared_cost_at(Pc pc, const WarpAccess& access, u32 width) {
    if (width == access.width && access.cost.transactions != 0) return access.cost;
    if (widths_[pc] == 0) return {1, 1};  // No machine instruction makes it.
    auto& [request, cost] = widened_[pc];
    // Moving all addresses alike changes no cost.
    const Address moved = (access.first & ~Address{width - 1}) - request.addresses[lowest_lane(access.lanes)];
    bool is_same = request.lanes == access.lanes;
    for (const u32 lane : Lanes{access.lanes}) {
        const Address address = access.address(lane) & ~Address{width - 1};
        is_same &= address - std::exchange(request.addresses[lane], address) == moved;
    }
    if (is_same) return cost;
    request.kind = access.kind;
    request.width = width;
    request.lanes = access.lanes;
    return cost = shared_cost(launch_.machine(), request);
}

void BlockSampler::on_access(const WarpView& warp, const WarpAccess& access) {
    Watched* block = watched(warp);
    if (block == nullptr) return;
    SampledWarp& sampled = block->block.warps[warp.warp()];
    const Pc pc = warp.pc();
    const u32 width = std::max(widths_[pc], access.width);
    SampledRequest request{
        .step = static_cast<u32>(warp.step().instruction),
        .space = access.region.space,
        .kind = access.kind,
        .skips_l1 = access.semantics.ordering != Ordering::weak && access.semantics.scope == Scope::device,
        .asked_bytes = lane_count(access.lanes) * width,
        .array = access.region.space == Space::local ? local_array : access.region.id,
        .first_part = static_cast<u32>(sampled.parts.size())};
    if (request.space == Space::global) {
        add_global_parts(sampled.parts, access, width);
    } else if (request.space == Space::local) {
        add_local_parts(sampled.parts, access, *launch_.kernel);
    } else if (request.space == Space::shared) {
        const AccessCost cost = shared_cost_at(pc, access, width);
        request.passes = cost.transactions;
        request.ideal = cost.ideal;
    } else if (access.span != access.width) {
        request.passes = static_cast<u16>(address_runs(access).count);
    }
    if (access.kind == AccessKind::atomic) {
        request.is_float = ptx::is_float(launch_.kernel->info[pc].type);
        count_turns(request, access, launch_.machine());
    }
    request.parts = static_cast<u32>(sampled.parts.size()) - request.first_part;
    block->block.effort += request.parts;
    sampled.requests.push_back(request);
}

// The texels of all lanes make one request.
void BlockSampler::on_uncounted(const WarpView& warp, const UncountedAccess& access) {
    Watched* block = watched(warp);
    if (block != nullptr) block->block.has_uncounted = true;
    const OpInfo& info = warp.kernel().info[warp.pc()];
    if (block == nullptr || info.unit != ExecutionUnit::texture || info.kind == OpKind::access) return;
    SampledWarp& sampled = block->block.warps[warp.warp()];
    const auto step = static_cast<u32>(warp.step().instruction);
    if (sampled.requests.empty() || sampled.requests.back().step != step) {
        const std::optional<Region> region = warp.region_near(access.address);
        if (!region) return;
        sampled.requests.push_back(
            {.step = step, .array = region->id, .first_part = static_cast<u32>(sampled.parts.size())});
    }
    SampledRequest& request = sampled.requests.back();
    add_bytes(sampled.parts, request.first_part, access.address, access.bytes);
    request.parts = static_cast<u32>(sampled.parts.size()) - request.first_part;
    request.asked_bytes += static_cast<u32>(access.bytes);
    ++block->block.effort;
}

void BlockSampler::on_executed(const WarpView& warp, const Executed& executed) {
    Watched* block = watched(warp);
    if (block == nullptr) return;
    const u32 index = warp.warp();
    const Pc pc = warp.pc();
    block->block.warps[index].path.push_back({pc, executed.active});
    ++block->block.instructions;
    ++block->block.effort;
    note_divergence(block->splits[index], pc, executed);
}

void BlockSampler::on_block_end(const BlockEvent& event) {
    if (const auto found = watched_.find(event.block); found != watched_.end()) found->second.block.whole = true;
}

void BlockSampler::note_divergence(std::vector<Split>& splits, Pc pc, const Executed& executed) {
    const auto is_over = [&](const Split& split) {
        return (split.lanes & executed.live) == executed.active || (executed.active & ~split.lanes) != 0;
    };
    while (!splits.empty() && is_over(splits.back())) splits.pop_back();
    Idleness& idleness = idleness_[pc];
    ++idleness.executions;
    if (!splits.empty()) {
        idleness.idle += 1 - static_cast<double>(lane_count(executed.active)) / lane_count(splits.back().lanes);
        idleness.branch = splits.back().branch;
    }
    if (executed.enabled == 0 || executed.enabled == executed.active) return;
    const bool is_known = std::ranges::find(splits, pc, &Split::branch) != splits.end();
    if (!is_known && launch_.kernel->info[pc].kind == OpKind::branch) splits.push_back({pc, executed.active});
}

}  // namespace warpchalk::timing
