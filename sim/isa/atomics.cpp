// PTX ISA, parallel synchronisation: atom and red. Lanes take effect lowest first. Not modelled: .b128 and red.async.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "sim/isa/families.hpp"
#include "sim/isa/formats/float_format.hpp"
#include "sim/isa/memory/transfer.hpp"
#include "sim/machine/update_log.hpp"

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
    Transfer access;
    Admit admit = nullptr;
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
    u64 result = 0;
    for (u32 shift = 0; shift < 8 * atomic.size; shift += format.bits()) {
        const u64 a = old >> shift;
        const u64 b = operand >> shift;
        result |=
            (atomic.operation == Operation::add ? format.round(add_rounding_to_odd(format.value(a), format.value(b)))
                                                : format.extreme(a, b, atomic.operation == Operation::min))
            << shift;
    }
    return result;
}

// In global memory, hardware adds floats with subnormal numbers flushed to zero.
[[gnu::noinline]] u64 add_odd_singles(u64 old, u64 operand, bool flushes) {
    const auto flushed = [&](u64 bits) { return static_cast<u32>(flushes ? single_format.flush(bits) : bits); };
    const f32 sum = std::bit_cast<f32>(flushed(old)) + std::bit_cast<f32>(flushed(operand));
    return std::isnan(sum) ? single_format.nan() : flushed(std::bit_cast<u32>(sum));
}

[[gnu::always_inline]] inline u64 add_singles(u64 old, u64 operand, bool flushes) {
    const auto is_usual = [](u32 bits) { return (bits & 0x7fff'ffff) - 1 >= 0x7f'ffff; };  // Not subnormal.
    const auto [a, b] = std::array{static_cast<u32>(old), static_cast<u32>(operand)};
    const f32 sum = std::bit_cast<f32>(a) + std::bit_cast<f32>(b);
    if (is_usual(a) && is_usual(b) && is_usual(std::bit_cast<u32>(sum)) && !std::isnan(sum)) [[likely]]
        return std::bit_cast<u32>(sum);
    return add_odd_singles(old, operand, flushes);
}

// Of two NaNs the operand is kept. In global memory a signalling one stays so.
[[gnu::always_inline]] inline u64 add_doubles(u64 old, u64 operand, bool keeps_signalling) {
    constexpr u64 quiet = u64{1} << 51;
    for (const u64 bits : {operand, old})
        if (std::isnan(std::bit_cast<f64>(bits))) return keeps_signalling ? bits : bits | quiet;
    return std::bit_cast<u64>(std::bit_cast<f64>(old) + std::bit_cast<f64>(operand));
}

// With its `sign` bit flipped, a signed number compares as an unsigned one.
[[gnu::always_inline]] inline u64 combine_integers(Operation operation, u64 sign, u64 old, u64 operand,
                                                   u64 replacement) {
    switch (operation) {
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

// Tells one poll from another. Its steps hardly wait for each other, as those of a Digest would.
struct AtomicSight {
    u64 sum = 0;
    u64 sum_of_sums = 0;

    void add(Address address, u64 old, u64 operand) {
        const u64 mixed = (std::rotl(address, 32) + old) * 0x9e37'79b9'7f4a'7c15;
        sum += (mixed ^ mixed >> 32) + operand;
        sum_of_sums += sum;
    }
};

template <class Word>
Word word_at(const std::byte* bytes) {
    Word word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return word;
}

// Each has handlers of its own, which need not ask each lane what the instruction is.
enum class AtomicForm : u8 { integer, integer_sum, float_sum, halves };

// It is made once for a warp, so that the compiler need not read the instruction again after each store.
template <class Word, AtomicForm form>
class Combiner {
public:
    explicit Combiner(const Atomic& atomic)
        : atomic_(atomic),
          operation_(atomic.operation),
          sign_(form == AtomicForm::integer && ptx::is_signed(atomic.type) ? u64{1} << (8 * sizeof(Word) - 1) : 0) {}

    [[gnu::always_inline]] Word operator()(bool in_global, Word old, Word operand, Word replacement) const {
        if constexpr (form == AtomicForm::integer_sum) return old + operand;
        if constexpr (form == AtomicForm::halves) return static_cast<Word>(combine_halves(atomic_, old, operand));
        if constexpr (form == AtomicForm::float_sum)
            return static_cast<Word>(sizeof(Word) == sizeof(f32) ? add_singles(old, operand, in_global)
                                                                 : add_doubles(old, operand, in_global));
        return static_cast<Word>(combine_integers(operation_, sign_, old, operand, replacement));
    }

private:
    const Atomic& atomic_;
    Operation operation_;
    u64 sign_;
};

template <class Word, AtomicForm form>
bool apply_logged(const Op& op, std::byte* array, std::span<const UpdateLog::Lane> lanes) {
    const auto& atomic = op.data_as<Atomic>();
    const FloatFormat format = FloatFormat::of(atomic.type);
    constexpr bool is_float = form >= AtomicForm::float_sum;
    const Combiner<Word, form> combine(atomic);
    bool finite = true;
    for (const auto& [offset, operand] : lanes) {
        const Word word = combine(true, word_at<Word>(array + offset), static_cast<Word>(operand), 0);
        std::memcpy(array + offset, &word, sizeof word);
        for (u32 shift = 0; is_float && shift < 8 * sizeof word; shift += format.bits())
            finite = finite && (u64{word} >> shift & format.infinity()) != format.infinity();
    }
    return finite;
}

template <class Word>
using AtomicCell = std::conditional_t<sizeof(Word) == sizeof(u64), u64, u32>;

// Only a thread that looks at the old value can be waiting for it to change.
void note_atomic_poll(const Op& op, AtomicSight sight, Execution& execution) {
    if (!op.is_unread) execution.note_poll(Digest().add(op.pc).add(sight.sum).add(sight.sum_of_sums).value());
}

// For lanes that are left to the general way, and for vectors.
template <class Word, AtomicForm form>
[[gnu::noinline]] void update_each_element(const Op& op, Registers registers, LaneMask active, Admitted admitted,
                                           Execution& execution) {
    using Cell = AtomicCell<Word>;
    const auto& atomic = op.data_as<Atomic>();
    const Combiner<Word, form> combine(atomic);
    const Request request = atomic.access.address.request(atomic.access.width, registers, active);
    AtomicSight sight;
    const auto update = [&](u32 lane, std::byte* bytes) {
        const Address address = request.addresses[lane];
        for (u32 i = 0; i < atomic.count; ++i, bytes += sizeof(Word)) {
            const auto old = word_at<Word>(bytes);
            const auto operand = static_cast<Word>(registers.cells<Cell>(atomic.operands[i])[lane]);
            const auto replacement = static_cast<Word>(registers.cells<Cell>(atomic.replacement)[lane]);
            const Word updated = combine(space_of(address) == Space::global, old, operand, replacement);
            std::memcpy(bytes, &updated, sizeof updated);
            registers.cells<Cell>(atomic.results[i])[lane] = old;
            sight.add(address, old, operand);
        }
    };
    if (admitted.bytes != nullptr) {
        for (const u32 lane : Lanes{active}) update(lane, admitted.bytes + admitted.pattern->offsets[lane]);
    } else {
        for (const u32 lane : Lanes{active & ~update_lanes(op, request, atomic.access.semantics, update, execution)})
            for (u32 i = 0; i < atomic.count; ++i) registers.cells<Cell>(atomic.results[i])[lane] = 0;
    }
    note_atomic_poll(op, sight, execution);
}

template <class Word, AtomicForm form>
void log_update(const Op& op, Registers registers, const AccessPattern& pattern, Execution& execution) {
    const WarpAccess& access = pattern.access;
    const auto* const operands = registers.cells<AtomicCell<Word>>(op.data_as<Atomic>().operands[0]);
    UpdateLog& log = *execution.update_log();
    const u32 count = lane_count(access.lanes);
    log.updates.push_back({&op, apply_logged<Word, form>, access.region.id, count});
    log.lanes.resize(log.lanes.size() + count);
    AtomicSight sight;
    for (UpdateLog::Lane* next = &*(log.lanes.end() - count); const u32 lane : Lanes{access.lanes}) {
        *next++ = {access.address(lane) - access.region.begin, operands[lane]};
        if (!op.is_unread) sight.add(access.address(lane), 0, static_cast<Word>(operands[lane]));
    }
    note_atomic_poll(op, sight, execution);
    // Only the old values could tell whether the warp would give up its turn.
    if (!op.is_unread && execution.warp().spin.yield_at == 0) execution.note_service();
}

template <class Word, AtomicForm form>
void run_atomic(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    using Cell = AtomicCell<Word>;
    const auto& atomic = op.data_as<Atomic>();
    const Transfer& access = atomic.access;
    const bool polls = !op.is_unread;
    if (Polls& places = execution.effects().polls; polls && places.wanted())
        places.note(access.address.request(access.width, registers, active));

    const Admitted admitted =
        atomic.admit(op, access, registers.cells<void>(access.address.slot), active, nullptr, execution);
    const bool is_plain = admitted.bytes != nullptr && atomic.count == 1;
    const UpdateLog* const log = execution.update_log();
    // Whoever keeps the log gives up at a service, and the instruction is then executed in its turn.
    if (log != nullptr && (!is_plain || atomic.operation == Operation::compare_and_swap))
        return execution.note_service();
    if (!is_plain) return update_each_element<Word, form>(op, registers, active, admitted, execution);
    const AccessPattern& pattern = *admitted.pattern;
    const bool in_global = pattern.access.region.space == Space::global;
    if (log != nullptr && in_global && log->covered[pattern.access.region.id] != 0)
        return log_update<Word, form>(op, registers, pattern, execution);

    const Combiner<Word, form> combine(atomic);
    const Cell* const operands = registers.cells<Cell>(atomic.operands[0]);
    const Cell* const replacements = registers.cells<Cell>(atomic.replacement);
    Cell* const results = registers.cells<Cell>(atomic.results[0]);
    const Address first = pattern.access.first;
    AtomicSight sight;
    const auto updated = [&](u32 lane, Word old) __attribute__((always_inline)) {
        const auto operand = static_cast<Word>(operands[lane]);
        const Word word = combine(in_global, old, operand, static_cast<Word>(replacements[lane]));
        results[lane] = old;
        if (polls) sight.add(first + static_cast<u64>(pattern.offsets[lane]), old, operand);
        return word;
    };
    if (pattern.uniform) {
        auto word = word_at<Word>(admitted.bytes);
        for (const u32 lane : Lanes{active}) word = updated(lane, word);
        std::memcpy(admitted.bytes, &word, sizeof word);
    } else {
        for (const u32 lane : Lanes{active}) {
            std::byte* const place = admitted.bytes + pattern.offsets[lane];
            const Word word = updated(lane, word_at<Word>(place));
            std::memcpy(place, &word, sizeof word);
        }
    }
    note_atomic_poll(op, sight, execution);
}

Handler atomic_handler(const Atomic& atomic) {
    using enum AtomicForm;
    if (atomic.type == ptx::Type::f32) return run_atomic<u32, float_sum>;
    if (atomic.type == ptx::Type::f64) return run_atomic<u64, float_sum>;
    if (ptx::is_float(atomic.type))
        return atomic.size == sizeof(u16) ? run_atomic<u16, halves> : run_atomic<u32, halves>;
    if (atomic.size != sizeof(u32))
        return atomic.size == sizeof(u16) ? run_atomic<u16, integer> : run_atomic<u64, integer>;
    return atomic.operation == Operation::add ? run_atomic<u32, integer_sum> : run_atomic<u32, integer>;
}

void decode_atomic(Decoder& decoder, bool returns) {
    Atomic atomic;
    const Space space = take_space(decoder);
    const Semantics semantics = take_semantics(decoder, Ordering::relaxed);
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
    atomic.access = make_transfer(decoder, decode_memory_operand(decoder, first, AccessKind::atomic, space),
                                  atomic.size * atomic.count, semantics);
    atomic.admit = vectorized::admission(atomic.access);
    const bool swaps = atomic.operation == Operation::compare_and_swap;
    for (u32 i = 0; i < atomic.count; ++i) {
        atomic.operands[i] =
            decoder.source(element(first + 1, i), atomic.type, swaps ? OperandRole::expected : OperandRole::value);
        atomic.results[i] = returns ? decoder.destination(element(0, i), atomic.type) : decoder.discarded(atomic.type);
    }
    atomic.replacement = swaps ? decoder.source(decoder.operand(first + 2), atomic.type) : atomic.operands[0];
    decoder.emit(atomic_handler(atomic)).data = decoder.keep(atomic);
}

}  // namespace

void define_atomics(InstructionSet& isa) {
    isa.add("atom", [](Decoder& decoder) { decode_atomic(decoder, true); });
    isa.add("red", [](Decoder& decoder) { decode_atomic(decoder, false); });
}

}  // namespace warpchalk
