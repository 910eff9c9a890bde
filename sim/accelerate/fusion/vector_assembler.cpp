#if defined(__x86_64__) && !defined(_WIN32)
#include "sim/accelerate/fusion/vector_assembler.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace warpchalk {
namespace {

constexpr u64 single_nans = 0x7fff'ffff'7fff'ffff;

constexpr u64 double_sign = u64{1} << 63;
constexpr u8 less_than = 1;

constexpr u64 twice(u32 word) {
    return word * ((u64{1} << 32) + 1);
}
constexpr u64 twice(f32 number) {
    return twice(std::bit_cast<u32>(number));
}

// The processor numbers relations and ways to round in the order of their operations.
u8 place_after(Fusable first, Fusable operation) {
    return static_cast<u8>(static_cast<u32>(operation) - static_cast<u32>(first));
}

}  // namespace

VectorAssembler::VectorAssembler(std::size_t bytes, u32 word_lanes)
    : CodeGenerator(bytes, Xbyak::DontSetProtectRWE),
      word_lanes_(word_lanes),
      has_masks_(word_lanes == 16),
      constants_begin_(bytes / sizeof(Words) * sizeof(Words)) {}

void VectorAssembler::seal() {
    if (getSize() > constants_begin_) throw Xbyak::Error(Xbyak::ERR_CODE_IS_TOO_BIG);
    // It is never writable and executable at once.
    setProtectModeRE();
}

Xbyak::Address VectorAssembler::constant(const Words& words) {
    const auto [place, is_new] = constants_.try_emplace(words);
    if (is_new) {
        if (getSize() + sizeof words > constants_begin_) throw Xbyak::Error(Xbyak::ERR_CODE_IS_TOO_BIG);
        place->second = constants_begin_ -= sizeof words;
        std::memcpy(top_ + constants_begin_, words.data(), sizeof words);
    }
    return ptr[rip + top_ + static_cast<s64>(place->second)];
}

Xbyak::Address VectorAssembler::everywhere(u64 pair) {
    std::array<u64, 8> pairs{};
    pairs.fill(pair);
    return constant(std::bit_cast<Words>(pairs));
}

void VectorAssembler::operate(Fusable operation, u32 half, const Vector& d, const Vector& a, const Vector& b,
                              const Vector& c) {
    const Vector t = spare();
    const Vector u = second_spare();
    // clang-format off
    switch (operation) {
        case Fusable::add: return vpaddd(d, a, b);
        case Fusable::sub: return vpsubd(d, a, b);
        case Fusable::mul: return vpmulld(d, a, b);
        case Fusable::mad: vpmulld(t, a, b); return vpaddd(d, t, c);
        case Fusable::neg: vxorps(t, t, t); return vpsubd(d, t, a);
        case Fusable::abs: return vpabsd(d, a);
        case Fusable::bit_and: case Fusable::wide_and: return vandps(d, a, b);
        case Fusable::bit_or: case Fusable::wide_or: return vorps(d, a, b);
        case Fusable::bit_xor: case Fusable::wide_xor: return vxorps(d, a, b);
        case Fusable::bit_not: case Fusable::wide_not: return vxorps(d, a, everywhere(~u64{0}));
        case Fusable::shl: return vpsllvd(d, a, b);
        case Fusable::shr_signed: return vpsravd(d, a, b);
        case Fusable::shr_unsigned: return vpsrlvd(d, a, b);
        case Fusable::min_signed: return vpminsd(d, a, b);
        case Fusable::max_signed: return vpmaxsd(d, a, b);
        case Fusable::min_unsigned: return vpminud(d, a, b);
        case Fusable::max_unsigned: return vpmaxud(d, a, b);
        case Fusable::mul_hi_signed: return multiply_high(d, a, b, true);
        case Fusable::mul_hi_unsigned: return multiply_high(d, a, b, false);
        case Fusable::funnel_left: return funnel_shift(d, a, b, c, true);
        case Fusable::funnel_right: return funnel_shift(d, a, b, c, false);
        case Fusable::byte_signed: vpslld(t, a, 24); return vpsrad(d, t, 24);
        case Fusable::byte_unsigned: return vandps(d, a, everywhere(twice(0xffU)));
        case Fusable::short_signed: vpslld(t, a, 16); return vpsrad(d, t, 16);
        case Fusable::short_unsigned: return vandps(d, a, everywhere(twice(0xffffU)));
        case Fusable::copy_sign:
            vandps(t, a, everywhere(~single_nans));
            vandps(d, b, everywhere(single_nans));
            return vorps(d, d, t);
        case Fusable::unsigned_to_float: return unsigned_to_float(d, a);
        case Fusable::to_float: return vcvtdq2ps(d, a);
        case Fusable::to_nearest_integer: return to_integer(d, a, true);
        case Fusable::to_integer: return to_integer(d, a, false);
        case Fusable::float_add: return vaddps(d, a, b);
        case Fusable::float_sub: return vsubps(d, a, b);
        case Fusable::float_mul: return vmulps(d, a, b);
        case Fusable::float_fma:
            if (d == a) return vfmadd213ps(d, b, c);
            if (d == b) return vfmadd213ps(d, a, c);
            if (d != c) vmovaps(d, c);
            return vfmadd231ps(d, a, b);
        case Fusable::float_div: return vdivps(d, a, b);
        case Fusable::float_rcp: vmovaps(t, everywhere(twice(1.0F))); return vdivps(d, t, a);
        case Fusable::float_sqrt: return vsqrtps(d, a);
        case Fusable::float_min: return float_extreme(d, a, b, true);
        case Fusable::float_max: return float_extreme(d, a, b, false);
        // Of a NaN or of two zeros, the maximum is the second source.
        case Fusable::float_saturate: vmaxps(t, a, everywhere(0)); return vminps(d, t, everywhere(twice(1.0F)));
        case Fusable::float_nearest: case Fusable::float_floor: case Fusable::float_ceil: case Fusable::float_trunc:
            if (has_masks_) return vrndscaleps(d, a, place_after(Fusable::float_nearest, operation));
            return vroundps(d, a, place_after(Fusable::float_nearest, operation));
        case Fusable::float_neg: return vxorps(d, a, everywhere(~single_nans));
        case Fusable::float_abs: return vandps(d, a, everywhere(single_nans));
        case Fusable::low_word: return take_words(d, a, b, false);
        case Fusable::high_word: return take_words(d, a, b, true);
        case Fusable::double_to_float: case Fusable::double_to_nearest_integer: case Fusable::double_to_integer:
            return narrow_doubles(operation, d, a, b);
        case Fusable::widen_signed: return widen(d, a, half, true);
        case Fusable::widen_unsigned: return widen(d, a, half, false);
        case Fusable::mul_wide_signed:
        case Fusable::mul_wide_unsigned:
            widen(t, a, half, false);
            widen(u, b, half, false);
            return operation == Fusable::mul_wide_signed ? vpmuldq(d, t, u) : vpmuludq(d, t, u);
        case Fusable::pack: widen(t, a, half, false); widen(u, b, half, false); vpsllq(u, u, 32); return vorps(d, t, u);
        case Fusable::integer_to_double: return vcvtdq2pd(d, half_of(a, half, t));
        case Fusable::float_to_double: return vcvtps2pd(d, half_of(a, half, t));
        case Fusable::wide_add: return vpaddq(d, a, b);
        case Fusable::wide_sub: return vpsubq(d, a, b);
        case Fusable::wide_mul: multiply_wide(a, b); return vmovaps(d, t);
        case Fusable::wide_mad: multiply_wide(a, b); return vpaddq(d, t, c);
        case Fusable::wide_shl_within_width: return vpsllvq(d, a, b);
        case Fusable::wide_shl: widen(t, b, half, false); return vpsllvq(d, a, t);
        case Fusable::wide_shr_signed: widen(t, b, half, false); return shift_wide_signed(d, a, t);
        case Fusable::wide_shr_unsigned: widen(t, b, half, false); return vpsrlvq(d, a, t);
        case Fusable::double_add: vaddpd(t, a, b); return finish_double(d, {a, b});
        case Fusable::double_sub: vsubpd(t, a, b); return finish_double(d, {a, b});
        case Fusable::double_mul: vmulpd(t, a, b); return finish_double(d, {a, b});
        case Fusable::double_fma: vmovaps(t, c); vfmadd231pd(t, a, b); return finish_double(d, {a, c, b});
        case Fusable::double_div: vdivpd(t, a, b); return finish_double(d, {b, a});
        case Fusable::double_rcp:
            vmovaps(t, everywhere(std::bit_cast<u64>(1.0)));
            return vdivpd(d, t, a);
        case Fusable::double_sqrt: return vsqrtpd(d, a);
        case Fusable::double_neg: vxorps(t, a, everywhere(double_sign)); return finish_double(d, {a});
        case Fusable::double_abs: vandps(t, a, everywhere(~double_sign)); return finish_double(d, {a});
        default: return vmovaps(d, a);
    }
    // clang-format on
}

VectorAssembler::Vector VectorAssembler::half_of(const Vector& a, u32 half, const Vector& room) {
    if (half == 0) return half_sized(a);
    has_masks_ ? vextracti64x4(half_sized(room), Xbyak::Zmm(a.getIdx()), 1)
               : vextracti128(half_sized(room), Xbyak::Ymm(a.getIdx()), 1);
    return half_sized(room);
}

void VectorAssembler::widen(const Vector& d, const Vector& a, u32 half, bool is_signed) {
    const Vector part = half_of(a, half, d);
    is_signed ? vpmovsxdq(d, part) : vpmovzxdq(d, part);
}

void VectorAssembler::take_words(const Vector& d, const Vector& a, const Vector& b, bool high) {
    if (!has_masks_) {
        vshufps(spare(), a, b, high ? 0xdd : 0x88);
        return vpermpd(Xbyak::Ymm(d.getIdx()), spare(), u8{0xd8});
    }
    Words places{};
    for (s32 place = high ? 1 : 0; s32& item : places) item = std::exchange(place, place + 2);
    vmovaps(spare(), constant(places));
    vpermi2d(spare(), a, b);
    vmovaps(d, spare());
}

// For a NaN, and for too low a number, the processor gives the least integer, as PTX does.
void VectorAssembler::narrow_doubles(Fusable operation, const Vector& d, const Vector& a, const Vector& b) {
    for (const auto& [room, source] : {std::pair{spare(), a}, std::pair{second_spare(), b}}) {
        if (operation == Fusable::double_to_float) {
            vcvtpd2ps(half_sized(room), source);
            continue;
        }
        vmovaps(room, everywhere(std::bit_cast<u64>(0x1p31 - 1)));
        vminpd(room, room, source);
        operation == Fusable::double_to_integer ? vcvttpd2dq(half_sized(room), room)
                                                : vcvtpd2dq(half_sized(room), room);
    }
    const Vector upper = half_sized(second_spare());
    has_masks_ ? vinserti64x4(Xbyak::Zmm(d.getIdx()), Xbyak::Zmm(spare().getIdx()), upper, 1)
               : vinserti128(Xbyak::Ymm(d.getIdx()), Xbyak::Ymm(spare().getIdx()), upper, 1);
}

// The even words, and then the odd ones.
void VectorAssembler::multiply_high(const Vector& d, const Vector& a, const Vector& b, bool is_signed) {
    const Vector t = spare();
    const Vector u = second_spare();
    is_signed ? vpmuldq(t, a, b) : vpmuludq(t, a, b);
    vpsrlq(t, t, 32);
    vpsrlq(u, a, 32);
    vpsrlq(d, b, 32);
    is_signed ? vpmuldq(u, u, d) : vpmuludq(u, u, d);
    vandps(u, u, everywhere(~first_lanes(32)));
    vorps(d, t, u);
}

void VectorAssembler::multiply_wide(const Vector& a, const Vector& b) {
    const Vector t = spare();
    const Vector u = second_spare();
    if (has_masks_) return vpmullq(t, a, b);
    vpsrlq(t, a, 32);
    vpmuludq(t, t, b);
    vpsrlq(u, b, 32);
    vpmuludq(u, u, a);
    vpaddq(t, t, u);
    vpsllq(t, t, 32);
    vpmuludq(u, a, b);
    vpaddq(t, t, u);
}

void VectorAssembler::shift_wide_signed(const Vector& d, const Vector& a, const Vector& amount) {
    if (has_masks_) return vpsravq(d, a, amount);
    const Vector signs = second_spare();
    vxorps(signs, signs, signs);
    vpcmpgtq(signs, signs, a);
    vxorps(d, a, signs);
    vpsrlvq(d, d, amount);
    vxorps(d, d, signs);
}

void VectorAssembler::funnel_shift(const Vector& d, const Vector& low, const Vector& high, const Vector& amount,
                                   bool left) {
    const Vector t = spare();
    const Vector u = second_spare();
    vandps(t, amount, everywhere(twice(31U)));
    vmovaps(u, everywhere(twice(32U)));
    vpsubd(u, u, t);
    vpsllvd(left ? t : u, high, left ? t : u);
    vpsrlvd(left ? u : t, low, left ? u : t);
    vorps(d, t, u);
}

// Each half of a word converts exactly, and their sum rounds once.
void VectorAssembler::unsigned_to_float(const Vector& d, const Vector& a) {
    if (has_masks_) return vcvtudq2ps(d, a);
    vpsrld(spare(), a, 16);
    vcvtdq2ps(spare(), spare());
    vandps(d, a, everywhere(twice(0xffffU)));
    vcvtdq2ps(d, d);
    vfmadd231ps(d, spare(), everywhere(twice(0x1p16F)));
}

// A number beats a NaN. Of two zeros the processor gives the second, so both orders together have the right sign.
void VectorAssembler::float_extreme(const Vector& d, const Vector& a, const Vector& b, bool least) {
    const Vector t = spare();
    const Vector u = second_spare();
    unless_nan(t, a, b);
    unless_nan(u, b, t);
    least ? vminps(d, t, u) : vmaxps(d, t, u);
    least ? vminps(t, u, t) : vmaxps(t, u, t);
    least ? vorps(d, d, t) : vandps(d, d, t);
}

// The processor gives the least integer for all that does not fit, where PTX saturates and has 0 for a NaN.
void VectorAssembler::to_integer(const Vector& d, const Vector& a, bool nearest) {
    const Vector t = spare();
    nearest ? vcvtps2dq(t, a) : vcvttps2dq(t, a);
    if (has_masks_) {
        vcmpgeps(k2, a, everywhere(twice(0x1p31F)));
        vmovaps(t | k2, everywhere(single_nans));
        vcmpordps(k2, a, a);
        return vmovaps(d | k2 | T_z, t);
    }
    vcmpgeps(second_spare(), a, everywhere(twice(0x1p31F)));
    vxorps(t, t, second_spare());
    vcmpordps(second_spare(), a, a);
    vandps(d, t, second_spare());
}

// In the spare register.
void VectorAssembler::replace_where_nan(const Vector& probe, const Vector& value) {
    if (has_masks_) {
        vcmpunordpd(k2, probe, probe);
        return vmovapd(spare() | k2, value);
    }
    vcmpunordpd(second_spare(), probe, probe);
    vblendvpd(spare(), spare(), value, second_spare());
}

// From the spare register. A result that is not a number is the last of `sources` that is not, quieted.
void VectorAssembler::finish_double(const Vector& d, std::initializer_list<Vector> sources) {
    Xbyak::Label done;
    if (has_masks_) {
        vcmpunordpd(k2, spare(), spare());
        kortestb(k2, k2);
    } else {
        vcmpunordpd(second_spare(), spare(), spare());
        vtestpd(second_spare(), second_spare());
    }
    jz(done, T_SHORT);
    for (const Vector& source : sources) replace_where_nan(source, source);
    vorps(d, spare(), everywhere(u64{1} << 51));
    replace_where_nan(spare(), d);
    L(done);
    vmovaps(d, spare());
}

void VectorAssembler::unless_nan(const Vector& d, const Vector& value, const Xbyak::Operand& otherwise) {
    if (has_masks_) {
        vcmpunordps(k2, value, value);
        return vblendmps(d | k2, value, otherwise);
    }
    vcmpunordps(second_spare(), value, value);
    vblendvps(d, value, otherwise, second_spare());
}

void VectorAssembler::unify_nans(const Vector& d, const Vector& value) {
    unless_nan(d, value, everywhere(single_nans));
}

void VectorAssembler::compare_wide(Fusable operation, const Vector& a, const Vector& b) {
    const Vector t = spare();
    if (has_masks_) {
        if (operation == Fusable::wide_equal) vpcmpeqq(k2, a, b);
        if (operation == Fusable::wide_less_signed) vpcmpq(k2, a, b, less_than);
        if (operation == Fusable::wide_less_unsigned) vpcmpuq(k2, a, b, less_than);
        if (operation >= Fusable::double_equal) vcmppd(k2, a, b, place_after(Fusable::double_equal, operation));
        return kmovw(eax, k2);
    }
    if (operation == Fusable::wide_equal) vpcmpeqq(t, a, b);
    if (operation == Fusable::wide_less_signed) vpcmpgtq(t, b, a);
    if (operation == Fusable::wide_less_unsigned) {
        vxorps(t, a, everywhere(double_sign));
        vxorps(second_spare(), b, everywhere(double_sign));
        vpcmpgtq(t, second_spare(), t);
    }
    if (operation >= Fusable::double_equal) vcmppd(t, a, b, place_after(Fusable::double_equal, operation));
    vmovmskpd(eax, t);
}

void VectorAssembler::compare(Fusable operation, const Vector& a, const Vector& b) {
    if (operation >= Fusable::wide_equal) return compare_wide(operation, a, b);
    if (operation == Fusable::short_equal) {
        vpslld(spare(), a, 16);
        vpslld(second_spare(), b, 16);
        return compare(Fusable::equal, spare(), second_spare());
    }
    if (has_masks_) {
        if (operation == Fusable::equal) vpcmpeqd(k2, a, b);
        if (operation == Fusable::less_signed) vpcmpd(k2, a, b, less_than);
        if (operation == Fusable::less_unsigned) vpcmpud(k2, a, b, less_than);
        if (operation >= Fusable::float_equal) vcmpps(k2, a, b, place_after(Fusable::float_equal, operation));
        return kmovw(eax, k2);
    }
    if (operation == Fusable::equal) vpcmpeqd(spare(), a, b);
    if (operation == Fusable::less_signed) vpcmpgtd(spare(), b, a);
    if (operation == Fusable::less_unsigned) {
        vpmaxud(spare(), a, b);
        vpcmpeqd(spare(), spare(), a);
    }
    if (operation >= Fusable::float_equal) vcmpps(spare(), a, b, place_after(Fusable::float_equal, operation));
    vmovmskps(eax, spare());
    if (operation == Fusable::less_unsigned) xor_(eax, 0xff);
}

// From eax to a cell for each bit.
void VectorAssembler::expand_bits(const Vector& d, bool wide) {
    const Xbyak::Address bits = wide ? constant({1, 1, 2, 2, 4, 4, 8, 8}) : constant({1, 2, 4, 8, 16, 32, 64, 128});
    vmovd(Vector(d.getIdx()), eax);
    vpbroadcastd(d, Vector(d.getIdx()));
    vpand(d, d, bits);
    vpcmpeqd(d, d, bits);
}

void VectorAssembler::select(const Vector& d, const Vector& chosen, const Vector& other, bool wide) {
    if (has_masks_) {
        kmovw(k2, eax);
        return wide ? vblendmpd(d | k2, other, chosen) : vblendmps(d | k2, other, chosen);
    }
    expand_bits(spare(), wide);
    vblendvps(d, other, chosen, spare());
}

void VectorAssembler::set_active() {
    if (!has_masks_) return expand_bits(active());
    kmovw(k1, eax);
    kshiftrw(k3, k1, 8);
}

// A blend, since a masked store is slow on some processors and delays the next load on most.
void VectorAssembler::store_active(const Xbyak::Address& cells, const Vector& value, std::optional<u32> half) {
    const Vector blend = second_spare();
    if (has_masks_) {
        vmovaps(blend, cells);
        half ? vmovapd(blend | (*half == 0 ? k1 : k3), value) : vmovaps(blend | k1, value);
    } else {
        half ? widen(blend, active(), *half, true) : vmovaps(blend, active());
        vxorps(blend, blend, everywhere(~u64{0}));
        vblendvps(blend, value, cells, blend);
    }
    vmovaps(cells, blend);
}

}  // namespace warpchalk
#endif
