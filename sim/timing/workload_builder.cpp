#include "sim/timing/workload_builder.hpp"

#include <algorithm>
#include <cstring>

#include "sim/machine/launch_bounds.hpp"
#include "sim/machine/residency.hpp"
#include "sim/timing/cache_pass.hpp"
#include "sim/timing/launch_time.hpp"
#include "sim/timing/sample_choice.hpp"
#include "sim/timing/thinning.hpp"

namespace warpchalk::timing {
namespace {

using assembled::MachineStep;
using assembled::PlacedInstruction;

// A launch is given this many for each thread, even if its code names fewer.
constexpr u32 fewest_registers = 16;
// Spills lie apart from the local arrays of the PTX.
constexpr u64 first_spill_line = u64{1} << 19;

// The driver gives shared memory the least of these sizes that is enough, and L1 has the rest.
u32 l1_lines_beside(const Workload& workload) {
    constexpr std::array<u64, 10> carve_outs{0, 8, 16, 32, 64, 100, 132, 164, 196, 228};
    const u64 needed = shared_footprint(workload.occupancy.shared_bytes) * workload.occupancy.blocks;
    const auto enough = std::ranges::lower_bound(carve_outs, (needed + 1023) / 1024);
    const u64 taken = (enough != carve_outs.end() ? *enough : carve_outs.back()) * 1024;
    return static_cast<u32>((static_cast<u64>(timing_of(*workload.machine).memory.l1_bytes) - taken) / line_bytes);
}

// Hits go through the banks as shared memory's accesses do.
u32 bank_passes(std::span<const LinePart> parts, u32 banks) {
    u32 all = 0;
    u32 twice = 0;
    for (const LinePart& part : parts) twice |= std::exchange(all, all | part.words) & part.words;
    if (twice == 0 && banks >= line_bytes / word_bytes) return 1;
    std::array<u32, max_lanes> by_bank{};
    for (const LinePart& part : parts)
        for (const u32 word : Lanes{part.words}) ++by_bank[word & (banks - 1)];
    return std::ranges::max(by_bank);
}

class WorkloadBuilder {
public:
    WorkloadBuilder(const Launch& launch, KernelCode& code, Workload& workload)
        : launch_(launch),
          machine_(launch.machine()),
          timing_(timing_of(machine_)),
          code_(code),
          workload_(workload),
          executions_(code.machine_code.instructions.size()),
          visitors_(executions_.size()),
          is_combined_(launch.kernel->info.size()) {
        // Where all lanes have one address, the assembler may have them vote, and one lane act for them all.
        for (const PlacedInstruction& instruction : code.machine_code.instructions)
            if (instruction.pc != no_pc && instruction.opcode.starts_with("VOTE")) is_combined_[instruction.pc] = true;
    }

    // Blocks go through L1 in groups, as they would be resident.
    std::map<u32, u16> add_blocks(const GridSample& sample, u64 together) {
        const std::span sampled = sample.blocks;
        const auto group = static_cast<std::size_t>(std::min<u64>(together, sampled.size()));
        const std::size_t count = sampled.size() / group * group;
        const u64 on_sm = blocks_on_an_sm(machine_, launch_.grid.count());
        const bool has_later_waves = on_sm > together && count > group;
        const double cold_share = static_cast<double>(together) / static_cast<double>(on_sm);
        workload_.cold_blocks = has_later_waves ? static_cast<u32>(group) : 0;

        workload_.l1_lines = l1_lines_beside(workload_);
        CachePass cache(workload_, static_cast<std::size_t>(workload_.l1_lines * group / together));
        for (std::size_t first = 0; first < count; first += group) {
            share_ = !has_later_waves ? 1 / static_cast<double>(count)
                     : first == 0     ? cold_share / static_cast<double>(group)
                                      : (1 - cold_share) / static_cast<double>(count - group);
            if (first != 0 && !has_later_waves) cache.empty_l1();
            std::vector<WarpRequests> requests;
            for (const SampledBlock& block : sampled.subspan(first, group)) {
                BlockWork work{.instructions = static_cast<double>(block.instructions), .share = share_};
                for (const SampledWarp& warp : block.warps)
                    work.warps.push_back(steps_of(warp, requests.emplace_back()));
                workload_.totals.instructions += share_ * work.instructions;
                workload_.blocks.push_back(std::move(work));
            }
            cache.serve(requests, share_);
        }
        cache.count_crowding(launch_.grid.count());
        if (sample.straggler) {
            share_ = 0;
            std::vector<WarpRequests> requests;
            workload_.straggler.emplace();
            for (const SampledWarp& warp : sample.straggler->warps)
                workload_.straggler->warps.push_back(steps_of(warp, requests.emplace_back()));
            workload_.straggler_place =
                static_cast<double>(sample.straggler->index) / static_cast<double>(launch_.grid.count());
            cache.empty_l1();
            cache.serve(requests, 0);
        }
        return cache.footprints();
    }

    // Then drops the accesses that no step makes any more.
    void thin_blocks() {
        const auto timed = static_cast<double>(
            blocks_to_time(blocks_on_an_sm(machine_, launch_.grid.count()), workload_.occupancy.blocks));
        const double share = steps_of_a_run / (timed * workload_.totals.machine_instructions);
        std::vector<double> kept(executions_.size());
        std::vector<Access> accesses;
        const auto keep = [&](BlockWork& block) {
            for (std::vector<Step>& warp : block.warps) {
                for (Step& step : warp) {
                    kept[step.instruction] += block.share;
                    if (step.access == no_access) continue;
                    accesses.push_back(workload_.accesses[step.access]);
                    workload_.makers.push_back({step.instruction, static_cast<float>(block.share)});
                    step.access = static_cast<u32>(accesses.size() - 1);
                }
            }
        };
        for (BlockWork& block : workload_.blocks) {
            thin_out(block, *workload_.code, share);
            keep(block);
        }
        if (workload_.straggler) keep(*workload_.straggler);
        workload_.accesses = std::move(accesses);
        workload_.uses.resize(kept.size());
        for (std::size_t i = 0; i < kept.size(); ++i)
            if (kept[i] > 0)
                workload_.uses[i] = {executions_[i], executions_[i] / kept[i], executions_[i] / visitors_[i].warps};
        for (AccessMaker& maker : workload_.makers)
            maker.times *= static_cast<float>(workload_.uses[maker.instruction].stands_for);
    }

    void note_idleness(const std::vector<Idleness>& idleness) {
        const std::vector<SourceLine>& lines = workload_.code->lines;
        for (std::size_t i = 0; i < workload_.uses.size(); ++i) {
            const Pc pc = code_.machine_code.instructions[i].pc;
            if (pc == no_pc || idleness[pc].branch == no_pc) continue;
            const SourceLine& branch = launch_.kernel->info[idleness[pc].branch].where;
            const auto line = std::ranges::find(lines, SourceLine{branch.file, branch.line});
            if (line == lines.end()) continue;
            workload_.uses[i].idle_share = idleness[pc].idle / idleness[pc].executions;
            workload_.uses[i].branch_line = static_cast<u32>(line - lines.begin());
        }
    }

private:
    struct Visitors {
        double warps = 0;
        u32 latest = 0;
    };
    // The requests of one PTX instruction, which its machine instructions share out.
    struct Made {
        u32 first = 0;
        u32 requests = 0;
        u32 makers = 0;
        u32 done = 0;
    };

    const std::vector<MachineStep>& machine_path(const SampledWarp& warp) {
        if (!std::ranges::equal(warp.path, latest_path_)) {
            latest_path_ = warp.path;
            latest_steps_ = code_.paths.follow(warp.path);
        }
        return latest_steps_;
    }

    std::vector<Step> steps_of(const SampledWarp& warp, WarpRequests& cached) {
        const std::vector<MachineStep>& path = machine_path(warp);
        made_.assign(warp.path.size() + 1, {});
        for (u32 i = 0; i < warp.requests.size(); ++i) {
            Made& made = made_[warp.requests[i].step];
            if (made.requests++ == 0) made.first = i;
        }
        for (const MachineStep& step : path)
            if (step.ptx_step != assembled::no_index) ++made_[step.ptx_step].makers;

        std::vector<Step> steps;
        steps.reserve(path.size());
        ++warps_seen_;
        phase_ = 0;
        for (const MachineStep& step : path) {
            count(step);
            steps.push_back({step.instruction, access_of(step, warp, cached)});
            if (workload_.code->instructions[step.instruction].role == Role::barrier) ++phase_;
        }
        if (steps.empty()) steps.emplace_back();  // So that the warp starts and ends.
        return steps;
    }

    void count(const MachineStep& step) {
        const PlacedInstruction& instruction = code_.machine_code.instructions[step.instruction];
        BlockTotals& totals = workload_.totals;
        executions_[step.instruction] += share_;
        Visitors& visitors = visitors_[step.instruction];
        if (std::exchange(visitors.latest, warps_seen_) != warps_seen_) visitors.warps += share_;
        totals.machine_instructions += share_;
        totals.tensor_operations += share_ * instruction.tensor_operations;
        if (instruction.operations == 0) return;
        (instruction.pipe == assembled::Pipe::fp64 ? totals.fp64_operations : totals.fp32_operations) +=
            share_ * instruction.operations * lane_count(step.active);
    }

    u32 access_of(const MachineStep& step, const SampledWarp& warp, WarpRequests& cached) {
        const PlacedInstruction& instruction = code_.machine_code.instructions[step.instruction];
        const TimedInstruction& timed = workload_.code->instructions[step.instruction];
        if (step.ptx_step != assembled::no_index) {
            Made& made = made_[step.ptx_step];
            const u32 begin = made.requests * made.done / made.makers;
            const u32 end = made.requests * ++made.done / made.makers;
            if (begin == end) return add_empty(timed);
            return add_access(instruction, std::span(warp.requests).subspan(made.first + begin, end - begin),
                              warp.parts, cached);
        }
        if (timed.is_spill) return add_spill(*instruction.access, step.active, cached);
        if (timed.opcode != "SHFL" && timed.opcode != "MOVM") return add_empty(timed);
        const auto passes = static_cast<float>(timing_.sm.shuffle.interval / timing_.sm.schedulers);
        return add({.route = Route::shared, .passes = passes, .ideal_passes = passes});
    }

    u32 add(const Access& access) {
        workload_.accesses.push_back(access);
        return static_cast<u32>(workload_.accesses.size() - 1);
    }

    // The assembler's own, or one whose predicate is false in all lanes. It takes its turn all the same.
    u32 add_empty(const TimedInstruction& timed) {
        if (timed.unit == Unit::constant) return add({.route = Route::constant});
        return timed.unit == Unit::memory && timed.role == Role::access ? add({.route = Route::shared}) : no_access;
    }

    u32 add_spill(const assembled::MachineAccess& access, LaneMask lanes, WarpRequests& cached) {
        std::vector<LinePart> parts;
        for (u32 byte = 0; byte < access.width; byte += word_bytes)
            parts.push_back(
                {first_spill_line + (static_cast<u32>(access.offset) % first_spill_line + byte) / word_bytes,
                 static_cast<u32>(lanes | lanes >> 32)});
        const SampledRequest request{.space = Space::local,
                                     .kind = access.kind,
                                     .asked_bytes = lane_count(lanes) * access.width,
                                     .array = local_array,
                                     .parts = static_cast<u32>(parts.size())};
        return add_cached({&request, 1}, parts, cached);
    }

    u32 add_access(const PlacedInstruction& instruction, std::span<const SampledRequest> requests,
                   std::span<const LinePart> parts, WarpRequests& cached) {
        SampledRequest combined = requests[0];
        if (combined.kind == AccessKind::atomic && is_combined_[instruction.pc]) {
            combined.turns = combined.sharers = 1;
            requests = {&combined, 1};
        }
        if (std::ranges::any_of(requests, &SampledRequest::parts)) return add_cached(requests, parts, cached);
        const SampledRequest& first = requests[0];
        Access access{.route = first.space == Space::shared ? Route::shared : Route::constant,
                      .kind = first.kind,
                      .is_float = first.is_float,
                      .sharers = first.sharers,
                      .word = first.word,
                      .passes = 0,
                      .ideal_passes = 0};
        const bool takes_turns =
            first.kind == AccessKind::atomic && !(instruction.access && instruction.access->counts_lanes);
        if (!takes_turns) access.sharers = 1;
        for (const SampledRequest& request : requests) {
            access.passes += static_cast<float>(takes_turns ? request.turns : request.passes);
            access.ideal_passes += static_cast<float>(request.ideal);
        }
        BlockTotals& totals = workload_.totals;
        if (access.route == Route::shared)
            (first.kind == AccessKind::load ? totals.shared_read_bytes : totals.shared_written_bytes) +=
                share_ * access.passes * machine_.banks * Machine::bank_bytes;
        return add(access);
    }

    u32 add_cached(std::span<const SampledRequest> requests, std::span<const LinePart> parts, WarpRequests& cached) {
        const SampledRequest& first = *std::ranges::find_if(requests, &SampledRequest::parts);
        const std::size_t first_part = cached.parts.size();
        Access access{.kind = first.kind, .is_float = first.is_float, .sharers = first.sharers};
        u32 asked_bytes = 0;
        u32 shared_passes = 0;
        for (const SampledRequest& request : requests) {
            const std::span<const LinePart> own = parts.subspan(request.first_part, request.parts);
            if (cached.parts.size() == first_part) {
                cached.parts.insert(cached.parts.end(), own.begin(), own.end());
            } else {
                for (const LinePart& part : own) add_words(cached.parts, first_part, part.line, part.words);
            }
            access.turns += request.turns;
            (own.empty() ? shared_passes : asked_bytes) += own.empty() ? request.passes : request.asked_bytes;
        }
        if (first.space == Space::global) workload_.totals.asked_bytes += share_ * asked_bytes;

        const std::span<const LinePart> all = std::span(cached.parts).subspan(first_part);
        u32 words = 0;
        for (const LinePart& part : all) words += static_cast<u32>(std::popcount(part.words));
        const auto units_of = [](u32 bytes, u32 unit) {
            const u32 units = (bytes + unit - 1) / unit;
            return static_cast<float>(units);
        };
        const u32 bank_row = machine_.banks * Machine::bank_bytes;
        const auto lookups = static_cast<float>(static_cast<double>(all.size()) * timing_.memory.l1_line_interval);
        // Lanes that want the same wide word are not served together, as they are by shared memory.
        access.ideal_passes = std::max(units_of(words * word_bytes, bank_row), units_of(asked_bytes, bank_row));
        access.passes = std::max({access.ideal_passes, static_cast<float>(bank_passes(all, machine_.banks)), lookups}) +
                        static_cast<float>(shared_passes);
        access.ideal_sectors = units_of(words * word_bytes, machine_.sector_bytes);

        const u32 index = add(access);
        cached.requests.push_back({.access = index,
                                   .phase = phase_,
                                   .array = first.array,
                                   .first_part = static_cast<u32>(first_part),
                                   .parts = static_cast<u32>(all.size()),
                                   .skips_l1 = first.skips_l1});
        return index;
    }

    const Launch& launch_;
    const Machine& machine_;
    const MachineTiming& timing_;
    KernelCode& code_;
    Workload& workload_;
    std::vector<double> executions_;  // By instruction, in an average block.
    std::vector<Visitors> visitors_;
    std::vector<bool> is_combined_;                    // By Pc.
    std::span<const assembled::PtxStep> latest_path_;  // In the sample.
    std::vector<MachineStep> latest_steps_;
    std::vector<Made> made_;  // By PTX step.
    double share_ = 0;
    u32 warps_seen_ = 0;
    u32 phase_ = 0;
};

// So that the footprint can follow the argument, in a launch that differs only in that.
void find_argument(Footprint& footprint, const Launch& launch, const Allocation& allocation) {
    for (u32 offset = 0; offset + sizeof(Address) <= launch.arguments.size(); offset += sizeof(Address)) {
        Address pointer = 0;
        std::memcpy(&pointer, launch.arguments.data() + offset, sizeof pointer);
        if (pointer - allocation.address >= allocation.size) continue;
        if (footprint.argument && (pointer >= footprint.begin + line_bytes || pointer < footprint.pointer)) continue;
        footprint.argument = offset;
        footprint.pointer = pointer;
    }
}

}  // namespace

Occupancy occupancy_of(const Launch& launch) {
    const Machine& machine = launch.machine();
    const Kernel& kernel = *launch.kernel;
    Occupancy occupancy{.registers = std::max(registers_of(kernel), fewest_registers),
                        .shared_bytes = kernel.static_shared_bytes + launch.dynamic_shared_bytes,
                        .most_warps = machine.limits.threads_per_multiprocessor / machine.warp_size};
    for (const KernelFunction& function : kernel.functions) occupancy.spill_bytes += function.assembled.spill_bytes;
    const Residency room = residency_of(machine, launch.block.count(), occupancy.shared_bytes, occupancy.registers);
    occupancy.blocks = static_cast<u32>(std::max<u64>(room.blocks(), 1));
    occupancy.warps = occupancy.blocks * machine.warps_in(launch.block);
    occupancy.limiter = room.blocks() == room.by_threads        ? OccupancyLimiter::warps
                        : room.blocks() == room.by_block_places ? OccupancyLimiter::blocks
                        : room.blocks() == room.by_registers    ? OccupancyLimiter::registers
                                                                : OccupancyLimiter::shared;
    return occupancy;
}

std::shared_ptr<const Workload> sample_workload(const Launch& launch, GlobalMemory& memory, KernelCode& code) {
    const auto workload =
        std::make_shared<Workload>(Workload{.machine = &launch.machine(),
                                            .code = code.timed,
                                            .occupancy = occupancy_of(launch),
                                            .warps_in_block = launch.machine().warps_in(launch.block)});
    const u64 together =
        std::min<u64>(workload->occupancy.blocks, blocks_on_an_sm(launch.machine(), launch.grid.count()));
    GridSample sample = sample_grid(launch, memory, code.machine_code, together);
    if (sample.blocks.empty()) return nullptr;
    workload->effort = sample.effort;

    WorkloadBuilder builder(launch, code, *workload);
    for (const auto& [array, index] : builder.add_blocks(sample, together)) {
        Footprint& footprint = workload->footprints[index];
        const ArrayReach& reach = sample.arrays[array];
        if (reach.begin >= reach.end) continue;
        const bool is_first = footprint.end == 0;
        footprint.begin = is_first ? reach.begin : std::min(footprint.begin, reach.begin);
        footprint.end = std::max(footprint.end, reach.end);
        footprint.unshared = reach.unshared;
        // What a sampled block took from the heap is gone again.
        if (is_first && array < memory.allocations().size())
            find_argument(footprint, launch, memory.allocations()[array]);
    }
    if (workload->totals.machine_instructions == 0) return nullptr;
    workload->is_cut = !std::ranges::all_of(sample.blocks, &SampledBlock::whole);
    workload->has_uncounted = std::ranges::any_of(sample.blocks, &SampledBlock::has_uncounted) ||
                              std::ranges::any_of(workload->footprints, &Footprint::is_local);
    builder.thin_blocks();
    builder.note_idleness(sample.idleness);
    return workload;
}

}  // namespace warpchalk::timing
