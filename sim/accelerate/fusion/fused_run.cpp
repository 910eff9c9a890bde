#include "sim/accelerate/fusion/fused_run.hpp"

#include <algorithm>

#include "sim/accelerate/fusion/fused_code.hpp"
#include "sim/isa/memory/transfer.hpp"
#include "sim/isa/vector/bit_handlers.hpp"
#include "sim/isa/vector/handlers.hpp"

namespace warpchalk {
namespace {

// The processor overlaps the vectors of a run only if it is short.
constexpr std::size_t longest_fused_run = 64;
constexpr std::ptrdiff_t most_besides_accesses = 32;

FusedInstruction instruction_of(Fusable operation, const Op& op) {
    return {.operation = operation, .slots = {op.slots[0], op.slots[1], op.slots[2], op.slots[3]}, .mode = op.mode};
}

}  // namespace

std::string_view source_widths(Fusable operation) {
    using enum Fusable;
    // clang-format off
    switch (operation) {
        case load: case wide_load: case both: case either: case just_one: case check:
            return "";
        case move: case neg: case abs: case bit_not: case byte_signed: case byte_unsigned: case short_signed:
        case short_unsigned: case to_float: case unsigned_to_float: case to_nearest_integer: case to_integer:
        case float_rcp: case float_sqrt: case float_saturate: case float_nearest: case float_floor: case float_ceil:
        case float_trunc: case float_neg: case float_abs: case widen_signed: case widen_unsigned:
        case integer_to_double: case float_to_double: case add_term: case store:
            return "n";
        case mad: case float_fma: case funnel_left: case funnel_right:
            return "nnn";
        case low_word: case high_word: case double_to_float: case double_to_nearest_integer: case double_to_integer:
        case wide_move: case wide_not: case double_rcp: case double_sqrt: case double_neg: case double_abs:
        case wide_add_term: case wide_store:
            return "w";
        case wide_shl: case wide_shr_signed: case wide_shr_unsigned:
            return "wn";
        case wide_mad: case double_fma:
            return "www";
        default:
            return (operation >= wide_move && operation < add_term) || operation >= wide_equal ? "ww" : "nn";
    }
    // clang-format on
}

std::span<const Slot> FusedInstruction::sources() const {
    return std::span(slots).subspan(1, source_widths(operation).size());
}

// Stores and the logic of predicates are done at the end of the run, so what depends on them must begin another.
bool FusedRun::has_room_for(const FusedInstruction& next) const {
    if (instructions.empty()) return true;
    if (is_store(instructions.back().operation)) return is_store(next.operation);
    const auto compares = [](const FusedInstruction& one) { return is_comparison(one.operation); };
    const auto makes_choice = [&](const FusedInstruction& one) {
        return one.operation >= Fusable::both && one.operation != Fusable::check && one.slots[0] == next.slots[3];
    };
    if (compares(next) && std::ranges::count_if(instructions, compares) == most_fused_comparisons) return false;
    if (is_select(next.operation) && std::ranges::any_of(instructions, makes_choice)) return false;
    return instructions.size() < longest_fused_run &&
           std::ranges::count(instructions, nullptr, &FusedInstruction::pattern) < most_besides_accesses;
}

FusableForms::FusableForms() {
    using namespace vectorized;
    using ptx::Type;
    by_handler_ = {
        {integer(Operation::move, Type::u32), Fusable::move},
        {integer(Operation::add, Type::u32), Fusable::add},
        {integer(Operation::sub, Type::u32), Fusable::sub},
        {integer(Operation::mul, Type::u32), Fusable::mul},
        {integer(Operation::mad, Type::u32), Fusable::mad},
        {integer(Operation::neg, Type::u32), Fusable::neg},
        {integer(Operation::abs, Type::s32), Fusable::abs},
        {integer(Operation::bit_and, Type::u32), Fusable::bit_and},
        {integer(Operation::bit_or, Type::u32), Fusable::bit_or},
        {integer(Operation::bit_xor, Type::u32), Fusable::bit_xor},
        {integer(Operation::bit_not, Type::u32), Fusable::bit_not},
        {integer(Operation::shl_within_width, Type::u32), Fusable::shl},
        {integer(Operation::shl, Type::u32), Fusable::shl},
        {integer(Operation::shr, Type::s32), Fusable::shr_signed},
        {integer(Operation::shr, Type::u32), Fusable::shr_unsigned},
        {integer(Operation::min, Type::s32), Fusable::min_signed},
        {integer(Operation::max, Type::s32), Fusable::max_signed},
        {integer(Operation::min, Type::u32), Fusable::min_unsigned},
        {integer(Operation::max, Type::u32), Fusable::max_unsigned},
        {integer(Operation::mul_hi, Type::s32), Fusable::mul_hi_signed},
        {integer(Operation::mul_hi, Type::u32), Fusable::mul_hi_unsigned},
        {bits(BitOperation::funnel_shift, Type::b32), Fusable::funnel_left},
        {bits(BitOperation::copy_sign, Type::f32), Fusable::copy_sign},
        {conversion(Type::s32, Type::s8), Fusable::byte_signed},
        {conversion(Type::u32, Type::u8), Fusable::byte_unsigned},
        {conversion(Type::s32, Type::s16), Fusable::short_signed},
        {conversion(Type::u32, Type::u16), Fusable::short_unsigned},
        {integer(Operation::select, Type::u32), Fusable::select},
        {conversion(Type::f32, Type::s32), Fusable::to_float},
        {conversion(Type::f32, Type::u32), Fusable::unsigned_to_float},
        {whole_conversion(Type::s32, Type::f32, Rounding::nearest), Fusable::to_nearest_integer},
        {whole_conversion(Type::s32, Type::f32, Rounding::zero), Fusable::to_integer},
        {floating(Operation::add, Type::f32, false), Fusable::float_add},
        {floating(Operation::sub, Type::f32, false), Fusable::float_sub},
        {floating(Operation::mul, Type::f32, false), Fusable::float_mul},
        {floating(Operation::mad, Type::f32, false), Fusable::float_fma},
        {floating(Operation::div, Type::f32, false), Fusable::float_div},
        {floating(Operation::rcp, Type::f32, false), Fusable::float_rcp},
        {floating(Operation::sqrt, Type::f32, false), Fusable::float_sqrt},
        {floating(Operation::neg, Type::f32, false), Fusable::float_neg},
        {floating(Operation::abs, Type::f32, false), Fusable::float_abs},
        {floating(Operation::min, Type::f32, false), Fusable::float_min},
        {floating(Operation::max, Type::f32, false), Fusable::float_max},
        {saturation(), Fusable::float_saturate},
        {whole_conversion(Type::f32, Type::f32, Rounding::nearest), Fusable::float_nearest},
        {whole_conversion(Type::f32, Type::f32, Rounding::down), Fusable::float_floor},
        {whole_conversion(Type::f32, Type::f32, Rounding::up), Fusable::float_ceil},
        {whole_conversion(Type::f32, Type::f32, Rounding::zero), Fusable::float_trunc},
        {conversion(Type::u32, Type::u64), Fusable::low_word},
        {integer(Operation::unpack, Type::u64), Fusable::high_word},
        {conversion(Type::f32, Type::f64), Fusable::double_to_float},
        {whole_conversion(Type::s32, Type::f64, Rounding::nearest), Fusable::double_to_nearest_integer},
        {whole_conversion(Type::s32, Type::f64, Rounding::zero), Fusable::double_to_integer},
        {conversion(Type::s64, Type::s32), Fusable::widen_signed},
        {conversion(Type::u64, Type::u32), Fusable::widen_unsigned},
        {integer(Operation::mul_wide, Type::s32), Fusable::mul_wide_signed},
        {integer(Operation::mul_wide, Type::u32), Fusable::mul_wide_unsigned},
        {integer(Operation::pack, Type::u64), Fusable::pack},
        {conversion(Type::f64, Type::s32), Fusable::integer_to_double},
        {conversion(Type::f64, Type::f32), Fusable::float_to_double},
        {integer(Operation::move, Type::u64), Fusable::wide_move},
        {integer(Operation::add, Type::u64), Fusable::wide_add},
        {integer(Operation::sub, Type::u64), Fusable::wide_sub},
        {integer(Operation::mul, Type::u64), Fusable::wide_mul},
        {integer(Operation::mad, Type::u64), Fusable::wide_mad},
        {integer(Operation::bit_and, Type::u64), Fusable::wide_and},
        {integer(Operation::bit_or, Type::u64), Fusable::wide_or},
        {integer(Operation::bit_xor, Type::u64), Fusable::wide_xor},
        {integer(Operation::bit_not, Type::u64), Fusable::wide_not},
        {integer(Operation::select, Type::u64), Fusable::wide_select},
        {integer(Operation::shl, Type::u64), Fusable::wide_shl},
        {integer(Operation::shr, Type::s64), Fusable::wide_shr_signed},
        {integer(Operation::shr, Type::u64), Fusable::wide_shr_unsigned},
        {integer(Operation::shl_within_width, Type::u64), Fusable::wide_shl_within_width},
        {floating(Operation::add, Type::f64, false), Fusable::double_add},
        {floating(Operation::sub, Type::f64, false), Fusable::double_sub},
        {floating(Operation::mul, Type::f64, false), Fusable::double_mul},
        {floating(Operation::mad, Type::f64, false), Fusable::double_fma},
        {floating(Operation::div, Type::f64, false), Fusable::double_div},
        {floating(Operation::rcp, Type::f64, false), Fusable::double_rcp},
        {floating(Operation::sqrt, Type::f64, false), Fusable::double_sqrt},
        {floating(Operation::neg, Type::f64, false), Fusable::double_neg},
        {floating(Operation::abs, Type::f64, false), Fusable::double_abs},
        {comparison(Operation::equal, Type::u16, false), Fusable::short_equal},
        {comparison(Operation::equal, Type::u32, false), Fusable::equal},
        {comparison(Operation::less, Type::s32, false), Fusable::less_signed},
        {comparison(Operation::less, Type::u32, false), Fusable::less_unsigned},
        {comparison(Operation::equal, Type::f32, false), Fusable::float_equal},
        {comparison(Operation::less, Type::f32, false), Fusable::float_less},
        {comparison(Operation::less_or_equal, Type::f32, false), Fusable::float_at_most},
        {comparison(Operation::equal, Type::u64, false), Fusable::wide_equal},
        {comparison(Operation::less, Type::s64, false), Fusable::wide_less_signed},
        {comparison(Operation::less, Type::u64, false), Fusable::wide_less_unsigned},
        {comparison(Operation::equal, Type::f64, false), Fusable::double_equal},
        {comparison(Operation::less, Type::f64, false), Fusable::double_less},
        {comparison(Operation::less_or_equal, Type::f64, false), Fusable::double_at_most},
    };
}

std::vector<FusedInstruction> FusableForms::of(const Op& op, Handler run) const {
    const auto found = by_handler_.find(run);
    if (found == by_handler_.end()) return {};
    Fusable operation = found->second;
    if (operation == Fusable::high_word)
        return {{.operation = Fusable::low_word, .slots = {op.slots[0], op.slots[2]}},
                {.operation = Fusable::high_word, .slots = {op.slots[1], op.slots[2]}}};
    if (operation == Fusable::funnel_left) {
        if (op.data_as<FunnelShift>().clamp) return {};
        if (!op.data_as<FunnelShift>().left) operation = Fusable::funnel_right;
    }
    return {instruction_of(operation, op)};
}

std::vector<FusedInstruction> FusableForms::of(const Op& op, Handler run, const OpInfo& info) const {
    if (info.type != ptx::Type::pred) return of(op, run);
    if (info.read_as(OperandRole::guard) != nullptr || info.clock) return {};
    if (info.operation == Operation::bit_and) return {instruction_of(Fusable::both, op)};
    if (info.operation == Operation::bit_or) return {instruction_of(Fusable::either, op)};
    if (info.operation == Operation::bit_xor) return {instruction_of(Fusable::just_one, op)};
    return {};
}

bool can_fuse(const Kernel& kernel) {
    return vectorized::word_lanes() >= 8 && kernel.ops[0].cell_count == fused_cells;
}

}  // namespace warpchalk
