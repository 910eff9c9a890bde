// PTX ISA, parallel synchronisation: atom and red. Lanes take effect lowest first. Not modelled: .b128 and red.async.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "sim/isa/extreme.hpp"
#include "sim/isa/families.hpp"
#include "sim/isa/float_format.hpp"
#include "sim/isa/memory/memory_operand.hpp"
#include "sim/machine/memory_access.hpp"

namespace warpchalk {
namespace {

constexpr std::array<std::pair<std::string_view, Operation>, 10> atomic_operations{
    {{"add", Operation::add},
     {"min", Operation::min},
     {"max", Operation::max},
     {"inc", Operation::increment},
     {"dec", Operation::decrement},
     {"and", Operation::bit_and},
     {"or", Operation::bit_or},
     {"xor", Operation::bit_xor},
     {"exch", Operation::exchange},
     {"cas", Operation::compare_and_swap}}};

struct Atomic {
    MemoryOperand address;
    Semantics semantics;
    Operation operation = Operation::add;
    ptx::Type type = ptx::Type::u32;
    u32 size = 0;  // Of one element.
    u32 count = 1;
    std::array<Slot, 8> results{};
    std::array<Slot, 8> operands{};
    Slot replacement = 0;
};

u64 combine_halves(const Atomic& atomic, u64 old, u64 operand) {
    const FloatFormat format = FloatFormat::of(atomic.type);
    const Extreme extreme{format, atomic.operation == Operation::min, false, false, false};
    u64 result = 0;
    for (u32 shift = 0; shift < 8 * atomic.size; shift += format.bits()) {
        const u64 a = old >> shift;
        const u64 b = operand >> shift;
        result |=
            (atomic.operation == Operation::add ? format.round(add_rounding_to_odd(format.value(a), format.value(b)))
                                                : extreme.pick(a, b))
            << shift;
    }
    return result;
}

// In global memory, hardware adds floats with subnormal numbers flushed to zero.
u64 add_singles(u64 old, u64 operand, bool flushes) {
    const auto flushed = [&](u64 bits) { return static_cast<u32>(flushes ? single_format.flush(bits) : bits); };
    const f32 sum = std::bit_cast<f32>(flushed(old)) + std::bit_cast<f32>(flushed(operand));
    return std::isnan(sum) ? single_format.nan() : flushed(std::bit_cast<u32>(sum));
}

// Of two NaNs the operand is kept. In global memory a signalling one stays so.
u64 add_doubles(u64 old, u64 operand, bool keeps_signalling) {
    constexpr u64 quiet = u64{1} << 51;
    for (const u64 bits : {operand, old})
        if (std::isnan(std::bit_cast<f64>(bits))) return keeps_signalling ? bits : bits | quiet;
    return std::bit_cast<u64>(std::bit_cast<f64>(old) + std::bit_cast<f64>(operand));
}

u64 combine_atomically(const Atomic& atomic, Address address, u64 old, u64 operand, u64 replacement) {
    if (atomic.type == ptx::Type::f32) return add_singles(old, operand, space_of(address) == Space::global);
    if (atomic.type == ptx::Type::f64) return add_doubles(old, operand, space_of(address) == Space::global);
    if (ptx::is_float(atomic.type)) return combine_halves(atomic, old, operand);
    // With its sign bit flipped, a signed number compares as an unsigned one.
    const u64 sign = ptx::is_signed(atomic.type) ? u64{1} << (8 * atomic.size - 1) : 0;
    switch (atomic.operation) {
        case Operation::add:
            return old + operand;
        case Operation::min:
            return std::min(old ^ sign, operand ^ sign) ^ sign;
        case Operation::max:
            return std::max(old ^ sign, operand ^ sign) ^ sign;
        case Operation::increment:
            return old >= operand ? 0 : old + 1;
        case Operation::decrement:
            return old == 0 || old > operand ? operand : old - 1;
        case Operation::bit_and:
            return old & operand;
        case Operation::bit_or:
            return old | operand;
        case Operation::bit_xor:
            return old ^ operand;
        case Operation::exchange:
            return operand;
        default:
            return old == operand ? replacement : old;
    }
}

void run_atomic(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const auto& atomic = op.data_as<Atomic>();
    const bool wide = atomic.size == sizeof(u64);
    const auto read = [&](Slot slot, u32 lane) {
        return wide ? registers.cells<u64>(slot)[lane]
                    : registers.cells<u32>(slot)[lane] & first_lanes(8 * atomic.size);
    };
    const auto write = [&](Slot slot, u32 lane, u64 value) {
        std::memcpy(registers.cells<std::byte>(slot) + lane * (wide ? 8 : 4), &value, wide ? 8 : 4);
    };
    const Request request = atomic.address.request(atomic.size * atomic.count, registers, active);
    Digest seen;
    seen.add(op.pc);
    const auto update = [&](u32 lane, std::byte* bytes) {
        for (u32 i = 0; i < atomic.count; ++i, bytes += atomic.size) {
            u64 old = 0;
            std::memcpy(&old, bytes, atomic.size);
            const u64 operand = read(atomic.operands[i], lane);
            const u64 updated =
                combine_atomically(atomic, request.addresses[lane], old, operand, read(atomic.replacement, lane));
            std::memcpy(bytes, &updated, atomic.size);
            write(atomic.results[i], lane, old);
            seen.add(request.addresses[lane]).add(old).add(operand);
        }
    };
    const LaneMask served = update_lanes(op, request, atomic.semantics, update, execution);
    for (const u32 lane : Lanes{active & ~served})
        for (u32 i = 0; i < atomic.count; ++i) write(atomic.results[i], lane, 0);
    // Only a thread that looks at the old value can be waiting for it to change.
    if (op.mode == 0) return;
    if (Polls& polls = execution.effects().polls; polls.wanted()) polls.note(request);
    execution.note_poll(seen.value());
}

void decode_atomic(Decoder& decoder, bool returns) {
    Atomic atomic;
    const Space space = take_space(decoder);
    atomic.semantics = take_semantics(decoder, Ordering::relaxed);
    take_cache_hints(decoder);
    decoder.take("noftz");
    const auto named =
        std::ranges::find_if(atomic_operations, [&](const auto& one) { return decoder.take(one.first); });
    const std::optional<u32> vector = decoder.take_one_of({"v2", "v4", "v8"});
    atomic.type = decoder.take_type();
    atomic.size = ptx::size_of(atomic.type);
    atomic.count = vector ? 2U << *vector : 1;
    if (named == atomic_operations.end() || atomic.size < 2 || atomic.size > 8 || atomic.size * atomic.count > 16)
        decoder.refuse("this form is not modelled");
    decoder.desc().name = named->first;
    atomic.operation = decoder.describe(named->second);
    const bool halves = ptx::is_float(atomic.type) && atomic.type < ptx::Type::tf32;
    if (ptx::is_float(atomic.type) && atomic.operation != Operation::add &&
        !(halves && decoder.desc().does({Operation::min, Operation::max})))
        decoder.refuse("this operation is not defined for floats");

    const std::size_t first = returns ? 1 : 0;
    const auto element = [&](std::size_t index, u32 i) -> const ptx::Operand& {
        const ptx::Operand& operand = decoder.operand(index);
        if (vector && operand.elements.size() != atomic.count) decoder.refuse("its vector has the wrong length");
        return vector ? operand.elements[i] : operand;
    };
    atomic.address = decode_memory_operand(decoder, first, AccessKind::atomic, space);
    const bool swaps = atomic.operation == Operation::compare_and_swap;
    for (u32 i = 0; i < atomic.count; ++i) {
        atomic.operands[i] =
            decoder.source(element(first + 1, i), atomic.type, swaps ? OperandRole::expected : OperandRole::value);
        atomic.results[i] = returns ? decoder.destination(element(0, i), atomic.type) : decoder.discarded(atomic.type);
    }
    atomic.replacement = swaps ? decoder.source(decoder.operand(first + 2), atomic.type) : atomic.operands[0];
    Op& op = decoder.emit(run_atomic);
    op.mode = returns ? 1 : 0;
    op.data = decoder.keep(atomic);
}

}  // namespace

void define_atomics(InstructionSet& isa) {
    isa.add("atom", [](Decoder& decoder) { decode_atomic(decoder, true); });
    isa.add("red", [](Decoder& decoder) { decode_atomic(decoder, false); });
}

}  // namespace warpchalk
