#include "sim/shapes/dimensions.hpp"

#include <algorithm>
#include <tuple>

#include "sim/guess/parameter_names.hpp"

namespace warpchalk::shapes {
namespace {

using TermKind = IndexTerm::Kind;

constexpr u32 z_axis = 4;
// Up to so many elements side by side are a vector or a pixel.
constexpr u64 longest_vector = 4;

// What some terms of an index depend on.
struct TermGroup {
    std::vector<const IndexTerm*> terms;
    Axes axes;

    void add(const IndexTerm& term) {
        terms.push_back(&term);
        axes = {axes.thread | term.axes.thread, axes.block | term.axes.block};
    }
    bool has(TermKind kind) const { return std::ranges::count(terms, kind, &IndexTerm::kind) > 0; }
    bool has_atom(const guessing::Atom& atom) const { return std::ranges::count(terms, atom, &IndexTerm::atom) > 0; }
    bool is_alike_in_block() const { return axes.thread == 0 && !has(TermKind::other); }
};

// An index, cut at one stride.
struct IndexCut {
    TermGroup own;      // Those that are multiplied by it.
    TermGroup upper;    // Those and all that move by its multiples.
    TermGroup lower;    // The rest.
    TermGroup nearest;  // Of the rest, those that belong to the dimension just below.
};

class DimensionFinder {
public:
    DimensionFinder(const guessing::Subscript& subscript, u64 element_size, const IndexContext& context)
        : subscript_(subscript),
          element_size_(element_size),
          context_(context),
          terms_(terms_of(subscript.index, context.use, context.launch)) {}

    Dimensions find() {
        std::vector<Stride> strides;
        for (const IndexTerm& term : terms_) strides.insert(strides.end(), term.levels.begin(), term.levels.end());
        std::ranges::stable_sort(strides, {}, [&](const Stride& stride) {
            return std::tuple(stride.bytes, parameters_in(stride).empty(), stride.factors.size());
        });
        Dimensions found;
        Stride below;
        for (const Stride& stride : strides) {
            if (stride.bytes <= std::max(below.bytes, element_size_) || stride.bytes % element_size_ != 0) continue;
            const std::optional<IndexCut> cut = cut_at(stride, below);
            if (!cut) continue;
            if (found.row_bytes == 0 && starts_rows(stride, *cut)) {
                found = {.row_bytes = stride.bytes,
                         .is_firm = !parameters_in(stride).empty() || cut->lower.axes.block != 0 ||
                                    (cut->own.axes.thread != 0 && cut->lower.axes.thread != 0),
                         .used_columns = tested_columns(stride, *cut)};
                below = stride;
            } else if (found.row_bytes != 0 && starts_layers(stride, below, *cut)) {
                found.layer_bytes = stride.bytes;
                break;
            }
        }
        if (found.row_bytes != 0 && !found.is_firm && is_coordinate()) return {};
        return found.row_bytes != 0 ? found : from_division();
    }

private:
    std::multiset<std::string> keys_of(const Stride& stride, bool parameters) const {
        std::multiset<std::string> keys;
        for (const guessing::Atom& factor : stride.factors)
            for (const std::string& key : guessing::keys_in(factor))
                if (parameters ? context_.parameters.contains(key) : key.find("Dim.") != std::string::npos)
                    keys.insert(key);
        return keys;
    }
    std::multiset<std::string> parameters_in(const Stride& stride) const { return keys_of(stride, true); }
    bool follows_launch(const Stride& stride, const Stride& below = {}) const {
        return keys_of(stride, false).size() > keys_of(below, false).size();
    }

    bool is_pitch(const Stride& stride) const {
        return std::ranges::any_of(parameters_in(stride), [](const std::string& key) {
            return guessing::role_by_name(key) == guessing::Role::pitch || guessing::has_word(key, " stride strides ");
        });
    }

    // A layer's size may be a number or a parameter of its own.
    bool spans_rows_of(const IndexTerm& term, const Stride& stride) const {
        if (term.stride.is_multiple_of(stride)) return true;
        return term.stride.bytes > stride.bytes && term.stride.bytes % stride.bytes == 0 &&
               (term.axes.all() == z_axis || (is_pitch(stride) && is_pitch(term.stride)));
    }

    // A loop may step by a whole tile or block through a row that is shorter, and then runs only once.
    bool may_exceed(const IndexTerm& term, const Stride& stride) const {
        return term.is_zero || (term.kind == TermKind::round && parameters_in(term.stride).empty() &&
                                (!parameters_in(stride).empty() || (term.is_step && follows_launch(term.stride))));
    }

    // Empty if nothing moves within the stride, or if something steps across it.
    std::optional<IndexCut> cut_at(const Stride& stride, const Stride& below) const {
        IndexCut cut;
        for (const IndexTerm& term : terms_) {
            if (std::ranges::count(term.levels, stride) > 0) cut.own.add(term);
            if (spans_rows_of(term, stride)) {
                cut.upper.add(term);
                continue;
            }
            if (term.stride.bytes >= stride.bytes && !may_exceed(term, stride)) return std::nullopt;
            cut.lower.add(term);
            if (term.stride.is_multiple_of(below)) cut.nearest.add(term);
        }
        return cut.nearest.terms.empty() ? std::nullopt : std::optional(std::move(cut));
    }

    // `a[(top + y) * n]` stays in one column, so the stride of `top` is no row.
    bool moves_along(const Stride& stride, const TermGroup& lower) const {
        constexpr u64 longest_share = 16;
        const std::multiset<std::string> keys = parameters_in(stride);
        return std::ranges::any_of(lower.terms, [&](const IndexTerm* term) {
            return keys.empty()
                       ? term->stride.bytes <= longest_share * element_size_ && parameters_in(term->stride).empty()
                       : !std::ranges::includes(parameters_in(term->stride), keys);
        });
    }

    // `row = warp * ROWS + r` is one coordinate, if the kernel multiplies it to find a row of another array.
    bool is_coordinate() const {
        const guessing::Polynomial size(static_cast<s64>(element_size_));
        return std::ranges::any_of(context_.use.unknowns, [&](const auto& made) {
            return made.second.kind == guessing::Unknown::Kind::scaled &&
                   std::ranges::includes((made.second.dividend * size).terms(), subscript_.index.terms());
        });
    }

    // `k - i`, where a search has found `i`, goes back from the start of a share. No column does that.
    bool goes_back(const TermGroup& lower) const {
        return std::ranges::any_of(lower.terms, [&](const IndexTerm* term) {
            return term->kind == TermKind::other &&
                   std::ranges::any_of(subscript_.index.terms(), [&](const auto& part) {
                       return part.second < 0 && std::ranges::count(part.first, term->atom) > 0;
                   });
        });
    }

    bool starts_rows(const Stride& stride, const IndexCut& cut) const {
        const auto& [own, upper, lower, nearest] = cut;
        if (!moves_along(stride, lower)) return false;
        const bool crosses_axes = own.axes.all() != 0 && lower.axes.all() != 0 &&
                                  (upper.axes.all() & lower.axes.all()) == 0 &&
                                  (own.axes.thread != 0 || lower.axes.block != 0);
        if (crosses_axes) return true;
        if (follows_launch(stride) || goes_back(lower)) return false;
        const auto repeats_block = [](const std::string& key) {
            return guessing::role_by_name(key) == guessing::Role::block;
        };
        if (const std::multiset<std::string> keys = parameters_in(stride); !keys.empty())
            return subscript_.is_shared || std::ranges::none_of(keys, repeats_block);
        if (std::ranges::all_of(own.terms, &IndexTerm::is_step)) return false;
        const u64 width = stride.bytes / element_size_;
        if (!own.is_alike_in_block()) return width > longest_vector || (width > 2 && lower.axes.thread != 0);
        // `k * BLOCK + threadIdx.x` walks along a line.
        const bool walks = lower.has_atom("threadIdx.x") && width % context_.launch.block.x == 0;
        return lower.axes.block != 0 || (own.has(TermKind::round) && !walks && width > 2);
    }

    bool starts_layers(const Stride& stride, const Stride& row, const IndexCut& cut) const {
        const auto& [own, upper, lower, nearest] = cut;
        if (stride.bytes % row.bytes != 0) return false;
        const bool has_own_axis = own.axes.all() != 0 && (own.axes.all() & lower.axes.all()) == 0;
        if (has_own_axis && own.axes.all() == z_axis) return true;
        if (!std::ranges::includes(parameters_in(row), parameters_in(stride))) {
            // A parameter may repeat the size of the block, as in `(blockIdx.y * tile + threadIdx.y) * n`.
            const auto fills_it = [&](u32 axis) {
                return along(context_.launch.block, axis) == stride.bytes / row.bytes;
            };
            bool is_tile = false;
            for (const u32 axis : Lanes{nearest.axes.thread}) is_tile = is_tile || fills_it(axis);
            return !follows_launch(stride, row) && (has_own_axis || !is_tile);
        }
        if (follows_launch(stride, row) || !own.is_alike_in_block()) return false;
        if (subscript_.is_shared) return own.has(TermKind::stage) && own.terms.size() == 1;
        return nearest.axes.block != 0 && (own.axes.all() & nearest.axes.all()) == 0;
    }

    // The parameter that bounds the column, as in `if (x < width)`.
    u64 tested_columns(const Stride& stride, const IndexCut& cut) const {
        const auto is_column = [&](const IndexTerm& term) { return cut.lower.has_atom(term.atom); };
        const auto is_packed = [&](const IndexTerm* term) { return term->stride.bytes == element_size_; };
        if (!is_pitch(stride) || cut.lower.axes.block == 0 || std::ranges::none_of(cut.lower.terms, is_packed))
            return 0;
        u64 most = 0;
        for (const guessing::Comparison& test : context_.use.comparisons) {
            const std::vector<IndexTerm> tested = terms_of(test.left, context_.use, context_.launch);
            const std::vector<guessing::Atom> bound = test.right.atoms();
            if (tested.empty() || !std::ranges::all_of(tested, is_column) || bound.size() != 1 ||
                parameters_in({bound}).empty() || test.kind == guessing::Comparison::Kind::equality)
                continue;
            const s64 columns = context_.use.value_of(guessing::Polynomial(bound[0])).value_or(0);
            most = std::max(most, static_cast<u64>(std::max<s64>(columns, 0)));
        }
        return most;
    }

    // `out[i]`, in a kernel that finds its row as `i / n` and its column as `i % n`.
    Dimensions from_division() const {
        using Kind = guessing::Unknown::Kind;
        const guessing::Polynomial size(static_cast<s64>(element_size_));
        std::map<s64, std::set<Kind>> divisions;
        for (const auto& [atom, made] : context_.use.unknowns) {
            if ((made.kind != Kind::quotient && made.kind != Kind::remainder) ||
                made.dividend * size != subscript_.index || !context_.use.depends_on(made.dividend, "blockIdx") ||
                parameters_in({made.divisor.atoms()}).empty())
                continue;
            divisions[context_.use.value_of(made.divisor).value_or(0)].insert(made.kind);
        }
        for (const auto& [divisor, kinds] : divisions)
            if (kinds.size() == 2 && divisor > 1) return {.row_bytes = static_cast<u64>(divisor) * element_size_};
        return {};
    }

    const guessing::Subscript& subscript_;
    u64 element_size_;
    const IndexContext& context_;
    std::vector<IndexTerm> terms_;
};

}  // namespace

Dimensions dimensions_of(const guessing::Subscript& subscript, u64 element_size, const IndexContext& context) {
    return DimensionFinder(subscript, element_size, context).find();
}

}  // namespace warpchalk::shapes
