#include "scenarios/bare/coverage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

namespace warpchalk::guessing {
namespace {

// How much an index grows from one block to the next.
struct Slope {
    Polynomial over;
    Polynomial under{1};
};

bool is_negative(const Polynomial& value) {
    return !value.is_zero() && value.terms().rbegin()->second < 0;
}

class CoverageFinder {
public:
    explicit CoverageFinder(const Reading& reading) : reading_(reading), use_(reading.use) {}

    Coverage find() && {
        for (std::size_t axis = 0; axis < 3; ++axis) take(axis, by_guard(axis_key("blockIdx", axis), false));
        for (std::size_t axis = 0; axis < 3; ++axis) cover_block(axis);
        for (std::size_t axis = 0; axis < 3; ++axis) take(axis, by_row_length(axis_key("blockIdx", axis), axis));
        for (std::size_t axis = 0; axis < 3; ++axis) take(axis, by_spare_size(axis));
        for (std::size_t axis = 0; axis < 3; ++axis) take(axis, by_guard(axis_key("blockIdx", axis), true));
        for (std::size_t axis = 0; axis < 2; ++axis) take(axis, as_square(axis));
        if (!use_.words.contains("blockIdx.x") && found_.within_block.empty()) cover_lone_block();
        return std::move(found_);
    }

private:
    void take(std::size_t axis, std::optional<Cover> cover) {
        if (found_.grid[axis] || !cover) return;
        const Formula own = slot(axis_key("gridDim", axis));
        if ((cover->length * cover->per_block).formula().find(own) != std::string::npos) return;
        cover->strides = std::ranges::any_of(use_.comparisons, [&](const Comparison& test) {
            return test.kind == Comparison::Kind::loop && use_.depends_on(test.left - test.right, own);
        });
        note_taken(*cover);
        found_.grid[axis] = std::move(cover);
    }

    void note_taken(const Cover& cover) {
        for (std::string& size : reading_.sizes_in(cover.length)) taken_.insert(std::move(size));
    }

    std::optional<Slope> slope_of(const Polynomial& value, const Atom& index, u32 depth = 0) const {
        if (const Polynomial direct = value.coefficient_of(index); !direct.is_zero()) return Slope{direct};
        for (const Atom& atom : value.atoms()) {
            const Unknown* part = use_.unknown(atom);
            if (part == nullptr || part->kind != Unknown::Kind::quotient || depth > 8) continue;
            const Polynomial times = value.coefficient_of(atom);
            if (const std::optional<Slope> inner = slope_of(part->dividend, index, depth + 1);
                inner && !times.is_zero())
                return Slope{inner->over * times, inner->under * part->divisor};
        }
        return std::nullopt;
    }

    // `n - 1` stands for `n`, but `width - window + 1` for itself. Empty if no size is left.
    std::optional<Polynomial> length_in(const Polynomial& limit) const {
        Polynomial length;
        bool has_window = false;
        for (const auto& [product, coefficient] : limit.terms()) {
            Polynomial term;
            term.add(product, coefficient);
            if (!reading_.sizes_in(term).empty() && coefficient > 0) length = length + term;
            for (const std::string& key : keys_in(term.formula()))
                has_window = has_window || reading_.has_role(key, Role::small);
        }
        if (has_window && (!length.is_zero() || !is_negative(limit))) return limit;
        return length.is_zero() ? std::nullopt : std::optional(length);
    }

    std::optional<Cover> by_guard(const Atom& index, bool takes_constant) const {
        const bool is_of_threads = index.starts_with("threadIdx");
        std::optional<Cover> best;
        std::tuple<bool, bool, s64, s64> best_rank;
        for (const Comparison& test : use_.comparisons) {
            Polynomial difference = test.left - test.right;
            std::optional<Slope> slope = slope_of(difference, index);
            if (!slope || test.kind == Comparison::Kind::equality) continue;
            if (is_negative(slope->over)) {
                difference = Polynomial() - difference;
                slope = slope_of(difference, index);
            }
            const bool loops = use_.has_atom_of(Unknown::Kind::loop, difference);
            if (is_of_threads && (loops || use_.depends_on(difference, "blockIdx"))) continue;
            const Polynomial limit = Polynomial() - difference.uniform_part();
            const s64 number = reading_.is_fixed(limit) ? reading_.known.value_of(limit.formula()).value_or(0) : 0;
            const std::optional<Polynomial> length =
                takes_constant ? (number > 2 ? std::optional(limit) : std::nullopt) : length_in(limit);
            if (!length) continue;
            // The plainest, but `m + n` goes further than either.
            const std::size_t sizes = reading_.sizes_in(*length).size();
            const auto terms = static_cast<s64>(length->terms().size());
            const bool adds_sizes = sizes == length->terms().size() && sizes == keys_in(length->formula()).size();
            const std::tuple rank(loops, sizes == 0, adds_sizes && terms > 1 ? -terms : terms, -number);
            if (best && best_rank <= rank) continue;
            best = Cover{*length * slope->under, slope->over, true};
            best_rank = rank;
        }
        return best;
    }

    // How far apart the elements are that neighbours along the axis use.
    Polynomial stride_in(const Polynomial& index, const Polynomial& slope, std::size_t axis) const {
        Polynomial of_threads = index.coefficient_of(axis_key("threadIdx", axis));
        if (const auto span = slope.divided_by(of_threads); span && reading_.sizes_in(*span).empty()) return of_threads;
        Polynomial stride(1);
        for (const Atom& atom : slope.terms().begin()->first) {
            const std::vector<std::string> keys = keys_in(atom);
            if (std::ranges::any_of(keys, [&](const std::string& key) { return reading_.roles.contains(key); }))
                stride = stride * Polynomial(atom);
        }
        return stride;
    }

    // In `row * width + col`, the columns run up to `width`.
    std::optional<Cover> by_row_length(const Atom& own, std::size_t axis) const {
        const bool is_of_threads = own.starts_with("threadIdx");
        std::optional<Cover> best;
        for (const Subscript& subscript : use_.subscripts) {
            const Polynomial& index = subscript.index;
            const Polynomial slope = index.coefficient_of(own);
            if (!subscript.is_parameter || slope.terms().size() != 1) continue;
            const Polynomial stride = stride_in(index, slope, axis);
            const std::optional<Polynomial> span = slope.divided_by(stride);
            if (is_of_threads && (subscript.by_some_threads || !is_alone_in_row(index, own))) continue;
            for (const Atom& atom : index.atoms()) {
                if (!varies(atom) || atom == own) continue;
                const std::optional<Polynomial> length = index.coefficient_of(atom).divided_by(stride);
                if (!span || !length || !is_row_length(*length, is_of_threads)) continue;
                const auto order = [&](const Polynomial& one) {
                    return std::pair(one.terms().begin()->first.size(), one.terms().begin()->second);
                };
                if (!best || order(*length) < order(best->length)) best = Cover{*length, *span};
            }
        }
        return best;
    }

    // Nothing else moves along the row, such as a loop or a block's index.
    bool is_alone_in_row(const Polynomial& index, const Atom& own) const {
        return std::ranges::all_of(index.atoms(), [&](const Atom& atom) {
            return !varies(atom) || atom == own || !reading_.sizes_in(index.coefficient_of(atom)).empty();
        });
    }

    bool is_row_length(const Polynomial& length, bool is_of_threads) const {
        constexpr s64 least_constant_row = 64;
        if (length.terms().size() != 1 || is_negative(length)) return false;
        const std::vector<std::string> keys = keys_in(length.formula());
        if (keys.empty())
            return !is_of_threads && length.constant() >= least_constant_row && use_.words.contains("blockIdx.y");
        return keys.size() == reading_.sizes_in(length).size() && (!is_of_threads || keys.size() == 1);
    }

    void cover_block(std::size_t axis) {
        const Atom thread = axis_key("threadIdx", axis);
        std::optional<Cover> cover = by_guard(thread, false);
        if (!cover) cover = by_row_length(thread, axis);
        if (!cover || reading_.sizes_in(cover->length).empty()) return;
        if (std::ranges::any_of(reading_.sizes_in(cover->length), [&](auto& size) { return taken_.contains(size); }))
            return;
        cover->per_block = cover->per_block * Polynomial(slot(axis_key("blockDim", axis)));
        note_taken(*cover);
        found_.within_block.push_back(std::move(*cover));
    }

    // Of the outermost coordinate that the axis gives.
    std::optional<Slope> outer_slope(std::size_t axis) const {
        const Atom block = axis_key("blockIdx", axis);
        std::optional<Slope> outer;
        for (const auto& [atom, unknown] : use_.unknowns) {
            const std::optional<Slope> slope = slope_of(Polynomial(atom), block);
            if (slope && (!outer || reading_.sizes_in(slope->under).size() > reading_.sizes_in(outer->under).size()))
                outer = slope;
        }
        if (outer && !reading_.sizes_in(outer->under).empty()) return outer;
        std::optional<Slope> plain;
        for (const Subscript& subscript : use_.subscripts) {
            const Polynomial slope = subscript.index.coefficient_of(block);
            if (slope.terms().size() != 1 || is_negative(slope)) continue;
            const std::optional<Polynomial> span = slope.divided_by(stride_in(subscript.index, slope, axis));
            if (span && (!plain || plain->over == Polynomial(1))) plain = Slope{*span};
        }
        return plain ? plain : outer;
    }

    std::optional<std::string> spare_size(std::size_t axis) const {
        constexpr std::array<std::string_view, 3> names{" cols columns ncols width w nx x ",
                                                        " rows nrows height h m ny y ", " depth d nz z batch b "};
        std::optional<std::string> first;
        for (const std::string& size : reading_.keys_with(Role::size)) {
            const auto bounds_values = [&](const auto& array) { return array.second.bound == slot(size); };
            if (reading_.spent.contains(size) || taken_.contains(size) ||
                std::ranges::any_of(reading_.index_arrays, bounds_values))
                continue;
            if (has_word(size, names[axis])) return size;
            if (!first) first = size;
        }
        return first;
    }

    std::optional<std::string> only_size() const {
        const std::vector<std::string> sizes = reading_.keys_with(Role::size);
        if (sizes.size() != 1 || taken_.contains(sizes[0]) || !has_word(sizes[0], " n size len length "))
            return std::nullopt;
        return sizes[0];
    }

    std::optional<Cover> by_spare_size(std::size_t axis) const {
        const std::optional<Slope> slope = found_.grid[axis] ? std::nullopt : outer_slope(axis);
        if (!slope) return std::nullopt;
        std::optional<std::string> size = spare_size(axis);
        if (!size && axis == 0 && slope->over != Polynomial(1) && slope->under == Polynomial(1)) size = only_size();
        if (size) return Cover{Polynomial(slot(*size)) * slope->under, slope->over};
        // Two of whatever it counts.
        if (!reading_.sizes_in(slope->under).empty()) return Cover{Polynomial(2) * slope->under, slope->over};
        return std::nullopt;
    }

    std::optional<Cover> as_square(std::size_t axis) const {
        const std::optional<Cover>& other = found_.grid[1 - axis];
        const std::optional<Slope> slope = other ? outer_slope(axis) : std::nullopt;
        if (!slope || slope->over == Polynomial(1) || reading_.keys_with(Role::size).size() > 1) return std::nullopt;
        return Cover{other->length * slope->under, slope->over};
    }

    // As in `kernel<<<1, n>>>`.
    void cover_lone_block() {
        const std::optional<std::string> size = spare_size(0) ? spare_size(0) : only_size();
        s64 each = 0;
        for (const Subscript& subscript : use_.subscripts) {
            const s64 stride = subscript.index.coefficient_of("threadIdx.x").constant().value_or(0);
            if (!subscript.is_parameter || stride == 0) continue;
            if (use_.has_atom_of(Unknown::Kind::loop, subscript.index)) return;
            each = std::max(each, stride);
        }
        if (size && each > 0)
            found_.within_block.push_back({Polynomial(slot(*size)), Polynomial(each) * Polynomial(slot("blockDim.x"))});
    }

    const Reading& reading_;
    const KernelUse& use_;
    std::set<std::string> taken_;
    Coverage found_;
};

}  // namespace

Formula Cover::blocks() const {
    if (const std::optional<Polynomial> exact = length.divided_by(per_block)) return exact->formula();
    return fmt::format("ceil_div({}, {})", length.formula(), per_block.formula());
}

Coverage coverage_of(const Reading& reading) {
    return CoverageFinder(reading).find();
}

}  // namespace warpchalk::guessing
