#include "scenarios/bare/drafting.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "sim/base/text.hpp"

namespace warpchalk::guessing {
namespace {

using inspect::ElementType;

constexpr std::string_view vector_words =
    " float2 float4 int2 int4 uint2 uint4 double2 half2 __half2 uchar4 char4 reinterpret_cast ";
constexpr s64 largest_unit = 4096;

// What a size must be a multiple of, for no thread to be spare.
struct Granule {
    enum class Runs : u8 { in_loop, along_grid, within_block };

    s64 unit = 1;
    Runs runs = Runs::in_loop;
    bool has_edge = false;  // Threads or tiles share it out, so its end is worth testing.
};

class Drafter {
public:
    Drafter(const Reading& reading, const Coverage& coverage, const Variant& variant, std::size_t trial,
            const Told& told)
        : reading_(reading),
          use_(reading.use),
          coverage_(coverage),
          variant_(variant),
          trial_(trial),
          told_(told),
          sizes_(reading.keys_with(Role::size)),
          plan_(reading.known) {}

    KernelPlan draft() && {
        plan_.arguments = reading_.arguments;
        plan_.cooperative = use_.words.contains("this_grid") && use_.words.contains("sync");
        for (const Parameter& parameter : reading_.parameters)
            if (!parameter.is_array()) assume_number(parameter);
        for (std::size_t axis = 0; axis < 3; ++axis) assume_block(axis);
        for (std::size_t axis = 0; axis < 3; ++axis) assume_grid(axis);
        assume_sizes();
        for (const Parameter& parameter : reading_.parameters)
            if (parameter.is_array()) assume_array(parameter);
        return std::move(plan_);
    }

private:
    // No two things grow alike from trial to trial.
    s64 growth(std::size_t position) const {
        constexpr std::array<std::array<s64, 2>, 8> steps{
            {{1, 0}, {0, 1}, {2, 1}, {1, 2}, {0, 2}, {2, 0}, {1, 1}, {2, 2}}};
        return trial_ == 0 || trial_ == ragged_trial ? 0 : steps[position % steps.size()][trial_ - 1];
    }

    s64 told_or(const std::string& name, s64 usual) const {
        return number_in<s64>(told_value(told_, plan_.name, name).value_or("")).value_or(usual);
    }

    void assume_number(const Parameter& parameter) {
        const std::string& key = parameter.key;
        Assumption number{.key = key, .name = key, .value = "1"};
        if (parameter.type.kind == ElementType::Kind::boolean) {
            number.value = "true";
        } else if (!is_whole(parameter.type)) {
            number.value = fmt::format("{:.1e}", usual_real_number(key));
        } else if (const Role role = reading_.roles.at(key); role == Role::pitch || role == Role::block) {
            number.value = role == Role::block ? slot("blockDim.x") : pitch_for(key);
            number.follows = true;
        } else if (role != Role::size) {
            const bool scales = role == Role::small || role == Role::step;
            const s64 value = told_or(key, role == Role::step && has_window() ? 1 : usual_whole_number(key));
            number.value = std::to_string(value + (scales ? growth(sizes_.size() + others_++) : 0));
        }
        plan_.assume(std::move(number));
    }

    bool has_window() const { return !reading_.keys_with(Role::small).empty(); }

    // Room for the longest row, in bytes if it is called a pitch.
    Formula pitch_for(const std::string& key) const {
        Formula longest;
        for (const std::string& size : sizes_)
            longest = longest.empty() ? slot(size) : fmt::format("max({}, {})", longest, slot(size));
        if (longest.empty()) return "1024";
        return has_word(key, " pitch ") ? fmt::format("16 * {}", longest) : longest;
    }

    void assume_block(std::size_t axis) {
        const std::string key = axis_key("blockDim", axis);
        const bool is_flat = variant_.block[1].empty() && variant_.block[2].empty() &&
                             !use_.words.contains("blockDim.y") && !use_.words.contains("blockDim.z");
        Assumption threads{.key = key, .name = is_flat ? "block" : fmt::format("block_{}", "xyz"[axis]), .least = 1};
        if (variant_.block[axis].empty() && axis > 0 && !use_.words.contains(key)) return;
        threads.value = variant_.block[axis].empty() ? "1" : variant_.block[axis];
        if (const s64 told = told_or(threads.name, 0); told > 0) threads.value = std::to_string(told);
        threads.follows = !keys_in(threads.value).empty();
        plan_.assume(std::move(threads));
    }

    // Otherwise it only seeds or labels something, and more blocks would do the same work again.
    bool steers(const std::string& index) const {
        const auto follows_it = [&](const Subscript& subscript) { return use_.depends_on(subscript.index, index); };
        const auto tests_it = [&](const Comparison& test) {
            return !(test.left - test.right).coefficient_of(index).is_zero();
        };
        return std::ranges::any_of(use_.subscripts, follows_it) || std::ranges::any_of(use_.comparisons, tests_it);
    }

    void assume_grid(std::size_t axis) {
        const std::string key = axis_key("gridDim", axis);
        const bool is_read = use_.words.contains(axis_key("blockIdx", axis));
        if (!is_read && axis > 0 && !use_.words.contains(key)) return;
        const bool is_spread = is_read && (axis == 0 || steers(axis_key("blockIdx", axis)));
        const bool is_flat = !use_.has_any_word(" blockIdx.y blockIdx.z gridDim.y gridDim.z ");
        Assumption blocks{
            .key = key, .name = is_flat ? "blocks" : fmt::format("blocks_{}", "xyz"[axis]), .value = "1", .least = 1};
        if (const std::optional<Cover>& cover = coverage_.grid[axis]; cover && !cover->strides) {
            blocks.value = cover->blocks();
            blocks.follows = true;
        } else if (is_spread && axis == 1 && !coverage_.grid[0] && use_.words.contains("blockIdx.x")) {
            // A transpose takes its matrix to be square.
            blocks.value = slot("gridDim.x");
            blocks.follows = true;
        } else if (is_spread) {
            blocks.value = std::to_string(variant_.free_blocks + growth(7 - axis));
        }
        plan_.assume(std::move(blocks));
    }

    s64 number(const Polynomial& uniform) const {
        return std::clamp<s64>(plan_.value_of(uniform.formula()).value_or(1), 1, largest_unit);
    }

    void require(const std::string& size, s64 unit) {
        Granule& granule = granules_[size];
        if (const s64 both = std::lcm(granule.unit, unit); both <= largest_unit) granule.unit = both;
    }

    // While each size is 1.
    void note_cover(const Cover& cover, Granule::Runs runs) {
        const std::vector<std::string> sizes = reading_.sizes_in(cover.length);
        const bool is_product = cover.length.terms().size() == 1;
        s64 unit = std::max<s64>(1, number(cover.per_block) / (is_product ? number(cover.length) : 1));
        // The factors of a product share the unit between them.
        if (const std::size_t count = sizes.size(); count > 1 && is_product)
            unit =
                s64{1} << ((static_cast<std::size_t>(std::bit_width(static_cast<u64>(unit - 1))) + count - 1) / count);
        for (const std::string& size : sizes) {
            require(size, unit);
            for (const auto& [dividend, divisor] : use_.uniform_divisions) {
                const Formula quotient = fmt::format("({} / {})", slot(size), divisor.formula());
                if (cover.length == Polynomial(quotient)) require(size, unit * number(divisor));
            }
            granules_[size].runs = runs;
            granules_[size].has_edge = true;
        }
    }

    void note_loops() {
        const bool guards_edges =
            std::ranges::any_of(coverage_.grid, [](auto& cover) { return cover && cover->guarded; });
        for (const Comparison& test : use_.comparisons) {
            const Polynomial difference = test.left - test.right;
            const std::vector<std::string> sizes = reading_.sizes_in(difference.uniform_part());
            if (test.kind == Comparison::Kind::equality || sizes.size() != 1 || use_.depends_on(difference, "blockIdx"))
                continue;
            for (const Atom& atom : difference.atoms()) {
                const Unknown* round = use_.unknown(atom);
                if (round != nullptr && round->kind == Unknown::Kind::loop)
                    require(sizes[0], number(difference.coefficient_of(atom)));
            }
            if (use_.depends_on(difference, "threadIdx") || (guards_edges && reading_.has_shared))
                granules_[sizes[0]].has_edge = true;
        }
        for (const auto& [dividend, divisor] : use_.uniform_divisions) {
            const std::vector<std::string> sizes = reading_.sizes_in(dividend);
            if (sizes.size() == 1) require(sizes[0], number(divisor));
        }
    }

    // In units. Many sizes multiply, so each must then be less.
    s64 usual_count(const Granule& granule) const {
        if (granule.runs == Granule::Runs::within_block) return 1;
        const s64 target = variant_.is_small || sizes_.size() > 4 ? 4 : sizes_.size() == 4 ? 8 : 40;
        if (granule.runs == Granule::Runs::in_loop)
            return std::max<s64>(target / granule.unit, sizes_.size() > 2 && granule.unit > 16 ? 1 : 2);
        if (granule.unit == 1) return std::min<s64>(target, 5);
        const bool is_line = sizes_.size() == 1 && !coverage_.grid[1] && !variant_.is_small;
        return is_line ? 4 : sizes_.size() > 3 || granule.unit > 16 ? 2 : 3;
    }

    s64 shortfall(const Granule& granule, std::size_t position) const {
        if (trial_ != ragged_trial || !granule.has_edge || granule.unit == 1) return 0;
        if (granule.unit >= 64) return 24;
        // Whole vectors are a fair thing to ask for.
        if (use_.has_any_word(vector_words)) return granule.unit > 8 ? 8 : 0;
        return granule.unit >= 16 ? 3 + 2 * static_cast<s64>(position % 3) : 1;
    }

    void assume_sizes() {
        for (const Cover& cover : coverage_.within_block) note_cover(cover, Granule::Runs::within_block);
        const std::map<std::string, Granule> within = granules_;
        for (const std::optional<Cover>& cover : coverage_.grid)
            if (cover) note_cover(*cover, Granule::Runs::along_grid);
        note_loops();
        for (const auto& [size, granule] : within) granules_[size] = granule;
        std::set<s64> used;
        for (std::size_t position = 0; position < sizes_.size(); ++position) {
            const std::string& key = sizes_[position];
            if (variant_.is_small && granules_[key].runs == Granule::Runs::in_loop && granules_[key].unit > 32)
                granules_[key].unit = 8;
            if (granules_[key].runs == Granule::Runs::in_loop)
                require(key, use_.has_any_word(vector_words) ? 8 : sizes_.size() > 4 ? 2 : 4);
        }
        if (variant_.ties_sizes) return tie_sizes();
        for (std::size_t position = 0; position < sizes_.size(); ++position) {
            const Granule& granule = granules_[sizes_[position]];
            s64 count = usual_count(granule);
            if (granule.runs != Granule::Runs::within_block) {
                for (s64 tries = 0; tries < 3 && used.contains(count * granule.unit); ++tries) ++count;
                used.insert(count * granule.unit);
                count += growth(position);
            }
            assume_size(sizes_[position], count * granule.unit - shortfall(granule, position));
        }
    }

    void assume_size(const std::string& key, s64 value) {
        plan_.assume({.key = key, .name = key, .value = std::to_string(value), .least = 1});
    }

    void tie_sizes() {
        const std::string& first = sizes_.front();
        for (const std::string& key : sizes_) {
            require(first, granules_[key].unit);
            granules_[first].has_edge = granules_[first].has_edge || granules_[key].has_edge;
            plan_.assume({.key = key, .name = key, .value = slot(first), .follows = true});
        }
        assume_size(first, (2 + growth(0)) * granules_[first].unit - shortfall(granules_[first], 0));
    }

    Formula bound_of(const IndexArray& indices, const ElementType& type) const {
        Formula bound = indices.bound;
        const s64 most = type.kind == ElementType::Kind::signed_integer ? 128 : 256;
        if (bound.empty() && type.size == 1) return std::to_string(most);
        if (bound.empty() && indices.repeats) return "16";
        if (bound.empty() && coverage_.grid[0]) bound = coverage_.grid[0]->length.formula();
        if (bound.empty())
            bound = sizes_.empty() ? product_of({slot("gridDim.x"), slot("blockDim.x")}) : slot(sizes_[0]);
        return type.size == 1 ? fmt::format("min({}, {})", bound, most) : bound;
    }

    void assume_array(const Parameter& parameter) {
        const std::string& key = parameter.key;
        const bool is_field = key.find('.') != std::string::npos;
        const bool is_void = parameter.pointee.size == 0;
        ArrayPlan array{.key = key,
                        .type = is_void    ? "uint8_t"
                                : is_field ? parameter.pointee.name
                                           : "",
                        .fill = is_void ? "0" : usual_fill(parameter.pointee)};
        const bool counts = std::ranges::any_of(use_.subscripts, [&](const Subscript& subscript) {
            return subscript.array == key && subscript.act == Subscript::Act::updates_atomically;
        });
        const auto indices = reading_.index_arrays.find(key);
        if (counts || (variant_.has_zeros && is_whole(parameter.pointee))) {
            array.fill = "0";
        } else if (parameter.pointee.size == 1 && is_whole(parameter.pointee) && use_.words.contains("'a'")) {
            array.fill = "\"random(97, 122)\"";
        } else if (indices != reading_.index_arrays.end() && indices->second.ascends) {
            array.fill = parameter.pointee.size < 4 ? "0" : "\"3 * i\"";
        } else if (indices != reading_.index_arrays.end()) {
            const Formula bound = bound_of(indices->second, parameter.pointee);
            plan_.assume({bound_key(key), key + "_below", bound, !keys_in(bound).empty(), 1});
            // They differ for as long as they can, and the greatest is among them.
            array.fill = fmt::format("\"{0} - 1 - permutation() % {0}\"", slot(bound_key(key)));
        }
        plan_.arrays.push_back(std::move(array));
    }

    const Reading& reading_;
    const KernelUse& use_;
    const Coverage& coverage_;
    const Variant& variant_;
    std::size_t trial_;
    const Told& told_;
    std::vector<std::string> sizes_;
    std::size_t others_ = 0;
    std::map<std::string, Granule> granules_;
    KernelPlan plan_;
};

}  // namespace

KernelPlan draft_plan(const Reading& reading, const Coverage& coverage, const Variant& variant, std::size_t trial,
                      const Told& told) {
    return Drafter(reading, coverage, variant, trial, told).draft();
}

std::string usual_fill(const ElementType& type) {
    if (type.kind == ElementType::Kind::floating) return "\"random(0.1, 0.9)\"";
    if (type.kind == ElementType::Kind::boolean) return "\"random(0, 1)\"";
    if (is_whole(type)) return "\"random(1, 7)\"";
    std::set<std::string> fills;
    std::vector<std::string> fields;
    for (const inspect::Field& field : type.fields) {
        const std::string fill = usual_fill(field.type);
        fills.insert(fill);
        if (inspect::is_identifier(field.name) && fill != "0") fields.push_back(field.name + " = " + fill);
    }
    if (fields.empty()) return "0";
    return fills.size() == 1 && fills.begin()->starts_with('"') ? *fills.begin()
                                                                : fmt::format("{{ {} }}", fmt::join(fields, ", "));
}

}  // namespace warpchalk::guessing
