#include "sim/analysis/order/stream_order.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "sim/analysis/order/order_findings.hpp"

namespace warpchalk::order {
namespace {

constexpr Role reading{.reads = true};
constexpr Role writing{.writes = true};

Role role_of(const host::Access& access) {
    return {.reads = !access.writes, .writes = access.writes, .flag = access.polls};
}

std::optional<Operation::Kind> kind_of_transfer(const HostEvent& event) {
    const host::Action& action = event.action;
    if (std::holds_alternative<host::Fill>(action)) return Operation::Kind::fill;
    if (std::holds_alternative<host::LibraryCall>(action)) return Operation::Kind::library_call;
    // The runtime tells of a copy between two arrays of the host as of the host's own accesses.
    if (std::holds_alternative<host::Access>(action))
        return event.call.starts_with("cudaMemcpy") ? Operation::Kind::copy : Operation::Kind::host_code;
    if (std::holds_alternative<host::CopyIn>(action) || std::holds_alternative<host::CopyOut>(action) ||
        std::holds_alternative<host::CopyWithin>(action))
        return Operation::Kind::copy;
    return std::nullopt;
}

std::shared_ptr<const Use> use_by(const std::shared_ptr<const Operation>& operation, Role role) {
    const std::vector<SourceLine>& callers = operation->callers;
    return std::make_shared<const Use>(
        Use{operation, role, 0, operation->where(), {callers.begin() + (callers.empty() ? 0 : 1), callers.end()}});
}

// Keeps one for each earlier use: that of the lowest byte.
void add_conflict(std::vector<Conflict>& conflicts, Conflict conflict) {
    const auto same = std::ranges::find(conflicts.rbegin(), conflicts.rend(), conflict.earlier, &Conflict::earlier);
    if (same == conflicts.rend()) {
        conflicts.push_back(std::move(conflict));
    } else if (conflict.address < same->address) {
        *same = std::move(conflict);
    }
}

}  // namespace

StreamOrder::StreamOrder(const GlobalMemory& memory, const Sources& sources, bool finds_races)
    : memory_(memory), sources_(sources), finds_races_(finds_races) {}

Operation StreamOrder::operation_of(const HostEvent& event, Operation::Kind kind) const {
    Operation operation{.kind = kind,
                        .actor = {event.stream, event.thread},
                        .number = operations_ - 1,
                        .issued = timelines_.issued(),
                        .call = event.call,
                        .callers = event.callers};
    if (event.stream != no_stream) {
        const Timelines::Stream& stream = timelines_.streams()[event.stream];
        operation.stamp = {event.stream, stream.time};
        operation.clock = stream.clock;
    }
    return operation;
}

// With what flags have handed over to it, and the waits that it was found to lack.
void StreamOrder::renew_clock(Operation& operation) const {
    operation.clock = timelines_.line_of(operation.actor).clock;
}

// Only non-blocking streams can overlap the legacy stream.
bool StreamOrder::may_overlap(const Operation& operation) const {
    return operation.member ||
           (operation.actor.stream == legacy_stream_id ? legacy_may_overlap_ : operation.actor.stream != no_stream);
}

void StreamOrder::before(const HostEvent& event, Findings& findings) {
    const host::Action& action = event.action;
    timelines_.apply(event);
    if (event.is_operation()) ++operations_;
    if (!finds_races_) return;
    const bool waits = std::holds_alternative<host::Wait>(action);
    if (waits || event.is_operation()) ++changes_;
    if (waits && event.stream == no_stream) pending_.forget_what_is_done();
    if (const auto* load = std::get_if<host::LoadProgram>(&action)) legacy_may_overlap_ |= load->may_make_streams;
    if (const auto* made = std::get_if<host::CreateStream>(&action))
        legacy_may_overlap_ |= made->kind == StreamKind::non_blocking || made->kind == StreamKind::graph_branch;
    if (std::holds_alternative<host::LaunchKernel>(action)) next_launch_ = operation_of(event, Operation::Kind::launch);
    if (const auto* release = std::get_if<host::Free>(&action)) free(event, release->address, findings);
    const std::optional<Operation::Kind> kind = kind_of_transfer(event);
    if (kind && event.is_operation()) touch(operation_of(event, *kind), stretches_of(action), findings);
}

void StreamOrder::on_host(const HostEvent& event, Findings& /*findings*/) {
    const auto* made = std::get_if<host::Allocate>(&event.action);
    if (made == nullptr || !finds_races_) return;
    has_host_memory_ |= is_in_host_reach(memory_.allocations().back());
    if (event.stream == no_stream) return;
    pending_.add_allocation(
        static_cast<u32>(memory_.allocations().size() - 1),
        use_by(std::make_shared<const Operation>(operation_of(event, Operation::Kind::allocation)), {}));
}

std::vector<StreamOrder::Stretch> StreamOrder::stretches_of(const host::Action& action) const {
    const auto copying = [&](Address to, Address from, u64 size, std::span<const std::byte> values) {
        if (const std::optional<Region> source = memory_.region_holding(from, size); source && values.empty())
            values = {memory_.bytes_of(source->id)->data() + (from - source->begin), static_cast<std::size_t>(size)};
        return std::vector<Stretch>{{from, size, reading}, {to, size, writing, values}};
    };
    if (const auto* in = std::get_if<host::CopyIn>(&action))
        return copying(in->to, in->from, in->bytes.view.size(), in->bytes.view);
    if (const auto* copy = std::get_if<host::CopyWithin>(&action)) return copying(copy->to, copy->from, copy->size, {});
    if (const auto* fill = std::get_if<host::Fill>(&action))
        return {{fill->to, fill->size, writing, std::as_bytes(std::span{&fill->value, 1})}};
    if (const auto* out = std::get_if<host::CopyOut>(&action)) return copying(out->to, out->from, out->size, {});
    if (const auto* call = std::get_if<host::LibraryCall>(&action)) return stretches_of_library(*call);
    const auto& access = std::get<host::Access>(action);
    return {{access.address, access.size, role_of(access)}};
}

// The device has yet to refuse a call that makes no sense.
std::vector<StreamOrder::Stretch> StreamOrder::stretches_of_library(const host::LibraryCall& call) const {
    std::vector<Stretch> stretches;
    const auto add = [&](const host::Operand& operand, Role role, std::span<const std::byte> values) {
        if (memory_.region_holding(operand.address, operand.span()))
            stretches.push_back({operand.address, operand.run_bytes, role, values, operand.runs, operand.pitch});
    };
    for (const host::Operand& input : call.inputs) add(input, reading, {});
    for (const auto& [place, bytes] : call.results)
        if (bytes.view.size() == place.bytes()) add(place, writing, bytes.view);
    return stretches;
}

StreamOrder::Stretch StreamOrder::Stretch::run(u64 index) const {
    const auto skipped = static_cast<std::size_t>(values.empty() ? 0 : index * size);
    return {address + index * pitch, size, role, values.subspan(skipped)};
}

std::optional<Address> StreamOrder::first_change(const Stretch& stretch, u32 allocation, const Entry& entry) const {
    const std::byte* before = memory_.bytes_of(allocation)->data();
    const Address base = memory_.allocations()[allocation].address;
    const Address end = stretch.address + stretch.size;
    std::optional<Address> byte = entry.first_within(stretch.address, stretch.size);
    while (byte && before[*byte - base] == stretch.values[(*byte - stretch.address) % stretch.values.size()])
        byte = entry.first_within(*byte + 1, end - *byte - 1);
    return byte;
}

void StreamOrder::check(const Stretch& stretch, u32 allocation, const std::shared_ptr<const Use>& use,
                        std::vector<Conflict>& conflicts) {
    const Operation& operation = *use->operation;
    if (!pending_.may_meet(allocation, operation)) return;
    pending_.visit_unordered(
        allocation, stretch.address, stretch.size, operation, use->role.writes, [&](const Entry& entry, Address at) {
            const Use& earlier = *entry.use;
            const Meeting meeting = meeting_of(earlier, *use);
            if (meeting == Meeting::handover) timelines_.learn(operation.actor, earlier.operation->clock);
            if (meeting != Meeting::race) return;
            const bool overwrites = earlier.role.writes && !earlier.role.reads && !stretch.values.empty();
            if (const std::optional<Address> byte = overwrites ? first_change(stretch, allocation, entry) : at)
                add_conflict(conflicts, {entry.use, use, allocation, *byte, entry.lowest});
        });
}

void StreamOrder::touch(Operation operation, const std::vector<Stretch>& stretches, Findings& findings) {
    const auto shared = std::make_shared<Operation>(std::move(operation));
    std::vector<Conflict> conflicts;
    for (const Stretch& stretch : stretches) {
        const std::optional<Region> region = memory_.region_holding(stretch.address, stretch.size);
        if (!region) continue;
        const std::shared_ptr<const Use> use = use_by(shared, stretch.role);
        for (u64 run = 0; run < stretch.runs; ++run) check(stretch.run(run), region->id, use, conflicts);
        const bool in_reach = is_in_host_reach(memory_.allocations()[region->id]);
        // What a host thread does by itself is over before it issues anything more.
        if (shared->actor.stream == no_stream || (!in_reach && !may_overlap(*shared))) continue;
        // The runs within a page make one entry.
        Entry entry{use};
        const auto hand_over = [&] {
            if (!entry.bytes.empty()) pending_.add(region->id, in_reach, std::exchange(entry, Entry{use}));
        };
        for (u64 run = 0; run < stretch.runs; ++run) {
            for_each_page(stretch.run(run).address, stretch.size, [&](u64 page, u32 begin, u32 end) {
                if (page != entry.page) hand_over();
                entry.page = page;
                entry.bytes.add(begin, end);
            });
        }
        hand_over();
    }
    report(std::move(conflicts), findings);
    renew_clock(*shared);
}

void StreamOrder::free(const HostEvent& event, Address address, Findings& findings) {
    const std::optional<Region> region = memory_.region_near(address);
    if (!region) return;
    const auto operation = std::make_shared<const Operation>(operation_of(event, Operation::Kind::free));
    const std::shared_ptr<const Use> use = use_by(operation, writing);
    std::vector<Conflict> conflicts;
    const auto add = [&](const Entry& entry, Address byte) {
        add_conflict(conflicts, {entry.use, use, region->id, byte, entry.lowest});
    };
    pending_.visit_unordered(region->id, address, 0, *operation, true, add);
    pending_.visit_unordered(region->id, *operation, add);
    pending_.forget(region->id);
    report(std::move(conflicts), findings);
}

const StreamOrder::KernelFacts& StreamOrder::facts_of(const Kernel& kernel) {
    const auto [place, is_new] = facts_.try_emplace(&kernel);
    const auto publishes = [](const OpInfo& info) {
        return info.kind == OpKind::fence || info.semantics.ordering >= Ordering::release;
    };
    if (is_new)
        place->second = {std::ranges::any_of(kernel.info, publishes),
                         std::ranges::any_of(kernel.info, calls_device_runtime)};
    return place->second;
}

Operation StreamOrder::child_of(const Launch& launch) {
    Operation child = *parents_.at(*launch.parent);
    child.member = families_.add_child(*child.member, launch.order);
    child.callers = {launch.where};
    return child;
}

Observer* StreamOrder::begin_launch(const Launch& launch) {
    if (!finds_races_ || (launch.parent && !parents_.contains(*launch.parent))) return nullptr;
    const KernelFacts& facts = facts_of(*launch.kernel);
    Operation operation = launch.parent ? child_of(launch) : std::move(*next_launch_);
    if (!launch.parent && facts.has_children) operation.member = families_.add_root();
    const bool overlaps = may_overlap(operation);
    if (operation.actor.stream == no_stream || (!overlaps && !has_host_memory_)) return nullptr;
    operation.launch = std::make_shared<const Launch>(launch);
    operation.publishes = facts.publishes;
    auto watcher = std::make_unique<LaunchWatcher>(LaunchWatcher::Surroundings{memory_, timelines_, pending_},
                                                   std::make_shared<const Operation>(std::move(operation)), overlaps);
    return (watched_[launch.index].watcher = std::move(watcher)).get();
}

void StreamOrder::set_aside(const Launch& launch) {
    const auto found = watched_.find(launch.index);
    if (found == watched_.end()) return;
    auto& [watcher, conflicts] = found->second;
    ++changes_;
    Operation operation = *watcher->operation();
    operation.has_waited = true;
    renew_clock(operation);
    std::ranges::move(watcher->hand_over(std::make_shared<const Operation>(operation)), std::back_inserter(conflicts));
    // Whoever it has handed over to comes after only what it has done so far.
    operation.stamp = timelines_.issue(operation.actor);
    watcher->go_on_as(std::make_shared<const Operation>(std::move(operation)));
}

void StreamOrder::end_launch(const Launch& launch, const LaunchReport& /*counts*/, Findings& findings) {
    const auto ended = watched_.extract(launch.index);
    if (!ended) return;
    auto& [watcher, conflicts] = ended.mapped();
    ++changes_;
    const auto operation = std::make_shared<Operation>(*watcher->operation());
    if (facts_of(*launch.kernel).has_children) parents_[launch.index] = operation;
    std::ranges::move(watcher->hand_over(operation), std::back_inserter(conflicts));
    report(std::move(conflicts), findings);
    renew_clock(*operation);
}

void StreamOrder::on_child_copy(const HostEvent& event, const Launch& request, Findings& findings) {
    const std::optional<Operation::Kind> kind = kind_of_transfer(event);
    if (!kind || !parents_.contains(*request.parent)) return;
    Operation copy = child_of(request);
    copy.kind = *kind;
    copy.call = event.call;
    copy.launch = nullptr;
    std::vector<Stretch> stretches = stretches_of(event.action);
    // It has taken effect, so what it replaced is not known.
    for (Stretch& stretch : stretches) stretch.values = {};
    touch(std::move(copy), stretches, findings);
}

// One missing wait is one finding: once it is reported, all goes on as if the wait were there.
void StreamOrder::report(std::vector<Conflict> conflicts, Findings& findings) {
    const auto showing_order = [](const Conflict& conflict) {
        const Use& earlier = *conflict.earlier;
        const Use& later = *conflict.later;
        return std::tuple{~earlier.operation->issued,
                          ~earlier.operation->member.value_or(0),
                          earlier.role.writes && later.role.writes,
                          later.where,
                          earlier.where,
                          conflict.address,
                          earlier.role,
                          earlier.children};
    };
    std::ranges::stable_sort(conflicts, {}, showing_order);
    Clock made_good;
    bool relatives_reported = false;
    for (const Conflict& conflict : conflicts) {
        const Operation& earlier = *conflict.earlier->operation;
        const Operation& later = *conflict.later->operation;
        const bool related = pending_.are_related(earlier, later);
        if (related ? relatives_reported : made_good.covers(earlier.stamp)) continue;
        const OrderEvidence evidence{conflict, related, timelines_, families_, memory_, sources_};
        Finding finding = bare_finding(evidence);
        const auto silences = [&](const RelatedLine& line) { return findings.is_silenced(finding.kind, line.where); };
        if (findings.is_silenced(finding.kind, finding.where) || std::ranges::any_of(finding.related, silences))
            continue;
        if (findings.needs_words(finding)) add_words(finding, evidence);
        findings.add(std::move(finding));
        relatives_reported = relatives_reported || related;
        if (related) continue;
        made_good.join(earlier.clock);
        timelines_.learn(later.actor, earlier.clock);
    }
}

bool StreamOrder::has_waited_for(u32 event, u32 thread) const {
    const auto marked = timelines_.events().find(event);
    return marked == timelines_.events().end() || timelines_.knows({.thread = thread}, marked->second.clock);
}

std::vector<PendingBytes> StreamOrder::pending_for_host(Actor actor) const {
    std::vector<PendingBytes> pages;
    for (const u32 allocation : pending_.allocations_in_host_reach())
        pending_.visit_unordered(allocation, {.actor = actor}, [&](const Entry& entry, Address /*byte*/) {
            pages.push_back({entry.page * page_size, page_size, entry.use->role.writes});
        });
    std::ranges::sort(pages, {}, [](const PendingBytes& page) { return std::pair{page.address, !page.written}; });
    std::vector<PendingBytes> runs;
    for (const PendingBytes& page : pages) {
        const Address end = runs.empty() ? 0 : runs.back().address + runs.back().size;
        if (page.address < end) continue;
        if (!runs.empty() && page.address == end && page.written == runs.back().written) {
            runs.back().size += page.size;
        } else {
            runs.push_back(page);
        }
    }
    return runs;
}

bool StreamOrder::concerns(const host::Access& access, Actor actor) const {
    const std::optional<Region> region = memory_.region_holding(access.address, access.size);
    if (!region) return false;
    const Operation operation{.kind = Operation::Kind::host_code, .actor = actor};
    // It owns nothing, since this is asked for each of the host's accesses.
    const Use use{{std::shared_ptr<void>(), &operation}, role_of(access)};
    bool matters = false;
    pending_.visit_unordered(
        region->id, access.address, access.size, operation, access.writes,
        [&](const Entry& entry, Address) { matters = matters || meeting_of(*entry.use, use) != Meeting::harmless; });
    return matters;
}

}  // namespace warpchalk::order
