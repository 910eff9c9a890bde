#include "sim/analysis/progress/look_ahead.hpp"

#include <algorithm>

#include "sim/analysis/progress/countdown.hpp"
#include "sim/analysis/progress/loop_watch.hpp"
#include "sim/base/error.hpp"

namespace warpchalk {
namespace {

constexpr u64 most_instructions_ahead = 1 << 21;
constexpr u64 instructions_in_a_turn = 64;
constexpr u64 watched_word_bytes = 4;

// Gives the warps of some blocks short turns, in epochs that double in length.
class Lookahead final : public Observer {
public:
    Lookahead(const GridRun& grid, std::vector<Block> watched, bool alone)
        : Observer(accesses | faults),
          launch_(grid.execution().launch()),
          paths_(*launch_.kernel),
          loops_(loops_of(*launch_.kernel)),
          countdown_(*launch_.kernel, paths_, loops_),
          blocks_(std::move(watched)),
          alone_(alone),
          all_started_(grid.blocks_left() == 0),
          execution_(launch_, grid.execution().memory(), effects_, {}) {
        follow(true);
        execution_.set_observers({this});
    }

    ~Lookahead() override {
        for (const auto& [address, byte] : originals_) execution_.memory().write(address, {&byte, 1});
    }

    std::optional<EndlessLoop> find_endless_loop(u64 budget) {
        try {
            for (u64 turns = 1; executed_ < budget && run_epoch(turns, budget); turns *= 2) {
                const bool none_ended = std::ranges::count(blocks_, 0U, &Block::live_threads) == 0;
                for (const auto& [loop, watch] : watches_)
                    if (auto endless = watch.verdict(epoch_, blocks_, alone_ && (all_started_ || none_ended)))
                        return endless;
            }
        } catch (const Unsupported&) {
            return std::nullopt;  // The run would end there.
        }
        return std::nullopt;
    }

    bool waits_for_other_blocks() const {
        return std::ranges::any_of(watches_, [](const auto& each) { return each.second.waits_for_other_blocks(); });
    }
    std::optional<double> warp_instructions() const { return countdown_.end(); }

    void on_access(const WarpView& warp, const WarpAccess& access) override {
        std::vector<MemoryWord> words;
        for (const u32 lane : Lanes{access.lanes}) {
            const Space space = access.region.space;
            const u64 owner = space == Space::shared  ? warp.block()
                              : space == Space::local ? warp.block() * launch_.block.count() + warp.thread(lane).thread
                                                      : 0;
            for (u32 offset = 0; offset < access.width; offset += watched_word_bytes) {
                const Address address = access.address(lane) + offset;
                words.emplace_back(owner, address / watched_word_bytes);
                if (access.kind == AccessKind::load) continue;
                Overwritten& old = overwritten_.emplace_back(
                    Overwritten{words.back(), lane, address, std::min<u64>(access.width, watched_word_bytes),
                                space == Space::global});
                warp.read(lane, address, std::span(old.bytes).first(old.size));
            }
        }
        for (auto& [loop, watch] : watches_) watch.on_access(warp, access, words);
    }

    void on_service() override { served_ = true; }
    void on_unseen_read(Address /*address*/, u64 /*bytes*/) override { served_ = true; }
    void on_print() override { served_ = true; }

    void on_executed(const WarpView& warp, const Executed& executed) override {
        note_changes(warp);
        epoch_.moved[{warp.block(), warp.warp()}] |= executed.active;
        if (!timed_warp_) timed_warp_ = {warp.block(), warp.warp()};
        if (timed_warp_ == std::pair{warp.block(), warp.warp()}) countdown_.on_executed(warp, executed.enabled);
        for (std::size_t loop = 0; loop < loops_.size(); ++loop)
            if (loops_[loop].head == warp.pc()) watches_.try_emplace(loop, *launch_.kernel, paths_, loops_[loop]);
        for (auto& [loop, watch] : watches_) {
            if (served_) watch.on_service(warp);
            watch.on_executed(warp, execution_.warp().registers_of(execution_.current_frame()), executed);
        }
        served_ = false;
    }

private:
    struct Overwritten {
        MemoryWord word;
        u32 lane = 0;
        Address address = 0;
        u64 size = 0;
        bool global = false;
        std::array<std::byte, watched_word_bytes> bytes{};
    };

    void note_changes(const WarpView& warp) {
        for (const Overwritten& old : overwritten_) {
            std::array<std::byte, watched_word_bytes> now{};
            warp.read(old.lane, old.address, std::span(now).first(old.size));
            if (now == old.bytes || (!epoch_.changed.insert(old.word).second && old.size == now.size())) continue;
            for (u64 i = 0; old.global && i < old.size; ++i) originals_.try_emplace(old.address + i, old.bytes[i]);
        }
        overwritten_.clear();
    }

    // False if no warp can go on.
    bool run_epoch(u64 turns, u64 budget) {
        epoch_ = {};
        for (auto& [loop, watch] : watches_) watch.begin_epoch();
        // Lanes that wait for the rest of their warp to leave a loop may be what it waits for.
        for (Block& block : blocks_)
            for (Warp& warp : block.warps)
                while (warp.ready && warp.break_join()) {
                }
        const u64 before = executed_;
        for (u64 turn = 0; turn < turns && executed_ < budget; ++turn) {
            for (Block& block : blocks_) {
                for (Warp& warp : block.warps) {
                    if (!warp.ready) continue;
                    u64 unused = instructions_in_a_turn;
                    if (warp.rotate()) warp.settle();
                    execution_.run(block, warp, unused, false);
                    executed_ += instructions_in_a_turn - unused;
                }
            }
            effects_ = {};
        }
        return executed_ != before;
    }

    const Launch& launch_;
    CodePaths paths_;
    std::vector<Loop> loops_;
    Countdown countdown_;
    std::vector<Block> blocks_;
    bool alone_;
    bool all_started_;
    GridEffects effects_;
    Execution execution_;

    u64 executed_ = 0;
    std::map<std::size_t, LoopWatch> watches_;  // Of the loops that have been met, the outermost first.
    std::optional<std::pair<u64, u32>> timed_warp_;
    Epoch epoch_;
    std::vector<Overwritten> overwritten_;  // By the instruction that is being executed.
    bool served_ = false;                   // Likewise.
    std::map<Address, std::byte> originals_;
};

}  // namespace

Forecast look_ahead(const GridRun& grid) {
    std::vector<const Block*> residents;
    for (const Block& block : grid.state().blocks)
        if (block.live_threads != 0) residents.push_back(&block);
    if (residents.empty()) return {};
    const auto age = [](const Block* block) {
        return std::ranges::max_element(block->warps, {}, &Warp::executed)->executed;
    };
    const u64 budget = std::min(grid.state().executed, most_instructions_ahead);
    const bool full = grid.blocks_to_come(1).empty();

    Forecast forecast;
    {
        Lookahead oldest(grid, {*std::ranges::max(residents, {}, age)}, full && residents.size() == 1);
        forecast = {oldest.find_endless_loop(budget), oldest.warp_instructions()};
        if (forecast.endless || !oldest.waits_for_other_blocks() || !full || residents.size() == 1) return forecast;
    }
    std::vector<Block> blocks;
    blocks.reserve(residents.size());
    for (const Block* block : residents) blocks.push_back(*block);
    forecast.endless = Lookahead(grid, std::move(blocks), true).find_endless_loop(budget);
    return forecast;
}

}  // namespace warpchalk
