#include "sim/analysis/numbers/number_lookout.hpp"

#include <algorithm>

#include "sim/analysis/common/block_joiner.hpp"
#include "sim/analysis/common/speculation.hpp"

namespace warpchalk::numbers {
namespace {

// The first may be one in which the input supplied the value.
constexpr std::size_t blocks_for_each_sign = 4;
// A replay does not get as far as the writes after these.
constexpr std::size_t most_overwritten_bytes = std::size_t{32} << 20;

// Each element's exponent, and what carries out of it only if it is all ones, side by side in a word.
struct ExponentTest {
    explicit ExponentTest(ptx::Type element) : type(element) {
        for (u32 shift = 0; shift < 64; shift += float_bits(type)) {
            exponents |= infinity_bits(type) << shift;
            ones |= u64{1} << (static_cast<u32>(std::countr_zero(infinity_bits(type))) + shift);
            signs |= u64{1} << (float_bits(type) - 1 + shift);
        }
    }

    // Of whole elements.
    bool finds_any(const std::byte* bytes, std::size_t size) const {
        constexpr std::size_t stretch = 8 * sizeof(u64);
        const auto carries = [&](std::size_t at, u32 width) { return (bits_at(bytes + at, width) & exponents) + ones; };
        if (size == sizeof(u32)) return (carries(0, sizeof(u32)) & signs) != 0;
        u64 carried = 0;
        std::size_t at = 0;
        // With a fixed length, the compiler uses vectors.
        for (; at + stretch <= size; at += stretch)
            for (std::size_t word = 0; word < stretch; word += sizeof(u64)) carried |= carries(at + word, sizeof(u64));
        for (; at + sizeof(u64) <= size; at += sizeof(u64)) carried |= carries(at, sizeof(u64));
        if (at < size) carried |= carries(at, static_cast<u32>(size - at));
        return (carried & signs) != 0;
    }

    ptx::Type type;
    u64 exponents = 0;
    u64 ones = 0;
    u64 signs = 0;
};

class NumberLookout final : public Lookout, public Speculation, public BlockJoiner, public Repeatable {
public:
    NumberLookout(const Launch& launch, const GlobalMemory& memory, const NumberFacts& facts, SignCounts& counts,
                  NumberLookout* parent)
        : Lookout(accesses | faults | blocks),
          launch_(launch),
          memory_(memory),
          facts_(facts),
          counts_(counts),
          parent_(parent),
          tests_(facts.float_types.begin(), facts.float_types.end()) {}

    bool wants(const Region& region, AccessKind kind) const override {
        return kind != AccessKind::load &&
               (region.space == Space::global || (region.space == Space::local && facts_.prints && !tests_.empty()));
    }

    void on_block_start(const BlockEvent& block) override {
        if (block.place >= blocks_.size()) blocks_.resize(block.place + 1);
    }

    void on_access(const WarpView& warp, const WarpAccess& access) override {
        if (!wants(access.region, access.kind)) return;
        Resident& block = blocks_[warp.place()];
        examine(warp, access, block);
        if (access.region.space != Space::global) return;
        const std::byte* bytes = memory_.bytes_of(access.region.id)->data();
        access.for_each_stretch([&](u64 offset, u64 size) {
            keep(block.overwritten, access.region.begin + offset, {bytes + offset, static_cast<std::size_t>(size)});
        });
    }

    void on_zero_divisor(const WarpView& warp) override {
        blocks_[warp.place()].signs.emplace(warp.pc(), ptx::Type::s32, FloatClass::finite);
    }

    void on_block_end(const BlockEvent& event) override {
        Resident& block = blocks_[event.place];
        examine_sums(block);
        if (!block.signs.empty()) suspect(event.block, block);
        block.signs.clear();
        block.overwritten.stretches.clear();
        block.overwritten.bytes.clear();
        deferred_.clear();
    }

    std::vector<SuspectBlock> take_suspects() override {
        std::set<u64> chosen;
        for (const auto& [sign, first] : first_blocks_)
            if (std::has_single_bit(++counts_[sign])) chosen.insert(first.begin(), first.end());
        std::vector<SuspectBlock> suspects;
        // The first block of each sign comes before the second of any.
        for (std::size_t rank = 0; rank < blocks_for_each_sign; ++rank) {
            for (const auto& [sign, first] : first_blocks_) {
                if (rank >= first.size()) continue;
                const u64 block = *std::next(first.begin(), static_cast<std::ptrdiff_t>(rank));
                if (chosen.erase(block) != 0) suspects.push_back({block, std::move(suspects_[block])});
            }
        }
        return suspects;
    }

    // A sign is no reason to give up a shortcut, since most are of values that are meant.
    u64 evidence() const override { return 0; }
    bool can_defer(const WarpAccess& /*access*/) const override { return true; }
    void on_deferred(const WarpView& warp, const WarpAccess& access, const std::byte* replaced) override {
        if (access.kind == AccessKind::load) return;
        examine(warp, access, blocks_[warp.place()]);
        deferred_.emplace_back(&access, replaced);
    }
    // Memory shows every value that a block has stored, unless one took the place of another.
    bool can_ever_join(BlockFootprint& footprint) const override {
        std::set<u32> arrays;
        for (std::size_t part = 0; part < footprint.parts().size() && !tests_.empty(); ++part) {
            const BlockFootprint::Part& known = footprint.parts()[part];
            if (known.stored_bytes == 0) continue;
            u64 bytes = 0;
            for (const auto& [offset, size] : footprint.bytes(part, BlockFootprint::Use::stored).stretches)
                bytes += size;
            if (bytes != known.stored_bytes || known.store_width == 0 || !arrays.insert(known.region.id).second)
                return false;
        }
        return true;
    }

    bool looks_at_results() const override { return !tests_.empty(); }

    bool accepts(const TracedBlock& block) const override {
        const std::span<const BlockFootprint::Part> parts = block.footprint->parts();
        for (std::size_t part = 0; part < parts.size(); ++part) {
            if (parts[part].stored_bytes == 0) continue;
            const std::byte* bytes = memory_.bytes_of(parts[part].region.id)->data();
            const ByteSet& stored = block.footprint->bytes(part, BlockFootprint::Use::stored);
            for (const ExponentTest& test : tests_) {
                if (8 * parts[part].store_width < float_bits(test.type)) continue;
                for (const auto& [offset, size] : stored.stretches)
                    if (test.finds_any(bytes + (offset + block.shifts[part]), static_cast<std::size_t>(size)))
                        return false;
            }
        }
        return true;
    }

    std::any remember() const override { return first_blocks_.empty(); }
    bool can_repeat(const std::any& memory, std::span<const Region> /*touched*/) const override {
        return memory.has_value() && std::any_cast<bool>(memory);
    }

    std::unique_ptr<Observer> fork() override {
        return std::make_unique<NumberLookout>(launch_, memory_, facts_, counts_, this);
    }
    void commit() override {
        parent_->suspects_.merge(suspects_);
        for (const auto& [sign, first] : first_blocks_)
            for (const u64 block : first) parent_->admit(sign, block);
    }

private:
    struct Sum {
        Pc pc = 0;
        u32 allocation = 0;
        u64 offset = 0;
        u64 size = 0;

        bool operator==(const Sum&) const = default;
    };
    struct Resident {
        std::set<Sign> signs;
        Overwritten overwritten;
        // What an atomic leaves is not part of its event, so it is read when the block ends.
        std::vector<Sum> sums;
    };

    static void keep(Overwritten& overwritten, Address address, std::span<const std::byte> bytes) {
        if (overwritten.bytes.size() >= most_overwritten_bytes) return;
        overwritten.stretches.push_back({address, bytes.size()});
        overwritten.bytes.insert(overwritten.bytes.end(), bytes.begin(), bytes.end());
    }

    static void note_signs(Pc pc, ptx::Type type, std::span<const std::byte> bytes, Resident& block) {
        const u32 size = float_bits(type) / 8;
        u32 noted = 1U << static_cast<u32>(FloatClass::finite);
        for (std::size_t at = 0; at + size <= bytes.size(); at += size) {
            const FloatClass found = class_of(bits_at(&bytes[at], size), type);
            if (!has_lane(noted, static_cast<u32>(found))) block.signs.emplace(pc, type, found);
            noted |= 1U << static_cast<u32>(found);
        }
    }

    void examine(const WarpView& warp, const WarpAccess& access, Resident& block) {
        if (access.kind == AccessKind::atomic) {
            if (facts_.hazards[warp.pc()] == Hazard::atomic_sum && access.region.space == Space::global)
                access.for_each_stretch(
                    [&](u64 offset, u64 size) { add_sum(block, {warp.pc(), access.region.id, offset, size}); });
            return;
        }
        if (access.values == nullptr) return;
        // The cells of idle lanes are tested too, and sorted out only then.
        const u32 first = lowest_lane(access.lanes);
        const std::size_t size = (std::bit_width(access.lanes) - first) * access.width;
        for (const ExponentTest& test : tests_) {
            if (!test.finds_any(access.values + first * access.width, size)) continue;
            const ptx::Type stored = launch_.kernel->info[warp.pc()].type;
            if (ptx::is_float(stored) && element_of(stored) != test.type) continue;
            for (const u32 lane : Lanes{access.lanes})
                note_signs(warp.pc(), test.type, {access.values + lane * access.width, access.width}, block);
        }
    }

    void add_sum(Resident& block, const Sum& sum) {
        constexpr std::size_t most_waiting = 1 << 16;
        if (block.sums.size() == most_waiting) examine_sums(block);
        if (block.sums.empty() || block.sums.back() != sum) block.sums.push_back(sum);
    }

    void examine_sums(Resident& block) {
        for (const auto& [pc, allocation, offset, size] : block.sums) {
            const PagedBytes* const array = memory_.bytes_of(allocation);
            if (array == nullptr) continue;
            const std::span bytes(array->data() + offset, static_cast<std::size_t>(size));
            const ptx::Type type = element_of(launch_.kernel->info[pc].type);
            for (const ExponentTest& test : tests_)
                if (test.type == type && test.finds_any(bytes.data(), bytes.size())) note_signs(pc, type, bytes, block);
        }
        block.sums.clear();
    }

    // False if enough earlier blocks have given that sign.
    bool admit(const Sign& sign, u64 block) {
        std::set<u64>& first = first_blocks_[sign];
        first.insert(block);
        if (first.size() > blocks_for_each_sign) first.erase(std::prev(first.end()));
        return first.contains(block);
    }

    void suspect(u64 index, Resident& block) {
        bool admitted = false;
        for (const Sign& sign : block.signs) admitted = admit(sign, index) || admitted;
        if (!admitted) return;
        for (const auto& [access, replaced] : deferred_)
            for (const u32 lane : Lanes{access->lanes})
                keep(block.overwritten, access->address(lane), {replaced + lane * access->width, access->width});
        suspects_[index] = std::move(block.overwritten);
        // Under a schedule that takes blocks from last to first, each displaces another.
        std::erase_if(suspects_, [&](const auto& kept) {
            return std::ranges::none_of(first_blocks_, [&](const auto& of) { return of.second.contains(kept.first); });
        });
    }

    const Launch& launch_;
    const GlobalMemory& memory_;
    const NumberFacts& facts_;
    SignCounts& counts_;
    NumberLookout* parent_;
    std::vector<ExponentTest> tests_;
    std::vector<Resident> blocks_;  // By place.
    std::vector<std::pair<const WarpAccess*, const std::byte*>> deferred_;
    std::map<Sign, std::set<u64>> first_blocks_;
    std::map<u64, Overwritten> suspects_;
};

}  // namespace

std::unique_ptr<Lookout> post_number_lookout(const Launch& launch, const GlobalMemory& memory, const NumberFacts& facts,
                                             SignCounts& counts) {
    if (facts.float_types.empty() && !facts.divides) return nullptr;
    return std::make_unique<NumberLookout>(launch, memory, facts, counts, nullptr);
}

}  // namespace warpchalk::numbers
