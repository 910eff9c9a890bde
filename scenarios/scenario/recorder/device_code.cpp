#include "scenarios/scenario/recorder/device_code.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "scenarios/scenario/preview.hpp"
#include "sim/base/nearest.hpp"
#include "sim/machine/residency.hpp"
#include "sim/ptx/debug_info.hpp"
#include "sim/ptx/names.hpp"
#include "sim/ptx/parser.hpp"
#include "sim/source/builtin_types.hpp"
#include "sim/source/device_part.hpp"

namespace warpchalk {
namespace {

std::string macro_text(const KnobValue& knob) {
    if (const auto* number = std::get_if<f64>(&knob)) return fmt::format("{:#}", *number);
    const std::string text = expression_value_text(value_of(knob));
    return std::holds_alternative<std::vector<s64>>(knob) ? text.substr(1, text.size() - 2) : text;
}

struct WantedName {
    std::string name;
    SourceLine where;
    bool is_kernel = true;
};

std::vector<WantedName> wanted_names(const Scenario& scenario, HostScope& scope) {
    std::vector<WantedName> names;
    names.reserve(scenario.launches.size() + scenario.variables.size());
    for (const LaunchPlan& launch : scenario.launches)
        names.push_back({scope.kernel_name(launch), launch.kernel_where});
    for (const VariablePlan& variable : scenario.variables) names.push_back({variable.name, variable.where, false});
    for (const LaunchPlan& launch : scenario.launches)
        if (launch.shape.given()) names.push_back({launch.shape.root->word, launch.shape.where});
    return names;
}

KernelRequest kernel_request(const Scenario& scenario, HostScope& scope, Build build, CompileOptions options) {
    options = with_knob_macros(scenario, scope.knobs(), std::move(options));
    const std::string source = edited_source(scenario, scope.knobs());
    const std::string& path = scenario.source.path;
    KernelRequest request{.source = {.name = scenario.source.name, .text = source},
                          .folder = path.substr(0, path.rfind('/') + 1),
                          .build = build,
                          .options = std::move(options),
                          .device_only = scenario.device_only};
    for (const WantedName& wanted : wanted_names(scenario, scope))
        request.names.push_back((wanted.is_kernel ? "" : "&") + wanted.name);
    return request;
}

[[noreturn]] void refuse_unknown_name(const Scenario& scenario, const KernelCompiler& compiler, KernelRequest request,
                                      const WantedName& wanted, const UnknownName& error) {
    const auto& [name, where, is_kernel] = wanted;
    request.names.clear();
    request.build = Build::as_written;
    const ptx::Module module = ptx::parse(compiler.compile(request)->image.ptx);
    std::vector<std::string> names;
    for (const ptx::Function& function : module.functions) {
        if (is_kernel && function.is_kernel) names.push_back(ptx::function_name(function.name));
    }
    for (const ptx::Variable& variable : module.variables) {
        if (!is_kernel && variable.space != Space::shared && !variable.name.starts_with('$'))
            names.push_back(ptx::variable_name(variable.name));
    }
    std::string advice = suggestion(name, names);
    if (std::ranges::find(names, name) != names.end()) advice = "Give each overload a name of its own.";
    if (advice.empty() && is_kernel)
        advice = "Expected a kernel's name; a template's with its arguments, as in sum<float>.";
    if (advice.empty()) advice = "The source declares none.";
    throw SourceError(where, fmt::format("'{}' does not name one {} of {} ({}). {}", name,
                                         is_kernel ? "__global__ function" : "__constant__ or __device__ variable",
                                         scenario.source.name, error.what(), advice));
}

// Whether some launch may have more threads in a block than the hungriest kernel may have.
bool registers_may_matter(const Scenario& scenario, HostScope& scope) {
    constexpr u32 most_registers = 255;
    return std::ranges::any_of(scenario.launches, [&](const LaunchPlan& launch) {
        if (!scope.makes(launch)) return false;
        if (launch.shape.given()) return true;
        f64 threads = 1;
        for (const Expression& axis : launch.block) threads *= static_cast<f64>(evaluate_integer(axis, scope));
        return threads > static_cast<f64>(threads_with_registers({}, most_registers));
    });
}

bool has_name(const ExpressionNode& node) {
    return node.kind == ExpressionNode::Kind::name || std::ranges::any_of(node.operands, has_name);
}

bool knobs_choose_blocks(const LaunchPlan& launch) {
    const auto may_change = [](const Expression& expression) {
        return expression.given() && has_name(*expression.root);
    };
    return may_change(launch.when) || std::ranges::any_of(launch.block, may_change);
}

// A GPU is given the optimised build, whichever is shown.
void add_machine_code(const KernelCompiler& compiler, KernelRequest request, std::vector<ModuleImage>& modules) {
    request.build = Build::optimised;
    const std::shared_ptr<const CompiledKernel> own = compiler.compile(request);
    for (std::size_t i = 0; i < modules.size() && i <= own->linked.size(); ++i)
        modules[i].machine_code = {(i == 0 ? own->image : own->linked[i - 1]).machine_code.functions, true};
}

DeclaredParameter declared_parameter(const std::string& name, const ptx::SourceType& type) {
    std::vector<u64> row_extents;  // `float (*rows)[4]` takes a buffer of floats.
    return {name, inspect::element_type(type),
            type.kind == inspect::TypeKind::pointer
                ? inspect::element_type(inspect::innermost(*type.target, row_extents))
                : inspect::ElementType{}};
}

void gather_pointer_fields(const std::string& name, const ptx::SourceType& type, std::vector<DeclaredParameter>& fields,
                           u32 depth = 0) {
    constexpr u32 deepest = 3;
    if (type.kind != inspect::TypeKind::record || type.members == nullptr || depth == deepest) return;
    for (const ptx::Member& member : *type.members) {
        if (member.type == nullptr) continue;
        const std::string inner = member.name.empty() ? name : name + '.' + member.name;
        if (member.type->kind == inspect::TypeKind::pointer) fields.push_back(declared_parameter(inner, *member.type));
        gather_pointer_fields(inner, *member.type, fields, depth + 1);
    }
}

}  // namespace

CompileOptions with_knob_macros(const Scenario& scenario, const KnobValues& knobs, CompileOptions options) {
    const KnobValues values = completed(scenario.knobs, knobs);
    for (const Knob& knob : scenario.knobs) {
        // A later -D of the user's wins.
        if (!knob.macro.empty())
            options.defines.insert(options.defines.begin(), knob.macro + "=" + macro_text(values.at(knob.name)));
    }
    return options;
}

void allow_launches_in(const std::string& device_source, CompileOptions& options) {
    const auto sets_relocation = [](const std::string& flag) {
        return flag.find("-rdc") != std::string::npos || flag.find("-relocatable") != std::string::npos;
    };
    if (!launch_lines_in(device_source).empty() && std::ranges::none_of(options.flags, sets_relocation))
        options.flags.emplace_back("-rdc=true");
}

void allow_launches_in(KernelRequest& request) {
    std::vector<std::string> texts{request.source.text};
    if (request.device_only) inspect::keep_device_code(texts, {});
    allow_launches_in(texts.front(), request.options);
}

void compile_for_larger_blocks(const Scenario& scenario, const KnobValues& knobs, CompileOptions options,
                               const KernelCompiler& compiler) {
    if (std::ranges::none_of(scenario.launches, knobs_choose_blocks)) return;
    HostScope scope(scenario, knobs);
    try {
        compiler.compile(kernel_request(scenario, scope, Build::optimised, std::move(options)));
    } catch (const std::runtime_error&) {
        return;
    }
}

DeviceCode::DeviceCode(const Scenario& scenario, HostScope& scope, const Settings& settings, CompileOptions options,
                       const KernelCompiler& compiler)
    : settings_(settings), linker_(settings) {
    const KernelRequest request = kernel_request(scenario, scope, settings.build, std::move(options));
    try {
        compiled_ = compiler.compile(request);
    } catch (const UnknownName& error) {
        refuse_unknown_name(scenario, compiler, request, wanted_names(scenario, scope).at(error.index), error);
    }
    for (const SourceFile& source : compiled_->sources) loading_.push_back({host::AddSource{source}});
    loading_.push_back({host::AddSource{{scenario.file.name, scenario.file.name, scenario.file.text}}});
    host::LoadProgram load{.modules = compiled_->linked, .skews_constants = true};
    load.modules.insert(load.modules.begin(), compiled_->image);
    if (settings.build == Build::as_written && registers_may_matter(scenario, scope))
        add_machine_code(compiler, request, load.modules);
    loading_.push_back({std::move(load)});
    for (const HostEvent& event : loading_) linker_.apply(event);
    for (std::size_t i = 0; i < scenario.launches.size(); ++i) {
        const LaunchPlan& launch = scenario.launches[i];
        kernels_.push_back(declared_kernel(request.names[i], launch.kernel_where));
        if (launch.shape.given()) choosers_[i] = declared_kernel(launch.shape.root->word, launch.shape.where);
    }
}

const ptx::Module& DeviceCode::debug_module() const {
    const ptx::Module* module = linker_.program(0).debug_module(0);
    if (module == nullptr || !module->debug) throw InputError("the compiler's flags leave out debug information");
    return *module;
}

DeclaredKernel DeviceCode::declared_kernel(const std::string& name, const SourceLine& where) const {
    DeclaredKernel kernel{.name = name, .symbol = compiled_->ptx_names.at(name)};
    if (!linker_.program(0).find_function(kernel.symbol))
        throw SourceError(where, fmt::format("'{}' is not a __global__ function with a body", name));
    kernel.decoded = &linker_.program(0).kernel(kernel.symbol);
    if (const ptx::DebugFunction* function = ptx::find_debug_function(debug_module(), kernel.symbol)) {
        for (const ptx::DebugVariable& variable : function->variables) {
            if (!variable.parameter || variable.scope != 0) continue;
            kernel.parameters.push_back(declared_parameter(variable.name, *variable.type));
            gather_pointer_fields(variable.name, *variable.type, kernel.pointer_fields);
        }
    }
    const std::vector<KernelParameter>& layout = kernel.decoded->parameters;
    if (!std::ranges::equal(
            kernel.parameters, layout, {}, [](const auto& declared) { return declared.type.size; },
            &KernelParameter::size))
        throw Unsupported(
            fmt::format("{}:{}: the compiler does not describe every parameter of {}: give each a name, and nest its "
                        "braces at most 100 deep",
                        where.file, where.line, name));
    for (std::size_t i = 0; i < layout.size(); ++i) kernel.parameters[i].offset = layout[i].offset;
    return kernel;
}

DeclaredVariable DeviceCode::variable(const VariablePlan& plan) const {
    DeclaredVariable variable{.symbol = compiled_->ptx_names.at("&" + plan.name)};
    const auto& globals = debug_module().debug->names().globals;
    const auto found = globals.find(variable.symbol);
    if (found == globals.end())
        throw SourceError(plan.where, fmt::format("'{}' is not a __constant__ or __device__ variable", plan.name));
    variable.type = inspect::element_type(inspect::innermost(*found->second.type, variable.shape));
    return variable;
}

inspect::ElementType DeviceCode::type_named(const std::string& name, const SourceLine& where) const {
    if (auto built_in = inspect::builtin_type(name)) return *built_in;
    std::vector<std::string> names{"float", "double", "int",    "unsigned int", "char",
                                   "short", "bool",   "float2", "float4"};
    for (const auto& [known, type] : debug_module().debug->names().types) {
        if (type == nullptr || type->size == 0) continue;
        if (known == name) return inspect::element_type(*type);
        if (!known.starts_with('_')) names.push_back(known);
    }
    const auto nearest = nearest_name(name, names);
    throw SourceError(where, fmt::format("unknown type '{}'. {}", name,
                                         nearest ? suggestion(name, names)
                                                 : "Expected a built-in type, or one that a launched kernel uses."));
}

}  // namespace warpchalk
