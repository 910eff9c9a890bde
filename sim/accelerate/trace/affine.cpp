#include "sim/accelerate/trace/affine.hpp"

#include <algorithm>
#include <bit>
#include <string_view>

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
std::optional<ptx::Type> whole_type(std::string_view name) {
    const std::optional<ptx::Type> type = ptx::parse_type(name);
    const bool fits = type && *type <= ptx::Type::s64 && (ptx::size_of(*type) == 4 || ptx::size_of(*type) == 8);
    return fits ? type : std::nullopt;
}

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

AffineRule::AffineRule(const ptx::Instruction& instruction) {
    struct Form {
        std::string_view opcode;
        std::string_view modifier;
        Kind kind;
    };
    // Each has the same lanes true and false as its opposite.
    static constexpr std::array forms = std::to_array<Form>({
        {"mov", "", Kind::move},
        {"add", "", Kind::add},
        {"sub", "", Kind::sub},
        {"mul", "lo", Kind::mul},
        {"mul", "wide", Kind::mul},
        {"mad", "lo", Kind::mad},
        {"mad", "wide", Kind::mad},
        {"shl", "", Kind::shl},
        {"shr", "", Kind::shr},
        {"or", "", Kind::bit_or},
        {"xor", "", Kind::bit_or},
        {"and", "", Kind::bit_and},
        {"setp", "eq", Kind::equal},
        {"setp", "ne", Kind::equal},
        {"setp", "lt", Kind::less},
        {"setp", "ge", Kind::less},
        {"setp", "le", Kind::at_most},
        {"setp", "gt", Kind::at_most},
    });
    const std::vector<std::string>& modifiers = instruction.modifiers;
    const std::optional<ptx::Type> type = modifiers.empty() ? std::nullopt : whole_type(modifiers.back());
    if (!type || instruction.operands.size() < 2 || instruction.operands[0].kind != ptx::Operand::Kind::reg) return;
    source_ = *type;
    result_bytes_ = ptx::size_of(*type);
    const std::string_view modifier = modifiers.size() == 2 ? std::string_view(modifiers[0]) : "";
    if (instruction.opcode == "cvta") kind_ = Kind::move;
    if (modifiers.size() > 2) return;
    if (const std::optional<ptx::Type> to = whole_type(modifier); to && instruction.opcode == "cvt") {
        kind_ = Kind::convert;
        result_bytes_ = ptx::size_of(*to);
    }
    for (const Form& form : forms)
        if (form.opcode == instruction.opcode && form.modifier == modifier) kind_ = form.kind;
    if (modifier == "wide") result_bytes_ *= 2;
}

class AffineRule::Application {
public:
    Application(const AffineRule& rule, const OpInfo& info, LaneMask lanes, TraceBuilder& builder)
        : rule_(rule), info_(info), lanes_(lanes), builder_(builder), deltas_(builder.deltas()) {}

    std::optional<Strides> result() {
        const std::optional<Term> a = term(1, ptx::size_of(rule_.source_));
        if (!a) return std::nullopt;
        if (rule_.kind_ == Kind::move) return strides(*a);
        if (rule_.kind_ == Kind::convert) return widened(*a);
        const bool shifts = rule_.kind_ == Kind::shl || rule_.kind_ == Kind::shr;
        const std::optional<Term> b = term(2, shifts ? sizeof(u32) : a->bytes);
        if (!b) return std::nullopt;
        switch (rule_.kind_) {
            case Kind::add:
                return combined(strides(*b), 1, strides(*a));
            case Kind::sub:
                return combined(strides(*b), ~u64{0}, strides(*a));
            case Kind::mul:
                return product(*a, *b);
            case Kind::mad:
                return product_and_sum(*a, *b);
            case Kind::shl:
            case Kind::shr:
                return shifted(*a, *b);
            case Kind::bit_or:
            case Kind::bit_and:
                return a->delta != 0 ? masked(*a, *b) : masked(*b, *a);
            default:
                return compared(*a, *b);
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
        if (index >= info_.instruction->operands.size()) return std::nullopt;
        const ptx::Operand& operand = info_.instruction->operands[index];
        if (operand.kind == ptx::Operand::Kind::integer) return Term{.bytes = bytes, .immediate = operand.bits};
        const bool special = operand.kind == ptx::Operand::Kind::special && rule_.kind_ <= Kind::convert;
        if (operand.kind != ptx::Operand::Kind::reg && !special) return std::nullopt;
        const Slot slot = special ? info_.reads[0] : builder_.layout().registers[operand.index];
        const std::optional<u32> delta = builder_.delta_of(slot, lanes_);
        if (!delta || builder_.cell_bytes_of(slot) != bytes) return std::nullopt;
        return Term{bytes, *delta, builder_.values_of(slot)};
    }

    const Strides& strides(const Term& term) const { return deltas_.strides(term.delta); }

    // In the block that is being followed.
    Wide value(const Term& term, u32 lane) const {
        u64 bits = term.immediate;
        if (term.cells != nullptr)
            bits = term.bytes == sizeof(u64) ? reinterpret_cast<const u64*>(term.cells)[lane]
                                             : reinterpret_cast<const u32*>(term.cells)[lane];
        if (term.bytes == sizeof(u64)) return ptx::is_signed(rule_.source_) ? Wide{static_cast<s64>(bits)} : Wide{bits};
        return ptx::is_signed(rule_.source_) ? Wide{static_cast<s32>(bits)} : Wide{static_cast<u32>(bits)};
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
        const Wide floor = ptx::is_signed(rule_.source_) ? -count / 2 : 0;
        Wide least = count;
        Wide most = -count;
        for (const u32 lane : Lanes{lanes_}) {
            least = std::min(least, value(term, lane));
            most = std::max(most, value(term, lane));
        }
        deltas_.limit(term.delta, floor - least, floor + count - 1 - most);
    }

    Strides widened(const Term& term) {
        if (rule_.result_bytes_ > term.bytes) forbid_wrapping(term);
        return strides(term);
    }

    std::optional<Strides> product(const Term& a, const Term& b) {
        if (a.delta == 0 && b.delta == 0) return Strides{};
        const std::optional<Wide> factor = constant(a.delta != 0 ? b : a);
        if (!factor) return std::nullopt;
        return combined(widened(a.delta != 0 ? a : b), static_cast<u64>(*factor));
    }

    std::optional<Strides> product_and_sum(const Term& a, const Term& b) {
        const std::optional<Term> c = term(3, rule_.result_bytes_);
        const std::optional<Strides> first = c ? product(a, b) : std::nullopt;
        if (!c || !first) return std::nullopt;
        return combined(*first, 1, strides(*c));
    }

    std::optional<Strides> shifted(const Term& a, const Term& b) {
        const std::optional<Wide> amount = constant(b);
        if (!amount || *amount < 0 || *amount >= Wide{8} * a.bytes) return std::nullopt;
        const auto bits = static_cast<u32>(*amount);
        if (rule_.kind_ == Kind::shl) return combined(strides(a), u64{1} << bits);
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
        if (touched == 0) return rule_.kind_ == Kind::bit_or ? strides(a) : Strides{};
        return rule_.kind_ == Kind::bit_and && touched == moving ? std::optional(strides(a)) : std::nullopt;
    }

    // The outcome is fixed, in the blocks where no lane's difference crosses zero.
    std::optional<Strides> compared(const Term& a, const Term& b) {
        const std::optional<u32> gap = deltas_.number_of(combined(strides(b), ~u64{0}, strides(a)));
        if (!gap) return std::nullopt;
        forbid_wrapping(a);
        forbid_wrapping(b);
        const Wide endless = Wide{1} << 100;
        for (const u32 lane : Lanes{lanes_}) {
            const Wide difference = value(a, lane) - value(b, lane) - (rule_.kind_ == Kind::at_most ? 1 : 0);
            if (difference < 0) {
                deltas_.limit(*gap, -endless, -1 - difference);
            } else if (rule_.kind_ != Kind::equal) {
                deltas_.limit(*gap, -difference, endless);
            } else {
                deltas_.limit(*gap, difference == 0 ? 0 : 1 - difference, difference == 0 ? 0 : endless);
            }
        }
        return Strides{};
    }

    const AffineRule& rule_;
    const OpInfo& info_;
    LaneMask lanes_;
    TraceBuilder& builder_;
    DeltaTable& deltas_;
};

std::optional<u32> AffineRule::apply(const OpInfo& info, LaneMask lanes, TraceBuilder& builder) const {
    if (kind_ == Kind::none || info.writes.size() != 1) return std::nullopt;
    if (kind_ < Kind::equal && builder.cell_bytes_of(info.writes[0]) != result_bytes_) return std::nullopt;
    std::optional<Strides> strides = Application(*this, info, lanes, builder).result();
    if (!strides) return std::nullopt;
    // The strides of 32-bit values count only modulo 2^32. The least are likeliest to keep within limits.
    for (u64& stride : *strides)
        if (result_bytes_ == sizeof(u32)) stride = static_cast<u64>(s64{static_cast<s32>(stride)});
    return builder.deltas().number_of(*strides);
}

}  // namespace warpchalk
