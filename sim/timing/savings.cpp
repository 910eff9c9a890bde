#include "sim/timing/savings.hpp"

#include <algorithm>
#include <map>

namespace warpchalk::timing {
namespace {

// Each of these is timed anew, so only the likeliest are tried.
constexpr std::size_t most_cures_tried = 4;
constexpr double least_share_of_time = 0.02;
constexpr u32 whole_kernel = ~u32{0};

struct Remedy {
    Cure cure = Cure::coalesce;
    u32 line = whole_kernel;
    auto operator<=>(const Remedy&) const = default;
};

std::optional<Cure> cure_for(const Access& access, const Workload& workload) {
    if (access.kind == AccessKind::atomic) {
        const bool is_crowded = access.route == Route::shared
                                    ? access.sharers > 1 || access.is_float
                                    : workload.footprints[access.footprint].queue_crowding > 0.02;
        if (is_crowded) return Cure::spread_atomics;
    }
    if (access.route == Route::shared && access.passes > access.ideal_passes) return Cure::unconflict;
    if (access.route == Route::cached && !workload.footprints[access.footprint].is_local &&
        (access.passes > access.ideal_passes || access.sectors > access.ideal_sectors + 1))
        return Cure::coalesce;
    return std::nullopt;
}

class Doctor {
public:
    Doctor(const Recipe& recipe, const LaunchTime& time)
        : recipe_(recipe), workload_(*recipe.workload), timing_(timing_of(*workload_.machine)), time_(time) {}

    std::vector<Saving> savings(u64& steps) {
        std::vector<std::pair<double, Remedy>> signs;
        for (const auto& [remedy, cycles] : signs_of_cost())
            if (cycles >= least_share_of_time * time_.cycles) signs.emplace_back(-cycles, remedy);
        std::ranges::sort(signs);
        signs.resize(std::min(signs.size(), most_cures_tried));
        for (const auto& [cycles, remedy] : signs) {
            const LaunchTime cured = time_launch(cured_by(remedy));
            steps += cured.steps;
            add(remedy, time_.cycles - cured.cycles);
        }
        add_convergence();
        add_filling();
        std::ranges::stable_sort(savings_, std::ranges::greater{}, &Saving::seconds);
        return std::move(savings_);
    }

private:
    void add(Remedy remedy, double cycles) {
        if (cycles <= 0) return;
        savings_.push_back({.cure = remedy.cure,
                            .where = remedy.line != whole_kernel ? workload_.code->lines[remedy.line] : SourceLine{},
                            .seconds = cycles / timing_.sm.cycles_per_second});
    }

    u64 blocks_on_sm() const { return blocks_on_an_sm(*workload_.machine, recipe_.blocks); }
    u32 blocks_at_full_occupancy() const { return workload_.occupancy.most_warps / workload_.warps_in_block; }

    // Roughly the cycles that are at stake: those spent on the instructions, or in the queues that they fill.
    std::map<Remedy, double> signs_of_cost() const {
        std::map<Remedy, double> signs;
        const SmJob job(recipe_);
        std::map<std::pair<u32, Cure>, double> queued;  // By instruction.
        for (std::size_t i = 0; i < recipe_.accesses.size(); ++i)
            if (const std::optional<Cure> cure = cure_for(recipe_.accesses[i], workload_))
                queued[{workload_.makers[i].instruction, *cure}] +=
                    workload_.makers[i].times * std::ranges::max(job.demands[i].cycles);
        for (const auto& [place, cycles] : queued)
            signs[{place.second, recipe_.instructions[place.first].line}] += std::max(
                cycles * static_cast<double>(blocks_on_sm()) * recipe_.work, time_.by_instruction[place.first]);
        for (std::size_t i = 0; i < recipe_.instructions.size(); ++i) {
            const TimedInstruction& instruction = recipe_.instructions[i];
            if (instruction.is_spill) signs[{Cure::no_spills}] += time_.by_instruction[i];
            if (instruction.unit == Unit::fp64 || instruction.converts_double)
                signs[{Cure::use_float, instruction.line}] += time_.by_instruction[i];
        }
        if (recipe_.resident < blocks_at_full_occupancy() && blocks_on_sm() > recipe_.resident)
            signs[{Cure::full_occupancy}] = time_.cycles - std::ranges::max(time_.busy);
        return signs;
    }

    Recipe cured_by(Remedy remedy) const {
        Recipe cured = recipe_;
        if (remedy.cure == Cure::full_occupancy) cured.resident = blocks_at_full_occupancy();
        for (TimedInstruction& instruction : cured.instructions) {
            const bool needs_no_double = remedy.cure == Cure::use_float && instruction.line == remedy.line;
            if (needs_no_double && instruction.unit == Unit::fp64) use_float(instruction);
            if ((needs_no_double && instruction.converts_double) ||
                (remedy.cure == Cure::no_spills && instruction.is_spill))
                instruction = {
                    .awaits = instruction.awaits, .slots = 0, .stall = 0, .interval = 0, .line = instruction.line};
        }
        std::vector<Access*> ailing;
        for (std::size_t i = 0; i < cured.accesses.size(); ++i) {
            const TimedInstruction& maker = recipe_.instructions[workload_.makers[i].instruction];
            Access& access = cured.accesses[i];
            if (remedy.cure == Cure::no_spills && maker.is_spill) access = {.route = Route::shared, .passes = 0};
            if (maker.line == remedy.line && cure_for(access, workload_) == remedy.cure) ailing.push_back(&access);
        }
        if (remedy.cure == Cure::coalesce) coalesce(ailing);
        for (Access* access : ailing) {
            access->passes = access->ideal_passes;
            access->is_spread = true;
            access->is_float = false;
            access->turns = static_cast<u16>(access->sectors);
        }
        return cured;
    }

    void use_float(TimedInstruction& instruction) const {
        const SmTiming& sm = timing_.sm;
        instruction.unit = Unit::fp32;
        instruction.interval = static_cast<float>(sm.fp32.interval);
        instruction.latency = static_cast<float>(sm.fp32.latency);
        instruction.stall = std::max(instruction.stall * static_cast<float>(sm.fp32.latency / sm.fp64.latency), 1.0F);
    }

    // Together they bring no more sectors than they need, in whole lines, and DRAM moves none for nothing.
    void coalesce(const std::vector<Access*>& ailing) const {
        const auto sector_bytes = static_cast<float>(workload_.machine->sector_bytes);
        float moved = 0;
        float needed = 0;
        for (const Access* access : ailing) {
            moved += access->sectors;
            needed += access->ideal_sectors;
        }
        for (Access* access : ailing) {
            access->sectors = access->ideal_sectors * std::min(moved / needed, 1.0F);
            access->lines = access->sectors * sector_bytes / line_bytes;
            access->partial_sectors = 0;
            const DramUse& use = recipe_.dram[access->footprint];
            const double gathered = access->kind == AccessKind::load ? 1 : std::max(moved / needed, 1.0F);
            access->dram_scale = static_cast<float>(std::min(
                gathered, sector_bytes / std::max({use.read_bytes, use.written_bytes + use.filled_bytes, 1.0})));
        }
    }

    // The cycles in which lanes stood idle are saved, unless memory would take as long without them.
    void add_convergence() {
        std::map<u32, double> idle;
        for (std::size_t i = 0; i < recipe_.instructions.size(); ++i) {
            const InstructionUse& use = workload_.uses[i];
            const TimedInstruction& instruction = recipe_.instructions[i];
            if (use.idle_share > 0 && instruction.role == Role::compute && instruction.unit != Unit::memory)
                idle[use.branch_line] += use.idle_share * time_.by_instruction[i];
        }
        double others = 0;
        for (const Bottleneck other : {Bottleneck::shared, Bottleneck::l1, Bottleneck::l2, Bottleneck::dram,
                                       Bottleneck::atomics, Bottleneck::block_starts})
            others = std::max(others, time_.busy_for(other));
        for (const auto& [line, cycles] : idle) add({Cure::converge, line}, std::min(cycles, time_.cycles - others));
    }

    // Loops are shared out among the warps that the machine has room for. Each warp still passes once through them.
    void add_filling() {
        const double sms = workload_.machine->limits.multiprocessors;
        const double filled = static_cast<double>(recipe_.blocks) / (sms * recipe_.resident);
        if (filled >= 1) return;
        double spread = 0;
        for (std::size_t i = 0; i < recipe_.instructions.size(); ++i)
            spread += time_.by_instruction[i] * std::max(1 / workload_.uses[i].trips, filled);
        const double busy_sms = static_cast<double>(recipe_.blocks) / static_cast<double>(blocks_on_sm());
        double least = std::max(spread, time_.busy_for(Bottleneck::dram));
        for (const double busy : time_.busy) least = std::max(least, busy * busy_sms / sms);
        least = std::max({least, time_.busy_for(Bottleneck::atomics), timing_.sm.kernel_start_cycles});
        add({Cure::fill_machine}, time_.cycles - least);
    }

    const Recipe& recipe_;
    const Workload& workload_;
    const MachineTiming& timing_;
    const LaunchTime& time_;
    std::vector<Saving> savings_;
};

}  // namespace

std::vector<Saving> savings_of(const Recipe& recipe, const LaunchTime& time, u64& steps) {
    return Doctor(recipe, time).savings(steps);
}

}  // namespace warpchalk::timing
