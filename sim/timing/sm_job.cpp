#include "sim/timing/sm_job.hpp"

#include <algorithm>

namespace warpchalk::timing {
namespace {

double between(double from, double to, double share) {
    return from + (to - from) * share;
}

double latency_at(const LoadedCurve& curve, double bytes_per_cycle) {
    const auto above = std::ranges::lower_bound(curve, bytes_per_cycle, {}, &LoadedLatency::bytes_per_cycle);
    if (above == curve.begin()) return above->cycles;
    if (above == curve.end()) return curve.back().cycles;
    const LoadedLatency& below = above[-1];
    return between(below.cycles, above->cycles,
                   (bytes_per_cycle - below.bytes_per_cycle) / (above->bytes_per_cycle - below.bytes_per_cycle));
}

// From its latency at each share of its peak.
template <class Latency>
std::vector<Loading> loadings_of(const Latency& latency_of) {
    constexpr u32 levels = 48;
    std::vector<Loading> loadings;
    const double idle = latency_of(0);
    for (u32 level = 0; level <= levels; ++level) {
        const double use = static_cast<double>(level) / levels;
        const double latency = std::max(latency_of(use), idle);
        loadings.push_back({use * latency, latency - idle});
    }
    return loadings;
}

class Pricer {
public:
    explicit Pricer(const Recipe& recipe)
        : recipe_(recipe),
          workload_(*recipe.workload),
          timing_(timing_of(*workload_.machine)),
          memory_(timing_.memory),
          sector_bytes_(workload_.machine->sector_bytes),
          sharing_(static_cast<double>(recipe.blocks) /
                   static_cast<double>(blocks_on_an_sm(*workload_.machine, recipe.blocks))) {
        const DramBytes bytes = dram_bytes_of(workload_, recipe.dram);
        const double writes = bytes.written > 0 ? bytes.written / (bytes.read + bytes.written) : 0;
        // Turning from reads to writes costs most where there are as many of each.
        const double mixing = 2 * std::min(writes, 1 - writes);
        const double one_way = writes < 0.5 ? memory_.dram_read_bytes_per_second : memory_.dram_write_bytes_per_second;
        dram_rate_ = between(one_way, memory_.dram_copy_bytes_per_second, mixing) / timing_.sm.cycles_per_second;
        queue_mixing_ = std::min(2 * writes, 1.0);
    }

    double dram_latency(double use) const {
        return between(latency_at(memory_.dram_read_curve, use * dram_rate_),
                       latency_at(memory_.dram_copy_curve, use * dram_rate_), queue_mixing_);
    }

    Demand price(const Access& access) const {
        Demand demand{.route = access.route, .kind = access.kind};
        const double further_passes = std::max(access.passes - 1.0, 0.0);
        if (access.route == Route::constant) {
            set(demand, Resource::constant_cache, access.passes * memory_.constant_address_interval);
            demand.latency = narrow(further_passes * memory_.constant_address_latency);
            return demand;
        }
        set(demand, Resource::banks, access.passes * memory_.shared_wavefront_interval);
        demand.latency = narrow(further_passes * memory_.conflict_latency);
        if (access.route == Route::shared) {
            if (access.kind == AccessKind::atomic) price_shared_atomic(access, demand);
            return demand;
        }
        if (access.lines == 0 && !access.follows_miss) return demand;
        demand.leaves_sm = true;
        if (access.kind == AccessKind::load) price_read(access, demand);
        if (access.kind == AccessKind::store) price_write(access, demand);
        if (access.kind == AccessKind::atomic) price_atomic(access, demand);
        price_dram(access, demand);
        return demand;
    }

private:
    static float narrow(double cycles) { return static_cast<float>(cycles); }

    void set(Demand& demand, Resource resource, double cycles) const {
        demand[resource] = narrow(resource >= Resource::network ? cycles * sharing_ : cycles);
    }

    // A sum of floats is a loop that reads, adds and swaps until no other lane has come between.
    void price_shared_atomic(const Access& access, Demand& demand) const {
        if (!access.is_float) return;
        demand.retries = access.sharers;
        demand.word = access.word;
        demand[Resource::banks] *= narrow(access.sharers + 1);
        demand.latency += narrow((access.sharers - 1) * timing_.atomics.shared_retry_latency);
    }

    void price_read(const Access& access, Demand& demand) const {
        const DramUse& use = recipe_.dram[access.footprint];
        // The request is served when its slowest line is. Lines that lie together fare alike.
        const double apart = std::max(access.lines - access.sectors * sector_bytes_ / line_bytes + 1, 1.0);
        double all_hit = 1;
        for (int line = 0; line < static_cast<int>(apart); ++line) all_hit *= 1 - use.miss_rate;
        const bool is_one_fetch = access.sectors * sector_bytes_ <= memory_.dram_fetch_bytes && !access.follows_miss;
        const double hit = between(is_one_fetch ? memory_.l2_latency : memory_.l2_read_curve[0].cycles,
                                   memory_.l2_first_latency, use.first_share);
        const double miss =
            (is_one_fetch ? memory_.dram_latency : dram_latency(0)) + 2 * memory_.dram_latency_spread * (1 - 1 / apart);
        const double latency = between(miss, hit, all_hit);
        demand.dram_wait = narrow(1 - all_hit);
        demand.latency += narrow(latency - memory_.l1_latency);

        // A line keeps its place in L1 while it is on its way, and then takes a turn at the banks.
        demand[Resource::banks] += narrow(access.lines * memory_.l1_fill_cycles);
        const double bytes = access.sectors * sector_bytes_;
        set(demand, Resource::port_out, access.lines * memory_.sm_request_cycles);
        set(demand, Resource::port_in,
            std::max(bytes / memory_.sm_read_bytes_per_cycle, access.lines * latency / workload_.l1_lines));
        set(demand, Resource::network, access.lines / memory_.l2_scattered_reads_per_cycle);
        set(demand, Resource::l2, bytes / memory_.l2_read_bytes_per_cycle);
    }

    // A line goes as its sectors, and one more for the mask of bytes if any sector is not whole.
    void price_write(const Access& access, Demand& demand) const {
        const double masks = std::min(access.partial_sectors, access.lines);
        const double least = access.lines * memory_.sm_store_cycles * memory_.sm_write_bytes_per_cycle;
        const double bytes = std::max((access.sectors + masks) * sector_bytes_, least);
        set(demand, Resource::port_out, bytes / memory_.sm_write_bytes_per_cycle);
        set(demand, Resource::network, bytes / memory_.l2_write_bytes_per_cycle);
    }

    void price_atomic(const Access& access, Demand& demand) const {
        const AtomicTiming& atomics = timing_.atomics;
        const Footprint& footprint = workload_.footprints[access.footprint];
        const double turns = access.turns;
        const bool is_dense = access.sharers == 1 && access.sectors * sector_bytes_ == access.lines * line_bytes;
        const double in_queue =
            footprint.queue_crowding *
            (is_dense ? atomics.same_line_interval * sector_bytes_ / line_bytes : atomics.same_address_interval);
        const double at_sector = access.is_float ? footprint.sector_crowding * atomics.float_address_interval : 0;
        set(demand, Resource::port_out, turns * sector_bytes_ / memory_.sm_write_bytes_per_cycle);
        set(demand, Resource::network, turns / atomics.sectors_per_cycle);
        set(demand, Resource::atomic_queue, access.is_spread ? 0 : turns * std::max(in_queue, at_sector));
        demand.dram_wait = narrow(recipe_.dram[access.footprint].miss_rate);
        demand.latency += narrow(atomics.global_latency - memory_.l1_latency +
                                 demand.dram_wait * (memory_.dram_latency - memory_.l2_latency));
    }

    void price_dram(const Access& access, Demand& demand) const {
        const DramUse& use = recipe_.dram[access.footprint];
        const double read = access.kind != AccessKind::store ? use.read_bytes : 0;
        const double written = access.kind != AccessKind::load ? use.written_bytes + use.filled_bytes : 0;
        if (read + written == 0) return;
        double cycles = access.sectors * access.dram_scale * (read + written) / dram_rate_;
        // A line that no other block wants at the time costs a fetch at a random place, however little of it moves.
        const Footprint& footprint = workload_.footprints[access.footprint];
        if (!access.is_spread && (footprint.is_local || footprint.unshared.value_or(0) > 0.5)) {
            const double visits = (read > 0 ? use.miss_rate : 0) + written / sector_bytes_;
            const double fetch =
                memory_.dram_fetch_bytes * timing_.sm.cycles_per_second / memory_.dram_random_bytes_per_second;
            cycles = std::max(cycles, access.lines * visits * fetch * use.scattering);
        }
        set(demand, Resource::dram, cycles);
    }

    const Recipe& recipe_;
    const Workload& workload_;
    const MachineTiming& timing_;
    const MemoryTiming& memory_;
    double sector_bytes_;
    double sharing_;  // The SMs that are as busy as this one.
    double queue_mixing_ = 0;
    double dram_rate_ = 0;  // In bytes a cycle.
};

}  // namespace

SmJob::SmJob(const Recipe& recipe)
    : workload(recipe.workload), instructions(recipe.instructions), blocks(recipe.blocks), resident(recipe.resident) {
    const Pricer pricer(recipe);
    demands.reserve(recipe.accesses.size());
    for (const Access& access : recipe.accesses) demands.push_back(pricer.price(access));
    const MemoryTiming& memory = timing_of(*workload->machine).memory;
    l2_loadings =
        loadings_of([&](double use) { return latency_at(memory.l2_read_curve, use * memory.l2_read_bytes_per_cycle); });
    dram_loadings = loadings_of([&](double use) { return pricer.dram_latency(use); });
}

DramBytes dram_bytes_of(const Workload& workload, std::span<const DramUse> uses) {
    DramBytes bytes;
    for (std::size_t i = 0; i < uses.size(); ++i) {
        const Footprint& footprint = workload.footprints[i];
        bytes.read += footprint.read_sectors * uses[i].read_bytes + footprint.written_sectors * uses[i].filled_bytes;
        bytes.written += footprint.written_sectors * uses[i].written_bytes;
    }
    return bytes;
}

}  // namespace warpchalk::timing
