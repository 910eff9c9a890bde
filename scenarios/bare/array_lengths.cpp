#include "scenarios/bare/array_lengths.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "scenarios/bare/drafting.hpp"
#include "sim/guess/extent_fit.hpp"

namespace warpchalk::guessing {
namespace {

constexpr std::size_t most_length_factors = 24;
constexpr std::size_t most_packed_sizes = 3;

class FactorList {
public:
    FactorList(const Reading& reading, const Coverage& coverage, std::span<const MeasuredPlan> trials)
        : trials_(trials) {
        using Kind = Factor::Kind;
        for (const std::string& key : reading.keys_with(Role::size)) add(slot(key), Kind::size);
        for (const std::optional<Cover>& cover : coverage.grid)
            if (cover && reading.is_fixed(cover->length)) add(cover->length.formula(), Kind::size);
        for (const Role role : {Role::small, Role::pitch, Role::step})
            for (const std::string& key : reading.keys_with(role)) add(slot(key), Kind::derived);
        for (const auto& [array, indices] : reading.index_arrays) add(slot(bound_key(array)), Kind::derived);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            add(slot(axis_key("gridDim", axis)), Kind::launch);
            add(slot(axis_key("blockDim", axis)), Kind::launch);
        }
        for (const Assumption& constant : reading.known.assumptions) add(slot(constant.key), Kind::launch);
        for (const auto& [name, local] : reading.use.uniform_locals) add_derived(reading, local);
        for (const std::optional<Cover>& cover : coverage.grid)
            if (cover) add_derived(reading, cover->length);
        for (const Comparison& test : reading.use.comparisons)
            if (test.right.is_uniform()) add_derived(reading, test.right);
        for (const std::string& window : reading.keys_with(Role::small)) {
            add(fmt::format("2 * {} + 1", slot(window)), Kind::derived);
            for (const std::string& size : reading.keys_with(Role::size))
                add(fmt::format("{} + {} - 1", slot(size), slot(window)), Kind::derived);
        }
    }

    std::vector<Factor> factors;

private:
    void add(const Formula& formula, Factor::Kind kind) {
        Factor factor{formula, kind};
        for (const MeasuredPlan& trial : trials_) factor.values.push_back(trial.plan.value_of(formula).value_or(0));
        if (std::ranges::min(factor.values) > 0 && factors.size() < most_length_factors &&
            std::ranges::count(factors, factor.values, &Factor::values) == 0)
            factors.push_back(std::move(factor));
    }

    // Only what is no product of the others already.
    void add_derived(const Reading& reading, const Polynomial& value) {
        const Formula formula = value.formula();
        const bool is_more = value.terms().size() > 1 || formula.find('(') != std::string::npos;
        if (is_more && !reading.is_fixed(value)) add(formula, Factor::Kind::derived);
    }

    std::span<const MeasuredPlan> trials_;
};

// The offsets that its indices have, which are 0 in the trials.
Formula shifts_of(const Reading& reading, const std::string& array) {
    Formula sum;
    for (const std::string& key : reading.keys_with(Role::offset)) {
        const auto adds_it = [&](const Subscript& subscript) {
            return subscript.array == array && subscript.index.coefficient_of(slot(key)) == Polynomial(1);
        };
        if (std::ranges::any_of(reading.use.subscripts, adds_it)) sum += fmt::format(" + max({}, 0)", slot(key));
    }
    return sum;
}

// That one may be the arrays' real length, as where `first` and `last` choose a part of `n`.
bool ignores_a_size(const Reading& reading, const Coverage& coverage) {
    std::set<std::string> used = reading.spent;
    std::vector<Cover> covers = coverage.within_block;
    for (const std::optional<Cover>& cover : coverage.grid)
        if (cover) covers.push_back(*cover);
    for (const Cover& cover : covers)
        for (std::string& size : reading.sizes_in(cover.length)) used.insert(std::move(size));
    return !std::ranges::all_of(reading.keys_with(Role::size),
                                [&](const std::string& size) { return used.contains(size); });
}

// The size that multiplies least of an index is the length of a row.
std::vector<Formula> in_rows(const Reading& reading, const std::string& array, std::vector<Formula> factors) {
    for (const Subscript& subscript : reading.use.subscripts) {
        if (subscript.array != array || factors.size() < 2) continue;
        for (const Atom& atom : subscript.index.atoms()) {
            const std::vector<std::string> sizes = reading.sizes_in(subscript.index.coefficient_of(atom));
            if (!varies(atom) || sizes.size() != 1) continue;
            const auto row = std::ranges::find(factors, slot(sizes[0]));
            if (row == factors.end()) continue;
            factors.erase(row);
            return {product_of(factors), slot(sizes[0])};
        }
    }
    return {product_of(factors)};
}

}  // namespace

ArrayLengths::ArrayLengths(const Reading& reading, const Coverage& coverage, std::span<const MeasuredPlan> trials) {
    const std::vector<Factor> factors = FactorList(reading, coverage, trials).factors;
    const bool has_only_sizes = reading.keys_with(Role::small).empty() && reading.keys_with(Role::step).empty() &&
                                reading.keys_with(Role::pitch).empty();
    std::pair<s64, std::vector<Formula>> longest{0, {"1"}};
    for (const auto& [key, first] : trials.front().found.arrays) {
        const auto indices = reading.index_arrays.find(key);
        const bool has_fence_posts = (indices != reading.index_arrays.end() && indices->second.ascends) ||
                                     has_word(key, " offsets ptr indptr rowptr starts edges bounds prefix ");
        Reach reach{.even_trials = even_trials,
                    .may_overrun = !has_fence_posts && !ignores_a_size(reading, coverage) && key != shared_key,
                    .rows_are_packed = has_only_sizes && reading.keys_with(Role::size).size() <= most_packed_sizes};
        for (const MeasuredPlan& trial : trials) {
            reach.ends.push_back(trial.found.arrays.at(key).end);
            if (trial.found.arrays.at(key).is_read) read_.insert(key);
        }
        if (std::ranges::max(reach.ends) == 0) continue;
        const Extent extent = fit_extent(factors, reach);
        const Formula more = (extent.extra != 0 ? fmt::format(" + {}", extent.extra) : "") + shifts_of(reading, key);
        shapes_[key] = more.empty() ? in_rows(reading, key, extent.factors)
                                    : std::vector{as_operand(product_of(extent.factors)) + more};
        if (key != shared_key && first.end > longest.first) longest = {first.end, shapes_[key]};
    }
    // Another value of a knob may lead the kernel there.
    for (const ArrayPlan& array : trials.front().plan.arrays) {
        if (shapes_.try_emplace(array.key, longest.second).second) read_.insert(array.key);
    }
}

KernelPlan ArrayLengths::given_to(KernelPlan plan) const {
    if (plan.find(shared_key) != nullptr) {
        const Formula bytes = shapes_.contains(shared_key) ? product_of(shapes_.at(shared_key)) : "0";
        plan.assume({.key = shared_key, .name = "shared", .value = bytes, .follows = true});
    }
    for (ArrayPlan& array : plan.arrays) {
        array.shape = shapes_.at(array.key);
        if (array.fill.starts_with("\"random(0.1") && plan.value_of(product_of(array.shape)) > longest_varied_array)
            array.fill = "0.5";
        if (!read_.contains(array.key)) array.fill = "0";
        plan.assume({size_key(array.key), array.key + "_size", product_of(array.shape), true});
    }
    return plan;
}

}  // namespace warpchalk::guessing
