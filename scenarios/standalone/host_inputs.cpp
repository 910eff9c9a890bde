// The first part of an exported `main`: making the inputs, and putting them on the GPU.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <utility>

#include "scenarios/scenario/fill.hpp"
#include "scenarios/standalone/host_writer.hpp"
#include "sim/base/c_operators.hpp"

namespace warpchalk::standalone {
namespace {

constexpr u64 most_listed_bytes = 1 << 20;

// A buffer or a variable, as the host prepares it.
struct HostArray {
    FillRequest contents;
    std::string name;
    std::vector<Code> shape;
    Code count;
};

Code product_code(const std::vector<Code>& factors) {
    Code product{"1"};
    for (const Code& factor : factors) product = &factor == factors.data() ? factor : binary_code(product, "*", factor);
    return product;
}

std::string scalar_literal(const HostWriter& out, const inspect::ElementType& type, std::span<const std::byte> bytes) {
    using Kind = inspect::ElementType::Kind;
    bytes = bytes.first(type.size);
    if (type.kind == Kind::pointer) {
        const auto offset_in = [&](const auto& buffer) {
            return static_cast<s64>(inspect::bits_of(bytes) - buffer.second.address);
        };
        if (inspect::bits_of(bytes) == 0) return "nullptr";
        const auto& nearest =
            *std::ranges::min_element(out.buffers(), {}, [&](const auto& other) { return std::abs(offset_in(other)); });
        const BufferPointer place{out.device_pointer(nearest.first), offset_in(nearest) / nearest.second.type.size};
        return out.converted({.text = expression_value_text(place), .buffer = nearest.first}, type);
    }
    if (type.kind != Kind::floating) return out.converted({inspect::value_text(type, bytes)}, type);
    const f64 number = *inspect::numeric_value(type, bytes);
    if (!std::isfinite(number) || type.size == 8 || (number == 0 && std::signbit(number)))
        return double_literal(number);
    const std::string text = fmt::format("{}", static_cast<f32>(number));
    if (text.find_first_of(".e") != std::string::npos) return text + "f";
    return std::abs(number) < 1e7 ? text : text + ".0f";
}

void assign_bytes(HostWriter& out, const std::string& target, const inspect::ElementType& type,
                  std::span<const std::byte> bytes) {
    if (type.fields.empty()) out.line(fmt::format("{} = {};", target, scalar_literal(out, type, bytes)));
    for (const inspect::Field& field : type.fields) {
        const std::string name = field.name.empty() ? target : target + "." + field.name;
        for (u64 i = 0; i < element_count(field.extents); ++i) {
            assign_bytes(out, element_name(name, field.extents, i), field.type,
                         bytes.subspan(field.offset + i * field.type.size));
        }
    }
}

// The fewest elements that, repeated, give them all.
u64 repeating_length(std::span<const std::byte> bytes, u64 size) {
    u64 length = size;
    while (length < bytes.size() && length <= most_listed_bytes &&
           std::memcmp(bytes.data(), bytes.data() + length, bytes.size() - length) != 0)
        length += size;
    return length / size;
}

void write_number_list(HostWriter& out, const std::string& declaration, const std::vector<std::string>& numbers,
                       u64 row_length) {
    if (const std::string all = joined(numbers); row_length == 0 && all.size() < 60)
        return out.line(fmt::format("{} = {{{}}};", declaration, all));
    out.line(declaration + " = {");
    std::string row;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        row += " " + numbers[i] + ",";
        if (i + 1 == numbers.size() || row.size() > 80 || (row_length != 0 && (i + 1) % row_length == 0))
            out.line("   " + std::exchange(row, {}));
    }
    out.line("};");
}

// From the bytes that the scenario gives, since a list may repeat along any axis and hold any expression.
void write_listed_fill(HostWriter& out, const HostArray& array) {
    const inspect::ElementType& type = array.contents.type;
    const std::vector<std::byte> bytes = filled_bytes(array.contents, out.scope, out.buffers());
    const std::vector<u64>& shape = array.contents.shape;
    const u64 count = element_count(shape);
    const bool is_all_listed = shape.size() == 1 && count <= array.contents.fill.items.size();
    const u64 length = is_all_listed ? count : repeating_length(bytes, type.size);
    if (length * type.size > most_listed_bytes) {
        throw Unsupported(
            fmt::format("the list that fills {} would take more than 1 MiB to write out. Give it one "
                        "expression instead.",
                        array.contents.name));
    }
    const std::string values = out.fresh_name(array.contents.name + "_values");
    const auto element = [&](u64 i) { return std::span(bytes).subspan(i * type.size); };
    if (type.fields.empty()) {
        std::vector<std::string> numbers;
        numbers.reserve(length);
        for (u64 i = 0; i < length; ++i) numbers.push_back(scalar_literal(out, type, element(i)));
        const bool is_pointer = type.kind == inspect::ElementType::Kind::pointer;
        write_number_list(out, fmt::format("{}{} {}[]", is_pointer ? "" : "const ", out.type_name(type), values),
                          numbers, shape.size() > 1 && length > shape.back() ? shape.back() : 0);
    } else {
        out.line(fmt::format("{} {}[{}] = {{}};", out.type_name(type), values, length));
        for (u64 i = 0; i < length; ++i) assign_bytes(out, fmt::format("{}[{}]", values, i), type, element(i));
    }
    const bool repeats = length < count || array.count.text != std::to_string(count);
    out.line(fmt::format("for (int i = 0; i < {}; ++i) {}[i] = {}[i{}];",
                         operand_text(array.count, binary_precedence("<") + 1), array.name, values,
                         repeats ? fmt::format(" % {}", length) : ""));
}

// A scenario computes in 64 bits.
bool may_overflow_int(const ExpressionNode& node) {
    const auto is_small = [](const ExpressionNode& factor) {
        return factor.kind == ExpressionNode::Kind::number ||
               (factor.kind == ExpressionNode::Kind::integer && factor.integer <= 10);
    };
    if (node.word == "<<" || (node.word == "*" && std::ranges::none_of(node.operands, is_small))) return true;
    return std::ranges::any_of(node.operands, [](const auto& operand) { return may_overflow_int(operand); });
}

bool may_overflow_int(const Initialiser& fill) {
    if (fill.expression.given()) return may_overflow_int(*fill.expression.root);
    return std::ranges::any_of(fill.items, [](const auto& item) { return may_overflow_int(item); });
}

void write_computed_fill(HostWriter& out, const HostArray& array) {
    const auto& [name, fill, type, shape, seed] = array.contents;
    FillNames names{.indices = {{"i", {"i"}}, {"col", {"0"}}, {"row", {"0"}}, {"layer", {"0"}}},
                    .count = array.count.text};
    if (mentions(fill, "random") || mentions(fill, "permutation")) {
        names.generator = out.fresh_name(name + "_random");
        out.line(fmt::format("{} {}({}ULL);", out.random_type, names.generator, seed));
    }
    const char* index_type = may_overflow_int(fill) ? "long" : "int";
    out.open(
        fmt::format("for ({} i = 0; i < {}; ++i)", index_type, operand_text(array.count, binary_precedence("<") + 1)));
    Code position{"i"};
    constexpr std::array axes{"col", "row", "layer"};
    for (std::size_t axis = 0; axis < std::min(axes.size(), array.shape.size()); ++axis) {
        const Code& extent = array.shape[array.shape.size() - 1 - axis];
        const Code index = axis + 1 == array.shape.size() ? position : binary_code(position, "%", extent);
        if (mentions(fill, axes[axis])) out.line(fmt::format("const {} {} = {};", index_type, axes[axis], index.text));
        names.indices[axes[axis]] = {axes[axis]};
        position = binary_code(position, "/", extent);
    }
    const auto knob = out.scope.knobs().find(fill.expression.text);
    if (knob != out.scope.knobs().end() && std::holds_alternative<std::vector<s64>>(knob->second)) {
        out.line(fmt::format("{0}[i] = {1}[i % std::size({1})];", array.name, out.code(fill.expression).text));
    } else {
        out.assign(array.name + "[i]", fill, type, names);
    }
    out.close();
}

void write_host_array(HostWriter& out, const HostArray& array) {
    out.line(fmt::format("{} {}({});", host_vector_type(out, array.contents.type), array.name, array.count.text));
    if (element_count(array.contents.shape) == 0) return;
    if (array.contents.fill.kind == Initialiser::Kind::list) {
        write_listed_fill(out, array);
    } else {
        write_computed_fill(out, array);
    }
}

void write_buffer_input(HostWriter& out, const BufferPlan& buffer) {
    const inspect::ElementType& type = out.buffers().at(buffer.name).type;
    const Code count = element_count_code(out, buffer);
    const std::string& pointer = out.device_pointer(buffer.name);
    if (buffer.fill.expression.text == "0") {
        out.section(fmt::format("Clear {}.", buffer.name));
        return out.checked(fmt::format("cudaMemset({}, 0, {})", pointer, size_code(out, count, type)));
    }
    out.section(fmt::format("Make {} on the host, and copy it to the GPU.", buffer.name));
    const HostArray array{{buffer.name, buffer.fill, type, out.scope.shape(buffer), buffer.seed},
                          out.fresh_name("h_" + buffer.name),
                          shape_code(out, buffer),
                          count};
    write_host_array(out, array);
    out.checked(fmt::format("cudaMemcpy({}, {}.data(), {}, cudaMemcpyHostToDevice)", pointer, array.name,
                            size_code(out, count, type)));
}

void write_variable_input(HostWriter& out, const VariablePlan& plan) {
    const DeclaredVariable variable = out.device.variable(plan);
    out.section(fmt::format("Set the variable {}.", plan.name));
    const std::string name = out.fresh_name("h_" + plan.name);
    if (variable.shape.empty() && !mentions(plan.fill, "random") && !mentions(plan.fill, "i")) {
        out.line(fmt::format("{} {}{{}};", out.type_name(variable.type), name));
        out.assign(name, plan.fill, variable.type);
        return out.checked(fmt::format("cudaMemcpyToSymbol({0}, &{1}, sizeof {1})", plan.name, name));
    }
    std::vector<Code> shape;
    shape.reserve(variable.shape.size());
    for (const u64 extent : variable.shape) shape.push_back({std::to_string(extent)});
    const Initialiser only{.kind = Initialiser::Kind::list, .items = {plan.fill}};
    const HostArray array{{plan.name, shape.empty() ? only : plan.fill, variable.type, variable.shape, plan.seed},
                          name,
                          shape,
                          product_code(shape)};
    write_host_array(out, array);
    out.checked(fmt::format("cudaMemcpyToSymbol({}, {}.data(), {})", plan.name, name,
                            size_code(out, array.count, variable.type)));
}

}  // namespace

std::vector<Code> shape_code(HostWriter& out, const BufferPlan& buffer) {
    if (buffer.shape.empty()) return {{std::to_string(out.scope.shape(buffer).front())}};
    std::vector<Code> extents;
    for (const Expression& extent : buffer.shape) {
        const Code code = out.code(extent);
        extents.push_back(code.whole ? code : Code{fmt::format("static_cast<int>({})", code.text)});
    }
    return extents;
}

Code element_count_code(HostWriter& out, const BufferPlan& buffer) {
    return product_code(shape_code(out, buffer));
}

std::string host_vector_type(const HostWriter& out, const inspect::ElementType& type) {
    // std::vector<bool> holds bits.
    return fmt::format("std::vector<{}>",
                       type.kind == inspect::ElementType::Kind::boolean ? "char" : out.type_name(type));
}

std::string size_code(const HostWriter& out, const Code& count, const inspect::ElementType& type) {
    return binary_code(count, "*", {fmt::format("sizeof({})", out.type_name(type))}).text;
}

void write_inputs(HostWriter& out) {
    if (!out.scenario.buffers.empty()) out.section("Allocate memory on the GPU.");
    for (const BufferPlan& buffer : out.scenario.buffers) {
        const inspect::ElementType& type = out.buffers().at(buffer.name).type;
        const std::string& pointer = out.device_pointer(buffer.name);
        out.line(fmt::format("{}* {};", out.type_name(type), pointer));
        out.checked(fmt::format("cudaMalloc(&{}, {})", pointer, size_code(out, element_count_code(out, buffer), type)));
    }
    for (const BufferPlan& buffer : out.scenario.buffers) {
        if (buffer.fill.kind != Initialiser::Kind::none) write_buffer_input(out, buffer);
    }
    for (const VariablePlan& variable : out.scenario.variables) write_variable_input(out, variable);
}

}  // namespace warpchalk::standalone
