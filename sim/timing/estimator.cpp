#include "sim/timing/estimator.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "sim/base/digest.hpp"
#include "sim/timing/kernel_estimate.hpp"
#include "sim/timing/launch_time.hpp"
#include "sim/timing/workload_builder.hpp"

namespace warpchalk::timing {

namespace {

// In instructions, of which each costs the model some twenty times what it costs the interpreter.
constexpr u64 allowance_of_a_run = 6'000'000;
constexpr u64 part_of_a_run = 64;
constexpr u64 cost_of_a_sample = 10'000;
constexpr u64 longest_run_in_order = 8'000'000;
// How unlike its sample a launch may be, as a ratio: while the allowance lasts, and at all.
constexpr double like_enough = 1.05;
constexpr double too_unlike = 2;
constexpr double same_time = 1.03;
constexpr u32 needless_samples_to_halve = 6;
constexpr std::size_t most_samples_kept = 32;
constexpr std::size_t most_estimates_kept = 64;
constexpr u32 whole_scheduler_samples = 16;

ExactCounts exact_counts(u64 instructions, const Counts& counts) {
    return {instructions,
            counts.global_load.transactions + counts.global_store.transactions + counts.global_atomic.transactions,
            counts.shared_load.transactions + counts.shared_store.transactions + counts.shared_atomic.transactions,
            counts};
}

double ratio_of(double a, double b) {
    return std::max(a, b) / std::min(a, b);
}

Shared<KernelEstimate> lacking(std::string why) {
    return {std::make_shared<const KernelEstimate>(KernelEstimate{.lacks = std::move(why)})};
}

std::string why_no_listing(const Kernel& kernel) {
    const u32 module = kernel.functions[0].module;
    if (kernel.program->modules()[module].debug != nullptr)
        return "The build as written has no estimate, since a GPU would run the optimised one (--build optimised).";
    return "An estimate needs the kernel's machine code, which is missing. If this is a recording, make it again.";
}

u64 signature_of(const Launch& launch) {
    return Digest().add(launch.grid.x).add(launch.grid.y).add(launch.grid.z).add(launch.arguments).value();
}

}  // namespace

// What tells launches of one kernel apart, for each block.
struct Likeness {
    double instructions = 0;
    double sectors = 0;
    double passes = 0;
    double blocks_timed = 0;

    double ratio_to(const Likeness& other) const {
        const double trifle = instructions / 20;
        const double of_counts =
            std::max({ratio_of(instructions, other.instructions), ratio_of(sectors + trifle, other.sectors + trifle),
                      ratio_of(passes + trifle, other.passes + trifle)});
        // A sample is shortened to suit the number of blocks, and serves for half or twice as many.
        const double of_blocks = ratio_of(blocks_timed, other.blocks_timed);
        return of_blocks > too_unlike ? std::max(of_counts, of_blocks) : of_counts;
    }
};

struct Estimated {
    Shared<KernelEstimate> estimate;
    u64 blocks = 0;
    double work = 1;
};

struct Known {
    std::shared_ptr<const Workload> workload;
    u64 signature = 0;
    Likeness likeness;
    std::map<u64, Estimated> estimates;  // By a digest of the grid and of how it fares in L2.
};

// The launches of one kernel with one shape of block.
struct Family {
    std::vector<Known> known;  // The latest is last.
    u64 host_writes = 0;       // When it was last sampled.
    bool varies = false;       // Its latest launch was unlike all earlier ones.
    double latest_seconds = 0;
    u32 needless_samples = 0;
    u64 launches_to_pass = 0;
};

struct KernelState {
    std::unique_ptr<KernelCode> code;
    Shared<KernelEstimate> refusal;
    std::map<std::array<u32, 4>, Family> families;
};

struct Estimator::State {
    State(const Settings& settings, bool keeps_scheduler_samples, GlobalMemory& global)
        : schedule(settings.schedule),
          is_in_order(settings.schedule == Schedule::in_order && settings.turns.empty()),
          keeps_samples(keeps_scheduler_samples),
          memory(global),
          l2(machine_named(settings.machine)) {}

    KernelState& kernel_of(const Launch& launch) {
        const auto [place, is_new] = kernels.try_emplace(launch.kernel);
        KernelState& kernel = place->second;
        if (!is_new) return kernel;
        if (launch.machine().warp_size > 32) {
            kernel.refusal = lacking("There is no estimate for a machine with warps of 64, since none was measured.");
        } else if (auto listing = assembled::read_machine_kernel(*launch.kernel)) {
            kernel.code = std::make_unique<KernelCode>(*launch.kernel, std::move(*listing));
        } else {
            kernel.refusal = lacking(why_no_listing(*launch.kernel));
        }
        return kernel;
    }

    static Family& family_of(KernelState& kernel, const Launch& launch) {
        return kernel.families[{launch.block.x, launch.block.y, launch.block.z, occupancy_of(launch).blocks}];
    }

    bool has_allowance() const { return spent < allowance_of_a_run + executed / part_of_a_run; }

    bool wants_sample(Family& family, const Launch& launch) const {
        if (family.known.empty()) return true;
        const bool is_news =
            family.varies || family.host_writes != host_writes ||
            std::ranges::find(family.known, signature_of(launch), &Known::signature) == family.known.end();
        if (!is_news || !has_allowance()) return false;
        if (family.launches_to_pass == 0) return true;
        --family.launches_to_pass;
        return false;
    }

    std::shared_ptr<const Workload> sample(KernelState& kernel, Family& family, const Launch& launch) {
        std::shared_ptr<const Workload> workload = sample_workload(launch, memory, *kernel.code);
        spent += cost_of_a_sample + (workload ? workload->effort : 0);
        family.host_writes = host_writes;
        return workload;
    }

    // The latest of the nearest, unless one had the very same arguments.
    static Known* nearest(Family& family, u64 signature, const Likeness& likeness) {
        Known* best = nullptr;
        const auto distance = [&](const Known& known) {
            const double ratio = known.likeness.ratio_to(likeness);
            return known.signature == signature && ratio <= like_enough ? 0 : ratio;
        };
        for (Known& known : family.known)
            if (best == nullptr || distance(known) <= distance(*best)) best = &known;
        return best;
    }

    Shared<KernelEstimate> estimate(Known& known, const Launch& launch, const ExactCounts& exact) {
        const Workload& workload = *known.workload;
        const Machine& machine = launch.machine();
        const u64 blocks = launch.grid.count();
        const u64 on_sm = blocks_on_an_sm(machine, blocks);
        const u32 resident = workload.occupancy.blocks;
        double work =
            static_cast<double>(exact.instructions) / static_cast<double>(blocks) / workload.totals.instructions;
        if (exact.instructions == 0 || std::abs(work - 1) < 1e-9) work = 1;
        const auto at_once = static_cast<double>(std::min<u64>(blocks, u64{resident} * machine.limits.multiprocessors));
        std::vector<DramUse> dram =
            l2.launched(workload, launch.arguments, static_cast<double>(blocks) * work, at_once);

        Digest key;
        const auto add_coarsely = [&](std::initializer_list<double> numbers) {
            for (const double number : numbers) key.add(std::bit_cast<u64>(coarsely(number)));
        };
        add_coarsely({static_cast<double>(blocks), static_cast<double>(on_sm), work});
        key.add(launch.dynamic_shared_bytes);
        for (const DramUse& use : dram) add_coarsely({use.read_bytes, use.written_bytes, use.first_share});
        const bool corrects_traffic = workload.is_cut && exact.instructions != 0;
        if (corrects_traffic)
            add_coarsely({static_cast<double>(exact.sectors), static_cast<double>(exact.passes),
                          static_cast<double>(exact.counts.global_store.transactions)});
        if (known.estimates.size() == most_estimates_kept) known.estimates.clear();
        const auto [place, is_new] = known.estimates.try_emplace(key.value(), Estimated{{}, blocks, work});
        const Estimated& found = place->second;
        if (is_new) {
            const Recipe recipe{known.workload,
                                workload.code->instructions,
                                workload.accesses,
                                std::move(dram),
                                blocks,
                                resident,
                                work};
            KernelEstimate fresh = estimate_from(recipe, keeps_samples, spent);
            if (corrects_traffic) correct_traffic(fresh, workload, exact.counts, l2);
            if (++estimates_made > whole_scheduler_samples) fresh.sample.warps = std::vector<WarpLife>();
            fresh.residency.shared_bytes = occupancy_of(launch).shared_bytes;
            place->second.estimate = {std::make_shared<const KernelEstimate>(std::move(fresh))};
        }
        if (found.blocks == blocks && found.work == work) return found.estimate;

        KernelEstimate near = *found.estimate;
        if (++estimates_made > whole_scheduler_samples) near.sample.warps = std::vector<WarpLife>();
        const double more_blocks = static_cast<double>(blocks) / static_cast<double>(found.blocks);
        const double more_on_sm =
            static_cast<double>(on_sm) / static_cast<double>(blocks_on_an_sm(machine, found.blocks));
        rescale(near, more_on_sm * work / found.work, more_blocks * work / found.work);
        near.residency.waves *= more_blocks;
        return {std::make_shared<const KernelEstimate>(std::move(near))};
    }

    Schedule schedule;
    bool is_in_order;
    bool keeps_samples;
    GlobalMemory& memory;
    L2Contents l2;
    std::map<const Kernel*, KernelState> kernels;
    u64 host_writes = 0;
    u64 estimates_made = 0;
    u64 spent = 0;
    u64 executed = 0;
};

Estimator::Estimator(const Settings& settings, bool keeps_scheduler_samples, GlobalMemory& memory)
    : state_(std::make_unique<State>(settings, keeps_scheduler_samples, memory)) {}

Estimator::~Estimator() = default;

void Estimator::on_host(const HostEvent& event) {
    L2Contents& l2 = state_->l2;
    const auto wrote = [&](Address address, u64 bytes) {
        l2.copied(address, bytes);
        ++state_->host_writes;
    };
    if (const auto* copy = std::get_if<host::CopyIn>(&event.action))
        wrote(copy->to, copy->symbol.empty() ? copy->bytes.view.size() : 0);
    if (const auto* copy = std::get_if<host::CopyOut>(&event.action)) l2.copied(copy->from, copy->size);
    if (const auto* fill = std::get_if<host::Fill>(&event.action)) wrote(fill->to, fill->size);
    if (const auto* copy = std::get_if<host::CopyWithin>(&event.action)) {
        l2.copied(copy->from, copy->size);
        wrote(copy->to, copy->size);
    }
    if (const auto* call = std::get_if<host::LibraryCall>(&event.action)) {
        for (const host::Operand& input : call->inputs) l2.copied(input.address, input.bytes());
        for (const auto& result : call->results) wrote(result.place.address, result.place.bytes());
    }
}

LaunchSample Estimator::before(const Launch& launch) {
    KernelState& kernel = state_->kernel_of(launch);
    if (!kernel.code) return {};
    Family& family = State::family_of(kernel, launch);
    if (!state_->wants_sample(family, launch)) return {};
    return {state_->sample(kernel, family, launch)};
}

std::optional<ExactCounts> Estimator::count_in_order(const Launch& launch) {
    if (state_->is_in_order || !state_->kernel_of(launch).code) return std::nullopt;
    Trial trial(launch, state_->memory, {});
    trial.turn_to(0, launch.grid.count());
    const u64 instructions = trial.run(longest_run_in_order);
    if (!trial.finished()) return std::nullopt;
    return exact_counts(instructions, trial.counts());
}

Shared<KernelEstimate> Estimator::after(const Launch& launch, LaunchSample& sample, const LaunchReport& counts) {
    KernelState& kernel = state_->kernel_of(launch);
    if (!kernel.code) return kernel.refusal;
    if (!counts.finished) return lacking("The launch did not finish, so it has no estimate.");
    // Where warps are split, the counts say nothing of a GPU's.
    const ExactCounts exact = sample.in_order.value_or(state_->schedule < Schedule::thread_by_thread
                                                           ? exact_counts(counts.instructions, counts.counts)
                                                           : ExactCounts{});
    state_->executed += exact.instructions;
    const auto blocks = static_cast<double>(launch.grid.count());
    const u64 timed =
        blocks_to_time(blocks_on_an_sm(launch.machine(), launch.grid.count()), occupancy_of(launch).blocks);
    const Likeness likeness{static_cast<double>(exact.instructions) / blocks + 1,
                            static_cast<double>(exact.sectors) / blocks, static_cast<double>(exact.passes) / blocks,
                            static_cast<double>(timed)};

    Family& family = State::family_of(kernel, launch);
    const u64 signature = signature_of(launch);
    Known* known = State::nearest(family, signature, likeness);
    const double unlike = known != nullptr ? known->likeness.ratio_to(likeness) : too_unlike + 1;
    family.varies = known != nullptr && unlike > like_enough;
    // Too late to see the data that it saw, but not its arguments.
    if (!sample.workload && (unlike > too_unlike || (unlike > like_enough && state_->has_allowance())))
        sample.workload = state_->sample(kernel, family, launch);
    if (sample.workload) {
        if (family.known.size() == most_samples_kept) family.known.erase(family.known.begin());
        known = &family.known.emplace_back(Known{sample.workload, signature, likeness});
    }
    if (known == nullptr) return lacking("None of its blocks gets anywhere by itself, so it has no estimate.");

    Shared<KernelEstimate> estimate = state_->estimate(*known, launch, exact);
    if (sample.workload) {
        const bool was_needless =
            unlike <= like_enough && ratio_of(estimate->seconds, family.latest_seconds) <= same_time;
        family.needless_samples = was_needless ? family.needless_samples + 1 : 0;
        family.launches_to_pass = (u64{1} << std::min(family.needless_samples / needless_samples_to_halve, 32U)) - 1;
    }
    family.latest_seconds = estimate->seconds;
    return estimate;
}

}  // namespace warpchalk::timing
