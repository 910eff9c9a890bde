#include "scenarios/scenario/host_scope.hpp"

#include <fmt/format.h>

#include <numeric>

#include "sim/base/diagnostic.hpp"

namespace warpchalk {

HostScope::HostScope(const Scenario& scenario, const KnobValues& knobs) : knobs_(completed(scenario.knobs, knobs)) {
    for (const auto& [name, value] : knobs_) values_[name] = value_of(value);
    for (const BufferPlan& buffer : scenario.buffers) {
        shapes_[buffer.name] = measure_shape(buffer);
        values_[buffer.name] = BufferPointer{buffer.name, 0, element_count(shape(buffer))};
    }
}

Value HostScope::look_up(const ExpressionNode& node) {
    const auto found = values_.find(node.word);
    if (node.kind != ExpressionNode::Kind::name || found == values_.end())
        throw ValueError(fmt::format("'{}' has no value here", node.word));
    return found->second;
}

bool HostScope::makes(const LaunchPlan& launch) {
    bool made = true;
    if (launch.when.given()) with_value(launch.when, *this, [&](const Value& value) { made = as_number(value) != 0; });
    return made;
}

std::string HostScope::kernel_name(const LaunchPlan& launch) {
    std::string name = launch.kernel;
    std::size_t at = 0;
    for (const Expression& part : launch.kernel_parts) {
        const std::string text = expression_value_text(evaluate(part, *this));
        at = name.find("{}", at);
        name.replace(at, 2, text);
        at += text.size();
    }
    return name;
}

std::vector<u64> HostScope::measure_shape(const BufferPlan& buffer) {
    if (buffer.shape.empty()) {
        if (buffer.fill.kind == Initialiser::Kind::list) return {buffer.fill.items.size()};
        const auto knob = values_.find(buffer.fill.expression.text);
        if (knob != values_.end() && std::holds_alternative<NumberList>(knob->second))
            return {as_list(knob->second).size()};
        throw SourceError(buffer.where, "this [buffer] needs the key 'size', unless its 'fill' is a list");
    }
    std::vector<u64> shape;
    for (const Expression& extent : buffer.shape) {
        const s64 size = evaluate_integer(extent, *this);
        if (size < 0) extent.fail(fmt::format("the size of {} must be 0 or more, not {}", buffer.name, size));
        shape.push_back(static_cast<u64>(size));
        if (shape.back() > max_scenario_bytes || element_count(shape) > max_scenario_bytes) refuse_buffer_size(buffer);
    }
    return shape;
}

u64 element_count(const std::vector<u64>& shape) {
    return std::accumulate(shape.begin(), shape.end(), u64{1}, std::multiplies<>{});
}

void refuse_buffer_size(const BufferPlan& buffer) {
    throw Unsupported(fmt::format("{}:{}: with {}, the buffers pass a scenario's limit of {} GiB", buffer.where.file,
                                  buffer.where.line, buffer.name, max_scenario_bytes >> 30));
}

}  // namespace warpchalk
