// The middle of an exported `main`: the launches.
#include <fmt/format.h>

#include "scenarios/scenario/recorder/chosen_shape.hpp"
#include "scenarios/standalone/host_writer.hpp"
#include "sim/model/machine.hpp"

namespace warpchalk::standalone {
namespace {

// A template's numbers keep their knobs' names: reduce<threads>.
std::string kernel_code(HostWriter& out, const LaunchPlan& launch) {
    std::string name = launch.kernel;
    std::size_t at = 0;
    for (const Expression& part : launch.kernel_parts) {
        at = name.find("{}", at);
        const Value value = evaluate(part, out.scope);
        const bool stands_alone = at > 0 && std::string_view("<, ").find(name[at - 1]) != std::string_view::npos &&
                                  std::string_view(">, ").find(name[at + 2]) != std::string_view::npos;
        const bool is_named =
            stands_alone && std::holds_alternative<s64>(value) && part.root->kind == ExpressionNode::Kind::name;
        const std::string text = is_named ? out.code(part).text : expression_value_text(value);
        name.replace(at, 2, text);
        at += text.size();
    }
    return name;
}

std::string extent_code(HostWriter& out, const std::vector<Expression>& axes) {
    std::vector<std::string> sizes;
    sizes.reserve(axes.size());
    for (const Expression& axis : axes) sizes.push_back(out.code(axis).text);
    return joined(sizes);
}

// A struct needs a variable, and so does every argument of a cooperative launch.
std::string argument_code(HostWriter& out, const Initialiser& value, const DeclaredParameter& parameter,
                          bool needs_address) {
    const bool is_record = parameter.type.kind == inspect::ElementType::Kind::record;
    std::string text = is_record ? "{}" : out.converted(out.code(value.expression), parameter.type);
    if (!is_record && !needs_address) return text;
    const std::string name = out.fresh_name(parameter.name + (is_record ? "" : "_argument"));
    const std::string type = out.type_name(parameter.type);
    const bool is_awkward = type.find('(') != std::string::npos;
    out.line(fmt::format("{} {} = {};", is_awkward ? "auto" : type, name, text));
    if (is_record) out.assign(name, value, parameter.type);
    return needs_address ? "&" + name : name;
}

void write_launch(HostWriter& out, const LaunchPlan& launch, const DeclaredKernel& kernel) {
    out.section(fmt::format("Launch {}.", kernel.name));
    const std::string name = kernel_code(out, launch);
    const auto declared_extent = [&](const char* what, const std::vector<Expression>& axes) {
        std::string sizes = extent_code(out, axes);
        if (axes.size() == 1 && sizes.size() < 16) return sizes;
        std::string variable = out.fresh_name(what);
        out.line(fmt::format("const dim3 {}({});", variable, sizes));
        return variable;
    };
    const std::string grid = declared_extent("grid", launch.grid);
    const std::string block = declared_extent("block", launch.block);
    const std::string shared = launch.shared_bytes.given() ? out.code(launch.shared_bytes).text : "";
    if (!shared.empty() && evaluate_integer(launch.shared_bytes, out.scope) + kernel.decoded->static_shared_bytes >
                               kernel.decoded->program->machine().limits.shared_bytes_per_block) {
        out.line("// A kernel must opt in to this much shared memory.");
        out.checked(
            fmt::format("cudaFuncSetAttribute({}, cudaFuncAttributeMaxDynamicSharedMemorySize, {})", name, shared));
    }
    std::vector<std::string> arguments;
    arguments.reserve(kernel.parameters.size());
    for (std::size_t i = 0; i < kernel.parameters.size(); ++i)
        arguments.push_back(argument_code(out, launch.arguments.items[i], kernel.parameters[i], launch.cooperative));
    const std::string configuration = fmt::format("{}, {}", grid, block);
    const std::string shared_part = shared.empty() ? "" : ", " + shared;
    if (!launch.cooperative) {
        out.line(fmt::format("{}<<<{}{}>>>({});", name, configuration, shared_part, joined(arguments)));
        return out.checked("cudaGetLastError()");
    }
    const std::string list = arguments.empty() ? "nullptr" : out.fresh_name("arguments");
    out.line("// A kernel that synchronises its whole grid cannot be launched with <<< >>>.");
    if (!arguments.empty()) out.line(fmt::format("void* {}[] = {{{}}};", list, joined(arguments)));
    out.checked(
        fmt::format("cudaLaunchCooperativeKernel((void*){}, {}, {}{})", name, configuration, list, shared_part));
}

// A shape that the source chooses is written as its numbers.
LaunchPlan with_shape(HostWriter& out, std::size_t index) {
    const LaunchPlan& launch = out.scenario.launches[index];
    if (!launch.shape.given()) return launch;
    ChosenShape chosen = choose_shape(launch, index, out.device, out.scope);
    if (!chosen.problem.empty()) throw SourceError(chosen.where, chosen.problem);
    return std::move(chosen.plan);
}

}  // namespace

void write_launches(HostWriter& out) {
    const std::vector<LaunchPlan>& launches = out.scenario.launches;
    for (std::size_t i = 0; i < launches.size(); ++i) {
        if (out.scope.makes(launches[i])) write_launch(out, with_shape(out, i), out.device.kernels()[i]);
    }
    out.section("A launch returns at once: wait for the GPU, and learn whether it went wrong.");
    out.checked("cudaDeviceSynchronize()");
}

}  // namespace warpchalk::standalone
