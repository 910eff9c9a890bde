#include "sim/guess/launcher/launcher_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sim/base/error.hpp"
#include "sim/base/nearest.hpp"
#include "sim/base/text.hpp"
#include "sim/guess/parameter_names.hpp"
#include "sim/source/c_lexer.hpp"

namespace warpchalk::guessing {
namespace {

using KnobKind = LauncherKnob::Kind;
using NumberKind = inspect::ElementType::Kind;

// The run's own sizes are multiples of 4, as code that loads float4s may expect, but not of a block's side.
struct SizeChoice {
    s64 own;
    std::array<s64, own_trial> even;
};
constexpr std::array<SizeChoice, 1> vector_sizes{{{1000, {2048, 6144}}}};
constexpr std::array<SizeChoice, 3> matrix_sizes{{{76, {96, 64}}, {52, {64, 160}}, {44, {32, 96}}}};
constexpr std::array<SizeChoice, 3> tensor_sizes{{{28, {32, 16}}, {20, {16, 48}}, {12, {48, 32}}}};

// How many dimensions the code seems to give to an array whose sides are all of this size.
std::size_t rank_in(std::string_view text, std::string_view size) {
    const std::vector<inspect::Token> tokens = inspect::code_tokens(text);
    const auto word = [&](std::size_t at) { return at < tokens.size() ? tokens[at].text : std::string_view(); };
    std::size_t rank = 1;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        if (inspect::is_among(word(at), " threadIdx blockIdx "))
            rank = std::max<std::size_t>(rank, word(at + 2) == "z" ? 3 : word(at + 2) == "y" ? 2 : 1);
        if (tokens[at].kind == inspect::TokenKind::identifier && word(at + 1) == "*" && word(at + 2) == size)
            rank = std::max<std::size_t>(rank, word(at + 3) == "*" && word(at + 4) == size ? 3 : 2);
    }
    return rank;
}

class LauncherPlanner {
public:
    LauncherPlanner(const inspect::Launcher& launcher, std::string_view text) : text_(text) {
        for (const inspect::LauncherParameter& parameter : launcher.parameters) {
            const bool is_number = parameter.kind == LauncherArgument::Kind::number;
            const bool is_whole = parameter.type.kind != NumberKind::floating;
            const bool is_array = !is_number && parameter.kind != LauncherArgument::Kind::stream;
            plan_.arguments.push_back({parameter, is_array && is_whole && has_word(parameter.name, " shape ")});
            if (is_number && is_whole) whole_numbers_.push_back(parameter.name);
        }
    }

    LauncherPlan plan() && {
        for (LauncherArgument& argument : plan_.arguments) {
            argument.knob = plan_.knobs.size();
            if (argument.kind == LauncherArgument::Kind::number) add(number_knob(argument));
            for (std::size_t axis = 0; argument.is_shape && axis < shape_rank; ++axis)
                add({fmt::format("{}_{}", argument.name, axis), KnobKind::size});
        }
        choose_sizes();
        for (LauncherArgument& argument : plan_.arguments)
            if (argument.is_data()) add_array_knobs(argument);
        return std::move(plan_);
    }

private:
    bool has_number(std::string_view words) const {
        return std::ranges::any_of(whole_numbers_, [&](const std::string& name) { return has_word(name, words); });
    }
    bool has_knob(const std::string& name) const {
        return std::ranges::count(plan_.knobs, name, &LauncherKnob::name) != 0;
    }

    void add(LauncherKnob knob) {
        // A scenario's expressions have other uses for these.
        while (has_knob(knob.name) || inspect::is_among(knob.name, " i row col layer inf nan ")) knob.name += '_';
        if (knob.kind != KnobKind::other) knob.least = 0;
        plan_.knobs.push_back(std::move(knob));
    }

    // Empty for a size. Sites name most of their sizes by one letter, so whatever is not known is taken for one.
    std::optional<s64> fixed_value(const std::string& name) const {
        const bool has_shape = std::ranges::any_of(plan_.arguments, &LauncherArgument::is_shape);
        if (has_shape && has_word(name, " ndim ndims rank ")) return shape_rank;
        if (has_shape && has_word(name, " dim axis ")) return 1;
        if (has_word(name, " source seed zero target value ")) return 1;
        // These divide another size.
        if (has_word(name, " heads groups group g tile ") || (name == "h" && has_number(" model "))) return 2;
        const bool has_span =
            has_number(" s start begin ") && has_number(" e end ") && (name.size() > 1 || whole_numbers_.size() <= 3);
        if (has_span && has_word(name, " s start begin ")) return 1;
        if (has_span && has_word(name, " e end ")) return 9;
        const Role role = role_by_name(name);
        if (role == Role::block) return 32;
        return role == Role::step || role == Role::offset ? std::optional(usual_whole_number(name)) : std::nullopt;
    }

    // The K of (N, K) is a filter's width or a count, unless the two are a matrix's sides.
    bool is_small(const std::string& name) const {
        return role_by_name(name) == Role::small ||
               (whole_numbers_.size() == 2 && has_word(name, " k p r w ") && !has_number(" m h "));
    }

    LauncherKnob number_knob(const LauncherArgument& argument) {
        const std::string& name = argument.name;
        if (argument.type.kind == NumberKind::floating) return {name, KnobKind::other, false, usual_real_number(name)};
        if (argument.type.kind == NumberKind::boolean) return {.name = name, .most = 1};
        if (const std::optional<s64> value = fixed_value(name)) {
            LauncherKnob knob{.name = name, .value = static_cast<f64>(*value)};
            if (has_word(name, " ndim ndims rank ")) knob.most = shape_rank;
            return knob;
        }
        if (has_word(name, " bins nbins ")) return {name, KnobKind::small_size, true, 12, {16, 24}};
        if (!is_small(name)) return {name, KnobKind::size};
        // Each differs from the last, so that a mix-up shows.
        const s64 value = std::max<s64>(usual_whole_number(name), 3) + 2 * (small_sizes_++ % 3);
        return {name, KnobKind::small_size, true, static_cast<f64>(value), {value + 2, value}};
    }

    void choose_sizes() {
        std::vector<LauncherKnob*> sizes;
        for (LauncherKnob& knob : plan_.knobs)
            if (knob.kind == KnobKind::size) sizes.push_back(&knob);
        if (sizes.empty()) return;
        const std::size_t rank = sizes.size() == 1 ? rank_in(text_, sizes.front()->name) : sizes.size();
        const bool is_tensor = rank > 3 || (rank == 3 && (sizes.size() == 1 || small_sizes_ > 0)) ||
                               std::ranges::any_of(plan_.arguments, &LauncherArgument::is_shape);
        using Choices = std::span<const SizeChoice>;
        const Choices choices = is_tensor ? Choices(tensor_sizes) : rank > 1 ? Choices(matrix_sizes) : vector_sizes;
        // Those in front, such as a batch's, stay tiny.
        const std::size_t tiny = sizes.size() - std::min(sizes.size(), choices.size());
        for (std::size_t index = 0; index < sizes.size(); ++index) {
            const auto other = static_cast<s64>(index % 2);
            const SizeChoice choice =
                index < tiny ? SizeChoice{3 - other, {2 + other, 3 - other}} : choices[index - tiny];
            sizes[index]->value = static_cast<f64>(choice.own);
            sizes[index]->in_even_trials = choice.even;
        }
        // Whole numbers in an array may be indices.
        largest_index_ = tiny > 0 ? 1 : 7;
    }

    bool is_output(const LauncherArgument& array) const {
        const auto is_input = [](const LauncherArgument& other) { return other.is_data() && other.is_const; };
        return !array.is_const && (std::ranges::any_of(plan_.arguments, is_input) ||
                                   has_word(array.name, " out output result res dst dest c y sum loss histogram "));
    }

    void add_array_knobs(LauncherArgument& array) {
        array.knob = plan_.knobs.size();
        add({array.name + (has_knob(array.name + "_size") ? "_length" : "_size"), KnobKind::length});
        const inspect::ElementType& scalar = scalar_of(array.type);
        const bool is_whole = scalar.kind != NumberKind::floating;
        const f64 largest = !is_whole || scalar.kind == NumberKind::boolean ? 1
                            : scalar.size == 1                              ? 127
                                                                            : largest_index_;
        add({array.name + "_max", KnobKind::largest, is_whole, is_output(array) ? 0 : largest});
    }

    std::string_view text_;
    LauncherPlan plan_;
    std::vector<std::string> whole_numbers_;
    s64 small_sizes_ = 0;
    f64 largest_index_ = 7;
};

}  // namespace

void LauncherPlan::set(std::span<const std::string> words) {
    std::vector<std::string> parts;
    for (const std::string& word : words) std::ranges::move(words_between(word, "="), std::back_inserter(parts));
    std::vector<std::string> names(knobs.size());
    std::ranges::transform(knobs, names.begin(), &LauncherKnob::name);
    for (std::size_t at = 0; at < parts.size(); at += 2) {
        const auto knob = std::ranges::find(knobs, parts[at], &LauncherKnob::name);
        if (knob == knobs.end())
            throw InputError(fmt::format("the launcher has no knob '{}'. {}", parts[at], suggestion(parts[at], names)));
        const std::optional<f64> value = number_in<f64>(at + 1 < parts.size() ? parts[at + 1] : "");
        if (!value || !(*value >= knob->least && *value <= knob->most) ||
            (knob->is_whole && *value != std::floor(*value)))
            throw InputError(fmt::format("{} takes a {} from {:.0f} to {:.0f}", knob->name,
                                         knob->is_whole ? "whole number" : "number", knob->least, knob->most));
        knob->value = *value;
    }
}

LauncherPlan plan_launcher(const inspect::Launcher& launcher, std::string_view text) {
    return LauncherPlanner(launcher, text).plan();
}

const inspect::ElementType& scalar_of(const inspect::ElementType& type) {
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): a part of the argument would live no longer.
    return type.fields.empty() ? type : type.fields.front().type;
}

}  // namespace warpchalk::guessing
