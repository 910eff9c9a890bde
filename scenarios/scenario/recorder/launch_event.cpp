#include "scenarios/scenario/recorder/launch_event.hpp"

#include <fmt/format.h>

#include <array>
#include <limits>

#include "scenarios/scenario/recorder/chosen_shape.hpp"
#include "sim/machine/launch_bounds.hpp"
#include "sim/model/machine.hpp"

namespace warpchalk {
namespace {

using ScalarKinds = std::vector<std::pair<inspect::ElementType::Kind, u32>>;

// The kinds of number in a type, in order, without repeats in a row.
void gather_scalar_kinds(const inspect::ElementType& type, ScalarKinds& kinds) {
    for (const inspect::Field& field : type.fields) gather_scalar_kinds(field.type, kinds);
    const std::pair kind{type.kind, type.size};
    if (type.fields.empty() && (kinds.empty() || kinds.back() != kind)) kinds.push_back(kind);
}

// Floats may be seen as float4s, and anything as bytes; but ints are not floats.
bool may_point_to(const inspect::ElementType& pointee, const inspect::ElementType& element) {
    ScalarKinds wanted;
    ScalarKinds given;
    gather_scalar_kinds(pointee, wanted);
    gather_scalar_kinds(element, given);
    return pointee.size <= 1 || wanted == given;
}

std::vector<std::byte> argument_bytes(const LaunchPlan& plan, const DeclaredKernel& kernel, NameScope& scope,
                                      const PlacedBuffers& buffers) {
    std::vector<std::byte> bytes(kernel.decoded->parameter_bytes);
    for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
        const DeclaredParameter& parameter = kernel.parameters[i];
        const Initialiser& argument = plan.arguments.items[i];
        const std::string what = fmt::format("parameter {} of {}, '{}',", i + 1, kernel.name, parameter.name);
        Encoder(scope, buffers).write(argument, parameter.type, std::span(bytes).subspan(parameter.offset), what);
        if (!argument.expression.given()) continue;
        const Value value = evaluate(argument.expression, scope);
        const auto* pointer = std::get_if<BufferPointer>(&value);
        if (pointer == nullptr) continue;
        const inspect::ElementType& element = buffers.at(pointer->buffer).type;
        if (!may_point_to(parameter.pointee, element))
            argument.expression.fail(fmt::format("{} has type {}, but {} is a buffer of {}", what, parameter.type.name,
                                                 pointer->buffer, element.name));
    }
    return bytes;
}

struct LaunchConfiguration {
    Dim3 grid;
    Dim3 block;
    u32 shared_bytes = 0;
    std::string problem;  // Why a GPU would refuse it.
};

std::string kernel_limit_problem(const Kernel& kernel, const LaunchConfiguration& launch) {
    const Limits& limits = kernel.program->machine().limits;
    // A scenario has no call with which to opt in to more dynamic shared memory, so it is taken to have made it.
    const bool may_opt_in = kernel.static_shared_bytes <= limits.shared_bytes_per_block;
    std::string problem =
        launch_problem(limits, launch.grid, launch.block, u64{kernel.static_shared_bytes} + launch.shared_bytes,
                       may_opt_in ? limits.shared_bytes_per_block_opt_in : limits.shared_bytes_per_block);
    return problem.empty() ? launch_bound_problem(kernel, launch.block) : problem;
}

// With `fixed_only`, whatever depends on a knob counts as 1.
LaunchConfiguration configure_launch(const LaunchPlan& plan, const Kernel& kernel, NameScope& scope, bool fixed_only) {
    LaunchConfiguration launch;
    const auto number = [&](const Expression& expression, std::string_view what) {
        const s64 value = fixed_only && expression.varies() ? 1 : evaluate_integer(expression, scope);
        if (value < 0 || value > std::numeric_limits<u32>::max())
            launch.problem = fmt::format("The {} cannot be {}.", what, value);
        return static_cast<u32>(value);
    };
    const auto extent = [&](const std::vector<Expression>& axes, std::string_view what) {
        std::array<u32, 3> sizes{1, 1, 1};
        for (std::size_t axis = 0; axis < axes.size(); ++axis) sizes[axis] = number(axes[axis], what);
        return Dim3{sizes[0], sizes[1], sizes[2]};
    };
    launch.grid = extent(plan.grid, "size of a grid");
    launch.block = extent(plan.block, "size of a block");
    if (plan.shared_bytes.given()) launch.shared_bytes = number(plan.shared_bytes, "size of shared memory");
    if (launch.problem.empty()) launch.problem = kernel_limit_problem(kernel, launch);
    // The source is to blame for this, and not the scenario.
    if (launch.problem.empty() && !fixed_only) launch.problem = register_problem(kernel, launch.block);
    return launch;
}

// A launch that no knob could mend is a mistake in the file, and is reported at the key that is to blame.
void check_fixed_configuration(const LaunchPlan& plan, const DeclaredKernel& kernel, NameScope& scope) {
    LaunchPlan so_far;
    const auto problem = [&] { return configure_launch(so_far, *kernel.decoded, scope, true).problem; };
    if (!problem().empty()) return;  // The source is to blame, and a macro may change that.
    const auto check = [&](const Expression& key) {
        if (const std::string reason = problem(); !reason.empty())
            throw SourceError(key.where, fmt::format("a GPU would refuse to launch {}. {}", kernel.name, reason));
    };
    so_far.grid = plan.grid;
    check(plan.grid.front());
    so_far.block = plan.block;
    check(plan.block.front());
    so_far.shared_bytes = plan.shared_bytes;
    check(plan.shared_bytes);
}

}  // namespace

void check_argument_count(const LaunchPlan& plan, const DeclaredKernel& kernel) {
    if (plan.arguments.items.size() == kernel.parameters.size()) return;
    std::string declaration;
    for (const DeclaredParameter& parameter : kernel.parameters)
        declaration += fmt::format("{}{} {}", declaration.empty() ? "" : ", ", parameter.type.name, parameter.name);
    throw SourceError(plan.arguments.where,
                      fmt::format("{}({}) takes {}, but 'args' has {}", kernel.name, declaration,
                                  counted(kernel.parameters.size(), "argument"), plan.arguments.items.size()));
}

host::Action launch_action(const LaunchPlan& plan, std::size_t index, const DeviceCode& code, NameScope& scope,
                           const PlacedBuffers& buffers) {
    const DeclaredKernel& kernel = code.kernels()[index];
    std::vector<std::byte> arguments = argument_bytes(plan, kernel, scope, buffers);
    Finding refusal{.kind = FindingKind::invalid_launch, .where = plan.where, .kernel = kernel.name};
    std::optional<ChosenShape> chosen;
    if (plan.shape.given()) {
        chosen = choose_shape(plan, index, code, scope);
        refusal.where = chosen->where;
        refusal.message = chosen->problem;
        if (!refusal.message.empty()) return host::Mistake{std::move(refusal)};
    }
    const LaunchConfiguration launch = configure_launch(chosen ? chosen->plan : plan, *kernel.decoded, scope, false);
    if (launch.problem.empty())
        return host::LaunchKernel{.kernel = kernel.symbol,
                                  .grid = launch.grid,
                                  .block = launch.block,
                                  .dynamic_shared_bytes = launch.shared_bytes,
                                  .arguments = std::move(arguments),
                                  .cooperative = plan.cooperative};
    if (!chosen) check_fixed_configuration(plan, kernel, scope);
    refusal.message = fmt::format("A GPU would refuse to launch {}{}. {}", kernel.name,
                                  chosen ? " in the shape from " + chosen->call : "", launch.problem);
    if (launch.problem == register_problem(*kernel.decoded, launch.block))
        refusal.advice = advice_on_registers(*kernel.decoded, launch.block);
    if (chosen && (launch.grid.count() == 0 || launch.block.count() == 0))
        refusal.advice = "Set both grid and block, and round each division up.";
    return host::Mistake{std::move(refusal)};
}

}  // namespace warpchalk
