// PTX ISA, data conversion: cvt and cvt.pack. Not modelled: stochastic rounding, and the 4-bit and 6-bit floats.
#include <cmath>

#include "sim/isa/families.hpp"
#include "sim/isa/operands.hpp"
#include "sim/isa/per_lane.hpp"
#include "sim/isa/vector/any_format.hpp"

namespace warpchalk {
namespace {

using ptx::Type;

f64 round_to_whole(f64 number, Rounding rounding) {
    switch (rounding) {
        case Rounding::nearest:
            return std::nearbyint(number);
        case Rounding::zero:
            return std::trunc(number);
        case Rounding::down:
            return std::floor(number);
        default:
            return std::ceil(number);
    }
}

u64 float_to_integer(f64 number, const Conversion& form) {
    const IntegerFormat to = form.to.integer;
    if (std::isnan(number)) return to.bits == 64 || form.from.type == Type::f64 ? u64{1} << (to.bits - 1) : 0;
    if (std::abs(number) < 0x1p63) return static_cast<u64>(to.clamp(static_cast<s64>(number)));
    return static_cast<u64>(to.clamp(static_cast<s128>(std::clamp(number, -0x1p64, 0x1p64))));
}

// A tf32 lies in the upper bits of an f32. Rounding ties away is plain arithmetic on those bits.
u64 to_tensor_float(u64 single, const Conversion& form) {
    constexpr FloatFormat format{8, 10};
    constexpr u32 spare_bits = 13;
    const f64 number = single_format.value(single);
    u64 bits = form.ties_away ? (single + (std::isfinite(number) ? 1U << (spare_bits - 1) : 0)) >> spare_bits
                              : format.round(form.relu && number <= 0 ? 0 : number, form.rounding);
    if (form.finite && !std::isfinite(format.value(bits))) --bits;
    return bits << spare_bits;
}

// A NaN keeps its sign and the top of its payload only on the way to or from f64.
u64 convert_nan(u64 cell, const FloatFormat& from, const FloatFormat& to) {
    if (from.bits() != 64 && to.bits() != 64) return to.nan();
    const u64 payload = cell << (64 - from.fraction_bits) | u64{1} << 63;
    return ((cell & from.sign_bit()) != 0 ? to.sign_bit() : 0) | to.infinity() | payload >> (64 - to.fraction_bits);
}

u64 to_float(f64 number, const Conversion& form) {
    if (form.saturate) number = clamp_to_unit(number);
    if (form.relu && number <= 0) number = 0;
    if (form.to.type == Type::f64) return std::bit_cast<u64>(number);
    const FloatFormat to = form.to.floating;
    if (form.finite) number = std::clamp(number, -to.value(to.largest()), to.value(to.largest()));
    const u64 bits = to.round(number, form.rounding);
    return form.ftz && form.to.type == Type::f32 ? to.flush(bits) : bits;
}

u64 integer_to_float(s128 number, const Conversion& form) {
    const f64 high = static_cast<f64>(static_cast<s64>(number >> 32)) * 0x1p32;
    const f64 low = static_cast<u32>(number);
    if (form.to.type != Type::f64) return to_float(add_rounding_to_odd(high, low), form);
    const f64 nearest = high + low;
    const f64 error = (high - nearest) + low;
    const bool wants_up = form.rounding == Rounding::up || (form.rounding == Rounding::zero && number < 0);
    const bool is_wrong_side = form.rounding != Rounding::nearest && (wants_up ? error > 0 : error < 0);
    return to_float(is_wrong_side ? std::nextafter(nearest, wants_up ? 0x1p65 : -0x1p65) : nearest, form);
}

u64 convert_element(u64 cell, const Conversion& form) {
    if (!form.from.is_float) {
        const s128 number = form.from.integer.value(cell);
        if (form.to.is_float) return integer_to_float(number, form);
        return static_cast<u64>(form.saturate ? form.to.integer.clamp(number) : number);
    }
    if (form.to.type == Type::tf32) return to_tensor_float(cell, form);
    if (form.from.type == Type::bf16 && form.to.type == Type::f32 && !form.ftz && !form.saturate) return cell << 16;
    const FloatFormat from = form.from.floating;
    if (form.ftz && form.from.type == Type::f32) cell = std::isnan(from.value(cell)) ? from.nan() : from.flush(cell);
    const f64 number = form.to_whole ? round_to_whole(from.value(cell), form.rounding) : from.value(cell);
    if (!form.to.is_float) return float_to_integer(number, form);
    return std::isnan(number) && !form.saturate ? convert_nan(cell, from, form.to.floating) : to_float(number, form);
}

// A register wider than the result's type gets it extended.
template <class Out, class In>
Out convert_cell(In cell, const Conversion& form) {
    const u64 bits = convert_element(cell, form);
    return static_cast<Out>(form.to.is_float ? bits : form.to.integer.value(bits));
}

u32 convert_two(u32 upper, u32 lower, const Conversion& form) {
    return static_cast<u32>(convert_element(upper, form) << form.to.floating.bits() | convert_element(lower, form));
}

u32 convert_pair(u32 pair, const Conversion& form) {
    return convert_two(pair >> form.from.floating.bits(), pair, form);
}

template <auto meaning>
void convert_lanes(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    if (const LaneMask left = vectorized::convert(op.data_as<Conversion>(), op, registers, active); left != 0)
        per_lane<meaning>(op, registers, left, execution);
}

// The 8-bit floats are not types of registers, so they are found by name.
NumberFormat take_number_format(Decoder& decoder, std::string_view name) {
    if (name == "e4m3x2" || name == "e5m2x2") {
        decoder.take(name);
        return {Type::b16, true, {}, name == "e4m3x2" ? FloatFormat{4, 3, false} : FloatFormat{5, 2}, 2};
    }
    const Type type = decoder.take_type();
    if (ptx::size_of(type) == 0 || ptx::size_of(type) > 8) decoder.refuse("it is not modelled for this type");
    return NumberFormat::of(type);
}

Conversion take_conversion(Decoder& decoder) {
    std::vector<std::string_view> types;
    for (const std::string& name : decoder.instruction().modifiers)
        if (ptx::parse_type(name) || name.ends_with("x2")) types.emplace_back(name);
    if (types.size() != 2) decoder.refuse("it is not modelled for these types");

    Conversion form{take_number_format(decoder, types[0]), take_number_format(decoder, types[1])};
    const auto whole = decoder.take_one_of({"rni", "rzi", "rmi", "rpi"});
    form.to_whole = whole.has_value();
    form.rounding = whole ? static_cast<Rounding>(*whole) : take_rounding(decoder).value_or(Rounding::nearest);
    form.ties_away = form.to.type == Type::tf32 && decoder.take("rna");
    form.ftz = decoder.take("ftz");
    form.saturate = decoder.take("sat");
    form.finite = decoder.take("satfinite");
    form.relu = decoder.take("relu");
    if (whole || !form.saturate) decoder.describe(whole ? Operation::round_to_whole : Operation::convert);
    return form;
}

Handler vector_conversion(const Conversion& form) {
    const Type to = form.to.type;
    const Type from = form.from.type;
    if (form.finite || form.relu || form.from.elements != 1 || form.ties_away != (to == Type::tf32)) return nullptr;
    if (form.saturate)
        return to == Type::f32 && from == to && !form.to_whole && !form.ftz ? vectorized::saturation() : nullptr;
    if (form.to_whole) {
        // A subnormal number goes to zero in these directions whether or not it is flushed first.
        const bool ignores_ftz = form.rounding == Rounding::nearest || form.rounding == Rounding::zero;
        return !form.ftz || ignores_ftz ? vectorized::whole_conversion(to, from, form.rounding) : nullptr;
    }
    return form.ftz || form.rounding != Rounding::nearest ? nullptr : vectorized::conversion(to, from);
}

void emit_conversion(Decoder& decoder, Conversion form) {
    decoder.expect_operands(2);
    const SizedSlot out = decoder.sized_destination(decoder.operand(0), form.to.type);
    const SizedSlot in = decoder.sized_source(decoder.operand(1), form.from.type);
    const bool has_usual_cells = out.wide == form.to.wide && in.wide == form.from.wide;
    if (const Handler handler = has_usual_cells ? vector_conversion(form) : nullptr) {
        decoder.emit(handler, {out.slot, in.slot});
        return;
    }
    form.to.wide = out.wide;
    form.from.wide = in.wide;
    const Handler from_wide = out.wide ? convert_lanes<convert_cell<u64, u64>> : convert_lanes<convert_cell<u32, u64>>;
    const Handler from_narrow =
        out.wide ? convert_lanes<convert_cell<u64, u32>> : convert_lanes<convert_cell<u32, u32>>;
    decoder.emit(in.wide ? from_wide : from_narrow, {out.slot, in.slot}).data = decoder.keep(form);
}

u32 pack_saturated(s32 upper, s32 lower, u32 rest, const IntegerFormat& format) {
    return static_cast<u32>(u64{rest} << (2 * format.bits) | format.place(format.clamp(upper), 1) |
                            format.place(format.clamp(lower), 0));
}

// cvt.pack.sat.{u16,s16}.s32 d, a, b;  cvt.pack.sat.{u2,s2,u4,s4,u8,s8}.s32.b32 d, a, b, c
void decode_cvt_pack(Decoder& decoder) {
    decoder.take("sat");
    const auto place = decoder.take_one_of({"u2", "s2", "u4", "s4", "u8", "s8", "u16", "s16"});
    if (!place) decoder.refuse("it is not modelled for this type");
    const IntegerFormat format{2U << (*place / 2), *place % 2 == 1};
    const bool has_rest = format.bits < 16 && decoder.take("b32");
    Op& op = emit_uniform(decoder, per_lane<pack_saturated>, take_type_among(decoder, {Type::s32}), has_rest ? 3 : 2);
    if (!has_rest) op.slots[3] = op.slots[2];
    op.data = decoder.keep(format);
}

// cvt{.rnd,.irnd}{.ftz}{.sat}{.relu}{.satfinite}.dtype.atype d, a{, b}
void decode_cvt(Decoder& decoder) {
    if (decoder.take("pack")) return decode_cvt_pack(decoder);
    const Conversion form = take_conversion(decoder);
    const Type to = form.to.type;
    const Type from = form.from.type;
    if (form.to.elements == 1 && form.from.elements == 1) return emit_conversion(decoder, form);
    if (form.to.elements == 1 || (form.from.elements == 1 && from != Type::f32))
        decoder.refuse("it is not modelled for these types");
    const Handler vector = vector_conversion(form);
    Op& op = form.from.elements == 1
                 ? emit_typed(decoder, vector != nullptr ? vector : convert_lanes<convert_two>, {to, from, from})
                 : emit_typed(decoder, convert_lanes<convert_pair>, {to, from});
    op.data = decoder.keep(form);
}

}  // namespace

void define_conversion(InstructionSet& isa) {
    isa.add("cvt", decode_cvt);
}

}  // namespace warpchalk
