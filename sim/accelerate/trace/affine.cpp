#include "sim/accelerate/trace/affine.hpp"

#include <algorithm>
#include <bit>

#include "sim/accelerate/trace/trace_builder.hpp"

namespace warpchalk {
namespace {

constexpr std::size_t most_deltas = 128;

using Strides = BlockTrace::Strides;
using Wide = DeltaTable::Wide;

Strides combined(const Strides& a, u64 times, const Strides& b = {}) {
    return {a[0] * times + b[0], a[1] * times + b[1], a[2] * times + b[2]};
}

// The low bits that a delta at these strides never changes.
u64 fixed_bits(const Strides& strides) {
    const u64 all = strides[0] | strides[1] | strides[2];
    return (all & (0 - all)) - 1;
}

// Not a pair of halves, between which nothing carries.
bool is_whole_word(ptx::Type type) {
    return type <= ptx::Type::s64 && (ptx::size_of(type) == 4 || ptx::size_of(type) == 8);
}

u32 result_bytes(const InstructionDesc& desc) {
    return ptx::size_of(desc.type) * (desc.does({Operation::mul_wide, Operation::mad_wide}) ? 2 : 1);
}

// What an integer instruction does to a delta.
class AffineRule {
public:
    AffineRule(const InstructionDesc& desc, LaneMask lanes, TraceBuilder& builder)
        : desc_(desc), lanes_(lanes), builder_(builder), deltas_(builder.deltas()) {}

    std::optional<Strides> result() {
        const std::optional<Term> a = term(0, ptx::size_of(desc_.source_type));
        if (!a) return std::nullopt;
        if (desc_.does({Operation::move, Operation::convert_address, Operation::convert})) return widened(*a);
        const bool shifts = desc_.does({Operation::shl, Operation::shl_within_width, Operation::shr});
        const std::optional<Term> b = term(1, shifts ? sizeof(u32) : a->bytes);
        if (!b) return std::nullopt;
        if (shifts) return shifted(*a, *b);
        switch (desc_.operation) {
            case Operation::add:
                return combined(strides(*b), 1, strides(*a));
            case Operation::sub:
                return combined(strides(*b), ~u64{0}, strides(*a));
            case Operation::mul:
            case Operation::mul_wide:
                return product(*a, *b);
            case Operation::mad:
            case Operation::mad_wide:
                return product_and_sum(*a, *b);
            case Operation::bit_or:
            case Operation::bit_xor:
            case Operation::bit_and:
                return a->delta != 0 ? masked(*a, *b) : masked(*b, *a);
            case Operation::equal:
            case Operation::less:
                return compared(*a, *b);
            default:
                return std::nullopt;
        }
    }

private:
    struct Term {
        u32 bytes = 0;
        u32 delta = 0;
        const std::byte* cells = nullptr;  // Null for an immediate.
        u64 immediate = 0;
    };

    std::optional<Term> term(std::size_t index, u32 bytes) const {
        if (index >= desc_.sources().size()) return std::nullopt;
        const OperandUse& source = desc_.reads[index];
        if (source.operand->kind == ptx::Operand::Kind::integer)
            return Term{.bytes = bytes, .immediate = source.operand->bits};
        const std::optional<u32> delta = builder_.delta_of(source, lanes_);
        if (!delta || builder_.cell_bytes_of(source) != bytes) return std::nullopt;
        return Term{bytes, *delta, builder_.values_of(source)};
    }

    const Strides& strides(const Term& term) const { return deltas_.strides(term.delta); }

    // In the block that is being followed.
    Wide value(const Term& term, u32 lane) const {
        u64 bits = term.immediate;
        if (term.cells != nullptr)
            bits = term.bytes == sizeof(u64) ? reinterpret_cast<const u64*>(term.cells)[lane]
                                             : reinterpret_cast<const u32*>(term.cells)[lane];
        if (term.bytes == sizeof(u64))
            return ptx::is_signed(desc_.source_type) ? Wide{static_cast<s64>(bits)} : Wide{bits};
        return ptx::is_signed(desc_.source_type) ? Wide{static_cast<s32>(bits)} : Wide{static_cast<u32>(bits)};
    }

    std::optional<Wide> constant(const Term& term) const {
        if (term.delta != 0) return std::nullopt;
        const Wide first = value(term, lowest_lane(lanes_));
        for (const u32 lane : Lanes{term.cells != nullptr ? lanes_ : 0})
            if (value(term, lane) != first) return std::nullopt;
        return first;
    }

    void forbid_wrapping(const Term& term) {
        if (term.delta == 0) return;
        const Wide count = Wide{1} << (8 * term.bytes);
        const Wide floor = ptx::is_signed(desc_.source_type) ? -count / 2 : 0;
        Wide least = count;
        Wide most = -count;
        for (const u32 lane : Lanes{lanes_}) {
            least = std::min(least, value(term, lane));
            most = std::max(most, value(term, lane));
        }
        deltas_.limit(term.delta, floor - least, floor + count - 1 - most);
    }

    Strides widened(const Term& term) {
        if (result_bytes(desc_) > term.bytes) forbid_wrapping(term);
        return strides(term);
    }

    std::optional<Strides> product(const Term& a, const Term& b) {
        if (a.delta == 0 && b.delta == 0) return Strides{};
        const std::optional<Wide> factor = constant(a.delta != 0 ? b : a);
        if (!factor) return std::nullopt;
        return combined(widened(a.delta != 0 ? a : b), static_cast<u64>(*factor));
    }

    std::optional<Strides> product_and_sum(const Term& a, const Term& b) {
        const std::optional<Term> c = term(2, result_bytes(desc_));
        const std::optional<Strides> first = c ? product(a, b) : std::nullopt;
        if (!c || !first) return std::nullopt;
        return combined(*first, 1, strides(*c));
    }

    std::optional<Strides> shifted(const Term& a, const Term& b) {
        const std::optional<Wide> amount = constant(b);
        if (!amount || *amount < 0 || *amount >= Wide{8} * a.bytes) return std::nullopt;
        const auto bits = static_cast<u32>(*amount);
        if (desc_.operation != Operation::shr) return combined(strides(a), u64{1} << bits);
        if ((first_lanes(bits) & ~fixed_bits(strides(a))) != 0) return std::nullopt;
        forbid_wrapping(a);
        Strides result = strides(a);
        for (u64& stride : result) stride = static_cast<u64>(static_cast<s64>(stride) >> bits);
        return result;
    }

    // Bits are set, flipped or cleared only below the delta, or else it is cleared as a whole.
    std::optional<Strides> masked(const Term& a, const Term& b) {
        const std::optional<Wide> mask = constant(b);
        if (!mask) return std::nullopt;
        const u64 moving = first_lanes(8 * a.bytes) & ~fixed_bits(strides(a));
        const u64 touched = static_cast<u64>(*mask) & moving;
        const bool clears = desc_.operation == Operation::bit_and;
        if (touched == 0) return clears ? Strides{} : strides(a);
        return clears && touched == moving ? std::optional(strides(a)) : std::nullopt;
    }

    // The outcome is fixed, in the blocks where no lane's difference crosses zero.
    std::optional<Strides> compared(const Term& a, const Term& b) {
        const std::optional<u32> gap = deltas_.number_of(combined(strides(b), ~u64{0}, strides(a)));
        if (!gap) return std::nullopt;
        forbid_wrapping(a);
        forbid_wrapping(b);
        const Wide endless = Wide{1} << 100;
        for (const u32 lane : Lanes{lanes_}) {
            const Wide difference = value(a, lane) - value(b, lane);
            if (difference < 0) {
                deltas_.limit(*gap, -endless, -1 - difference);
            } else if (desc_.operation != Operation::equal) {
                deltas_.limit(*gap, -difference, endless);
            } else {
                deltas_.limit(*gap, difference == 0 ? 0 : 1 - difference, difference == 0 ? 0 : endless);
            }
        }
        return Strides{};
    }

    const InstructionDesc& desc_;
    LaneMask lanes_;
    TraceBuilder& builder_;
    DeltaTable& deltas_;
};

}  // namespace

std::optional<u32> DeltaTable::number_of(const Strides& strides) {
    if (const auto found = numbers_.find(strides); found != numbers_.end()) return found->second;
    if (deltas_.size() == most_deltas) return std::nullopt;
    deltas_.push_back({strides});
    return numbers_[strides] = static_cast<u32>(deltas_.size() - 1);
}

void DeltaTable::limit(u32 delta, Wide least, Wide most) {
    BlockTrace::Delta& limited = deltas_[delta];
    limited.least = static_cast<s64>(std::max<Wide>(limited.least, least));
    limited.most = static_cast<s64>(std::min<Wide>(limited.most, most));
}

std::optional<u32> delta_of_result(const InstructionDesc& desc, LaneMask lanes, TraceBuilder& builder) {
    if (desc.operation == Operation::other || desc.writes.size() != 1 || !is_whole_word(desc.type) ||
        !is_whole_word(desc.source_type))
        return std::nullopt;
    if (!desc.is_comparison() && builder.cell_bytes_of(desc.writes[0]) != result_bytes(desc)) return std::nullopt;
    std::optional<Strides> strides = AffineRule(desc, lanes, builder).result();
    if (!strides) return std::nullopt;
    // The strides of 32-bit values count only modulo 2^32. The least are likeliest to keep within limits.
    for (u64& stride : *strides)
        if (result_bytes(desc) == sizeof(u32)) stride = static_cast<u64>(s64{static_cast<s32>(stride)});
    return builder.deltas().number_of(*strides);
}

}  // namespace warpchalk
