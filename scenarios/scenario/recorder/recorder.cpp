#include "scenarios/scenario/recorder/recorder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "scenarios/scenario/fill.hpp"
#include "scenarios/scenario/guess.hpp"
#include "scenarios/scenario/recorder/launch_event.hpp"

namespace warpchalk {
namespace {

// A list may be cut short by a knob; but with a fixed size, values that can never be used are a mistake.
void check_list_fits(const FillRequest& request) {
    const Initialiser* list = &request.fill;
    const bool has_rows = request.shape.size() > 1 && list->kind == Initialiser::Kind::list &&
                          list->items.front().kind == Initialiser::Kind::list;
    for (const u64 room : has_rows ? request.shape : std::vector{element_count(request.shape)}) {
        if (list->kind != Initialiser::Kind::list) return;
        if (list->items.size() > room)
            throw SourceError(list->where, fmt::format("the list has {}, but {} has room for {}",
                                                       counted(list->items.size(), "item"), request.name, room));
        list = &list->items.front();
    }
}

class ScenarioRecorder {
public:
    ScenarioRecorder(const Scenario& scenario, const KnobValues& knobs, const Settings& settings,
                     const CompileOptions& options, const KernelCompiler& compiler)
        : scenario_(scenario),
          scope_(scenario, knobs),
          code_(scenario, scope_, settings, options, compiler),
          recording_{.title = scenario.title, .settings = settings, .events = code_.loading()} {}

    Recording record() && {
        const std::vector<LaunchPlan>& launches = scenario_.launches;
        for (std::size_t i = 0; i < launches.size(); ++i) check_argument_count(launches[i], code_.kernels()[i]);
        for (const BufferPlan& buffer : scenario_.buffers) allocate(buffer);
        for (const BufferPlan& buffer : scenario_.buffers) fill(buffer);
        for (const VariablePlan& variable : scenario_.variables) fill(variable);
        for (std::size_t i = 0; i < launches.size(); ++i) {
            if (scope_.makes(launches[i]))
                add(launch_action(launches[i], i, code_, scope_, buffers_), "cudaLaunchKernel", launches[i].where);
        }
        if (scenario_.guess) {
            recording_.remarks = scenario_.guess->assumed(scenario_, scope_.knobs());
            recording_.unchecked = scenario_.guess->left_out();
        }
        return std::move(recording_);
    }

private:
    void add(host::Action action, const char* call, const SourceLine& where) {
        recording_.events.push_back({std::move(action), call, {where}});
    }

    // Whether the expression is this buffer, or may be: "x + 4", "swap ? y : x".
    static bool passes(const ExpressionNode& node, const std::string& buffer) {
        using Kind = ExpressionNode::Kind;
        if (node.kind == Kind::conditional) return passes(node.operands[1], buffer) || passes(node.operands[2], buffer);
        return node.kind == Kind::binary ? passes(node.operands[0], buffer)
                                         : node.kind == Kind::name && node.word == buffer;
    }

    inspect::ElementType element_type_of(const BufferPlan& buffer) const {
        if (!buffer.type.empty()) return code_.type_named(buffer.type, buffer.type_where);
        for (std::size_t launch = 0; launch < scenario_.launches.size(); ++launch) {
            const std::vector<DeclaredParameter>& parameters = code_.kernels()[launch].parameters;
            for (std::size_t i = 0; i < parameters.size(); ++i) {
                const Expression& argument = scenario_.launches[launch].arguments.items[i].expression;
                if (argument.given() && passes(*argument.root, buffer.name) && parameters[i].pointee.size != 0)
                    return parameters[i].pointee;
            }
        }
        throw SourceError(buffer.where, fmt::format("{} needs the key 'type', since no launch passes it to a pointer "
                                                    "parameter that has one",
                                                    buffer.name));
    }

    void allocate(const BufferPlan& buffer) {
        inspect::ElementType type = element_type_of(buffer);
        const u64 size = element_count(scope_.shape(buffer)) * type.size;
        allocated_bytes_ += size;
        if (allocated_bytes_ > max_scenario_bytes) refuse_buffer_size(buffer);
        const Address address = addresses_.take(size);
        // The user knows a guessed buffer by its parameter, whose name it has only if no other kernel's took that.
        const std::string name = scenario_.guess && scenario_.launches.size() > 1 ? "" : buffer.name;
        add(host::Allocate{.address = address, .size = size, .name = name, .element_type = type.name}, "cudaMalloc",
            buffer.where);
        buffers_[buffer.name] = {address, std::move(type)};
    }

    void fill(const BufferPlan& buffer) {
        if (buffer.fill.kind == Initialiser::Kind::none) return;
        const auto& [address, type] = buffers_.at(buffer.name);
        const FillRequest request{buffer.name, buffer.fill, type, scope_.shape(buffer), buffer.seed};
        if (std::ranges::none_of(buffer.shape, &Expression::varies)) check_list_fits(request);
        const u64 size = element_count(request.shape) * type.size;
        if (size == 0) return;
        if (buffer.fill.expression.text == "0") {
            add(host::Fill{address, size}, "cudaMemset", buffer.fill.where);
        } else {
            add(host::CopyIn{address, Bytes::owning(filled_bytes(request, scope_, buffers_))}, "cudaMemcpy",
                buffer.fill.where);
        }
    }

    void fill(const VariablePlan& plan) {
        const DeclaredVariable variable = code_.variable(plan);
        // For a struct that is no array, a list is its fields.
        const Initialiser only{.kind = Initialiser::Kind::list, .items = {plan.fill}};
        const FillRequest request{plan.name, variable.shape.empty() ? only : plan.fill, variable.type, variable.shape,
                                  plan.seed};
        check_list_fits(request);
        add(host::CopyIn{0, Bytes::owning(filled_bytes(request, scope_, buffers_)), variable.symbol},
            "cudaMemcpyToSymbol", plan.fill.where);
    }

    const Scenario& scenario_;
    HostScope scope_;
    DeviceCode code_;
    Recording recording_;
    AddressPlan addresses_;
    PlacedBuffers buffers_;
    u64 allocated_bytes_ = 0;
};

}  // namespace

Recording record_kernels(const Scenario& scenario, const KnobValues& knobs, const Settings& settings,
                         const CompileOptions& options, const KernelCompiler& compiler) {
    return ScenarioRecorder(scenario, knobs, settings, options, compiler).record();
}

}  // namespace warpchalk
