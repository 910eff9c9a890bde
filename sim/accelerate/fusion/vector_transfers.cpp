// The part of VectorAssembler that moves bytes to and from memory.
#if defined(__x86_64__) && !defined(_WIN32)
#include <algorithm>

#include "sim/accelerate/fusion/vector_assembler.hpp"

namespace warpchalk {
namespace {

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
