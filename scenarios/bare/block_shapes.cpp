#include "scenarios/bare/block_shapes.hpp"

#include <algorithm>
#include <bit>

#include "sim/model/machine.hpp"

namespace warpchalk::guessing {
namespace {

using Shape = std::array<Formula, 3>;

constexpr std::size_t most_shapes = 8;
constexpr std::size_t most_hints_of_axis = 4;

class ShapeFinder {
public:
    explicit ShapeFinder(const Reading& reading) : reading_(reading), use_(reading.use) {
        for (std::size_t axis = 0; axis < 3; ++axis)
            if (use_.words.contains(axis_key("threadIdx", axis))) axes_.push_back(axis);
    }

    BlockShapes find() && {
        // Fragments are a whole warp's work, though no lane asks which it is.
        if (axes_.empty() && use_.words.contains("mma_sync")) return {.shapes = {{"32"}}, .is_fixed = true};
        if (axes_.size() == 1) gather_totals(axes_.front());
        for (const std::size_t axis : axes_) gather_hints(axis);
        found_.is_fixed = std::ranges::any_of(strong_, [](const auto& hints) { return !hints.empty(); });
        combine({}, 0);
        // Another block might only hide a bug in a kernel that says which it wants.
        if (found_.is_fixed && !found_.shapes.empty()) return std::move(found_);
        found_.is_unmet = found_.is_fixed;
        for (const std::array<u32, 3>& usual : usual_shapes()) {
            Shape shape;
            for (std::size_t i = 0; i < axes_.size(); ++i) shape[axes_[i]] = std::to_string(usual[i]);
            add(shape);
        }
        if (found_.shapes.empty()) found_.shapes.push_back({"1"});
        return std::move(found_);
    }

private:
    std::vector<std::array<u32, 3>> usual_shapes() const {
        if (axes_.size() == 3) return {{8, 8, 4}, {8, 8, 8}, {4, 4, 4}};
        if (axes_.size() == 2) return {{16, 16}, {32, 32}, {32, 8}, {8, 8}, {32, 4}};
        // One warp would hide a missing barrier between warps.
        if (reading_.has_shared) return {{256}, {128}, {64}, {512}, {1024}};
        return {{256}, {128}, {64}, {32}, {512}, {1024}};
    }

    s64 value(const Formula& formula) const { return reading_.known.value_of(formula).value_or(0); }

    void hint(std::vector<Formula>& hints, const Formula& formula) const {
        const s64 threads = value(formula);
        const auto is_same = [&](const Formula& other) { return value(other) == threads; };
        if (threads > 1 && threads <= Limits{}.threads_per_block && std::ranges::none_of(hints, is_same))
            hints.push_back(formula);
    }

    // In `blockIdx.x * 64 + threadIdx.x`, the threads fill the gap up to the next stride. Empty if the index has no
    // such stride, and 0 if that follows the block.
    std::optional<Polynomial> room_in(const Polynomial& index, std::size_t axis) const {
        const Polynomial own = index.coefficient_of(axis_key("threadIdx", axis));
        std::optional<Polynomial> least;
        for (const Atom& atom : index.atoms()) {
            const std::optional<Polynomial> ratio =
                varies(atom) ? index.coefficient_of(atom).divided_by(own) : std::nullopt;
            if (!ratio || ratio->is_zero()) continue;
            if (use_.depends_on(*ratio, slot(axis_key("blockDim", axis)))) return Polynomial();
            if (!reading_.is_fixed(*ratio) || value(ratio->formula()) < 2) continue;
            if (!least || value(ratio->formula()) < value(least->formula())) least = ratio;
        }
        return least;
    }

    void hint_from_tile(std::vector<Formula>& hints, const Subscript& subscript, const Polynomial& stride) const {
        for (const Polynomial& extent : subscript.extents) {
            const std::optional<Polynomial> threads = extent.divided_by(stride);
            if (!threads || !reading_.is_fixed(*threads)) continue;
            const s64 count = value(threads->formula());
            // One more than a power of two is padding.
            if (count > 4 && count % 8 != 0 && subscript.extents.size() == 1 &&
                count - s64(std::bit_floor(u64(count))) <= 2)
                hint(hints, std::to_string(std::bit_floor(static_cast<u64>(count))));
            hint(hints, threads->formula());
        }
    }

    void gather_hints(std::size_t axis) {
        const Polynomial threads(slot(axis_key("blockDim", axis)));
        for (const Comparison& test : use_.comparisons) {
            const Polynomial& other = test.left == threads ? test.right : test.left;
            if (test.kind == Comparison::Kind::equality && (test.left == threads || test.right == threads) &&
                reading_.is_fixed(other))
                hint(strong_[axis], other.formula());
        }
        for (const Subscript& subscript : use_.subscripts) {
            const Polynomial stride = subscript.index.coefficient_of(axis_key("threadIdx", axis));
            if (stride.is_zero()) continue;
            std::vector<Formula>& hints = (subscript.by_some_threads ? weak_ : strong_)[axis];
            if (const std::optional<Polynomial> room = room_in(subscript.index, axis)) {
                hint(hints, room->formula());
            } else if (subscript.is_shared) {
                hint_from_tile(hints, subscript, stride);
            }
        }
    }

    void gather_totals(std::size_t axis) {
        std::vector<Formula>& hints = strong_[axis];
        if (reading_.launch_bound) hint(hints, std::to_string(*reading_.launch_bound));
        for (const Assumption& constant : reading_.known.assumptions)
            if (has_word(constant.key, " threads blocksize ") && !use_.words.contains("blockIdx.y"))
                hint(hints, slot(constant.key));
        for (const auto& [name, local] : use_.uniform_locals)
            if (has_word(name, " threads ") && reading_.is_fixed(local)) hint(weak_[axis], local.formula());
        // A line of threads that is folded into a square tile.
        for (const auto& [atom, unknown] : use_.unknowns) {
            if (unknown.kind == Unknown::Kind::quotient &&
                unknown.dividend == Polynomial(axis_key("threadIdx", axis)) && reading_.is_fixed(unknown.divisor) &&
                use_.words.contains("blockIdx.y"))
                hint(weak_[axis], (unknown.divisor * unknown.divisor).formula());
        }
    }

    void combine(Shape shape, std::size_t position) {
        if (position == axes_.size()) return add(shape);
        const std::size_t axis = axes_[position];
        std::vector<Formula> hints = strong_[axis];
        if (hints.empty()) hints.push_back(std::to_string(usual_shapes().front()[position]));
        for (const Formula& weak : weak_[axis]) hint(hints, weak);
        // The other axes may leave room for little.
        if (strong_[axis].empty() && found_.is_fixed)
            for (const char* few : {"8", "4", "32"}) hint(hints, few);
        for (std::size_t i = 0; i < std::min(hints.size(), most_hints_of_axis); ++i) {
            shape[axis] = hints[i];
            combine(shape, position + 1);
        }
    }

    void add(const Shape& shape) {
        const auto sizes = [&](const Shape& one) {
            const auto size = [&](std::size_t axis) {
                return one[axis].empty() ? 1 : static_cast<u32>(value(one[axis]));
            };
            return Dim3{size(0), size(1), size(2)};
        };
        const bool fits = launch_problem({}, {1, 1, 1}, sizes(shape), 0, 0).empty() &&
                          sizes(shape).count() <= reading_.launch_bound.value_or(~u64{0});
        if (fits && found_.shapes.size() < most_shapes && std::ranges::count(found_.shapes, sizes(shape), sizes) == 0)
            found_.shapes.push_back(shape);
    }

    const Reading& reading_;
    const KernelUse& use_;
    std::vector<std::size_t> axes_;
    std::array<std::vector<Formula>, 3> strong_;
    std::array<std::vector<Formula>, 3> weak_;  // From what only some threads do.
    BlockShapes found_;
};

}  // namespace

BlockShapes block_shapes(const Reading& reading) {
    return ShapeFinder(reading).find();
}

}  // namespace warpchalk::guessing
