#include "scenarios/bare/kernel_guess.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "scenarios/bare/array_lengths.hpp"
#include "scenarios/bare/block_shapes.hpp"
#include "scenarios/bare/drafting.hpp"
#include "sim/base/text.hpp"
#include "sim/machine/launch_bounds.hpp"

namespace warpchalk::guessing {
namespace {

using Errors = std::vector<Finding>;

constexpr std::size_t most_parameters = 48;
constexpr s64 widest_halo = 64;

bool holds_pointer(const inspect::ElementType& type) {
    return type.kind == inspect::ElementType::Kind::pointer ||
           std::ranges::any_of(type.fields, holds_pointer, &inspect::Field::type);
}

[[noreturn]] void refuse_parameter(const std::string& key, std::string_view what) {
    throw InputError(
        fmt::format("Its parameter {} {}, which cannot be made up. Give it in a scenario "
                    "(`warpchalk new NAME`), or add a main().",
                    key, what));
}

// Gives the argument, in TOML.
Formula add_parameter(std::vector<Parameter>& parameters, const Parameter& parameter,
                      const std::vector<DeclaredParameter>& fields) {
    const auto& [key, type, pointee] = parameter;
    if (parameter.is_array() && holds_pointer(pointee)) refuse_parameter(key, "points to further pointers");
    if (type.kind != inspect::ElementType::Kind::record) {
        if (type.size > 8 || type.kind == inspect::ElementType::Kind::unknown)
            refuse_parameter(key, "has type " + type.name);
        parameters.push_back(parameter);
        return '"' + slot(key) + '"';
    }
    std::vector<std::string> values;
    for (const inspect::Field& field : type.fields) {
        const std::string inner = key + '.' + field.name;
        const auto declared = std::ranges::find(fields, inner, &DeclaredParameter::name);
        if (!field.extents.empty() && holds_pointer(field.type)) refuse_parameter(inner, "is an array of pointers");
        if (!inspect::is_identifier(field.name)) continue;
        values.push_back(field.name + " = " +
                         (!field.extents.empty()
                              ? usual_fill(field.type)
                              : add_parameter(parameters,
                                              {inner, field.type,
                                               declared != fields.end() ? declared->pointee : inspect::ElementType{}},
                                              fields)));
    }
    return fmt::format("{{ {} }}", fmt::join(values, ", "));
}

Reading read_written_kernel(const WrittenKernel& kernel, const inspect::Syntax& syntax, const Trials& trials) {
    const std::unique_ptr<DeviceCode> code = trials.declare(kernel.plan);
    const DeclaredKernel& declared = code->kernels().front();
    const std::vector<SharedArray>& shared = declared.decoded->shared_arrays;
    Reading reading{.known = kernel.plan,
                    .launch_bound = launch_bound(*declared.decoded),
                    .has_shared = !shared.empty(),
                    .has_dynamic_shared = std::ranges::any_of(shared, &SharedArray::dynamic)};
    std::vector<Formula> arguments;
    arguments.reserve(declared.parameters.size());
    for (const DeclaredParameter& parameter : declared.parameters) {
        arguments.push_back(add_parameter(reading.parameters, {parameter.name, parameter.type, parameter.pointee},
                                          declared.pointer_fields));
    }
    if (reading.parameters.size() > most_parameters)
        throw Unsupported(fmt::format("It has more than the limit of {} parameters and fields.", most_parameters));
    reading.arguments = fmt::format("[{}]", fmt::join(arguments, ", "));

    const inspect::SourceFunction* function = function_at(syntax, kernel.plan.name, kernel.line);
    if (function == nullptr) throw Unsupported("warpchalk cannot follow its macros.");
    for (const inspect::Declaration& parameter : syntax.declarations) {
        if (parameter.function == function &&
            inspect::is_among(parameter.type.name, " cudaTextureObject_t cudaSurfaceObject_t "))
            refuse_parameter(std::string(parameter.name), "is a texture or a surface");
    }
    std::set<std::string, std::less<>> constants;
    for (const Assumption& constant : kernel.plan.assumptions)
        if (constant.choices.empty()) constants.insert(constant.key);
    reading.use = read_kernel(syntax, *function, reading.parameters, constants);
    assign_roles(reading);
    return reading;
}

bool has_mark(const Errors& errors, const FindingMark& mark) {
    return std::ranges::count(errors, mark, mark_of) > 0;
}

bool overruns(const Errors& errors) {
    return std::ranges::count(errors, FindingKind::out_of_bounds, &Finding::kind) > 0;
}

class KernelSearch {
public:
    KernelSearch(Reading reading, const Trials& trials, const Told& told)
        : guess_{std::move(reading)}, trials_(trials), told_(told), coverage_(coverage_of(reading_)) {}

    KernelGuess search() && {
        choose_variant();
        std::vector<MeasuredPlan> measured{chosen_.run};
        for (std::size_t trial = 1; trial <= ragged_trial; ++trial) {
            Variant variant = chosen_.variant;
            // So that a length which follows the block is told from a constant.
            const s64 threads = number_in<s64>(variant.block[0]).value_or(0);
            if (trial == 2 && !blocks_.is_fixed && threads >= 16 && reading_.use.words.contains("blockDim.x"))
                variant.block[0] = std::to_string(threads / 2);
            measured.push_back(measure(variant, trial, &chosen_.run.plan));
        }
        guess_.is_measured = std::ranges::all_of(measured, [](const MeasuredPlan& one) { return one.found.is_whole; });
        const ArrayLengths lengths(reading_, coverage_, measured);
        choose_sizes(lengths.given_to(measured.front().plan), lengths.given_to(measured.back().plan));
        return std::move(guess_);
    }

private:
    struct Attempt {
        Variant variant;
        MeasuredPlan run;
        Errors errors;
    };

    MeasuredPlan measure(const Variant& variant, std::size_t trial, const KernelPlan* earlier = nullptr) {
        MeasuredPlan run{draft_plan(reading_, coverage_, variant, trial, told_)};
        if (reading_.has_dynamic_shared) run.plan.assume({.key = shared_key});
        for (std::size_t i = 0; earlier != nullptr && i < run.plan.arrays.size(); ++i)
            run.plan.arrays[i].shape = earlier->arrays[i].shape;
        run.found = trials_.measure(run.plan);
        if (reading_.has_shared && reading_.keys_with(Role::size).empty()) leave_room_for_halos(run);
        return run;
    }

    // A stencil that is told no size cannot test for an edge, so its input must be padded.
    void leave_room_for_halos(MeasuredPlan& run) const {
        bool moved = false;
        for (const auto& [key, touched] : run.found.arrays) {
            if (touched.first == 0 || touched.first < -widest_halo || !touched.is_read) continue;
            replace_each(run.plan.arguments, slot(key), fmt::format("{} + {}", slot(key), -touched.first));
            moved = true;
        }
        if (moved) run.found = trials_.measure(run.plan);
    }

    Attempt attempt(const Variant& variant) {
        Attempt tried{variant, measure(variant, 0)};
        if (!tried.run.found.is_whole && !variant.is_small) {
            Variant smaller = variant;
            smaller.is_small = true;
            if (MeasuredPlan run = measure(smaller, 0); run.found.is_whole) tried = {smaller, std::move(run)};
        }
        tried.errors = trials_.judge(tried.run.plan).errors;
        return tried;
    }

    // Each leaves several blocks and several warps, so that it hides no race.
    std::vector<Variant> other_data(const Variant& usual) const {
        const std::size_t sizes = reading_.keys_with(Role::size).size();
        const auto has_whole_numbers = [](const Parameter& parameter) { return is_whole(parameter.pointee); };
        std::vector<Variant> variants;
        if (sizes > 0 && !usual.is_small) variants.emplace_back(usual).is_small = true;
        if (sizes > 3) variants.emplace_back(usual).ties_sizes = true;
        if (!coverage_.grid[0] && reading_.use.words.contains("blockIdx.x"))
            variants.emplace_back(usual).free_blocks = 2;
        const bool waits = std::ranges::count(chosen_.errors, FindingKind::no_progress, &Finding::kind) > 0;
        if (waits && std::ranges::any_of(reading_.parameters, has_whole_numbers))
            variants.emplace_back(usual).has_zeros = true;
        return variants;
    }

    // The first that is clean with even sizes and roomy arrays, or else the least troubled.
    void choose_variant() {
        blocks_ = block_shapes(reading_);
        chosen_ = attempt({blocks_.shapes.front()});
        // A smaller block would leave out the threads that miss the barrier.
        if (std::ranges::count(chosen_.errors, FindingKind::barrier_divergence, &Finding::kind) > 0 &&
            !blocks_.is_fixed)
            return;
        std::vector<Errors> of_each_block{chosen_.errors};
        for (std::size_t i = 1; i < blocks_.shapes.size() && !chosen_.errors.empty(); ++i) {
            Attempt other = attempt({blocks_.shapes[i]});
            of_each_block.push_back(other.errors);
            if (other.errors.size() < chosen_.errors.size()) chosen_ = std::move(other);
        }
        for (const Variant& variant : other_data(chosen_.variant)) {
            if (chosen_.errors.empty()) return;
            Attempt other = attempt(variant);
            if (other.errors.empty() || (overruns(chosen_.errors) && !overruns(other.errors))) {
                chosen_ = std::move(other);
                of_each_block.clear();
            }
        }
        for (const Finding& error : chosen_.errors) {
            const auto lacks_it = [&](const Errors& errors) {
                return errors.size() <= chosen_.errors.size() && !has_mark(errors, mark_of(error));
            };
            if (blocks_.is_unmet || (blocks_.is_fixed && std::ranges::any_of(of_each_block, lacks_it)))
                guess_.of_block.insert(mark_of(error));
        }
    }

    // A tiled kernel that tests for no edge at all is written for whole tiles. One that tests for some, or that
    // ignores its size, has forgotten a guard.
    bool is_written_for_even_sizes(const Errors& errors) const {
        const KernelUse& use = reading_.use;
        const auto is_precondition = [](const Finding& error) {
            return error.kind == FindingKind::assertion || error.kind == FindingKind::misaligned;
        };
        if (use.words.contains("mma_sync") || use.masks_by_a_parameter || std::ranges::any_of(errors, is_precondition))
            return true;
        std::vector<Cover> covers = coverage_.within_block;
        for (const std::optional<Cover>& cover : coverage_.grid)
            if (cover && cover->per_block != Polynomial(1)) covers.push_back(*cover);
        bool is_tiled = reading_.has_shared || !coverage_.within_block.empty();
        bool uses_a_size = false;
        for (const Cover& cover : covers) {
            if (cover.guarded) return false;
            is_tiled = is_tiled || reading_.is_fixed(cover.per_block);
            for (const std::string& size : reading_.sizes_in(cover.length)) {
                const auto has_it = [&](const Subscript& subscript) {
                    return use.depends_on(subscript.index, slot(size));
                };
                uses_a_size =
                    uses_a_size || reading_.spent.contains(size) || std::ranges::any_of(use.subscripts, has_it);
            }
        }
        return is_tiled && uses_a_size;
    }

    void choose_sizes(KernelPlan even, KernelPlan ragged) {
        std::map<std::string, s64> even_sizes;
        std::map<std::string, s64> ragged_sizes;
        for (const std::string& size : reading_.keys_with(Role::size)) {
            if (even.find(size)->value == ragged.find(size)->value) continue;
            even_sizes[size] = *even.value_of(slot(size));
            ragged_sizes[size] = *ragged.value_of(slot(size));
        }
        const auto [ragged_errors, ended] = even_sizes.empty() ? Judgement{} : trials_.judge(ragged);
        const Errors even_errors = ragged_errors.empty() ? Errors{} : trials_.judge(even).errors;
        Errors at_edge = ragged_errors;
        std::erase_if(at_edge, [&](const Finding& error) { return has_mark(even_errors, mark_of(error)); });
        if ((!ragged_errors.empty() || !ended) && is_written_for_even_sizes(at_edge)) {
            guess_.plan = std::move(even);
            guess_.spared_sizes = std::move(ragged_sizes);
            return;
        }
        guess_.plan = std::move(ragged);
        guess_.even_sizes = std::move(even_sizes);
        // Otherwise they may only be hidden, behind the error that even sizes have.
        if (even_errors.empty())
            for (const Finding& error : at_edge) guess_.at_edge.insert(mark_of(error));
    }

    KernelGuess guess_;
    const Reading& reading_ = guess_.reading;
    const Trials& trials_;
    const Told& told_;
    Coverage coverage_;
    BlockShapes blocks_;
    Attempt chosen_;
};

}  // namespace

KernelGuess guess_kernel(const WrittenKernel& kernel, const inspect::Syntax& syntax, const Trials& trials,
                         const Told& told) {
    return KernelSearch(read_written_kernel(kernel, syntax, trials), trials, told).search();
}

}  // namespace warpchalk::guessing
