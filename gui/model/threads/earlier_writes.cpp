#include "gui/model/threads/access_log.hpp"

#include <algorithm>
#include <map>

#include "sim/machine/observer.hpp"

namespace warpchalk::gui {
namespace {

// In warp instructions.
constexpr u64 longest_earlier_run = 300'000;

struct KnownEarlierWrites {
    u32 launch = 0;
    std::map<u32, EarlierWrites> by_array;
};

class EarlierStores final : public Observer {
public:
    explicit EarlierStores(u32 array) : Observer(accesses), array_(array) {}

    void on_access(const WarpView& /*warp*/, const WarpAccess& access) override {
        if (access.kind == AccessKind::load || access.region.space != Space::global || access.region.id != array_)
            return;
        for (const u32 lane : Lanes{access.lanes})
            add(stores_, access.address(lane), access.address(lane) + access.width);
    }

    std::vector<std::pair<Address, Address>> merged() && {
        std::ranges::sort(stores_);
        std::vector<std::pair<Address, Address>> apart;
        for (const auto& [from, to] : stores_) add(apart, from, to);
        return apart;
    }

private:
    static void add(std::vector<std::pair<Address, Address>>& ranges, Address from, Address to) {
        if (!ranges.empty() && from >= ranges.back().first && from <= ranges.back().second) {
            ranges.back().second = std::max(ranges.back().second, to);
        } else {
            ranges.emplace_back(from, to);
        }
    }

    u32 array_;
    std::vector<std::pair<Address, Address>> stores_;
};

bool host_wrote(const Replay& replay, u32 launch, const inspect::Array& array) {
    // A kernel's own `malloc` may still lie ahead.
    const std::vector<Allocation>& allocations = replay.allocations();
    if (array.id >= allocations.size() || allocations[array.id].kind != AllocationKind::device) return true;
    const auto fills = [&](const auto* copy) { return copy != nullptr && copy->to - array.begin < array.bytes; };
    const auto before = std::span(replay.recording().events).first(replay.launches()[launch].event);
    return std::ranges::any_of(before, [&](const HostEvent& event) {
        if (const auto* call = std::get_if<host::LibraryCall>(&event.action))
            return std::ranges::any_of(call->results, [&](const host::LibraryCall::Result& result) {
                return result.place.address - array.begin < array.bytes;
            });
        return fills(std::get_if<host::CopyIn>(&event.action)) || fills(std::get_if<host::Fill>(&event.action)) ||
               fills(std::get_if<host::CopyWithin>(&event.action));
    });
}

}  // namespace

bool EarlierWrites::kernel_wrote(Address address) const {
    const auto after = std::ranges::upper_bound(by_kernels, address, {}, &std::pair<Address, Address>::first);
    return after != by_kernels.begin() && address < std::prev(after)->second;
}

const EarlierWrites& earlier_writes(Run& run, u32 launch, const inspect::Array& array) {
    KnownEarlierWrites& known = run.cache<KnownEarlierWrites>();
    if (known.launch != launch) known = {launch, {}};
    if (const auto found = known.by_array.find(array.id); found != known.by_array.end()) return found->second;

    const Position begin = run.replay.launches()[launch].steps.begin;
    EarlierWrites writes{.known = begin <= longest_earlier_run, .by_host = host_wrote(run.replay, launch, array)};
    if (writes.known) {
        EarlierStores stores(array.id);
        run.replay.watch({0, begin}, stores);
        writes.by_kernels = std::move(stores).merged();
    }
    return known.by_array[array.id] = std::move(writes);
}

}  // namespace warpchalk::gui
