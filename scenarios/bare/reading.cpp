#include "scenarios/bare/reading.hpp"

#include <algorithm>

namespace warpchalk::guessing {
namespace {

class RoleFinder {
public:
    explicit RoleFinder(Reading& reading) : reading_(reading), use_(reading.use) {}

    void find() {
        for (const Comparison& test : use_.comparisons) note_bounds(test);
        for (const Subscript& subscript : use_.subscripts) note_scales(subscript.index);
        for (const auto& [atom, unknown] : use_.unknowns) {
            if (use_.depends_on(unknown.dividend, "threadIdx") || use_.depends_on(unknown.dividend, "blockIdx"))
                note(scales_, unknown.divisor);
        }
        for (const Parameter& parameter : reading_.parameters)
            if (is_whole(parameter.type)) reading_.roles[parameter.key] = role_of(parameter.key);
        const bool has_window = !reading_.keys_with(Role::small).empty();
        for (auto& [key, role] : reading_.roles) {
            if (role == Role::step && !has_window && spans_rows_.contains(key)) role = Role::pitch;
            if (bounds_.contains(key) || scales_.contains(key)) reading_.spent.insert(key);
        }
        for (const Comparison& test : use_.comparisons) note_runs(test);
        for (const Subscript& subscript : use_.subscripts) note_indices(subscript);
    }

private:
    using Keys = std::set<std::string>;

    static void note(Keys& keys, const Polynomial& value) {
        for (const Atom& atom : value.atoms())
            for (std::string& key : keys_in(atom)) keys.insert(std::move(key));
    }

    void note_bounds(const Comparison& test) {
        const Polynomial difference = test.left - test.right;
        const bool is_of_indices = use_.depends_on(difference, "threadIdx") || use_.depends_on(difference, "blockIdx");
        if (test.kind == Comparison::Kind::equality || (test.kind == Comparison::Kind::guard && !is_of_indices)) return;
        note(bounds_, difference.uniform_part());
    }

    void note_scales(const Polynomial& index) {
        note(shifts_, index.uniform_part());
        const Polynomial varying = index - index.uniform_part();
        note(scales_, varying);
        // `row * stride + col`, and not `i * stride`.
        const auto is_scaled = [](const auto& term) {
            return std::ranges::any_of(term.first, [](const Atom& atom) {
                return !varies(atom) && !atom.starts_with("`blockDim") && !atom.starts_with("`gridDim");
            });
        };
        if (!std::ranges::all_of(varying.terms(), is_scaled)) note(spans_rows_, varying);
    }

    Role role_of(const std::string& key) const {
        const Role named = role_by_name(key);
        if (named != Role::other) return named;
        // `if (i >= d) x[i] += x[i - d]`
        const bool is_distance =
            shifts_.contains(key) && !scales_.contains(key) && has_word(key, " d j s ") && key[0] > 'Z';
        if (is_distance) return Role::step;
        if (bounds_.contains(key) || scales_.contains(key)) return Role::size;
        const bool is_used = use_.words.contains(key.substr(key.rfind('.') + 1));
        return is_used ? Role::other : Role::size;
    }

    // The arrays of whole numbers that it is loaded from, once for each load.
    std::vector<std::string> sources_of(const Polynomial& value) const {
        std::vector<std::string> arrays;
        for (const Atom& atom : value.atoms()) {
            const Unknown* unknown = use_.unknown(atom);
            if (unknown == nullptr || unknown->array.empty()) continue;
            if (is_whole(std::ranges::find(reading_.parameters, unknown->array, &Parameter::key)->pointee))
                arrays.push_back(unknown->array);
        }
        return arrays;
    }

    void note_runs(const Comparison& test) {
        const std::vector<std::string> arrays = sources_of(test.left - test.right);
        if (test.kind == Comparison::Kind::loop && arrays.size() == 2 && arrays[0] == arrays[1])
            reading_.index_arrays[arrays[0]].ascends = true;
    }

    // A size that the array's values are tested against.
    Formula tested_bound(const std::string& array) const {
        for (const Comparison& test : use_.comparisons) {
            for (const auto& [value, limit] : {std::pair(test.left, test.right), std::pair(test.right, test.left)}) {
                if (test.kind == Comparison::Kind::guard && sources_of(value) == std::vector{array} &&
                    limit.is_uniform() && !reading_.sizes_in(limit).empty())
                    return limit.formula();
            }
        }
        return "";
    }

    // `logits[row * vocabulary + target]`
    Formula row_length(const Polynomial& index, const std::string& array) const {
        Polynomial shortest;
        for (const Atom& atom : index.atoms()) {
            const Polynomial stride = index.coefficient_of(atom);
            if (!varies(atom)) continue;
            if (sources_of(Polynomial(atom)) == std::vector{array} && stride != Polynomial(1)) return "";
            const std::vector<std::string> sizes = reading_.sizes_in(stride);
            if (sizes.size() == 1) shortest = Polynomial(slot(sizes.front()));
        }
        return shortest.is_zero() ? "" : shortest.formula();
    }

    Formula spare_size() const {
        for (const std::string& key : reading_.keys_with(Role::size))
            if (!reading_.spent.contains(key) &&
                has_word(key, " bins nbins buckets classes vocab v cols nodes vertices "))
                return slot(key);
        return "";
    }

    void note_indices(const Subscript& subscript) {
        for (const std::string& array : sources_of(subscript.index)) {
            IndexArray& indices = reading_.index_arrays[array];
            indices.repeats = indices.repeats || subscript.act >= Subscript::Act::updates;
            if (!subscript.extents.empty() && reading_.is_fixed(subscript.extents.back())) {
                indices.bound = subscript.extents.front().formula();
                continue;
            }
            for (const Formula& bound : {tested_bound(array), row_length(subscript.index, array), spare_size()})
                if (indices.bound.empty()) indices.bound = bound;
        }
    }

    Reading& reading_;
    const KernelUse& use_;
    Keys bounds_;
    Keys scales_;
    Keys shifts_;
    Keys spans_rows_;
};

}  // namespace

std::vector<std::string> Reading::keys_with(Role role) const {
    std::vector<std::string> keys;
    for (const Parameter& parameter : parameters)
        if (has_role(parameter.key, role)) keys.push_back(parameter.key);
    return keys;
}

std::vector<std::string> Reading::sizes_in(const Polynomial& uniform) const {
    std::vector<std::string> keys = keys_in(uniform.formula());
    std::erase_if(keys, [&](const std::string& key) { return !has_role(key, Role::size); });
    return keys;
}

bool Reading::is_fixed(const Polynomial& value) const {
    return value.is_uniform() && std::ranges::all_of(keys_in(value.formula()), [&](const std::string& key) {
               return known.find(key) != nullptr;
           });
}

void assign_roles(Reading& reading) {
    RoleFinder(reading).find();
}

}  // namespace warpchalk::guessing
