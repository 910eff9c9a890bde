#include "scenarios/scenario/recorder/chosen_shape.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "scenarios/scenario/encode.hpp"
#include "sim/base/wording.hpp"

namespace warpchalk {
namespace {

constexpr u64 most_choosing_instructions = 100'000;

// What the kernel's last parameters refer to. As in any dim3, an axis that is not set is 1.
struct ShapeParameter {
    const char* name;
    std::vector<u32> start;
};
const std::array<ShapeParameter, 3> shape_parameters{
    {{"grid", {0, 1, 1}}, {"block", {0, 1, 1}}, {"shared_bytes", {0}}}};

SourceLine first_line_of(const Kernel& kernel) {
    const auto known = std::ranges::find_if(kernel.info, [](const OpInfo& op) { return op.where.known(); });
    return known != kernel.info.end() ? known->where : SourceLine{};
}

void check_choosing_parameters(const DeclaredKernel& chooser, const Expression& shape) {
    const std::size_t sizes = shape.root->operands.size();
    std::vector<std::string> types;
    for (std::size_t i = sizes; i < chooser.parameters.size(); ++i) types.push_back(chooser.parameters[i].type.name);
    if (types.size() == 3 && types.back() == "int&") types.pop_back();
    if (types == std::vector<std::string>{"dim3&", "dim3&"}) return;
    throw SourceError(first_line_of(*chooser.decoded),
                      fmt::format("{} is given {}, and after that must take dim3& grid, dim3& block and, if it "
                                  "likes, int& shared_bytes",
                                  chooser.name, counted(sizes, "number")));
}

std::string choosing_problem(const Report& report, Outcome outcome, ChosenShape& chosen) {
    const auto error = std::ranges::find(report.findings, Severity::error, &Finding::severity);
    if (outcome == Outcome::no_progress || outcome == Outcome::out_of_time)
        return fmt::format("{} does not end within {}.", chosen.call,
                           counted(most_choosing_instructions, "instruction"));
    if (error != report.findings.end()) {
        if (error->where.known()) chosen.where = error->where;
        return fmt::format("{} goes wrong. {}", chosen.call, error->message);
    }
    return outcome == Outcome::done ? ""
                                    : fmt::format("{} does not run to its end. {}", chosen.call, report.unsupported);
}

}  // namespace

ChosenShape choose_shape(const LaunchPlan& plan, std::size_t launch, const DeviceCode& code, NameScope& scope) {
    const DeclaredKernel& chooser = code.chooser(launch);
    check_choosing_parameters(chooser, plan.shape);
    host::LaunchKernel choosing{.kernel = chooser.symbol,
                                .grid = {1, 1, 1},
                                .block = {1, 1, 1},
                                .arguments = std::vector<std::byte>(chooser.decoded->parameter_bytes)};
    const auto place_of = [&](std::size_t parameter) {
        return std::span(choosing.arguments).subspan(chooser.parameters[parameter].offset);
    };
    std::vector<std::string> sizes;
    for (const ExpressionNode& size : plan.shape.root->operands) {
        const DeclaredParameter& parameter = chooser.parameters[sizes.size()];
        const Expression argument{plan.shape.text, plan.shape.where, {plan.shape.root, &size}};
        with_value(argument, scope, [&](const Value& value) {
            const PlacedBuffers none;
            Encoder(scope, none)
                .write(simplest_value(as_number(value)), parameter.type, place_of(sizes.size()),
                       fmt::format("'{}' of {}", parameter.name, chooser.name));
            sizes.push_back(expression_value_text(value));
        });
    }

    Simulation gpu(code.settings(), {.instruction_limit = most_choosing_instructions, .honour_ignore_comments = false});
    for (const HostEvent& event : code.loading()) gpu.apply(event);
    AddressPlan address_plan;
    std::vector<Address> addresses;
    for (const auto& [name, start] : shape_parameters) {
        const std::span<const std::byte> bytes = std::as_bytes(std::span(start));
        const std::size_t parameter = sizes.size() + addresses.size();
        const Address address = addresses.emplace_back(address_plan.take(bytes.size()));
        gpu.apply({host::Allocate{.address = address, .size = bytes.size(), .name = name}});
        gpu.apply({host::CopyIn{address, {bytes}}});
        if (parameter < chooser.parameters.size()) std::memcpy(place_of(parameter).data(), &address, sizeof address);
    }
    const Outcome outcome = gpu.apply({std::move(choosing)});

    ChosenShape chosen{plan, fmt::format("{}({})", chooser.name, fmt::join(sizes, ", ")),
                       first_line_of(*chooser.decoded)};
    chosen.problem = choosing_problem(gpu.report(), outcome, chosen);
    const auto numbers = [&](std::size_t parameter) {
        // Signed, so that a size which went below 0 is named as such.
        std::vector<s32> values(shape_parameters.at(parameter).start.size());
        gpu.read(addresses[parameter], std::as_writable_bytes(std::span(values)));
        while (values.size() > 1 && values.back() == 1) values.pop_back();
        std::vector<Expression> expressions;
        expressions.reserve(values.size());
        for (const s32 value : values) expressions.push_back(parse_expression(std::to_string(value), chosen.where));
        return expressions;
    };
    chosen.plan.grid = numbers(0);
    chosen.plan.block = numbers(1);
    if (Expression bytes = numbers(2).front(); bytes.text != "0") chosen.plan.shared_bytes = std::move(bytes);
    return chosen;
}

}  // namespace warpchalk
