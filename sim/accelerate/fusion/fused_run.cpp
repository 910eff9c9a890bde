#include "sim/accelerate/fusion/fused_run.hpp"

#include <algorithm>

#include "sim/accelerate/fusion/fused_code.hpp"
#include "sim/isa/memory/transfer.hpp"
#include "sim/isa/vector/handlers.hpp"

namespace warpchalk {
namespace {

// The processor overlaps the vectors of a run only if it is short.
constexpr std::size_t longest_fused_run = 64;
constexpr std::ptrdiff_t most_besides_accesses = 32;

std::size_t source_count(Fusable operation) {
    using enum Fusable;
    switch (operation) {
        case load:
        case wide_load:
        case both:
        case either:
        case just_one:
        case check:
            return 0;
        case move:
        case neg:
        case abs:
        case bit_not:
        case to_float:
        case to_nearest_integer:
        case to_integer:
        case float_rcp:
        case float_sqrt:
        case float_neg:
        case float_abs:
        case widen_signed:
        case widen_unsigned:
        case wide_move:
        case add_term:
        case wide_add_term:
        case store:
        case wide_store:
            return 1;
        case mad:
        case float_fma:
        case double_fma:
            return 3;
        default:
            return 2;
    }
}

FusedInstruction instruction_of(Fusable operation, const Op& op) {
    return {.operation = operation, .slots = {op.slots[0], op.slots[1], op.slots[2], op.slots[3]}, .mode = op.mode};
}

}  // namespace

std::span<const Slot> FusedInstruction::sources() const {
    return std::span(slots).subspan(1, source_count(operation));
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
    if (next.operation == Fusable::select && std::ranges::any_of(instructions, makes_choice)) return false;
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
        {integer(Operation::select, Type::u32), Fusable::select},
        {conversion(Type::f32, Type::s32), Fusable::to_float},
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
        {conversion(Type::s64, Type::s32), Fusable::widen_signed},
        {conversion(Type::u64, Type::u32), Fusable::widen_unsigned},
        {integer(Operation::mul_wide, Type::s32), Fusable::mul_wide_signed},
        {integer(Operation::mul_wide, Type::u32), Fusable::mul_wide_unsigned},
        {integer(Operation::move, Type::u64), Fusable::wide_move},
        {integer(Operation::add, Type::u64), Fusable::wide_add},
        {integer(Operation::sub, Type::u64), Fusable::wide_sub},
        {integer(Operation::shl_within_width, Type::u64), Fusable::wide_shl},
        {floating(Operation::add, Type::f64, false), Fusable::double_add},
        {floating(Operation::sub, Type::f64, false), Fusable::double_sub},
        {floating(Operation::mul, Type::f64, false), Fusable::double_mul},
        {floating(Operation::mad, Type::f64, false), Fusable::double_fma},
        {comparison(Operation::equal, Type::u32, false), Fusable::equal},
        {comparison(Operation::less, Type::s32, false), Fusable::less_signed},
        {comparison(Operation::less, Type::u32, false), Fusable::less_unsigned},
        {comparison(Operation::equal, Type::f32, false), Fusable::float_equal},
        {comparison(Operation::less, Type::f32, false), Fusable::float_less},
        {comparison(Operation::less_or_equal, Type::f32, false), Fusable::float_at_most},
    };
}

std::optional<FusedInstruction> FusableForms::of(const Op& op, Handler run) const {
    const auto found = by_handler_.find(run);
    return found != by_handler_.end() ? std::optional(instruction_of(found->second, op)) : std::nullopt;
}

std::optional<FusedInstruction> FusableForms::of(const Op& op, Handler run, const OpInfo& info) const {
    if (info.type != ptx::Type::pred) return of(op, run);
    if (info.read_as(OperandRole::guard) != nullptr || info.clock) return std::nullopt;
    if (info.operation == Operation::bit_and) return instruction_of(Fusable::both, op);
    if (info.operation == Operation::bit_or) return instruction_of(Fusable::either, op);
    return info.operation == Operation::bit_xor ? std::optional(instruction_of(Fusable::just_one, op)) : std::nullopt;
}

bool can_fuse(const Kernel& kernel) {
    return vectorized::word_lanes() >= 8 && kernel.ops[0].cell_count == fused_cells;
}

}  // namespace warpchalk
