#include "sim/compare/evidence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <set>

#include "sim/machine/grid_run.hpp"

namespace warpchalk::compare {
namespace {

bool is_clock_or_place(const OperandUse& read) {
    if (read.operand == nullptr || read.operand->kind != ptx::Operand::Kind::special) return false;
    const std::string& name = read.operand->name;
    return name.starts_with("%clock") || name.starts_with("%globaltimer") || name.ends_with("smid") ||
           name == "%warpid" || name == "%gridid";
}

void note_traits(const InstructionDesc& desc, InstructionTraits& traits) {
    traits.approximates |= desc.approximate;
    traits.rounds_to_integers |= desc.operation == Operation::round_to_whole;
    traits.may_fuse |= desc.contractible;
    traits.has_atomics |= desc.is_atomic();
    traits.has_float_atomics |= desc.is_atomic() && ptx::is_float(desc.type);
    traits.reads_clock_or_place |= std::ranges::any_of(desc.reads, is_clock_or_place);
}

class WriteWatcher final : public Observer {
public:
    WriteWatcher(const std::vector<Address>& addresses, WriteNotes& notes)
        : Observer(accesses), wanted_(addresses.begin(), addresses.end()), notes_(notes) {}

    void on_access(const WarpView& warp, const WarpAccess& access) override {
        if (access.kind == AccessKind::load || access.region.space != Space::global) return;
        const ptx::Type type = warp.kernel().info[warp.pc()].type;
        if (type == ptx::Type::f32) notes_.stored_as.try_emplace(access.region.begin, "float");
        if (type == ptx::Type::f64) notes_.stored_as.try_emplace(access.region.begin, "double");
        for (const u32 lane : Lanes{access.lanes}) {
            const Address address = access.address(lane);
            for (auto at = wanted_.lower_bound(address); at != wanted_.end() && *at < address + access.width; ++at)
                notes_.writers[*at] = writer_text(warp, lane);
        }
    }

private:
    static std::string writer_text(const WarpView& warp, u32 lane) {
        const ThreadId id = warp.thread(lane);
        const Launch& launch = warp.launch();
        std::string text = fmt::format("thread {} of block {}", index_text(id.thread, launch.block),
                                       index_text(id.block, launch.grid));
        if (launch.parent) text += " of " + launch.kernel->name;
        const SourceLine& where = warp.where();
        return where.known() ? fmt::format("{}, at {}:{}", text, where.file, where.line) : text;
    }

    std::set<Address> wanted_;
    WriteNotes& notes_;
};

}  // namespace

bool Evidence::run_again(const Settings& settings, std::span<Observer* const> observers,
                         InstructionTraits& traits) const {
    constexpr u64 slice = 1 << 19;
    // A schedule that splits warps is slower than the one that the user's limit was set for.
    const std::chrono::duration<double> limit(control_.timeout_seconds > 0 ? 2 * control_.timeout_seconds : 600);
    const auto began = std::chrono::steady_clock::now();
    device_.restore(before_);
    device_.apply(launch_);
    while (const std::optional<Launch> launch = device_.begin_launch()) {
        for (const OpInfo& op : launch->kernel->info) note_traits(op, traits);
        GridRun grid(*launch, settings, device_.memory(), observers, {});
        while (grid.status() == GridRun::Status::running) {
            grid.run(slice);
            const bool interrupted = control_.interrupt != nullptr && *control_.interrupt;
            if (interrupted || std::chrono::steady_clock::now() - began > limit) return false;
        }
        if (grid.status() != GridRun::Status::finished) return false;
        device_.end_launch(*launch, std::move(grid.effects().children));
    }
    return true;
}

WriteNotes Evidence::watch_writes(const std::vector<Address>& addresses) const {
    const Device::Snapshot after = device_.snapshot();
    WriteNotes notes;
    WriteWatcher watcher(addresses, notes);
    Observer* const observer = &watcher;
    run_again(settings_, {&observer, 1}, notes.traits);
    device_.restore(after);
    return notes;
}

std::vector<MemoryImage> Evidence::under_other_schedules(const std::vector<Allocation>& allocations) const {
    const Device::Snapshot after = device_.snapshot();
    std::vector<MemoryImage> images;
    Settings settings = settings_;
    ++settings.seed;
    for (const Schedule schedule : {Schedule::shuffled, Schedule::reversed}) {
        settings.schedule = schedule == settings_.schedule ? Schedule::in_order : schedule;
        InstructionTraits traits;
        if (!run_again(settings, {}, traits)) continue;
        MemoryImage& image = images.emplace_back();
        for (const Allocation& allocation : allocations) {
            std::vector<std::byte>& bytes = image[allocation.address];
            bytes.resize(allocation.size);
            device_.memory().read(allocation.address, bytes);
        }
    }
    device_.restore(after);
    return images;
}

}  // namespace warpchalk::compare
