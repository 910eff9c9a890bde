// Arrays carved from dynamic shared memory overlap where a write through one destroys a value that is later read
// through another. Reuse after the last read is no such case. Nor are two views of one array, which show themselves by
// passing values to each other, and by the room that the launch gives them.
#include <fmt/format.h>

#include <algorithm>

#include "sim/analysis/carving/access_names.hpp"
#include "sim/analysis/common/analysis.hpp"
#include "sim/analysis/common/occurrence.hpp"
#include "sim/explain/inspector.hpp"

namespace warpchalk {
namespace carving {
namespace {

// Each has a bit in a byte's history.
constexpr u32 most_arrays = 64;
// What aligning the next array may add.
constexpr u64 padding_bytes = 16;

struct ByteHistory {
    static constexpr u32 nobody = ~u32{0};

    u64 writers = 0;
    u64 fillers = 0;  // Those whose latest write gave many elements one value.
    u32 owner = nobody;
    u32 site = 0;  // This and the next two are of the owner's write.
    u32 thread = 0;
    u64 instruction = 0;
};

struct ArrayUse {
    Address first = ~Address{0};
    Address end = 0;
    bool reads_its_own = false;
};

// One array read what another had written over its own value.
struct Clash {
    u32 victim = 0;
    u32 intruder = 0;
    Address address = 0;
    Occurrence write;
    Occurrence read;
    ThreadSet writers;
    bool lost_data = false;  // More than a fill, which a view may well write over.
};

class OverlapWatcher final : public Observer {
public:
    OverlapWatcher(const Launch& launch, inspect::KernelSource& source)
        : Observer(accesses | blocks), launch_(launch), carving_(source.source(), launch), names_(source) {
        uses_.resize(arrays().size());
    }

    bool has_work() const { return arrays().size() > 1 && arrays().size() <= most_arrays; }

    bool wants(const Region& region, AccessKind /*kind*/) const override {
        return region.space == Space::shared && region.id == arrays()[0].array.id;
    }

    void on_block_start(const BlockEvent& block) override {
        histories_.resize(std::max<std::size_t>(histories_.size(), block.place + 1));
        histories_[block.place].clear();
    }

    void on_access(const WarpView& warp, const WarpAccess& access) override {
        if (!wants(access.region, access.kind)) return;
        const Address end = access.lowest_address() + access.span;
        end_ = std::max(end_, end);
        std::vector<ByteHistory>& bytes = histories_[warp.place()];
        bytes.resize(std::max(bytes.size(), static_cast<std::size_t>(end - access.region.begin)));
        const std::optional<u32> array = names_.array_of(warp, access, carving_);
        if (array) {
            uses_[*array].first = std::min(uses_[*array].first, access.lowest_address());
            uses_[*array].end = std::max(uses_[*array].end, end);
        }
        if (array && access.kind != AccessKind::store) read(warp, access, *array);
        if (access.kind != AccessKind::load) write(warp, access, array);
    }

    // Unless it saw the `whole` launch, it does not say how many threads do the same.
    void report(Findings& findings, bool whole) const {
        // One wrong place may shift several arrays.
        std::set<u32> told;
        for (const Clash& clash : clashes_) {
            if (told.contains(clash.victim) || told.contains(clash.intruder) || !are_meant_apart(clash)) continue;
            told.insert({clash.victim, clash.intruder});
            findings.add(finding_for(clash, whole), {FindingKind::race, FindingKind::uninitialized,
                                                     FindingKind::arithmetic, FindingKind::assertion});
        }
    }

private:
    const std::vector<inspect::CarvedArray>& arrays() const { return carving_.arrays(); }

    std::span<ByteHistory> history_of(const WarpView& warp, const WarpAccess& access, u32 lane) {
        return std::span(histories_[warp.place()])
            .subspan(static_cast<std::size_t>(access.address(lane) - access.region.begin), access.width);
    }

    void read(const WarpView& warp, const WarpAccess& access, u32 array) {
        for (const u32 lane : Lanes{access.lanes}) {
            Address address = access.address(lane);
            for (const ByteHistory& byte : history_of(warp, access, lane)) {
                if (byte.owner == array) {
                    uses_[array].reads_its_own = true;
                } else if (byte.owner != ByteHistory::nobody && !has_lane(byte.writers, array)) {
                    views_.insert(std::minmax(array, byte.owner));
                } else if (byte.owner != ByteHistory::nobody) {
                    note_clash(warp, lane, array, address, byte);
                    break;
                }
                ++address;
            }
        }
    }

    void note_clash(const WarpView& warp, u32 lane, u32 victim, Address address, const ByteHistory& byte) {
        const u32 warp_size = launch_.machine().warp_size;
        auto clash = std::ranges::find_if(
            clashes_, [&](const Clash& known) { return known.victim == victim && known.intruder == byte.owner; });
        if (clash == clashes_.end()) {
            Occurrence write = sites_[byte.site];
            write.thread = {warp.block(), byte.thread};
            write.step = {launch_.index, warp.block(), byte.thread / warp_size, byte.instruction};
            clash = clashes_.insert(clash, {victim, byte.owner, address, std::move(write), Occurrence::at(warp, lane)});
        }
        clash->writers.add(warp.block(), byte.thread / warp_size, lane_bit(byte.thread % warp_size));
        clash->lost_data = clash->lost_data || !has_lane(byte.fillers, victim);
    }

    static std::span<const std::byte> stored_by(const WarpAccess& access, u32 lane) {
        return {access.values + lane * access.width, access.width};
    }

    static bool is_fill(const WarpAccess& access) {
        if (access.values == nullptr) return false;
        const std::span<const std::byte> first = stored_by(access, lowest_lane(access.lanes));
        for (const u32 lane : Lanes{access.lanes})
            if (!std::ranges::equal(first, stored_by(access, lane))) return false;
        return lane_count(access.lanes) > 1 || inspect::bits_of(first) == 0;
    }

    static bool changes_nothing(const WarpView& warp, const WarpAccess& access, u32 lane) {
        std::vector<std::byte> held(access.width);
        return access.values != nullptr && warp.read(lane, access.address(lane), held) &&
               std::ranges::equal(held, stored_by(access, lane));
    }

    void write(const WarpView& warp, const WarpAccess& access, std::optional<u32> array) {
        const auto [site, added] = site_numbers_.try_emplace({warp.pc(), warp.user_pc()}, sites_.size());
        if (added) sites_.push_back(Occurrence::at(warp, 0));
        const u64 bit = array ? lane_bit(*array) : 0;
        const u64 fills = is_fill(access) ? bit : 0;
        const u64 instruction = warp.step().instruction;
        for (const u32 lane : Lanes{access.lanes}) {
            const std::span<ByteHistory> bytes = history_of(warp, access, lane);
            const bool takes_over = bytes[0].owner != ByteHistory::nobody && bytes[0].owner != array;
            const bool harmless = !array || (takes_over && changes_nothing(warp, access, lane));
            const u32 thread = warp.thread(lane).thread;
            for (ByteHistory& byte : bytes)
                byte = {array ? byte.writers | bit : 0,
                        (byte.fillers & ~bit) | fills,
                        harmless ? ByteHistory::nobody : *array,
                        static_cast<u32>(site->second),
                        thread,
                        instruction};
        }
    }

    bool are_meant_apart(const Clash& clash) const {
        const inspect::CarvedArray& victim = arrays()[clash.victim];
        const inspect::CarvedArray& intruder = arrays()[clash.intruder];
        const ArrayUse& a = uses_[clash.victim];
        const ArrayUse& b = uses_[clash.intruder];
        const bool derived =
            carving_.is_made_from(clash.victim, clash.intruder) || carving_.is_made_from(clash.intruder, clash.victim);
        if (views_.contains(std::minmax(clash.victim, clash.intruder)) || !b.reads_its_own ||
            (derived && victim.array.begin == intruder.array.begin))
            return false;
        const Region region = launch_.shared_region(victim.array.id);
        const u64 common = std::min(a.end, b.end) - std::max(a.first, b.first);
        const u64 spare = region.begin + region.size - end_;
        const u64 larger = std::max(a.end - a.first, b.end - b.first);
        const bool nested = common == std::min(a.end - a.first, b.end - b.first);
        const bool one_is_flat = larger + padding_bytes > region.size;
        const bool both_extern = !victim.parent && !intruder.parent;
        // The launch made room for them to lie apart, and just that room is never used.
        if (spare >= common && spare < common + padding_bytes) return true;
        if (!clash.lost_data) return both_extern && !one_is_flat;
        const bool same_type = victim.array.element.name == intruder.array.element.name;
        return !nested || spare >= common || (!derived && (both_extern || !one_is_flat || !same_type));
    }

    Finding finding_for(const Clash& clash, bool whole) const {
        const auto element = [&](u32 array) { return inspect::element_name(arrays()[array].array, clash.address, 1); };
        const u32 warp_size = launch_.machine().warp_size;
        ThreadSet one_writer;
        one_writer.add(clash.write.thread.block, clash.write.step.warp,
                       lane_bit(clash.write.thread.thread % warp_size));
        Finding finding =
            finding_about(FindingKind::out_of_bounds, launch_, clash.write, whole ? clash.writers : one_writer,
                          fmt::format("writes {}, and so destroys {}: `{}` overlaps `{}` in dynamic shared memory.",
                                      element(clash.intruder), element(clash.victim),
                                      arrays()[clash.intruder].array.name, arrays()[clash.victim].array.name));
        finding.related.push_back(
            {clash.read.where,
             fmt::format("{} then reads {}, and gets what was written to {}.", thread_text(launch_, clash.read.thread),
                         element(clash.victim), element(clash.intruder)),
             clash.read.step, clash.read.thread, clash.read.callers});
        const auto [lower, upper] = std::minmax({clash.victim, clash.intruder}, [&](u32 a, u32 b) {
            return std::pair(arrays()[a].array.begin, a) < std::pair(arrays()[b].array.begin, b);
        });
        add_cure(lower, arrays()[upper], finding);
        return finding;
    }

    void add_cure(u32 lower, const inspect::CarvedArray& upper, Finding& finding) const {
        const inspect::Array& first = arrays()[lower].array;
        const inspect::Array& second = upper.array;
        const s64 count = inspect::element_index(first, uses_[lower].end - 1, 1) + 1;
        const std::string start =
            first.extents.empty() ? first.name : "&" + inspect::element_name(first, first.begin, 1);
        std::string after = fmt::format("{} + {}", start, count);
        if (first.element.name != second.element.name && !second.element.name.empty())
            after = fmt::format("({}*)({})", second.element.name, after);
        if (!upper.parent) {
            finding.related.push_back(
                {second.declared_at, fmt::format("`{}` begins at the same address as `{}`.", second.name, first.name)});
            finding.advice = fmt::format(
                "All `extern __shared__` arrays are one and the same memory. Declare just one, make `{}` a pointer to "
                "where `{}` ends, which is `{}` in this launch, and launch with the sum of their sizes.",
                second.name, first.name, after);
            return;
        }
        finding.related.push_back(
            {second.declared_at, fmt::format("`{}` is placed at `{}`, which is {}.", second.name, upper.place,
                                             inspect::element_name(first, second.begin, 1))});
        finding.advice = fmt::format(
            "The kernel uses {} of `{}`, so `{}` must not begin before `{}`. A pointer moves by elements of its own "
            "type, and each array needs all of its own length.",
            counted(static_cast<u64>(count), "element"), first.name, second.name, after);
    }

    const Launch& launch_;
    inspect::Carving carving_;
    AccessNames names_;
    std::vector<ArrayUse> uses_;
    Address end_ = 0;                                  // Of all that was touched.
    std::vector<std::vector<ByteHistory>> histories_;  // By place.
    std::map<std::pair<Pc, Pc>, std::size_t> site_numbers_;
    std::vector<Occurrence> sites_;
    std::set<std::pair<u32, u32>> views_;  // One read what only the other had written.
    std::vector<Clash> clashes_;
};

class Overlaps final : public Analysis {
public:
    Observer* begin_launch(const Launch& launch) override {
        watcher_.reset();
        if (launch.dynamic_shared_bytes == 0) return nullptr;
        return watcher_.emplace(launch, inspector_.source_of(*launch.kernel)).has_work() ? &*watcher_ : nullptr;
    }

    void end_launch(const Launch& /*launch*/, const LaunchReport& counts, Findings& findings) override {
        if (watcher_) watcher_->report(findings, counts.finished);
    }

private:
    inspect::Inspector inspector_;
    std::optional<OverlapWatcher> watcher_;
};

}  // namespace
}  // namespace carving

std::unique_ptr<Analysis> make_carved_overlaps(const GlobalMemory& /*memory*/) {
    return std::make_unique<carving::Overlaps>();
}

}  // namespace warpchalk
