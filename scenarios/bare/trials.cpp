#include "scenarios/bare/trials.hpp"

#include <algorithm>

#include "scenarios/bare/drafting.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "scenarios/scenario/recorder/recorder.hpp"
#include "sim/base/text.hpp"
#include "sim/device/device.hpp"
#include "sim/machine/grid_run.hpp"

namespace warpchalk::guessing {
namespace {

constexpr u64 trial_instructions = 600'000;
// Of a larger grid, only the first few blocks run, and the last.
constexpr u64 whole_grid_blocks = 256;
constexpr u64 end_blocks = 16;
constexpr u64 idle_share = 16;
constexpr u64 most_trial_launches = 4096;
constexpr s64 first_length = 2048;

constexpr s64 longest_trial_array = 1 << 27;
constexpr s64 first_shared_bytes = 16 << 10;
constexpr int most_rounds = 4;

// In bytes, by the buffer's name. What is refused counts too, so an array need not be long enough to be measured.
class ReachMeter final : public Observer {
public:
    ReachMeter() : Observer(accesses | faults) {}

    void on_access(const WarpView& warp, const WarpAccess& access) override {
        note(warp, access.region, access.kind, access.lowest_address(), access.span);
    }
    void on_uncounted(const WarpView& warp, const UncountedAccess& access) override {
        if (const auto region = warp.region_near(access.address))
            note(warp, *region, access.kind, access.address, access.bytes);
    }
    void on_fault(const WarpView& warp, const MemoryFault& fault) override {
        if (!fault.region || fault.request == nullptr) return;
        for (const u32 lane : Lanes{fault.lanes})
            note(warp, *fault.region, fault.request->kind, fault.request->addresses[lane], fault.request->width);
    }

    std::map<Address, Touched> global;  // By the array's address.
    Touched shared;

private:
    void note(const WarpView& warp, const Region& region, AccessKind kind, Address address, u64 bytes) {
        const bool is_dynamic = region.space == Space::shared && warp.kernel().shared_arrays[region.id].dynamic;
        if (region.space != Space::global && !is_dynamic) return;
        Touched& touched = is_dynamic ? shared : global[region.begin];
        const auto offset = static_cast<s64>(address - region.begin);
        // An index that has wrapped says nothing of a length.
        if (offset > longest_trial_array * 16) return;
        touched = {std::min(touched.first, offset), std::max(touched.end, offset + static_cast<s64>(bytes)),
                   touched.is_read || kind != AccessKind::store};
    }
};

// Returns whether all that it began came to an end.
bool run_sample(const Recording& recording, ReachMeter& meter) {
    Device device(machine_named(recording.settings.machine));
    for (const HostEvent& event : recording.events) device.apply(event);
    const std::array<Observer*, 1> observers{&meter};
    u64 budget = trial_instructions;
    for (u64 launches = 0; launches < most_trial_launches && device.has_launches(); ++launches) {
        const Launch launch = *device.begin_launch();
        const u64 blocks = launch.grid.count();
        const bool runs_whole = blocks <= whole_grid_blocks || launch.cooperative;
        std::vector<ChildLaunch> children;
        const auto run_blocks = [&](u64 first, u64 count) {
            GridRun grid(launch, recording.settings, device.memory(), observers, {});
            if (count < blocks) grid.confine_to(first, count);
            while (budget > 0 && grid.status() == GridRun::Status::running) {
                budget -= std::clamp<u64>(grid.run(std::min<u64>(budget, 4096)), 1, budget);
                grid.effects().output.clear();
            }
            children = std::move(grid.effects().children);
            return grid.status() == GridRun::Status::finished;
        };
        const bool first_ended = run_blocks(0, runs_whole ? blocks : end_blocks);
        if (!first_ended || !runs_whole) {
            // The last block reaches furthest, as a rule. One that does next to nothing cannot stand for the rest.
            budget = trial_instructions;
            if (launch.cooperative || launch.parent || !run_blocks(blocks - 1, 1)) return false;
            if (!first_ended && (trial_instructions - budget) * blocks < trial_instructions / idle_share) return false;
        }
        device.end_launch(launch, std::move(children));
    }
    return !device.has_launches();
}

}  // namespace

Trials::Trials(const CompiledFile& file) : file_(file) {
    const auto runnable = std::ranges::find(file.kernels, "", &WrittenKernel::refusal);
    if (runnable == file.kernels.end() || file.constants.empty()) return;
    const std::unique_ptr<DeviceCode> code = declare(runnable->plan);
    for (const std::string& name : file.constants)
        constants_.push_back({name, usual_fill(code->variable({.name = name}).type)});
}

Scenario Trials::scenario_of(const KernelPlan& plan, const std::vector<ConstantFill>& constants) const {
    return parse_scenario(scenario_text(file_.source.name, {plan}, constants, {}, false).toml, file_.source.text);
}

std::unique_ptr<DeviceCode> Trials::declare(KernelPlan plan) const {
    plan.arguments = "[]";
    const Scenario scenario = scenario_of(plan, {});
    HostScope scope(scenario, {});
    return std::make_unique<DeviceCode>(scenario, scope, Settings{}, file_.options,
                                        static_cast<const KernelCompiler&>(*this));
}

Recording Trials::record(const KernelPlan& plan) const {
    KernelPlan quick = plan;
    for (ArrayPlan& array : quick.arrays) {
        if (plan.value_of(product_of(array.shape)) > longest_varied_array &&
            array.fill.find("random") != std::string::npos)
            array.fill = "0";
        // The array may be longer than the part that is used, which must have the greatest.
        replace_each(array.fill, "permutation()", "i");
    }
    return record_kernels(scenario_of(quick, constants_), {}, {}, file_.options, *this);
}

Measurement Trials::measure(KernelPlan& plan) const {
    for (ArrayPlan& array : plan.arrays)
        if (array.shape.empty()) array.shape = {std::to_string(first_length)};
    const bool has_shared = plan.find(shared_key) != nullptr;
    if (has_shared) plan.assume({.key = shared_key, .name = "shared", .value = std::to_string(first_shared_bytes)});
    Measurement found;
    bool grew = true;
    for (int round = 0; grew && round < most_rounds; ++round) {
        const Recording recording = record(plan);
        ReachMeter meter;
        found.is_whole = run_sample(recording, meter);
        grew = false;
        auto array = plan.arrays.begin();
        for (const HostEvent& event : recording.events) {
            const auto* made = std::get_if<host::Allocate>(&event.action);
            if (made == nullptr) continue;
            const s64 length = *plan.value_of(array->shape.front());
            const s64 width = static_cast<s64>(made->size) / length;
            const Touched bytes = meter.global[made->address];
            const s64 end = std::min((bytes.end + width - 1) / width, longest_trial_array);
            found.arrays[array->key] = {(bytes.first - width + 1) / width, end, bytes.is_read};
            // What a refused write would have stored is seldom read again.
            grew = grew || (end > length && bytes.is_read && end <= longest_varied_array);
            if (end > length) array->shape = {std::to_string(end)};
            ++array;
        }
        if (!has_shared) continue;
        const s64 most = s64{Limits{}.shared_bytes_per_block_opt_in} - Limits{}.shared_bytes_per_block;
        found.arrays[shared_key] = {.end = std::min(meter.shared.end, most)};
        if (found.arrays[shared_key].end <= plan.value_of(slot(shared_key))) continue;
        plan.assume({.key = shared_key, .name = "shared", .value = std::to_string(found.arrays[shared_key].end)});
        grew = true;
    }
    return found;
}

Judgement Trials::judge(const KernelPlan& plan) const {
    const Report report = simulate(record(plan), {.instruction_limit = trial_instructions});
    if (!report.unsupported.empty()) throw Unsupported(report.unsupported);
    std::vector<Finding> errors = report.findings;
    std::erase_if(errors, [](const Finding& finding) { return finding.severity != Severity::error; });
    return {std::move(errors), report.unchecked.empty()};
}

}  // namespace warpchalk::guessing
