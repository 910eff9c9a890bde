#include "sim/isa/vector/texels.hpp"

#include "sim/isa/vector/targets.hpp"

#include <hwy/foreach_target.h>

#include "sim/isa/vector/any_number.hpp"
#include "sim/isa/vector/narrow_floats.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpchalk::HWY_NAMESPACE {
namespace {

using Addressing = TextureDescriptor::Addressing;
// These have as many lanes as Doubles.
using ChannelTag = TagOf<s32, 8>;
using Channels = hn::Vec<ChannelTag>;
constexpr std::size_t double_lanes = hn::MaxLanes(TagOf<f64>{});

HWY_INLINE Doubles place_on_axis(const TextureAxis& axis, Doubles index) {
    const Doubles size = doubles_of(axis.size);
    const Doubles one = doubles_of(1);
    if (axis.addressing == Addressing::clamp) return hn::Clamp(index, doubles_of(0), size - one);
    if (axis.addressing == Addressing::next_face) return hn::Clamp(index, doubles_of(-1), size);
    if (axis.addressing != Addressing::wrap && axis.addressing != Addressing::mirror)
        return hn::IfThenElse(hn::And(hn::Ge(index, doubles_of(0)), hn::Lt(index, size)), index, hn::NaN(TagOf<f64>{}));
    const Doubles period = axis.addressing == Addressing::wrap ? size : size + size;
    const Doubles within = index - hn::Floor(index / period) * period;
    return hn::Min(within, size + size - one - within);
}

// In texels.
HWY_INLINE Doubles coordinate_at(const TextureAxis& axis, Coordinates coordinates, std::size_t cell) {
    const TagOf<f64> d;
    if (coordinates.kind == Coordinates::Kind::index)
        return hn::PromoteTo(d, read_cells<s32, 8>(static_cast<const s32*>(coordinates.cells) + cell));
    Doubles x = coordinates.kind == Coordinates::Kind::single
                    ? hn::PromoteTo(d, read_cells<f32, 8>(static_cast<const f32*>(coordinates.cells) + cell))
                    : hn::Load(d, static_cast<const f64*>(coordinates.cells) + cell);
    x = hn::IfThenElseZero(hn::Ge(hn::Abs(x), doubles_of(0x1p-126)),
                           hn::Clamp(x, doubles_of(-0x1p24), doubles_of(0x1p24)));
    return axis.parts != 0 ? hn::Floor(x * doubles_of(axis.parts)) * doubles_of(axis.size / axis.parts) : x;
}

HWY_FLATTEN void sample_along(const TextureAxis& asked, Coordinates coordinates, LaneMask lanes, AxisSample& sample) {
    const TagOf<f64> d;
    const TextureAxis axis = asked;
    const Doubles half = doubles_of(0.5);
    const Doubles full = doubles_of(full_tap_weight);
    LaneMask with_second = 0;
    for (std::size_t cell = 0; cell < (lanes >> group_cells != 0 ? max_lanes : group_cells); cell += double_lanes) {
        Doubles x = coordinate_at(axis, coordinates, cell);
        if (axis.stops_at_centres) x = hn::Clamp(x, half, doubles_of(axis.size) - half);
        if (axis.has_neighbour) x = hn::Floor(x * full + half) * doubles_of(1.0 / full_tap_weight) - half;
        const Doubles first = hn::Floor(x);
        hn::Store(place_on_axis(axis, first), d, &sample.places[0][cell]);
        Channels weight = hn::Zero(ChannelTag{});
        if (axis.has_neighbour) {
            hn::Store(place_on_axis(axis, first + doubles_of(1)), d, &sample.places[1][cell]);
            weight = hn::DemoteInRangeTo(ChannelTag{}, (x - first) * full);
            with_second |= hn::BitsFromMask(d, hn::Ne(x, first)) << cell;
        }
        hn::Store(weight, ChannelTag{}, &sample.weights[cell]);
    }
    sample.with_second = with_second;
}

HWY_INLINE Channels part_of(Channels share, Channels weight) {
    return hn::ShiftRight<8>(share * weight + hn::Set(ChannelTag{}, full_tap_weight / 2));
}

HWY_FLATTEN void cross_samples(const TextureDescriptor& texture, const std::array<const AxisSample*, 3>& axes,
                               u32 slice, const ByLane<s32>* shares, LaneMask lanes, TapSquare square) {
    const TagOf<f64> d;
    const ChannelTag narrow;
    const AxisSample& x = *axes[0];
    const AxisSample& y = *axes[1];
    const AxisSample& z = *axes[2];
    const std::size_t count = lanes >> group_cells != 0 ? max_lanes : group_cells;
    const Channels full = hn::Set(narrow, full_tap_weight);
    // Each split rounds one part, and the other makes up the whole.
    for (std::size_t cell = 0; cell < count && shares != nullptr; cell += double_lanes) {
        const Channels whole = hn::Load(narrow, &(*shares)[cell]);
        const Channels front = part_of(whole, full - hn::Load(narrow, &z.weights[cell]));
        const Channels share = slice == 0 ? front : whole - front;
        const Channels down = hn::Load(narrow, &y.weights[cell]);
        const Channels right = part_of(share, hn::Load(narrow, &x.weights[cell]));
        const Channels first = part_of(share - right, full - down);
        const Channels last = part_of(right, down);
        hn::Store(first, narrow, &square[0].weights[cell]);
        hn::Store(right - last, narrow, &square[1].weights[cell]);
        hn::Store(share - right - first, narrow, &square[2].weights[cell]);
        hn::Store(last, narrow, &square[3].weights[cell]);
    }
    const Doubles height = doubles_of(texture.height);
    const Doubles pitch = doubles_of(static_cast<f64>(texture.pitch));
    const Doubles texel_bytes = doubles_of(texture.texel_bytes());
    const Longs texels = longs_of(texture.texels);
    for (u32 place = 0; place < square.size(); ++place) {
        TextureTap& tap = square[place];
        tap.read = lanes & (place % 2 == 0 ? lanes : x.with_second) & (place / 2 == 0 ? lanes : y.with_second);
        LaneMask on_border = 0;
        for (std::size_t cell = 0; cell < count && tap.read != 0; cell += double_lanes) {
            const Doubles row = hn::Load(d, &z.places[slice][cell]) * height + hn::Load(d, &y.places[place / 2][cell]);
            const Doubles offset = row * pitch + hn::Load(d, &x.places[place % 2][cell]) * texel_bytes;
            on_border |= hn::BitsFromMask(d, hn::IsNaN(offset)) << cell;
            // Adding this leaves a whole number in the low bits.
            const Doubles shifter = doubles_of(0x1.8p52);
            const Longs address = texels + (as_longs(offset + shifter) - as_longs(shifter));
            hn::Store(hn::BitCast(TagOf<u64>{}, address), TagOf<u64>{}, &tap.addresses[cell]);
        }
        tap.inside = tap.read & ~on_border;
    }
}

// One channel of some taps, a vector at a time.
class ChannelBlend {
public:
    ChannelBlend(const TextureDescriptor& texture, u32 channel)
        : integer_{8U * texture.channel_bytes, texture.channel == TextureDescriptor::Channel::signed_integer},
          is_float_(texture.channel == TextureDescriptor::Channel::floating),
          is_normalized_(texture.normalized_reads != 0),
          word_(channel * texture.channel_bytes / 4),
          element_(channel - word_ * 4 / texture.channel_bytes) {}

    HWY_INLINE Channels unfiltered(const TextureTap& tap, std::size_t cell) const {
        const Channels bits = bits_of(tap, cell);
        if (is_float_) return is_single() ? bits : widened_half(bits);
        return is_normalized_ ? as_fraction(bits, highest()) : bits;
    }

    HWY_INLINE Channels filtered(std::span<const TextureTap> taps, std::size_t cell) const {
        if (!is_float_) return blend_normalized(taps, cell);
        // Ties round away from zero.
        const Doubles sum = sum_squares(taps, cell) * doubles_of(1 + 0x1p-48);
        if (is_single()) return hn::BitCast(ChannelTag{}, Format<Flushed>::write(hn::DemoteTo(TagOf<f32, 8>{}, sum)));
        return widened_half(hn::DemoteTo(ChannelTag{}, round_floats(half_format, sum)));
    }

private:
    struct PartialSum {
        Doubles sum;
        Doubles greatest;  // The power of two of its greatest texel, kept within bounds.
    };

    bool is_single() const { return integer_.bits == 32; }
    f64 highest() const { return static_cast<f64>(static_cast<s64>(integer_.highest())); }
    // What the last bit of 1 is worth.
    f64 last_bit() const { return is_single() ? 0x1p-23 : 0x1p-10; }

    HWY_INLINE Channels bits_of(const TextureTap& tap, std::size_t cell) const {
        const Channels word = hn::Load(ChannelTag{}, &tap.words[word_][cell]);
        return is_single() ? word : integer_element(integer_, word, element_);
    }

    template <class D>
    static HWY_INLINE hn::Mask<D> among(D d, LaneMask lanes, std::size_t cell) {
        return vector_mask(d, static_cast<u32>(lanes >> cell), 0);
    }

    // A NaN keeps its sign and its fraction.
    static HWY_INLINE Channels widened_half(Channels bits) {
        const ChannelTag d;
        const auto number = half_to_single(bits);
        const Channels sign = hn::ShiftLeft<16>(hn::And(bits, hn::Set(d, 0x8000)));
        const Channels nan = hn::Or3(sign, hn::Set(d, 0x7f80'0000), hn::ShiftLeft<13>(bits));
        return hn::IfThenElse(hn::RebindMask(d, hn::IsNaN(number)), nan, hn::BitCast(d, number));
    }

    static HWY_INLINE Channels as_fraction(Channels level, f64 levels) {
        const TagOf<f32, 8> d;
        const auto fraction = hn::ConvertTo(d, level) / hn::Set(d, static_cast<f32>(levels));
        return hn::BitCast(ChannelTag{}, hn::Max(fraction, hn::Set(d, -1.0F)));
    }

    // Integers are blended as 16-bit fractions.
    HWY_INLINE Channels blend_normalized(std::span<const TextureTap> taps, std::size_t cell) const {
        const ChannelTag d;
        Channels sum = hn::Zero(d);
        for (const TextureTap& tap : taps)
            if (tap.read != 0)
                sum = sum + hn::IfThenElseZero(among(d, tap.read, cell),
                                               hn::Load(d, &tap.weights[cell]) * bits_of(tap, cell));
        const f64 levels = integer_.is_signed ? 32'767 : 65'535;
        // Signed bytes are stretched by shifts, which come close to the exact level.
        if (integer_.is_signed && integer_.bits == 8)
            return as_fraction(
                sum + hn::ShiftRight<3>(hn::ShiftRight<4>(sum) + hn::ShiftRight<12>(sum) + hn::Set(d, 4)), levels);
        const Doubles exact = hn::PromoteTo(TagOf<f64>{}, sum) * doubles_of(levels / highest() / full_tap_weight);
        return as_fraction(hn::DemoteTo(d, hn::Floor(exact + doubles_of(0.5))), levels);
    }

    // Floats are lined up with the greatest and cut off four bits below its last.
    HWY_INLINE PartialSum sum_square(std::span<const TextureTap> square, std::size_t cell) const {
        const TagOf<f64> d;
        std::array<Doubles, 4> numbers;
        std::array<Doubles, 4> weights;
        Doubles greatest = doubles_of(0x1p-200);
        std::size_t count = 0;
        for (const TextureTap& tap : square) {
            if (tap.read == 0) continue;
            const Channels bits = bits_of(tap, cell);
            const Doubles number = hn::PromoteTo(
                d, is_single() ? Format<Flushed>::read(hn::BitCast(TagOf<f32, 8>{}, bits)) : half_to_single(bits));
            const Doubles weight = hn::PromoteTo(d, hn::Load(ChannelTag{}, &tap.weights[cell]));
            const auto vanishes = hn::And(hn::Eq(weight, hn::Zero(d)), hn::IsFinite(number));
            // Adding -0 changes nothing.
            numbers[count] =
                hn::IfThenElse(among(d, tap.read, cell),
                               hn::IfThenElse(vanishes, hn::And(number, hn::SignBit(d)), number), hn::SignBit(d));
            weights[count] = hn::Max(weight, doubles_of(1));
            greatest = hn::Max(greatest, power_in(numbers[count++]));
        }
        greatest = hn::Min(greatest, doubles_of(0x1p200));
        const Doubles unit = greatest * doubles_of(last_bit() / 16);
        Doubles sum = hn::SignBit(d);
        for (std::size_t tap = 0; tap < count; ++tap)
            sum = sum + weights[tap] * to_whole(numbers[tap] * inverse_of_power(unit), Rounding::zero);
        return {sum * (unit * doubles_of(1.0 / full_tap_weight)), greatest};
    }

    // The squares are added up 15 bits below the last, with an exponent that is a multiple of 4.
    HWY_INLINE Doubles sum_squares(std::span<const TextureTap> taps, std::size_t cell) const {
        PartialSum total{doubles_of(0), doubles_of(0)};
        for (std::size_t first = 0; first < taps.size(); first += 4) {
            const std::span<const TextureTap> square = taps.subspan(first, std::min<std::size_t>(taps.size(), 4));
            const PartialSum next = sum_square(square, cell);
            if (first == 0) {
                total = next;
                continue;
            }
            total.greatest = hn::Max(total.greatest, next.greatest);
            const Doubles power =
                as_doubles(hn::AndNot(longs_of(u64{3} << 52), as_longs(total.greatest * doubles_of(16))));
            const Doubles unit = power * doubles_of(last_bit() * 0x1p-16);
            const auto units = [&](Doubles sum)
                                   HWY_ATTR { return to_whole(sum * inverse_of_power(unit), Rounding::down); };
            const LaneMask lanes = square[0].read | square[1].read | square[2].read | square[3].read;
            total.sum = hn::IfThenElse(among(TagOf<f64>{}, lanes, cell), (units(total.sum) + units(next.sum)) * unit,
                                       total.sum);
        }
        return total.sum;
    }

    IntegerFormat integer_;
    bool is_float_;
    bool is_normalized_;
    u32 word_;
    u32 element_;
};

HWY_FLATTEN void blend_taps(const TextureDescriptor& texture, std::span<const TextureTap> taps, bool filters,
                            u32 channel, LaneMask lanes, s32* results) {
    const ChannelBlend blend(texture, channel);
    store_in_turn(ChannelTag{}, results, lanes, [&](std::size_t cell) HWY_ATTR {
        return filters ? blend.filtered(taps, cell) : blend.unfiltered(taps[0], cell);
    });
}

}  // namespace
}  // namespace warpchalk::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpchalk {

HWY_EXPORT(sample_along);
HWY_EXPORT(cross_samples);
HWY_EXPORT(blend_taps);

void vectorized::sample_axis(const TextureAxis& axis, Coordinates coordinates, LaneMask lanes, AxisSample& sample) {
    HWY_DYNAMIC_DISPATCH(sample_along)(axis, coordinates, lanes, sample);
}

void vectorized::cross_axes(const TextureDescriptor& texture, const std::array<const AxisSample*, 3>& axes, u32 slice,
                            const ByLane<s32>* shares, LaneMask lanes, TapSquare square) {
    HWY_DYNAMIC_DISPATCH(cross_samples)(texture, axes, slice, shares, lanes, square);
}

void vectorized::blend(const TextureDescriptor& texture, std::span<const TextureTap> taps, bool filters, u32 channel,
                       LaneMask lanes, s32* results) {
    HWY_DYNAMIC_DISPATCH(blend_taps)(texture, taps, filters, channel, lanes, results);
}

}  // namespace warpchalk
#endif
