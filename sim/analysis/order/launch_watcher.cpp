#include "sim/analysis/order/launch_watcher.hpp"

#include <cstring>

namespace warpchalk::order {
namespace {

// A larger grid may follow traces, whose loads come without their threads. So that findings do not depend on that, it
// remembers only the readers of its first block.
constexpr u64 most_blocks_with_known_readers = 64;

Role role_of(const WarpAccess& access) {
    const Semantics& semantics = access.semantics;
    const bool updates = access.kind == AccessKind::atomic;
    const bool atomic = (updates || semantics.ordering >= Ordering::relaxed) && semantics.scope != Scope::block;
    return {.reads = access.kind != AccessKind::store,
            .writes = access.kind != AccessKind::load,
            .atomic = atomic,
            .flag = semantics.ordering == Ordering::volatile_ || (atomic && (!updates || semantics.reaches_host))};
}

Toucher toucher_of(const WarpView& warp, const WarpAccess& access, u32 lane) {
    return {access.address(lane), access.width, warp.thread(lane).thread, warp.step()};
}

[[gnu::noinline]] Toucher toucher_at(const WarpView& warp, const WarpAccess& access, Address byte) {
    for (const u32 lane : Lanes{access.lanes})
        if (byte - access.address(lane) < access.width) return toucher_of(warp, access, lane);
    return {};
}

}  // namespace

bool calls_device_runtime(const OpInfo& info) {
    return info.instruction != nullptr &&
           std::ranges::any_of(info.instruction->operands,
                               [](const ptx::Operand& operand) { return operand.name.starts_with("__cudaCDP2"); });
}

LaunchWatcher::LaunchWatcher(const Surroundings& surroundings, std::shared_ptr<const Operation> operation,
                             bool overlaps, LaunchWatcher* whole)
    : Observer(accesses),
      surroundings_(surroundings),
      operation_(std::move(operation)),
      overlaps_(overlaps),
      whole_(whole),
      latest_sites_(operation_->launch->kernel->ops.size()) {}

bool LaunchWatcher::wants(const Region& region, AccessKind /*kind*/) const {
    return (region.space == Space::global || region.space == Space::constant) &&
           (overlaps_ || is_in_host_reach(surroundings_.memory.allocations()[region.id]));
}

LaunchWatcher::Site& LaunchWatcher::site_of(const WarpView& warp, const WarpAccess& access) {
    Site* site = latest_sites_[warp.pc()];
    const bool same = site != nullptr && site->allocation == access.region.id && site->kind == access.kind &&
                      (!operation_->member || site->use->children == warp.children());
    return same ? *site : find_site(warp, access);
}

[[gnu::noinline]] LaunchWatcher::Site& LaunchWatcher::find_site(const WarpView& warp, const WarpAccess& access) {
    const Role role = role_of(access);
    const Pc user_pc = warp.user_pc();
    const u32 line = warp.kernel().info[user_pc].line_id;
    Site& site = sites_[{warp.children(), line, access.region.id, role}];
    if (!site.use) {
        Occurrence first = Occurrence::at(warp, lowest_lane(access.lanes));
        site.use = std::make_shared<Use>(
            Use{operation_, role, warp.children(), std::move(first.where), std::move(first.callers)});
        site.first = first.step;
        site.allocation = access.region.id;
        site.kind = access.kind;
        site.may_meet = surroundings_.pending.may_meet(site.allocation, *operation_);
    }
    // In a library's function, the line is that of whichever call it is in.
    if (user_pc == warp.pc()) latest_sites_[user_pc] = &site;
    return site;
}

LaunchWatcher::Touched& LaunchWatcher::touched_in(Site& site, u64 page) {
    auto& [known, touched] = site.recent[page % site.recent.size()];
    if (known != page || touched == nullptr) {
        known = page;
        touched = &site.pages[page];
    }
    return *touched;
}

void LaunchWatcher::on_deferred(const WarpView& warp, const WarpAccess& access, const std::byte* replaced) {
    if (!wants(access.region, access.kind)) return;
    Site& site = site_of(warp, access);
    access.for_each_stretch([&](u64 offset, u64 size) {
        const Address address = access.region.begin + offset;
        for_each_page(address, size, [&](u64 page, u32 begin, u32 end) {
            Touched& touched = touched_in(site, page);
            if (begin < touched.bytes.lowest() && (access.kind != AccessKind::load || warp.block() == 0 ||
                                                   warp.launch().grid.count() <= most_blocks_with_known_readers))
                touched.lowest = toucher_at(warp, access, page * page_size + begin);
            touched.bytes.add(begin, end);
        });
    });
    if (!site.may_meet) return;
    // Gaps between the lanes are looked at only where another operation has bytes near.
    const auto visit = [&](const Entry& entry, Address /*byte*/) { meet(site, entry, warp, access, replaced); };
    if (access.span <= page_size)
        return surroundings_.pending.visit_unordered(site.allocation, access.lowest_address(), access.span, *operation_,
                                                     site.use->role.writes, visit);
    access.for_each_stretch([&](u64 offset, u64 size) {
        surroundings_.pending.visit_unordered(site.allocation, access.region.begin + offset, size, *operation_,
                                              site.use->role.writes, visit);
    });
}

bool LaunchWatcher::can_join(const JoinedLoads& loads, u64 shift) const {
    const Pending& pending = surroundings_.pending;
    if (!pending.may_meet(loads.region.id, *operation_)) return true;
    bool harmless = true;
    for (const auto& [address, size] : loads.stretches)
        pending.visit_unordered(loads.region.id, address + shift, size, *operation_, false,
                                [&](const Entry& entry, Address) {
                                    harmless = harmless && entry.use->role.reads && !entry.use->role.writes;
                                });
    return harmless;
}

void LaunchWatcher::on_joined(const WarpView& warp, const JoinedLoads& loads, u64 shift) {
    Site& site = site_of(warp, {.lanes = 1, .region = loads.region});
    for (const auto& [address, size] : loads.stretches)
        for_each_page(address + shift, size,
                      [&](u64 page, u32 begin, u32 end) { touched_in(site, page).bytes.add(begin, end); });
}

void LaunchWatcher::on_uncounted(const WarpView& warp, const UncountedAccess& access) {
    // A thread's cudaMemcpyAsync is an operation of its own, when its turn comes.
    if (operation_->member && calls_device_runtime(warp.kernel().info[warp.pc()])) return;
    const std::optional<Region> region = surroundings_.memory.region_holding(access.address, access.bytes);
    if (!region) return;
    static constexpr std::array<s64, max_lanes> no_offsets{};
    on_access(warp, {.kind = access.kind,
                     .width = static_cast<u32>(access.bytes),
                     .lanes = lane_bit(access.lane),
                     .region = *region,
                     .first = access.address,
                     .offsets = no_offsets.data(),
                     .span = access.bytes,
                     .dense = true});
}

bool LaunchWatcher::changes_nothing(const WarpAccess& access, u32 lane, const std::byte* replaced) const {
    if (access.kind != AccessKind::store || access.values == nullptr) return false;
    const std::byte* before = replaced != nullptr ? replaced + lane * access.width
                                                  : surroundings_.memory.bytes_of(access.region.id)->data() +
                                                        (access.address(lane) - access.region.begin);
    return std::memcmp(before, access.values + lane * access.width, access.width) == 0;
}

void LaunchWatcher::meet(Site& site, const Entry& entry, const WarpView& warp, const WarpAccess& access,
                         const std::byte* replaced) {
    const Use& earlier = *entry.use;
    const Meeting meeting = meeting_of(earlier, *site.use);
    const bool related = surroundings_.pending.are_related(*earlier.operation, *operation_);
    if (meeting == Meeting::harmless || (related && follows_relatives_)) return;
    const bool overwrites = earlier.role.writes && !earlier.role.reads;
    for (const u32 lane : Lanes{access.lanes}) {
        const std::optional<Address> byte = entry.first_within(access.address(lane), access.width);
        if (!byte || (meeting == Meeting::race && overwrites && changes_nothing(access, lane, replaced))) continue;
        ++evidence_;
        if (meeting == Meeting::handover) {
            follows_relatives_ = follows_relatives_ || related;
            // A fork's evidence has the blocks run again, in order.
            if (whole_ == nullptr) surroundings_.timelines.learn(operation_->actor, earlier.operation->clock);
            return;
        }
        Conflict& conflict = site.conflicts[&earlier];
        if (!conflict.earlier)
            conflict = {entry.use, site.use, site.allocation, *byte, entry.lowest, toucher_of(warp, access, lane)};
        conflict.later_threads.add(warp, lane_bit(lane));
    }
}

std::unique_ptr<Observer> LaunchWatcher::fork() {
    return std::make_unique<LaunchWatcher>(surroundings_, operation_, overlaps_, this);
}

// Of two accesses that are equally good to show, the one that a single core would have met first stays.
void LaunchWatcher::commit() {
    for (auto& [key, site] : sites_) {
        const auto [place, is_new] = whole_->sites_.try_emplace(key, std::move(site));
        if (is_new) continue;
        Site& kept = place->second;
        if (site.first.block < kept.first.block) {  // NOLINT(bugprone-use-after-move): it moves only if it is new.
            *kept.use = *site.use;
            kept.first = site.first;
        }
        for (const auto& [page, touched] : site.pages) {
            Touched& sum = kept.pages[page];
            if (touched.lowest.width != 0 && std::pair{touched.bytes.lowest(), touched.lowest.step.block} <
                                                 std::pair{sum.bytes.lowest(), sum.lowest.step.block})
                sum.lowest = touched.lowest;
            sum.bytes.add(touched.bytes);
        }
    }
}

std::map<LaunchWatcher::SiteKey, LaunchWatcher::Site> LaunchWatcher::copy_of(
    const std::map<SiteKey, Site>& sites) const {
    std::map<SiteKey, Site> copies;
    for (const auto& [key, site] : sites) {
        Site& copy = copies[key] = {std::make_shared<Use>(*site.use), site.first, site.allocation, site.kind};
        copy.use->operation = operation_;
        for (const auto& [page, touched] : site.pages) {
            Touched& same = copy.pages[page];
            same.bytes.add(touched.bytes);
            same.lowest = touched.lowest;
            same.lowest.step.launch = operation_->launch->index;
        }
    }
    return copies;
}

std::any LaunchWatcher::remember() const {
    return Remembered{overlaps_, std::make_shared<const std::map<SiteKey, Site>>(copy_of(sites_))};
}

bool LaunchWatcher::can_repeat(const std::any& memory, std::span<const Region> touched) const {
    const auto* earlier = std::any_cast<Remembered>(&memory);
    const auto may_meet = [&](const Region& region) { return surroundings_.pending.may_meet(region.id, *operation_); };
    return earlier != nullptr && earlier->overlaps == overlaps_ && std::ranges::none_of(touched, may_meet);
}

void LaunchWatcher::repeat(const std::any& memory) {
    sites_ = copy_of(*std::any_cast<const Remembered&>(memory).sites);
}

std::vector<Conflict> LaunchWatcher::hand_over(const std::shared_ptr<const Operation>& so_far) {
    std::vector<Conflict> conflicts;
    for (auto& [key, site] : sites_) {
        site.use->operation = so_far;
        for (auto& [use, conflict] : site.conflicts) conflicts.push_back(std::move(conflict));
        const Allocation& allocation = surroundings_.memory.allocations()[site.allocation];
        if (allocation.freed) continue;
        for (auto& [page, touched] : site.pages)
            surroundings_.pending.add(site.allocation, is_in_host_reach(allocation),
                                      {site.use, page, std::move(touched.bytes), touched.lowest});
    }
    sites_.clear();
    std::ranges::fill(latest_sites_, nullptr);
    return conflicts;
}

}  // namespace warpchalk::order
