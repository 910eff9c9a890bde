// Turns the meaning of an instruction, written on Highway vectors, into a Handler.
// It is compiled once per target: include it after <hwy/foreach_target.h>.
#if defined(WARPCHALK_PER_VECTOR_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPCHALK_PER_VECTOR_HPP
#undef WARPCHALK_PER_VECTOR_HPP
#else
#define WARPCHALK_PER_VECTOR_HPP
#endif

#include "sim/isa/vector/targets.hpp"

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <utility>

#include "sim/machine/op.hpp"

// Unrolling pays on the targets that real machines use. The baseline is kept small.
#undef WARPCHALK_UNROLL_CELLS
#if HWY_MAX_BYTES > 16
#define WARPCHALK_UNROLL_CELLS HWY_UNROLL(8)
#else
#define WARPCHALK_UNROLL_CELLS HWY_UNROLL(1)
#endif

HWY_BEFORE_NAMESPACE();
namespace warpchalk::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Registers are worked on 32 cells at a time: the second group is for a machine with wider warps.
inline constexpr u32 group_cells = 32;

template <class Cell>
alignas(64) inline constexpr std::array<Cell, group_cells> bit_of_cell = [] {
    std::array<Cell, group_cells> bits{};
    for (u32 cell = 0; cell < group_cells; ++cell) bits[cell] = Cell{1} << cell;
    return bits;
}();

// The part of a group's `lanes` that belongs to the vector which starts at `cell`.
template <class D>
HWY_INLINE hn::Mask<D> vector_mask(D d, u32 lanes, std::size_t cell) {
#if HWY_TARGET == HWY_AVX3
    const u64 bits = lanes >> cell;
    return hn::LoadMaskBits(d, reinterpret_cast<const u8*>(&bits));
#else
    const hn::RebindToUnsigned<D> du;
    return hn::RebindMask(d,
                          hn::TestBit(hn::Set(du, lanes), hn::Load(du, &bit_of_cell<hn::TFromD<decltype(du)>>[cell])));
#endif
}

// Writes `value(group, cell)`, the vector that starts at cell `group + cell`, to the active cells of `out`.
template <class D, class Value>
HWY_INLINE void store_active(D d, hn::TFromD<D>* out, LaneMask active, const Value& value) {
    constexpr std::size_t step = hn::MaxLanes(D{});
    if (HWY_MAX_BYTES > 16 && HWY_LIKELY(active == first_lanes(group_cells))) {
        WARPCHALK_UNROLL_CELLS
        for (std::size_t cell = 0; cell < group_cells; cell += step) hn::Store(value(0, cell), d, out + cell);
        return;
    }
    std::size_t group = 0;
    do {
        WARPCHALK_UNROLL_CELLS
        for (std::size_t cell = 0; cell < group_cells; cell += step) {
            // A blend, since a masked store is slow on some processors and delays the next load on most.
            auto* const target = out + group + cell;
            const auto chosen = vector_mask(d, static_cast<u32>(active), cell);
            hn::Store(hn::IfThenElse(chosen, value(group, cell), hn::Load(d, target)), d, target);
        }
        group += group_cells;
        active >>= group_cells;
    } while (HWY_UNLIKELY(active != 0));
}

// The same in a loop that is not unrolled, and with `value(cell)`.
template <class D, class Value>
HWY_INLINE void store_in_turn(D d, hn::TFromD<D>* out, LaneMask active, const Value& value) {
    constexpr std::size_t step = hn::MaxLanes(D{});
    HWY_UNROLL(1)
    for (std::size_t cell = 0; active != 0; cell += step, active >>= step) {
        const auto chosen = vector_mask(d, static_cast<u32>(active), 0);
        hn::Store(hn::IfThenElse(chosen, value(cell), hn::Load(d, out + cell)), d, out + cell);
    }
}

// Where a few vectors hold the table, shuffling them is far quicker than gathering.
template <std::size_t count, class V>
HWY_INLINE V look_up(const s32* table, V index) {
    const hn::DFromV<V> d;
    constexpr std::size_t lanes = hn::MaxLanes(decltype(d){});
    if constexpr (lanes < 16) {
        return hn::GatherIndex(d, table, index);
    } else if constexpr (count == 2 * lanes) {
        return hn::TwoTablesLookupLanes(d, hn::Load(d, table), hn::Load(d, table + lanes),
                                        hn::IndicesFromVec(d, hn::And(index, hn::Set(d, count - 1))));
    } else {
        return hn::IfThenElse(hn::TestBit(index, hn::Set(d, count / 2)), look_up<count / 2>(table + count / 2, index),
                              look_up<count / 2>(table, index));
    }
}

// An amount beyond the width shifts everything out. To the left, `a` must be unsigned.
template <bool left, class V, class Amount>
HWY_INLINE V shifted_by(V a, Amount narrow_amount) {
    using T = hn::TFromV<V>;
    const hn::DFromV<V> d;
    const auto widen = [&](auto amount) HWY_ATTR {
        if constexpr (sizeof(T) == 8) {
            return hn::BitCast(d, hn::PromoteTo(hn::RebindToUnsigned<decltype(d)>{}, amount));
        } else {
            return hn::BitCast(d, amount);
        }
    };
    const auto amount = widen(hn::Min(narrow_amount, hn::Set(hn::DFromV<Amount>{}, 8 * sizeof(T) - 1)));
    const V shifted = left ? hn::Shl(a, amount) : hn::Shr(a, amount);
    return std::is_signed_v<T> ? shifted : hn::IfThenElseZero(hn::Eq(amount, widen(narrow_amount)), shifted);
}

// How an operand of type T lies in its cells: what to do after reading it, and before writing it.
template <class T>
struct Format {
    using Cell = T;
    template <class V>
    static HWY_INLINE V read(V value) {
        return value;
    }
    template <class V>
    static HWY_INLINE V write(V value) {
        return value;
    }
};

template <class T>
    requires(sizeof(T) < 4 && std::is_integral_v<T>)
struct Format<T> {
    using Cell = std::conditional_t<std::is_signed_v<T>, s32, u32>;
    template <class V>
    static HWY_INLINE V read(V value) {
        constexpr int spare = 32 - 8 * sizeof(T);
        return hn::ShiftRight<spare>(hn::ShiftLeft<spare>(value));
    }
};

// The result of f32 arithmetic, which has only one NaN.
struct Single {};
template <>
struct Format<Single> : Format<f32> {
    template <class V>
    static HWY_INLINE V write(V value) {
        const hn::DFromV<V> d;
        return hn::IfThenElse(hn::IsNaN(value),
                              hn::BitCast(d, hn::Set(hn::RebindToUnsigned<decltype(d)>{}, 0x7fff'ffff)), value);
    }
};

// An f32 under `.ftz`: subnormal numbers become zeros of the same sign.
struct Flushed {};
template <>
struct Format<Flushed> : Format<f32> {
    template <class V>
    static HWY_INLINE V read(V value) {
        const hn::DFromV<V> d;
        return hn::IfThenElse(hn::Lt(hn::Abs(value), hn::Set(d, 0x1p-126F)), hn::And(value, hn::SignBit(d)), value);
    }
    template <class V>
    static HWY_INLINE V write(V value) {
        return Format<Single>::write(read(value));
    }
};

template <class T>
using CellOf = typename Format<T>::Cell;

// As many lanes of T as there are lanes of `bytes` bytes in a vector.
template <class T, std::size_t bytes = sizeof(CellOf<T>)>
using TagOf = hn::Rebind<CellOf<T>, hn::CappedTag<hwy::UnsignedFromSize<bytes>, 16>>;

template <class T, std::size_t bytes = sizeof(CellOf<T>)>
HWY_INLINE auto read_cells(const CellOf<T>* cells) {
    return Format<T>::read(hn::Load(TagOf<T, bytes>{}, cells));
}

HWY_NOINLINE inline void mend_nans(f32* cells, LaneMask active) {
    const TagOf<Single> d;
    store_active(d, cells, active, [&](std::size_t group, std::size_t cell) HWY_ATTR {
        return Format<Single>::write(hn::Load(d, cells + group + cell));
    });
}

template <std::size_t bytes, class Meaning, class Out, class... In, std::size_t... index>
HWY_INLINE void run_per_vector(const Op& op, Registers registers, LaneMask active, std::index_sequence<index...>) {
    // Copied, so that the compiler need not read the slots again after each store.
    const std::array<const std::byte*, sizeof...(In)> sources{registers.cells<std::byte>(op.slots[index + 1])...};
    const TagOf<Out, bytes> d;
    CellOf<Out>* const out = registers.cells<CellOf<Out>>(op.slots[0]);
    const auto result = [&](std::size_t group, std::size_t cell) HWY_ATTR {
        return Meaning{}(d,
                         read_cells<In, bytes>(reinterpret_cast<const CellOf<In>*>(sources[index]) + group + cell)...);
    };
    if constexpr (std::is_same_v<Out, Single>) {
        // NaNs are rare, and mending them afterwards keeps the test out of the way of the next instruction.
        auto nans = hn::MaskFalse(d);
        store_active(d, out, active, [&](std::size_t group, std::size_t cell) HWY_ATTR {
            const auto value = result(group, cell);
            nans = hn::Or(nans, hn::IsNaN(value));
            return value;
        });
        if (HWY_UNLIKELY(!hn::AllFalse(d, nans))) mend_nans(out, active);
    } else {
        store_active(d, out, active, [&](std::size_t group, std::size_t cell) HWY_ATTR {
            return Format<Out>::write(result(group, cell));
        });
    }
}

template <std::size_t bytes, class Meaning, class Out, class... In>
HWY_FLATTEN void vector_handler(const Op& op, Registers registers, LaneMask active, Execution& /*execution*/) {
    run_per_vector<bytes, Meaning, Out, In...>(op, registers, active, std::index_sequence_for<In...>{});
}

// `meaning` is a lambda of the result's tag and one vector per source.
template <class Out, class... In, class Meaning>
constexpr Handler per_vector(Meaning /*meaning*/) {
    return vector_handler<std::max({sizeof(CellOf<Out>), sizeof(CellOf<In>)...}), Meaning, Out, In...>;
}

template <std::size_t bytes, class Meaning, class Form, class Out, class... In, std::size_t... index>
HWY_INLINE void run_in_loop(const Op& op, Registers registers, LaneMask active, std::index_sequence<index...>) {
    const std::array<const std::byte*, sizeof...(In)> sources{registers.cells<std::byte>(op.slots[index + 1])...};
    const TagOf<Out, bytes> d;
    const auto run = [&](const auto... form) HWY_ATTR {
        store_in_turn(d, registers.cells<CellOf<Out>>(op.slots[0]), active, [&](std::size_t cell) HWY_ATTR {
            return Format<Out>::write(Meaning{}(
                d, form..., read_cells<In, bytes>(reinterpret_cast<const CellOf<In>*>(sources[index]) + cell)...));
        });
    };
    if constexpr (std::is_void_v<Form>) {
        run();
    } else {
        run(op.data_as<Form>());
    }
}

template <std::size_t bytes, class Meaning, class Form, class Out, class... In>
HWY_FLATTEN void looped_handler(const Op& op, Registers registers, LaneMask active, Execution& /*execution*/) {
    run_in_loop<bytes, Meaning, Form, Out, In...>(op, registers, active, std::index_sequence_for<In...>{});
}

// After the tag, `meaning` gets Op::data, which is a Form. Modifiers travel there, and do not multiply the handlers.
template <class Form, class Out, class... In, class Meaning>
constexpr Handler per_vector_with(Meaning /*meaning*/) {
    return looped_handler<std::max({sizeof(CellOf<Out>), sizeof(CellOf<In>)...}), Meaning, Form, Out, In...>;
}

// For a meaning that is long or less common: it is compiled once, where `per_vector` unrolls it.
template <class Out, class... In, class Meaning>
constexpr Handler per_vector_looped(Meaning meaning) {
    return per_vector_with<void, Out, In...>(meaning);
}

// The same with half as many 32-bit lanes at a time, so that `meaning` has room to widen them.
template <class Out, class... In, class Meaning>
constexpr Handler per_half_vector(Meaning /*meaning*/) {
    return looped_handler<8, Meaning, void, Out, In...>;
}

}  // namespace warpchalk::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
