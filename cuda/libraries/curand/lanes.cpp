#include "cuda/libraries/curand/lanes.hpp"

#include <algorithm>

namespace warpchalk::curand {

std::optional<Lanes> Lanes::of(curandRngType_t type) {
    const bool has_lanes = type == CURAND_RNG_PSEUDO_DEFAULT || type == CURAND_RNG_PSEUDO_XORWOW ||
                           type == CURAND_RNG_PSEUDO_MRG32K3A || type == CURAND_RNG_PSEUDO_PHILOX4_32_10;
    return has_lanes ? std::optional(Lanes(type)) : std::nullopt;
}

u64 Lanes::lane_count() const {
    if (type_ == CURAND_RNG_PSEUDO_PHILOX4_32_10) return 65'536;
    return type_ == CURAND_RNG_PSEUDO_MRG32K3A && seeding_.ordering != CURAND_ORDERING_PSEUDO_LEGACY ? 81'920 : 4096;
}

u64 Lanes::words_per_turn(const Draw& draw) const {
    const u64 numbers = width() == 1 && draw.is_of_normals() ? 2 : width();
    return (draw.wide && !gives_uniforms()) || draw.is_of_rounded_normals() ? 2 * numbers : numbers;
}

void Lanes::set_offset(u64 offset) {
    offset_ = offset;
    restart(seeding_);
}

void Lanes::restart(const Seeding& seeding) {
    seeding_ = seeding;
    cursor_ = offset_ % row_words();
    used_.assign(lane_count(), 0);
    std::fill_n(used_.begin(), cursor_ / width(), width());
    source_.reset();
    source_offset_ = offset_ - cursor_;
    rows_.clear();
    first_row_ = 0;
}

void Lanes::fetch_row() {
    if (!source_) {
        source_.emplace(type_);
        source_->seed_as(seeding_);
        expect_success(TOOLKITS(curandSetGeneratorOffset)(source_->handle(), source_offset_));
    }
    const u64 passed = std::ranges::min(used_) / width();
    for (; !rows_.empty() && first_row_ < passed; ++first_row_) rows_.pop_front();
    if (gives_uniforms()) {
        source_->generate({Distribution::uniform, true, row_words()}, rows_.emplace_back(row_words()).data());
    } else {
        std::vector<u32> bits(row_words());
        source_->generate({Distribution::bits, false, row_words()}, bits.data());
        rows_.emplace_back(bits.begin(), bits.end());
    }
}

u64 Lanes::word(u64 lane, u64 index) {
    const u64 row = index / width();
    while (row >= first_row_ + rows_.size()) fetch_row();
    return rows_[row - first_row_][lane * width() + index % width()];
}

Words Lanes::take(const Draw& draw) {
    const u64 lanes = lane_count();
    const u64 each = words_per_turn(draw);
    const u64 places = width() == 1 && draw.is_of_normals() ? draw.count / 2 : draw.count;
    const u64 end = cursor_ + places;
    Words words{.numbers_before = cursor_ % width()};
    for (u64 turn = cursor_ / width(); turn * width() < end; ++turn) {
        const u64 lane = turn % lanes;
        for (u64 index = 0; index < each && draw.is_of_normals(); ++index)
            words.values.push_back(word(lane, used_[lane] + index));
        // The next call takes the rest of an unfinished turn.
        if ((turn + 1) * width() > end) break;
        used_[lane] += each;
        ++offset_;
    }
    cursor_ = end % row_words();
    return words;
}

}  // namespace warpchalk::curand
