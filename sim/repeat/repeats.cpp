#include "sim/repeat/repeats.hpp"

#include <xxhash.h>

#include <algorithm>

#include "sim/machine/special_registers.hpp"

namespace warpchalk {
namespace {

constexpr u64 least_instructions_remembered = 1 << 14;
// A digest takes a part of the time of a warp instruction for so many bytes, and of moving them for each byte that is
// moved. On a first launch, it must be a trifle.
constexpr u64 bytes_for_each_instruction = 16;
constexpr u64 instructions_for_each_byte_at_first = 4;
constexpr std::size_t most_histories = 256;
constexpr u32 most_doublings_of_wait = 16;

LaunchKey key_of(const Launch& launch) {
    const Dim3 grid = launch.grid;
    const Dim3 block = launch.block;
    return {launch.kernel,
            {grid.x, grid.y, grid.z, block.x, block.y, block.z, launch.dynamic_shared_bytes, launch.stack_bytes},
            launch.arguments};
}

bool can_tell_launches_apart(const Kernel& kernel) {
    const auto is_grid_number = [](const Preset& preset) {
        return preset.kind == Preset::Kind::special &&
               special_register(static_cast<u32>(preset.value)).name == "%gridid";
    };
    const auto has_grid_number = [&](const KernelFunction& function) {
        return std::ranges::any_of(function.frame.presets, is_grid_number) ||
               std::ranges::any_of(function.frame.block_presets, is_grid_number);
    };
    return std::ranges::any_of(kernel.functions, has_grid_number) ||
           std::ranges::any_of(kernel.info, [](const OpInfo& info) { return info.clock.has_value(); });
}

// The host's threads may be at work there meanwhile.
bool is_shared_with_host(const GlobalMemory& memory, u32 allocation) {
    const AllocationKind kind = memory.allocations()[allocation].kind;
    return kind == AllocationKind::managed || kind == AllocationKind::pinned;
}

bool may_signal(const OpInfo& info) {
    const OperandUse* address = info.read_as(OperandRole::address);
    return info.semantics.ordering != Ordering::weak && address != nullptr && address->space != Space::shared;
}

std::pair<u64, u64> digest_of(const PagedBytes& bytes) {
    const XXH128_hash_t digest = XXH3_128bits(bytes.data(), bytes.size());
    return {digest.low64, digest.high64};
}

LaunchHistory::Digests digests_of(const GlobalMemory& memory, const ArrayUses& uses) {
    LaunchHistory::Digests digests;
    for (const auto& [id, use] : uses) digests[id] = digest_of(*memory.bytes_of(id));
    return digests;
}

bool are_live(const GlobalMemory& memory, const ArrayUses& uses) {
    return std::ranges::all_of(uses, [&](const auto& use) { return memory.bytes_of(use.first) != nullptr; });
}

u64 bytes_kept(const LaunchHistories& histories) {
    u64 total = 0;
    for (const auto& [key, history] : histories)
        if (history.outcome)
            for (const auto& [id, bytes] : history.outcome->changed) total += bytes.size();
    return total;
}

const std::any& memory_for(const LaunchHistory::Outcome& outcome, const Observer& observer) {
    static const std::any none;
    const auto found = outcome.memories.find(typeid(observer));
    return found != outcome.memories.end() ? found->second : none;
}

}  // namespace

RepeatWatch::RepeatWatch(GridRun& grid, LaunchHistories& histories)
    : grid_(grid),
      memory_(grid.execution().memory()),
      histories_(histories),
      key_(key_of(grid.execution().launch())),
      others_(grid.execution().observers().begin(), grid.execution().observers().end()) {
    std::vector<Observer*> all = others_;
    all.push_back(&sensor_);
    grid.execution().set_observers(std::move(all));
}

RepeatWatch::~RepeatWatch() {
    grid_.execution().set_observers(std::move(others_));
}

bool RepeatWatch::all_can_repeat(const LaunchHistory& history) const {
    std::vector<Region> touched;
    for (const auto& [id, use] : history.uses) touched.push_back(use.region);
    return std::ranges::all_of(others_, [&](const Observer* observer) {
        const auto* repeatable = dynamic_cast<const Repeatable*>(observer);
        if (repeatable == nullptr) return (observer->interests() & ~Observer::faults) == 0 && !follows_any(observer);
        return repeatable->can_repeat(memory_for(*history.outcome, *observer), touched);
    });
}

const std::any* RepeatWatch::repeat() {
    const auto found = histories_.find(key_);
    if (found == histories_.end() || !are_live(memory_, found->second.uses)) return nullptr;
    LaunchHistory& history = found->second;
    if (history.launches_to_pass != 0) {
        --history.launches_to_pass;
        return nullptr;
    }
    before_ = digests_of(memory_, history.uses);
    if (!history.outcome || history.outcome->before != *before_ || !all_can_repeat(history)) {
        // An outcome is of use only to the very next launch, so each look is at two in a row.
        history.launches_to_pass =
            ++history.misses % 2 == 0 ? (u64{1} << std::min(history.misses / 2, most_doublings_of_wait)) - 2 : 0;
        return nullptr;
    }

    const LaunchHistory::Outcome& outcome = *history.outcome;
    history.misses = 0;
    for (const auto& [id, bytes] : outcome.changed) memory_.write(history.uses.at(id).region.begin, bytes);
    for (Observer* observer : others_)
        if (auto* repeatable = dynamic_cast<Repeatable*>(observer)) repeatable->repeat(memory_for(outcome, *observer));
    grid_.execution().counts() = outcome.counts;
    grid_.skip_blocks(grid_.blocks_left(), outcome.instructions);
    grid_.run(1);  // It finds that no block is left.
    return &outcome.note;
}

std::optional<LaunchHistory::Outcome> RepeatWatch::outcome_of(const ArrayUses& uses) {
    LaunchHistory::Outcome outcome{.instructions = grid_.state().executed, .counts = grid_.execution().counts()};
    // The copies never take more than the program's own arrays do.
    u64 kept = bytes_kept(histories_);
    for (const auto& [id, use] : uses) {
        const PagedBytes& bytes = *memory_.bytes_of(id);
        const bool is_hosts_too = is_shared_with_host(memory_, id);
        if (is_hosts_too && std::ranges::any_of(grid_.execution().kernel().info, may_signal)) return std::nullopt;
        if (!before_ || (!use.written && !is_hosts_too) || digest_of(bytes) == before_->at(id)) continue;
        kept += bytes.size();
        if (is_hosts_too || kept > GlobalMemory::capacity - memory_.room()) return std::nullopt;
        outcome.changed[id].assign(bytes.data(), bytes.data() + bytes.size());
    }
    outcome.before = before_ ? *before_ : digests_of(memory_, uses);
    for (const Observer* observer : others_)
        if (const auto* repeatable = dynamic_cast<const Repeatable*>(observer))
            outcome.memories[typeid(*observer)] = repeatable->remember();
    return outcome;
}

void RepeatWatch::remember(std::any note) {
    const ArrayUses& uses = sensor_.uses();
    const u64 instructions = grid_.state().executed;
    u64 bytes = 0;
    bool feeds_itself = false;
    for (const auto& [id, use] : uses) {
        bytes += use.region.size;
        feeds_itself = feeds_itself || (use.read && use.written);
    }
    u64 moved = 0;
    for (const Counts& counts : grid_.execution().counts())
        moved += counts.global_load.bytes + counts.global_store.bytes;
    if (instructions < least_instructions_remembered || bytes > instructions * bytes_for_each_instruction + moved ||
        !sensor_.has_seen_all() || evidence_in(grid_.execution()) != 0 ||
        can_tell_launches_apart(grid_.execution().kernel())) {
        histories_.erase(key_);
        return;
    }
    std::erase_if(histories_, [&](const auto& other) { return !are_live(memory_, other.second.uses); });
    if (histories_.size() == most_histories && !histories_.contains(key_)) histories_.clear();
    const auto [place, is_new] = histories_.try_emplace(key_);
    LaunchHistory& history = place->second;
    history.outcome.reset();
    if (std::exchange(history.uses, uses) != uses) before_.reset();
    // A launch that reads nothing that it writes would now leave all as it is, so a long one need not run twice.
    const bool has_settled = is_new && !feeds_itself && bytes <= instructions / instructions_for_each_byte_at_first;
    if ((before_ && history.launches_to_pass == 0) || has_settled) history.outcome = outcome_of(uses);
    if (history.outcome) history.outcome->note = std::move(note);
}

}  // namespace warpchalk
