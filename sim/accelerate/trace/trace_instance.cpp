#include "sim/accelerate/trace/trace_instance.hpp"

#include <algorithm>
#include <bit>

#include "sim/accelerate/trace/affine.hpp"
#include "sim/machine/frames.hpp"
#include "sim/machine/memory_access.hpp"

namespace warpchalk {
namespace {

// A block with more has the time to wait for memory, and would push its own bytes out of the cache.
constexpr u64 most_accesses_prefetched = 128;
constexpr u64 accesses_prefetched_ahead = 32;
// What a batch touches should stay in the processor's nearest cache.
constexpr u64 accesses_in_a_batch = 256;
constexpr u64 fewest_batches_in_a_row = 4;
constexpr u64 batches_that_repay_one = 128;

void add_times(Traffic& total, const Traffic& one, u64 times) {
    if (one.requests == 0) return;
    total += {one.requests * times, one.transactions * times, one.ideal * times,
              one.lines * times,    one.ideal_lines * times,  one.bytes * times};
}

// A trace counts no atomics in this way.
void add_times(std::vector<Counts>& totals, std::span<const std::pair<u32, Counts>> counts, u64 times) {
    if (times == 0) return;
    for (const auto& [counter, one] : counts) {
        Counts& total = totals[counter];
        for (const auto traffic :
             {&Counts::global_load, &Counts::global_store, &Counts::shared_load, &Counts::shared_store})
            add_times(total.*traffic, one.*traffic, times);
        total.branches += one.branches * times;
        total.divergent_branches += one.divergent_branches * times;
    }
}

void join_neighbours(std::vector<JoinedLoads::Stretch>& stretches) {
    std::ranges::sort(stretches, {}, &JoinedLoads::Stretch::address);
    std::size_t last = 0;
    for (const auto [address, size] : stretches) {
        JoinedLoads::Stretch& joined = stretches[last];
        if (address <= joined.address + joined.size) {
            joined.size = std::max(joined.size, address + size - joined.address);
        } else {
            stretches[++last] = {address, size};
        }
    }
    stretches.resize(last + 1);
}

u64 size_of(const ByteSet& set) {
    u64 bytes = 0;
    for (const ByteSet::Stretch& stretch : set.stretches) bytes += stretch.size;
    return bytes;
}

// They touch the same pages.
std::vector<ByteSet::Stretch> without_small_gaps(const ByteSet& set) {
    std::vector<ByteSet::Stretch> joined;
    for (const auto [offset, size] : set.stretches) {
        if (joined.empty() || offset - (joined.back().offset + joined.back().size) >= PagedBytes::page_bytes)
            joined.push_back({offset});
        joined.back().size = offset + size - joined.back().offset;
    }
    return joined;
}

}  // namespace

TraceInstance::TraceInstance(std::shared_ptr<const BlockTrace> trace, const Execution& grid)
    : TraceInstance(std::move(trace), grid, 1, std::make_shared<Common>()) {
    common_->footprint = footprint_;
    common_->accesses = static_cast<u64>(std::ranges::count_if(trace_->steps, &TraceStep::is_in_footprint));
}

TraceInstance::TraceInstance(std::shared_ptr<const BlockTrace> trace, const Execution& grid, u32 blocks,
                             std::shared_ptr<Common> common)
    : trace_(std::move(trace)),
      blocks_(blocks),
      common_(std::move(common)),
      block_(trace_->block),
      terms_(trace_->deltas.size() + trace_->bases.size()),
      bases_(trace_->bases.size()),
      footprint_(std::make_shared<TraceFootprint>(trace_, grid, blocks)),
      shifts_(bases_.size() - 1),
      phases_(bases_.size() * grid.machine().line_bytes) {}

std::unique_ptr<TraceInstance> TraceInstance::make_batch(const Execution& grid) const {
    const Dim3 extent = grid.launch().grid;
    const u64 blocks =
        std::bit_floor(std::min({accesses_in_a_batch / std::max<u64>(common_->accesses, 1),
                                 extent.x / fewest_batches_in_a_row, extent.count() / batches_that_repay_one}));
    if (blocks < 2 || trace_->may_fail) return nullptr;
    auto batch = std::make_unique<TraceInstance>(TraceInstance(trace_, grid, static_cast<u32>(blocks), common_));
    // Analyses take it that what is within a footprint does not race.
    for (std::size_t part = 0; part < shifts_.size(); ++part) {
        const auto touched = [&](BlockFootprint& footprint) {
            return size_of(footprint.bytes(part, BlockFootprint::Use::touched));
        };
        if (footprint_->parts()[part].stored_bytes != 0 && touched(*batch->footprint_) != blocks * touched(*footprint_))
            return nullptr;
    }
    return batch;
}

bool TraceInstance::fits(const Launch& launch, u64 index) const {
    const Dim3 first = launch.grid.coordinates(index);
    if (blocks_ > launch.grid.x - first.x) return false;
    return std::ranges::all_of(std::span(trace_->deltas).subspan(1), [&](const BlockTrace::Delta& limits) {
        const auto delta = static_cast<s64>(limits.between(trace_->block.coordinates, first));
        const auto last = delta + DeltaTable::Wide{static_cast<s64>(limits.strides[0])} * (blocks_ - 1);
        return std::min<DeltaTable::Wide>(delta, last) >= limits.least &&
               std::max<DeltaTable::Wide>(delta, last) <= limits.most;
    });
}

bool TraceInstance::place(TraceExecution& execution, u64 index) {
    const Launch& launch = execution.launch();
    index_ = index;
    place_block(launch, index, block_);
    apply_block_presets(launch, block_, trace_->presets);
    const std::size_t deltas = trace_->deltas.size();
    for (std::size_t number = 1; number < deltas; ++number)
        terms_[number] = trace_->deltas[number].between(trace_->block.coordinates, block_.coordinates);
    bases_[0].bytes = block_.shared.data();
    for (std::size_t number = 1; number < bases_.size(); ++number) {
        const BlockTrace::Base& known = trace_->bases[number];
        TraceBase& base = bases_[number];
        base.paged = execution.memory().bytes_of(known.region.id);
        if (base.paged == nullptr) return false;
        base.bytes = const_cast<std::byte*>(base.paged->data());
        base.delta = shifts_[number - 1] = terms_[known.delta];
        base.region = &known.region;
    }
    for (std::size_t number = 0; number < bases_.size(); ++number)
        terms_[deltas + number] = reinterpret_cast<std::uintptr_t>(bases_[number].bytes) + bases_[number].delta;
    execution.bases = bases_.data();
    execution.terms = terms_.data();
    return true;
}

// To the next block of a batch.
void TraceInstance::move_on(const Launch& launch, u32 block) {
    if (!trace_->presets.empty() || !launch.kernel->shared_arrays.empty()) {
        place_block(launch, index_ + block, block_);
        apply_block_presets(launch, block_, trace_->presets);
    }
    const std::size_t deltas = trace_->deltas.size();
    for (std::size_t number = 1; number < deltas; ++number) terms_[number] += trace_->deltas[number].strides[0];
    for (std::size_t number = 1; number < bases_.size(); ++number) {
        bases_[number].delta += trace_->stride_of(number);
        terms_[deltas + number] += trace_->stride_of(number);
    }
}

void TraceInstance::prepare_code(const Launch& launch) {
    CompiledTrace::Watched watched;
    for (const TraceBase& base : bases_) watched.emplace_back(base.load_listeners != 0, base.store_listeners != 0);
    code_ = &common_->code.try_emplace(watched, *trace_, launch, watched).first->second;
    for (std::size_t part = stored_pages_.size(); part < shifts_.size(); ++part) {
        stored_pages_.push_back(without_small_gaps(footprint_->bytes(part, BlockFootprint::Use::stored)));
        prefetched_.emplace_back();
        if (common_->accesses <= most_accesses_prefetched && trace_->stride_of(part + 1) != 0)
            prefetched_.back() = common_->footprint->bytes(part, BlockFootprint::Use::touched).words;
    }
}

void TraceInstance::prefetch() {
    // What a batch will overwrite may be copied before it starts.
    const u64 ahead = accesses_prefetched_ahead / std::bit_ceil(common_->accesses) + blocks_;
    for (std::size_t part = 0; part < prefetched_.size(); ++part) {
        const u64 start = terms_[trace_->deltas.size() + part + 1] + ahead * trace_->stride_of(part + 1);
        for (const ByteSet::Word& word : prefetched_[part])
            __builtin_prefetch(reinterpret_cast<const void*>(start + word.offset));
    }
}

bool TraceInstance::run(TraceExecution& execution) {
    // A trace that fits no other block would not repay its code.
    if (code_ == nullptr && common_->has_fitted) prepare_code(execution.launch());
    for (std::size_t part = 0; part < stored_pages_.size(); ++part)
        for (const auto [offset, size] : stored_pages_[part])
            bases_[part + 1].paged->for_writing(offset + shifts_[part], size);
    const auto run_turn = [&](const BlockTrace::Turn& turn) {
        return execution.run_steps(block_, block_.warps[turn.warp], {&trace_->steps[turn.first_step], turn.steps});
    };
    for (u32 block = 0; block < blocks_; ++block) {
        if (block != 0) move_on(execution.launch(), block);
        prefetch();
        if (!(code_ != nullptr ? code_->run(execution, block_) : std::ranges::all_of(trace_->turns, run_turn)))
            return false;
    }
    return true;
}

const std::vector<TraceInstance::LineLoads>& TraceInstance::line_loads(const Kernel& kernel) {
    if (line_loads_) return *line_loads_;
    std::vector<LineLoads>& lines = line_loads_.emplace();
    std::map<std::pair<u32, u32>, std::size_t> places;
    for (u32 number = 0; number < trace_->steps.size(); ++number) {
        const TraceStep& step = trace_->steps[number];
        if (!step.is_in_footprint()) continue;
        const u32 base = step.op->slots[1];
        const WarpAccess access = known_access(*trace_, step);
        if (access.kind != AccessKind::load) continue;
        const auto [place, is_new] = places.try_emplace({base, kernel.info[step.op->pc].line_id}, lines.size());
        if (is_new) lines.push_back({base, number, {access.region}});
        std::vector<JoinedLoads::Stretch>& stretches = lines[place->second].loads.stretches;
        access.for_each_stretch(
            [&](u64 offset, u64 size) { stretches.push_back({access.region.begin + offset, size}); });
    }
    for (LineLoads& line : lines) join_neighbours(line.loads.stretches);
    return lines;
}

TraceInstance::Phase TraceInstance::phase_of(const BlockTrace::Base& base, u64 shift, const Machine& machine) const {
    Phase phase;
    for (const auto& [made, times] : base.requests) {
        const auto [counter, pattern, first] = made;
        const WarpAccess& access = trace_->patterns[pattern].access;
        Request request{.kind = access.kind, .width = access.width, .lanes = access.lanes};
        for (const u32 lane : Lanes{access.lanes})
            request.addresses[lane] = device_addresses_begin + first + shift + static_cast<u64>(access.offsets[lane]);
        Traffic one;
        add_request(one, global_cost(machine, request));
        if (phase.counts.empty() || phase.counts.back().first != counter) phase.counts.emplace_back(counter, Counts{});
        add_times(phase.counts.back().second.*traffic_of(Space::global, access.kind), one, times);
    }
    return phase;
}

void TraceInstance::count_play(const Machine& machine) {
    plays_ += blocks_;
    common_->has_fitted = true;
    for (std::size_t number = 1; number < bases_.size(); ++number) {
        const u64 stride = trace_->stride_of(number) & (machine.line_bytes - 1);
        const u32 alike = stride == 0 ? blocks_ : 1;
        for (u32 block = 0; block < blocks_; block += alike) {
            const u64 shift = (shifts_[number - 1] + block * stride) & (machine.line_bytes - 1);
            Phase*& phase = phases_[number * machine.line_bytes + shift];
            if (phase == nullptr) phase = &known_phases_.emplace_back(phase_of(trace_->bases[number], shift, machine));
            phase->plays += alike;
        }
    }
}

void TraceInstance::hand_over_counts(std::vector<Counts>& counts) {
    if (plays_ == 0) return;
    add_times(counts, trace_->fixed_counts, std::exchange(plays_, 0));
    for (Phase& phase : known_phases_) add_times(counts, phase.counts, std::exchange(phase.plays, 0));
}

}  // namespace warpchalk
