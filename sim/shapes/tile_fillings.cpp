#include "sim/shapes/tile_fillings.hpp"

#include <set>

#include "sim/analysis/flow/taint_tracker.hpp"
#include "sim/shapes/footprint_notes.hpp"

namespace warpchalk::shapes {
namespace {

// Following a value takes ten times as long as executing.
constexpr u64 most_followed_steps = 300'000;
// A TaintTracker forgets no load while it holds any value, and has room for only so many of each warp.
constexpr u32 most_held_loads = 1000;

class FillingWatcher final : public TaintTracker {
public:
    FillingWatcher(inspect::Inspector& inspector, u32 launch, u64 block, Position start)
        : TaintTracker(accesses | synchronisation),
          inspector_(inspector),
          outputs_(inspector),
          launch_(launch),
          block_(block),
          position_(start) {
        follow(true);
    }

    bool is_tired() const { return followed_steps_ >= most_followed_steps || is_full_; }

    void on_access(const WarpView& warp, const WarpAccess& access) override {
        if (!is_ours(warp)) return;
        const Space space = access.region.space;
        const bool loads = access.kind == AccessKind::load;
        if (loads && (space == Space::global || space == Space::constant)) note_load(warp, access);
        if (!loads && space == Space::global) outputs_.add(warp, access);
        if (space != Space::shared) return;
        if (loads) {
            TileState& tile = tiles_[inspector_.array(warp, access.region, access.first).begin];
            reading_warps_.insert(warp.warp());
            tile.is_used = tile.is_used || tile.past_barrier.contains(warp.warp());
        }
        if (access.kind != AccessKind::store) return;
        for (const u32 lane : Lanes{access.lanes}) {
            const Address address = access.address(lane);
            stores_.push_back({&inspector_.array(warp, access.region, address), address, access.width, lane});
        }
        if (warp.kernel().info[warp.pc()].operation == Operation::copy_memory) finish_stores();
    }

    // A store's address is used before its value, so the value has the last word.
    void on_use(const WarpView& warp, const TaintedUse& use) override {
        // A result that has a loaded value among its inputs is not that value, converted or scaled.
        if (stores_.empty() || (!use.only_copy && reading_warps_.contains(warp.warp()))) return;
        const auto& [array, width] = loads_[use.source.subject];
        arriving_[use.lane] = {array, use.source.origin[use.lane], width, use.only_copy};
    }

    void on_executed(const WarpView& warp, const Executed& executed) override {
        if (is_ours(warp)) {
            follow(holds_values_);
            TaintTracker::on_executed(warp, executed);
            holds_values_ = following();
            followed_steps_ += holds_values_ ? 1 : 0;
            if (!holds_values_) held_loads_.clear();
            follow(true);
            if (!stores_.empty()) finish_stores();
            if (warp.kernel().info[warp.pc()].kind == OpKind::barrier) {
                for (auto& [begin, tile] : tiles_) tile.past_barrier.insert(warp.warp());
                reading_warps_.erase(warp.warp());
            }
        }
        if (!is_full_) ++position_;
    }

    BlockFillings take() {
        BlockFillings found{.known_until = position_, .outputs = outputs_.take()};
        for (OpenFilling& open : fillings_) {
            // A sum of many elements is no copy of the first of them.
            const Traffic& traffic = traffic_[open.filling.array];
            if (open.is_computed && traffic.loaded > traffic.stored) continue;
            open.filling.loaded = ElementSet(std::move(open.loaded));
            found.fillings.push_back(std::move(open.filling));
        }
        for (auto& [begin, tile] : tiles_) {
            std::vector<ElementSet::Run> runs;
            runs.reserve(tile.made_up.size());
            for (const u64 element : tile.made_up) runs.emplace_back(element, element + 1);
            found.made_up[begin] = ElementSet(std::move(runs));
        }
        return found;
    }

private:
    struct Store {
        const inspect::Array* tile = nullptr;
        Address address = 0;
        u32 width = 0;
        u32 lane = 0;
    };
    struct Arrival {
        const inspect::Array* array = nullptr;  // Null if the value was not loaded.
        Address address = 0;
        u32 width = 0;
        bool is_copy = true;
    };
    struct OpenFilling {
        Filling filling;
        std::vector<ElementSet::Run> loaded;
        bool is_computed = false;
    };
    struct TileState {
        std::map<const inspect::Array*, std::size_t> open;  // Into `fillings_`.
        std::set<u32> past_barrier;                         // The warps that have come to one since those began.
        bool is_used = false;
        std::set<u64> made_up;
    };
    // In lanes.
    struct Traffic {
        u64 loaded = 0;
        u64 stored = 0;
    };

    bool is_ours(const WarpView& warp) const {
        return !is_full_ && warp.block() == block_ && warp.launch().index == launch_;
    }

    void note_load(const WarpView& warp, const WarpAccess& access) {
        const inspect::Array& array = inspector_.array(warp, access.region);
        if (array.element.size == 0 || array.scalar) return;
        traffic_[&array].loaded += lane_count(access.lanes);
        if (warp.kernel().info[warp.pc()].operation == Operation::copy_memory) {
            for (const u32 lane : Lanes{access.lanes}) arriving_[lane] = {&array, access.address(lane), access.width};
            return;
        }
        const std::pair kind(&array, access.width);
        auto known = std::ranges::find(loads_, kind);
        if (known == loads_.end()) known = loads_.insert(known, kind);
        TaintSource source{.subject = static_cast<u32>(known - loads_.begin())};
        for (const u32 lane : Lanes{access.lanes}) source.origin[lane] = access.address(lane);
        track(warp, access.lanes, std::move(source));
        holds_values_ = true;
        is_full_ = ++held_loads_[warp.warp()] == most_held_loads;
    }

    void finish_stores() {
        for (const Store& store : stores_) {
            const auto [first, end] = elements_at(*store.tile, store.address, store.width);
            TileState& tile = tiles_[store.tile->begin];
            const Arrival& from = arriving_[store.lane];
            if (from.array == nullptr) {
                for (u64 element = first; element < end; ++element) tile.made_up.insert(element);
                continue;
            }
            const ElementSet::Run source = elements_at(*from.array, from.address, from.width);
            OpenFilling& open = filling_for(store, tile, from.array, {first, source.first});
            for (u64 element = first; element < end; ++element)
                open.filling.sources[element] = std::min(source.first + (element - first), source.second - 1);
            open.loaded.push_back(source);
            open.is_computed = open.is_computed || !from.is_copy;
            ++traffic_[from.array].stored;
        }
        stores_.clear();
        arriving_ = {};
    }

    // `link` is an element of the tile, and the one that it is given.
    OpenFilling& filling_for(const Store& store, TileState& tile, const inspect::Array* array,
                             std::pair<u64, u64> link) {
        const auto replaces = [&](const auto& open) {
            const std::map<u64, u64>& sources = fillings_[open.second].filling.sources;
            const auto known = sources.find(link.first);
            // The fields of a struct come one by one.
            return known != sources.end() && (open.first != array || known->second != link.second);
        };
        if (tile.open.empty() || tile.is_used || std::ranges::any_of(tile.open, replaces))
            tile = {.made_up = std::move(tile.made_up)};
        const Position begin = tile.open.empty() ? position_ + 1 : fillings_[tile.open.begin()->second].filling.begin;
        const auto [open, added] = tile.open.try_emplace(array, fillings_.size());
        if (added) fillings_.push_back({{store.tile, array, begin}});
        return fillings_[open->second];
    }

    inspect::Inspector& inspector_;
    FootprintNotes outputs_;
    u32 launch_;
    u64 block_;
    Position position_;
    u64 followed_steps_ = 0;
    bool holds_values_ = false;
    bool is_full_ = false;
    std::map<u32, u32> held_loads_;  // By warp.
    std::set<u32> reading_warps_;    // They have read shared memory since their latest barrier.
    std::vector<std::pair<const inspect::Array*, u32>> loads_;  // The subjects of taints: an array and a width.
    std::vector<Store> stores_;                                 // Of the instruction that is being executed.
    std::array<Arrival, max_lanes> arriving_;
    std::map<Address, TileState> tiles_;
    std::map<const inspect::Array*, Traffic> traffic_;
    std::vector<OpenFilling> fillings_;
};

}  // namespace

BlockFillings tile_fillings(Replay& replay, inspect::Inspector& inspector, u32 launch, u64 block) {
    constexpr u64 stretch = 20'000;
    const Span span = replay.span_of_blocks(launch, block, block);
    const Position end = std::min(span.end, span.begin + longest_watched_block);
    FillingWatcher watcher(inspector, launch, block, span.begin);
    for (Position done = span.begin; done < end && !watcher.is_tired(); done += stretch)
        replay.watch({done, std::min(done + stretch, end)}, watcher);
    BlockFillings found = watcher.take();
    if (found.known_until >= span.end) {
        found.known_until = replay.end();
        return found;
    }
    found.outputs.clear();
    // A filling that began in the last stretch may be only half made.
    const Position stopped = found.known_until;
    for (const Filling& filling : found.fillings)
        if (filling.begin + stretch > stopped) found.known_until = std::min(found.known_until, filling.begin - 1);
    std::erase_if(found.fillings, [&](const Filling& filling) { return filling.begin > found.known_until; });
    return found;
}

}  // namespace warpchalk::shapes
