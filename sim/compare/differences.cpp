#include "sim/compare/differences.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace warpchalk::compare {
namespace {

constexpr u64 differences_kept_per_cause = 5;
constexpr std::size_t sample_cells = 64;
constexpr f64 rounding_ulps = 64;
constexpr f64 half_rounding_ulps = 2;
// A GPU's order is one more of many, and may stray further than the few that were simulated.
constexpr f64 spread_margin = 8;

std::vector<u32> sorted_words(ByteView bytes) {
    std::vector<u32> words(round_up(bytes.size(), sizeof(u32)) / sizeof(u32));
    std::memcpy(words.data(), bytes.data(), bytes.size());
    std::ranges::sort(words);
    return words;
}

f64 epsilon_of(const Scalar& scalar) {
    if (scalar.size == 2) return scalar.type->name.find("bfloat") != std::string::npos ? 0x1p-7 : 0x1p-10;
    return scalar.size == 4 ? 0x1p-23 : 0x1p-52;
}

class CauseFinder {
public:
    CauseFinder(const ArrayVersions& versions, const Circumstances& circumstances)
        : versions_(versions),
          traits_(circumstances.traits),
          circumstances_(circumstances),
          simulated_(versions.simulated),
          unfused_(versions.unfused.empty() ? versions.real : versions.unfused) {
        if (versions.simulated == versions.real) return;
        measure_array();
        measure_reordering();
    }

    Cause cause_of(const Scalar& scalar) const {
        if (!scalar.differs(simulated_, versions_.real)) return Cause::same;
        if (scalar.type == nullptr) return Cause::unwritten;
        if (lies_in_address(scalar)) return Cause::address;
        // Two runs of a faulty kernel may differ for any reason, so the second one shows nothing.
        if (circumstances_.reported) return *circumstances_.reported;
        if (!scalar.differs(simulated_, unfused_) && !traits_.has_float_atomics) return Cause::fused;
        for (const ByteView gpu : {unfused_, ByteView(versions_.real)}) {
            if (traits_.has_float_atomics && is_close(scalar, gpu)) return Cause::atomics;
            if (traits_.approximates && (is_close(scalar, gpu) || is_rounded_otherwise(scalar, gpu)))
                return Cause::approximate;
            if (follows_order(scalar, gpu)) return traits_.has_atomics ? Cause::atomics : Cause::order;
        }
        if (!scalar.differs(simulated_, unfused_)) return Cause::fused;
        return traits_.reads_clock_or_place && !scalar.is_floating() ? Cause::order : Cause::unexplained;
    }

private:
    void measure_array() {
        u64 floats = 0;
        u64 scalars = 0;
        u64 differing = 0;
        for (u64 offset = 0; offset < simulated_.size(); ++scalars) {
            const Scalar scalar = scalar_at(versions_.array, offset);
            offset = scalar.end();
            differing += scalar.differs(simulated_, unfused_) ? 1 : 0;
            const f64 size = std::abs(scalar.value(simulated_));
            if (!scalar.is_floating() || !std::isnormal(size)) continue;
            typical_size_ += std::log2(size);
            ++floats;
        }
        // The geometric mean, which a few huge values do not sway.
        typical_size_ = floats != 0 ? std::exp2(typical_size_ / static_cast<f64>(floats)) : 0;
        few_differ_ = differing <= 1 + scalars / 100;
    }

    void measure_reordering() {
        std::vector<u32> words;
        bool only_moves = true;
        for (const ByteView other : versions_.reordered) {
            for (auto at = next_difference(versions_.array, simulated_, other, 0); at;
                 at = next_difference(versions_.array, simulated_, other, at->end())) {
                varies_ = true;
                if (at->is_floating()) spread_ = std::fmax(spread_, std::abs(at->value(other) - at->value(simulated_)));
            }
            if (!varies_) continue;
            if (words.empty()) words = sorted_words(simulated_);
            only_moves = only_moves && sorted_words(other) == words;
        }
        // Where order decides only the places of the values, as in a queue, a GPU must have the same values.
        if (varies_ && only_moves && !traits_.approximates)
            varies_ = sorted_words(unfused_) == words || sorted_words(versions_.real) == words;
    }

    bool lies_in_address(const Scalar& scalar) const {
        const u64 offset = scalar.offset / sizeof(u64) * sizeof(u64);
        if (scalar.is_floating() || offset + sizeof(u64) > simulated_.size()) return false;
        const bool may_point = scalar.size == sizeof(u64) || scalar.size == 1 || scalar.type->name.empty();
        return may_point && circumstances_.is_address(inspect::bits_of(simulated_.subspan(offset, sizeof(u64))));
    }

    // A sum whose terms cancel keeps their errors, so a small value is given the ULPs of a typical one.
    bool is_close(const Scalar& scalar, ByteView gpu) const {
        if (!scalar.is_floating()) return false;
        const f64 ours = scalar.value(simulated_);
        const f64 theirs = scalar.value(gpu);
        if (!std::isfinite(ours) || !std::isfinite(theirs)) return std::isnan(ours) && std::isnan(theirs);
        const f64 ulps = scalar.size == 2 ? half_rounding_ulps : rounding_ulps;
        return std::abs(ours - theirs) <= ulps * epsilon_of(scalar) * std::max(std::abs(ours), typical_size_) ||
               static_cast<f64>(ulps_between(scalar, simulated_, gpu).value_or(0)) <= ulps;
    }

    bool is_rounded_otherwise(const Scalar& scalar, ByteView gpu) const {
        return traits_.rounds_to_integers && few_differ_ && std::abs(scalar.value(simulated_) - scalar.value(gpu)) == 1;
    }

    bool follows_order(const Scalar& scalar, ByteView gpu) const {
        if (!varies_ || !scalar.is_floating()) return varies_;
        return is_close(scalar, gpu) ||
               std::abs(scalar.value(simulated_) - scalar.value(gpu)) <= spread_margin * spread_;
    }

    const ArrayVersions& versions_;
    const InstructionTraits& traits_;
    const Circumstances& circumstances_;
    ByteView simulated_;
    ByteView unfused_;
    f64 typical_size_ = 0;
    bool few_differ_ = false;
    bool varies_ = false;
    f64 spread_ = 0;
};

Cell cell_of(const ArrayVersions& versions, const Scalar& scalar, Cause cause) {
    static const inspect::ElementType untyped;
    const inspect::ElementType& type = scalar.type != nullptr ? *scalar.type : untyped;
    const Address address = versions.array.begin + scalar.offset;
    return {inspect::element_name(versions.array, address, scalar.size),
            inspect::element_index(versions.array, address, scalar.size),
            inspect::value_text(type, scalar.in(versions.simulated)),
            inspect::value_text(type, scalar.in(versions.real)),
            cause,
            ulps_between(scalar, versions.simulated, versions.real)};
}

std::vector<Cell> sample_from(const ArrayVersions& versions, const CauseFinder& causes, u64 offset) {
    const u64 row_bytes = u64{8} * versions.array.element.size;
    std::vector<Cell> cells;
    for (offset -= offset % row_bytes; offset < versions.simulated.size() && cells.size() < sample_cells;) {
        const Scalar scalar = scalar_at(versions.array, offset);
        offset = scalar.end();
        if (scalar.type != nullptr) cells.push_back(cell_of(versions, scalar, causes.cause_of(scalar)));
    }
    return cells;
}

}  // namespace

ArrayVerdict compare_array(const ArrayVersions& versions, const Circumstances& circumstances) {
    const CauseFinder causes(versions, circumstances);
    ArrayVerdict verdict{.comparison = {inspect::array_title(versions.array), inspect::size_text(versions.array)},
                         .adopted = versions.real};
    ArrayComparison& result = verdict.comparison;
    u64 sample_offset = versions.first_written;
    for (auto at = next_difference(versions.array, versions.simulated, versions.real, 0); at;
         at = next_difference(versions.array, versions.simulated, versions.real, at->end())) {
        const Cause cause = causes.cause_of(*at);
        if (cause == Cause::address)
            std::memcpy(&verdict.adopted[at->offset], &versions.simulated[at->offset], at->size);
        if (result.causes.empty() || (cause == Cause::unexplained && !result.causes.contains(cause)))
            sample_offset = at->offset;
        if (++result.causes[cause] > differences_kept_per_cause) continue;
        result.differences.push_back(cell_of(versions, *at, cause));
        verdict.addresses.push_back(versions.array.begin + at->offset);
    }
    result.sample = sample_from(versions, causes, sample_offset);
    return verdict;
}

}  // namespace warpchalk::compare
