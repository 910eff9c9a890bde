#include "sim/accelerate/trace/trace_instance.hpp"

#include <algorithm>

#include "sim/machine/frames.hpp"
#include "sim/machine/memory_access.hpp"

namespace warpchalk {
namespace {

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

}  // namespace

TraceInstance::TraceInstance(std::shared_ptr<const BlockTrace> trace, const Execution& grid)
    : trace_(std::move(trace)),
      block_(trace_->block),
      deltas_(trace_->deltas.size()),
      bases_(trace_->bases.size()),
      footprint_(std::make_shared<TraceFootprint>(trace_, grid)),
      shifts_(bases_.size() - 1),
      latest_phases_(bases_.size()) {}

bool TraceInstance::place(TraceExecution& execution, u64 index) {
    const Launch& launch = execution.launch();
    const Dim3 from = trace_->block.coordinates;
    const Dim3 to = launch.grid.coordinates(index);
    for (std::size_t number = 1; number < deltas_.size(); ++number) {
        const BlockTrace::Delta& limits = trace_->deltas[number];
        deltas_[number] = limits.between(from, to);
        if (const auto delta = static_cast<s64>(deltas_[number]); delta < limits.least || delta > limits.most)
            return false;
    }
    place_block(launch, index, block_);
    apply_block_presets(launch, block_, trace_->presets);
    bases_[0].bytes = block_.shared.data();
    for (std::size_t number = 1; number < bases_.size(); ++number) {
        const BlockTrace::Base& known = trace_->bases[number];
        TraceBase& base = bases_[number];
        base.paged = execution.memory().bytes_of(known.region.id);
        if (base.paged == nullptr) return false;
        base.bytes = const_cast<std::byte*>(base.paged->data());
        base.delta = shifts_[number - 1] = deltas_[known.delta];
        base.region = &known.region;
    }
    execution.bases = bases_.data();
    execution.deltas = deltas_.data();
    return true;
}

const std::vector<TraceInstance::LineLoads>& TraceInstance::line_loads(const Kernel& kernel) {
    if (line_loads_) return *line_loads_;
    std::vector<LineLoads>& lines = line_loads_.emplace();
    std::map<std::pair<u32, u32>, std::size_t> places;
    for (u32 number = 0; number < trace_->steps.size(); ++number) {
        const TraceStep& step = trace_->steps[number];
        if (!trace_->known_accesses.contains(step.op)) continue;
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
    ++plays_;
    for (std::size_t number = 1; number < bases_.size(); ++number) {
        const u64 shift = bases_[number].delta & (machine.line_bytes - 1);
        auto& [latest_shift, phase] = latest_phases_[number];
        if (phase == nullptr || latest_shift != shift) {
            const auto [place, added] = phases_.try_emplace(number * machine.line_bytes + shift);
            if (added) place->second = phase_of(trace_->bases[number], shift, machine);
            latest_shift = shift;
            phase = &place->second;
        }
        ++phase->plays;
    }
}

void TraceInstance::hand_over_counts(std::vector<Counts>& counts) {
    if (plays_ == 0) return;
    add_times(counts, trace_->fixed_counts, std::exchange(plays_, 0));
    for (auto& [key, phase] : phases_) add_times(counts, phase.counts, std::exchange(phase.plays, 0));
}

}  // namespace warpchalk
