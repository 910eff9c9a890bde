#if defined(__x86_64__) && !defined(_WIN32)
#include "sim/accelerate/fusion/vector_assembler.hpp"

#include <algorithm>
#include <cstring>

namespace warpchalk {
namespace {

constexpr u64 single_nans = 0x7fff'ffff'7fff'ffff;

constexpr u64 twice(f32 number) {
    return std::bit_cast<u32>(number) * ((u64{1} << 32) + 1);
}

// As `vcmpps` numbers them.
u8 float_relation(Fusable operation) {
    return static_cast<u8>(static_cast<u32>(operation) - static_cast<u32>(Fusable::float_equal));
}

u32 lowest_placed(std::span<const s32> places, u32 words) {
    u32 lowest = lowest_lane(words);
    for (const u32 item : Lanes{words})
        if (places[item] < places[lowest]) lowest = item;
    return lowest;
}

// One load serves all the words that lie within a vector's length of the lowest that is left.
std::vector<u32> groups_within(s32 length, std::span<const s32> places, u32 wanted) {
    std::vector<u32> groups;
    for (u32 left = wanted; left != 0; left &= ~groups.back()) {
        const s32 end = places[lowest_placed(places, left)] + length;
        u32& group = groups.emplace_back();
        for (const u32 item : Lanes{left}) group |= places[item] < end ? 1U << item : 0;
    }
    return groups;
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
    // clang-format off
    switch (operation) {
        case Fusable::add: return vpaddd(d, a, b);
        case Fusable::sub: return vpsubd(d, a, b);
        case Fusable::mul: return vpmulld(d, a, b);
        case Fusable::mad: vpmulld(t, a, b); return vpaddd(d, t, c);
        case Fusable::neg: vxorps(t, t, t); return vpsubd(d, t, a);
        case Fusable::abs: return vpabsd(d, a);
        case Fusable::bit_and: return vandps(d, a, b);
        case Fusable::bit_or: return vorps(d, a, b);
        case Fusable::bit_xor: return vxorps(d, a, b);
        case Fusable::bit_not: return vxorps(d, a, everywhere(~u64{0}));
        case Fusable::shl: return vpsllvd(d, a, b);
        case Fusable::shr_signed: return vpsravd(d, a, b);
        case Fusable::shr_unsigned: return vpsrlvd(d, a, b);
        case Fusable::min_signed: return vpminsd(d, a, b);
        case Fusable::max_signed: return vpmaxsd(d, a, b);
        case Fusable::min_unsigned: return vpminud(d, a, b);
        case Fusable::max_unsigned: return vpmaxud(d, a, b);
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
        case Fusable::float_rcp: vmovaps(t, everywhere(twice(1))); return vdivps(d, t, a);
        case Fusable::float_sqrt: return vsqrtps(d, a);
        case Fusable::float_neg: return vxorps(d, a, everywhere(~single_nans));
        case Fusable::float_abs: return vandps(d, a, everywhere(single_nans));
        case Fusable::widen_signed: return widen(d, a, half, true);
        case Fusable::widen_unsigned: return widen(d, a, half, false);
        case Fusable::mul_wide_signed:
        case Fusable::mul_wide_unsigned:
            widen(t, a, half, false);
            widen(second_spare(), b, half, false);
            return operation == Fusable::mul_wide_signed ? vpmuldq(d, t, second_spare())
                                                         : vpmuludq(d, t, second_spare());
        case Fusable::wide_add: return vpaddq(d, a, b);
        case Fusable::wide_sub: return vpsubq(d, a, b);
        case Fusable::wide_shl: return vpsllvq(d, a, b);
        case Fusable::double_add: vaddpd(t, a, b); return finish_double(d, {a, b});
        case Fusable::double_sub: vsubpd(t, a, b); return finish_double(d, {a, b});
        case Fusable::double_mul: vmulpd(t, a, b); return finish_double(d, {a, b});
        case Fusable::double_fma: vmovaps(t, c); vfmadd231pd(t, a, b); return finish_double(d, {a, c, b});
        default: return vmovaps(d, a);
    }
    // clang-format on
}

void VectorAssembler::widen(const Vector& d, const Vector& a, u32 half, bool is_signed) {
    const int number = half == 0 ? a.getIdx() : d.getIdx();
    const Vector part = has_masks_ ? Vector(Xbyak::Ymm(number)) : Vector(number);
    if (half != 0 && has_masks_) vextracti64x4(part, Xbyak::Zmm(a.getIdx()), 1);
    if (half != 0 && !has_masks_) vextracti128(part, Xbyak::Ymm(a.getIdx()), 1);
    is_signed ? vpmovsxdq(d, part) : vpmovzxdq(d, part);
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

void VectorAssembler::unify_nans(const Vector& d, const Vector& value) {
    if (has_masks_) {
        vcmpunordps(k2, value, value);
        return vblendmps(d | k2, value, everywhere(single_nans));
    }
    vcmpunordps(second_spare(), value, value);
    vblendvps(d, value, everywhere(single_nans), second_spare());
}

void VectorAssembler::compare(Fusable operation, const Vector& a, const Vector& b) {
    if (has_masks_) {
        constexpr u8 less = 1;
        if (operation == Fusable::equal) vpcmpeqd(k2, a, b);
        if (operation == Fusable::less_signed) vpcmpd(k2, a, b, less);
        if (operation == Fusable::less_unsigned) vpcmpud(k2, a, b, less);
        if (operation >= Fusable::float_equal) vcmpps(k2, a, b, float_relation(operation));
        return kmovw(eax, k2);
    }
    if (operation == Fusable::equal) vpcmpeqd(spare(), a, b);
    if (operation == Fusable::less_signed) vpcmpgtd(spare(), b, a);
    if (operation == Fusable::less_unsigned) {
        vpmaxud(spare(), a, b);
        vpcmpeqd(spare(), spare(), a);
    }
    if (operation >= Fusable::float_equal) vcmpps(spare(), a, b, float_relation(operation));
    vmovmskps(eax, spare());
    if (operation == Fusable::less_unsigned) xor_(eax, 0xff);
}

// From eax to a word for each bit.
void VectorAssembler::expand_bits(const Vector& d) {
    const Xbyak::Address bits = constant({1, 2, 4, 8, 16, 32, 64, 128});
    vmovd(Vector(d.getIdx()), eax);
    vpbroadcastd(d, Vector(d.getIdx()));
    vpand(d, d, bits);
    vpcmpeqd(d, d, bits);
}

void VectorAssembler::select(const Vector& d, const Vector& chosen, const Vector& other) {
    if (has_masks_) {
        kmovw(k2, eax);
        return vblendmps(d | k2, other, chosen);
    }
    expand_bits(spare());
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

void VectorAssembler::set_mask(u32 words) {
    kmovw(k2, constant({static_cast<s32>(words)}));
}

void VectorAssembler::load_words(const Vector& d, s32 start, u32 words, bool may_read_all) {
    if (may_read_all) return vmovups(d, ptr[rax + start]);
    if (has_masks_) {
        set_mask(words);
        return vmovups(d | k2 | T_z, ptr[rax + start]);
    }
    Words mask{};
    for (const u32 item : Lanes{words}) mask[item] = -1;
    vmovaps(second_spare(), constant(mask));
    vmaskmovps(d, second_spare(), ptr[rax + start]);
}

void VectorAssembler::gather_quarter(const Vector& d, std::span<const s32, 4> places, u32 wanted) {
    const auto is_pair = [&](u32 first) {
        return (wanted >> first & 3) == 3 && places[first + 1] == places[first] + 4;
    };
    if (is_pair(0) && is_pair(1) && is_pair(2)) return vmovups(d, ptr[rax + places[0]]);
    for (u32 left = wanted; left != 0;) {
        const u32 item = lowest_lane(left);
        const Xbyak::Address place = ptr[rax + places[item]];
        const bool takes_pair = item % 2 == 0 && is_pair(item);
        if (left == wanted) {
            takes_pair ? vmovddup(d, place) : vbroadcastss(d, place);
        } else {
            takes_pair ? vmovhps(d, d, place) : vinsertps(d, d, place, static_cast<u8>(item << 4));
        }
        left &= ~((takes_pair ? 3U : 1U) << item);
    }
}

void VectorAssembler::gather_by_quarters(const Vector& d, const Words& places, u32 wanted) {
    for (u32 first = 0; first < word_lanes_; first += 4) {
        const Vector part(first == 0 ? d.getIdx() : spare().getIdx());
        gather_quarter(part, std::span(places).subspan(first).first<4>(), wanted >> first & 15);
        if (first == 0) continue;
        has_masks_ ? vinsertf32x4(Xbyak::Zmm(d.getIdx()), Xbyak::Zmm(d.getIdx()), part, static_cast<u8>(first / 4))
                   : vinsertf128(Xbyak::Ymm(d.getIdx()), Xbyak::Ymm(d.getIdx()), part, 1);
    }
}

void VectorAssembler::gather(const Vector& d, const Words& places, u32 wanted, s32 begin, s32 end) {
    constexpr s32 word_size = sizeof(u32);
    const s32 length = static_cast<s32>(word_lanes_) * word_size;
    const std::vector<u32> groups = groups_within(length, places, wanted);
    if (groups.size() > word_lanes_ / 4) return gather_by_quarters(d, places, wanted);
    for (const u32 group : groups) {
        const u32 lowest = lowest_placed(places, group);
        const s32 low = places[lowest];
        const s32 in_place = low - static_cast<s32>(lowest) * word_size;
        bool is_one_word = true;
        bool is_in_place = true;
        for (const u32 item : Lanes{group}) {
            is_one_word = is_one_word && places[item] == low;
            is_in_place = is_in_place && places[item] == in_place + static_cast<s32>(item) * word_size;
        }
        const bool is_first = group == groups[0];
        if (is_one_word && !is_first && has_masks_) {
            set_mask(group);
            vbroadcastss(d | k2, ptr[rax + low]);
            continue;
        }
        const Vector part = is_first ? d : spare();
        if (is_one_word) {
            vbroadcastss(part, ptr[rax + low]);
        } else if (is_in_place) {
            load_words(part, in_place, group, in_place >= begin && in_place + length <= end);
        } else {
            const s32 start = std::max(std::min(low, end - length), begin);
            Words indices{};
            u32 read = 0;
            for (const u32 item : Lanes{group}) read |= 1U << (indices[item] = (places[item] - start) / word_size);
            load_words(part, start, read, start + length <= end);
            vmovaps(second_spare(), constant(indices));
            has_masks_ ? vpermps(Xbyak::Zmm(part.getIdx()), Xbyak::Zmm(second_spare().getIdx()), part)
                       : vpermps(Xbyak::Ymm(part.getIdx()), Xbyak::Ymm(second_spare().getIdx()), part);
        }
        if (is_first) continue;
        if (has_masks_) set_mask(group);
        has_masks_ ? vmovaps(d | k2, part) : vblendps(d, d, part, static_cast<u8>(group));
    }
}

void VectorAssembler::copy_bytes(const Xbyak::RegExp& to, const Xbyak::RegExp& from, u32 bytes) {
    const int number = spare().getIdx();
    for (u32 done = 0; done < bytes;) {
        const u32 size = std::min<u32>(std::bit_floor(bytes - done), word_lanes_ * sizeof(u32));
        const Vector piece = size == 64 ? spare() : size == 32 ? Vector(Xbyak::Ymm(number)) : Vector(number);
        const Xbyak::Address source = ptr[from + done];
        const Xbyak::Address target = ptr[to + done];
        size == 4 ? vmovss(piece, source) : size == 8 ? vmovsd(piece, source) : vmovups(piece, source);
        size == 4 ? vmovss(target, piece) : size == 8 ? vmovsd(target, piece) : vmovups(target, piece);
        done += size;
    }
}

}  // namespace warpchalk
#endif
