#include "sim/guess/parameter_names.hpp"

#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/source/c_lexer.hpp"

namespace warpchalk::guessing {
namespace {

constexpr std::string_view radius_words = " radius rad halo ";
constexpr std::string_view window_words =
    " ksize kernel kern kernelsize filter mask maskwidth window pool kh kw kd taps order degree channels channel ";
constexpr std::string_view repeat_words =
    " iter iters iteration iterations niter niters steps nsteps repeat repeats reps rounds epochs loops times ";
constexpr std::string_view share_words = " per coarse coarsening unroll vec factor ";
constexpr std::string_view size_words =
    " n m size sz len length count num numel total elements rows cols columns nrows ncols width height depth dim dims "
    "nx ny nz batch batches bins nbins classes vocab nnz end ";

bool is_whole_name(std::string_view name, std::string_view names) {
    return inspect::is_among(lower_case(name.substr(name.rfind('.') + 1)), names);
}

bool is_radius(std::string_view name) {
    return has_word(name, radius_words) || name == "r";
}

}  // namespace

bool has_word(std::string_view name, std::string_view words) {
    const auto is_capital = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
    std::string spaced;
    for (std::size_t at = 0; at < name.size(); ++at) {
        if (at > 0 && is_capital(name[at]) && !is_capital(name[at - 1])) spaced += '_';
        spaced += name[at];
    }
    return std::ranges::any_of(words_between(lower_case(spaced), "_.0123456789"),
                               [&](const std::string& word) { return inspect::is_among(word, words); });
}

Role role_by_name(std::string_view name) {
    if (has_word(name, " ld lda ldb ldc ldd ldx ldy pitch ")) return Role::pitch;
    if (has_word(name, " stride strides step dilation inc incx incy skip distance ")) return Role::step;
    if (has_word(name, " offset off start begin first base lo low pad padding shift bit ")) return Role::offset;
    if (is_whole_name(name,
                      " blocksize block_size blockdim block_dim threadsperblock threads_per_block tile_size "
                      "tilesize tile_width tilewidth "))
        return Role::block;
    if (is_radius(name) || has_word(name, window_words) || has_word(name, repeat_words) || has_word(name, share_words))
        return Role::small;
    return has_word(name, size_words) ? Role::size : Role::other;
}

s64 usual_whole_number(std::string_view name) {
    switch (role_by_name(name)) {
        case Role::small:
            return is_radius(name) ? 2 : has_word(name, share_words) ? 4 : 3;
        case Role::step:
            return has_word(name, " stride ") ? 2 : 1;
        case Role::offset:
            return has_word(name, " pad padding ") ? 1 : 0;
        default:
            return 2;
    }
}

f64 usual_real_number(std::string_view name) {
    if (has_word(name, " eps epsilon tol tolerance ")) return 1e-5;
    if (has_word(name, " min lo low lower start ")) return 0;
    return has_word(name, " max hi high upper end ") ? 1 : 0.5;
}

s64 usual_constant(std::string_view name, bool square) {
    // The usual names in a tiled product of matrices.
    if (is_whole_name(name, " bm bn ")) return 64;
    if (is_whole_name(name, " bk ")) return 8;
    if (is_whole_name(name, " tm tn ")) return 8;
    if (has_word(name, " warp ") && has_word(name, " size ")) return 32;
    if (has_word(name, " warps ")) return 8;
    if (square) return 16;
    if (has_word(name, " threads ")) return 256;
    const Role role = role_by_name(name);
    if (role == Role::small || role == Role::step || role == Role::offset) return usual_whole_number(name);
    return has_word(name, " block blocksize bs tile n size ") ? 256 : 32;
}

}  // namespace warpchalk::guessing
