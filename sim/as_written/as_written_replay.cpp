#include "sim/as_written/as_written_replay.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/as_written/matching_step.hpp"
#include "sim/as_written/trial.hpp"
#include "sim/decode/kernel_builder.hpp"
#include "sim/inspect/program_source.hpp"
#include "sim/isa/families.hpp"

namespace warpchalk {
namespace {

// In warp instructions.
constexpr u64 kernel_allowance = 400'000;
constexpr u64 block_allowance = 30'000;
// In a kernel's first replay, to reach the use of a value that was found unset or wrong.
constexpr u64 allowance_to_decide = 2'000'000;
// Two whole blocks are a small part of a launch that has so many.
constexpr u64 many_blocks = 4096;
constexpr u64 suspect_allowance = 20'000'000;
// Further suspects are left alone once the earlier ones have cost this fraction of the real launch.
constexpr u64 share_for_closer_looks = 100;
constexpr u64 cost_of_starting = 1'000;
// So many warps may be resident together, as a cooperative launch needs.
constexpr u64 most_warps_together = 256;
// Reading more than this only for the functions that the user gave to a library's kernel would take seconds.
constexpr std::size_t most_bytes_for_a_library = std::size_t{4} << 20;
constexpr std::size_t most_steps_matched = 16;

// Fused instructions would never run, since the checks look at each one.
std::unique_ptr<Kernel> decode_unfused(const Program& program, Program::FunctionRef entry) {
    return KernelBuilder::build(program, entry, instruction_set());
}

bool has_users_code(const Kernel& kernel) {
    return std::ranges::any_of(kernel.info, [](const OpInfo& info) { return info.where.known(); });
}

// The first block tells what the whole launch would cost. Gives the instructions executed, and whether that was all.
LaunchReport run_sample(Trial& trial, const Launch& launch, u64 allowance) {
    const u64 blocks = launch.grid.count();
    const bool fits = blocks <= most_warps_together / launch.machine().warps_in(launch.block);
    const u64 share = std::max(blocks >= many_blocks ? allowance : allowance / blocks, block_allowance);
    const u64 together = fits ? blocks : 1;
    trial.turn_to(0, together);
    u64 executed = trial.run_residents(fits && launch.cooperative ? std::max(allowance, share) : share);
    if (allowance == kernel_allowance) executed += trial.run_until_decided(allowance_to_decide);
    u64 begun = together - trial.blocks_left();
    if (begun < blocks && trial.is_between_blocks() && executed <= allowance / blocks * begun) {
        trial.turn_to(begun, blocks - begun);
        executed += trial.run(allowance - executed);
        begun = blocks - trial.blocks_left();
    }
    if (begun == blocks) return {.finished = trial.finished(), .instructions = executed};
    const bool was_all_but_last = begun + 1 == blocks && trial.is_between_blocks();
    trial.turn_to(blocks - 1, 1);
    executed += trial.run(share);
    return {.finished = was_all_but_last && trial.finished(), .instructions = executed};
}

// While it lasts, memory holds again what one block overwrote.
class TurnedBack {
public:
    TurnedBack(GlobalMemory& memory, Overwritten& overwritten) : memory_(memory), overwritten_(overwritten) {
        std::size_t end = overwritten_.bytes.size();
        for (std::size_t i = overwritten_.stretches.size(); i-- > 0;)
            exchange(overwritten_.stretches[i], end -= overwritten_.stretches[i].size);
    }
    ~TurnedBack() {
        std::size_t start = 0;
        for (const Overwritten::Stretch& stretch : overwritten_.stretches)
            exchange(stretch, std::exchange(start, start + stretch.size));
    }
    TurnedBack(const TurnedBack&) = delete;
    TurnedBack& operator=(const TurnedBack&) = delete;

private:
    void exchange(const Overwritten::Stretch& stretch, std::size_t start) {
        const std::optional<Region> region = memory_.region_holding(stretch.address, stretch.size);
        if (!region) return;
        std::byte* held = memory_.bytes_of(region->id)->for_writing(stretch.address - region->begin, stretch.size);
        std::swap_ranges(held, held + stretch.size, overwritten_.bytes.data() + start);
    }

    GlobalMemory& memory_;
    Overwritten& overwritten_;
};

std::string kernels_text(const std::set<std::string>& kernels) {
    constexpr std::size_t most_named = 4;
    std::vector<std::string> names(kernels.begin(), kernels.end());
    if (names.size() > most_named) {
        names.resize(most_named);
        names.back() = counted(kernels.size() - most_named + 1, "other kernel");
    }
    return listed(names);
}

}  // namespace

const Kernel* AsWrittenReplay::as_written(const Kernel& kernel) {
    if (inspect::is_as_written(kernel, 0)) return &kernel;
    const KernelFunction& entry = kernel.functions[0];
    const std::string& debug_ptx = kernel.program->image(entry.module).debug_ptx;
    if (debug_ptx.empty() || (kernel.info[0].in_library && debug_ptx.size() > most_bytes_for_a_library)) return nullptr;
    try {
        const auto [place, added] = programs_.try_emplace(kernel.program);
        if (added) place->second = std::make_unique<Program>(*kernel.program, decode_unfused);
        const Program* program = place->second.get();
        const auto twin = program != nullptr ? program->find_function(entry.source->name, entry.module) : std::nullopt;
        const Kernel* found = twin ? &program->kernel(*twin) : nullptr;
        return found != nullptr && found->parameter_bytes == kernel.parameter_bytes ? found : nullptr;
    } catch (const std::runtime_error&) {
        // The program itself runs without this build.
        return nullptr;
    }
}

AsWrittenReplay::Account& AsWrittenReplay::account_of(const Kernel& kernel) {
    const auto [place, added] = accounts_.try_emplace(&kernel);
    if (added && has_users_code(kernel)) {
        place->second.as_written = as_written(kernel);
        if (place->second.as_written == nullptr) left_out_.emplace(inspect::plain_name(kernel.name));
    }
    return place->second;
}

std::vector<Finding*> AsWrittenReplay::replay(const Launch& launch, Account& account, const Findings& findings) {
    Trial trial(launch, memory_, checks_.begin_replay(launch));
    const LaunchReport counts = run_sample(trial, launch, kernel_allowance - std::min(account.spent, kernel_allowance));
    // A trial that allocates copies the table of allocations.
    account.spent += counts.instructions + cost_of_starting + memory_.allocations().size();
    if (!counts.finished) sampled_.emplace(inspect::plain_name(launch.kernel->name));
    return checks_.end_replay(launch, counts, findings);
}

void AsWrittenReplay::run(const Launch& launch, const Findings& findings) {
    Account& account = account_of(*launch.kernel);
    if (account.as_written == nullptr) return;
    if (!std::has_single_bit(++account.launches) && account.spent >= kernel_allowance) {
        sampled_.emplace(inspect::plain_name(launch.kernel->name));
        return;
    }
    twin_ = launch;
    twin_.kernel = account.as_written;
    match_steps(launch, replay(twin_, account, findings));
}

void AsWrittenReplay::look_closer(const Launch& launch, const LaunchReport& counts, const Findings& findings) {
    const Kernel* kernel = account_of(*launch.kernel).as_written;
    if (kernel == nullptr) return;
    u64 spent = 0;
    checks_.look_closer(launch, findings, [&](SuspectBlock& suspect, Analysis& analysis, Findings& drafts) {
        if (spent > std::max(kernel_allowance, counts.instructions / share_for_closer_looks)) return;
        twin_ = launch;
        twin_.kernel = kernel;
        Observer* observer = analysis.begin_launch(twin_);
        if (observer == nullptr) return;
        const TurnedBack before(memory_, suspect.overwritten);
        {
            Trial trial(twin_, memory_, {observer});
            trial.turn_to(suspect.block, 1);
            spent += trial.run(suspect_allowance);
            analysis.end_launch(twin_, {}, drafts);
        }
        std::vector<Finding*> fresh;
        for (Findings::Draft& draft : drafts.drafts())
            if (findings.needs_words(draft.finding)) fresh.push_back(&draft.finding);
        match_steps(launch, fresh);
    });
}

void AsWrittenReplay::match_steps(const Launch& launch, const std::vector<Finding*>& fresh) {
    if (twin_.kernel == launch.kernel) return;
    std::size_t matched = 0;
    const auto match = [&](auto& place) {
        if (!place.step) return;
        const u64 budget = ++matched <= most_steps_matched ? kernel_allowance : 0;
        place.step =
            matching_step(twin_, launch, memory_, *place.step, place.thread.value_or(ThreadId{}), place.where, budget);
    };
    for (Finding* finding : fresh) {
        match(*finding);
        std::ranges::for_each(finding->related, match);
    }
}

void AsWrittenReplay::add_remarks(Report& report) const {
    constexpr std::string_view checks = "Rows, fields, local variables and arithmetic";
    if (!sampled_.empty())
        report.remarks.push_back(
            fmt::format("{} were checked in only a sample of the work of {}. A smaller input gets all of it checked.",
                        checks, kernels_text(sampled_)));
    if (!left_out_.empty())
        report.remarks.push_back(fmt::format("{} were not checked in {}. For that, build with -G (--build as-written).",
                                             checks, kernels_text(left_out_)));
}

}  // namespace warpchalk
