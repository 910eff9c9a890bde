// The end of an exported `main`: copying results back, printing them, and freeing.
#include <fmt/format.h>

#include <algorithm>

#include "scenarios/standalone/host_writer.hpp"
#include "sim/base/c_operators.hpp"

namespace warpchalk::standalone {
namespace {

constexpr u64 most_printed_numbers = 64;
constexpr u64 most_printed_lines = 16;

// Whether a launch is given the buffer as anything but a pointer to const, or could find it in memory.
bool may_be_written(HostWriter& out, const BufferPlan& buffer) {
    const Scenario& scenario = out.scenario;
    for (std::size_t launch = 0; launch < scenario.launches.size(); ++launch) {
        if (!out.scope.makes(scenario.launches[launch])) continue;
        const std::vector<DeclaredParameter>& parameters = out.device.kernels()[launch].parameters;
        for (std::size_t i = 0; i < parameters.size(); ++i) {
            const Initialiser& argument = scenario.launches[launch].arguments.items[i];
            if (parameters[i].type.kind != inspect::ElementType::Kind::pointer) {
                if (!parameters[i].type.fields.empty() && mentions(argument, buffer.name)) return true;
                continue;
            }
            const Value value = evaluate(argument.expression, out.scope);
            const auto* pointer = std::get_if<BufferPointer>(&value);
            if (pointer != nullptr && pointer->buffer == buffer.name && !parameters[i].type.name.starts_with("const "))
                return true;
        }
    }
    const auto points_to_it = [&](const auto& plan) { return mentions(plan.fill, buffer.name); };
    return std::ranges::any_of(scenario.buffers, points_to_it) || std::ranges::any_of(scenario.variables, points_to_it);
}

struct Printed {
    std::vector<std::string> formats;
    std::vector<std::string> arguments;
};

void add_printed(Printed& printed, const std::string& label, const std::string& value,
                 const inspect::ElementType& type) {
    using Kind = inspect::ElementType::Kind;
    for (const inspect::Field& field : type.fields) {
        for (u64 i = 0; i < element_count(field.extents) && printed.formats.size() < 8; ++i) {
            const std::string name = element_name(field.name, field.extents, i);
            add_printed(printed, name.empty() ? label : name + "=",
                        name.empty() ? value : fmt::format("{}.{}", value, name), field.type);
        }
    }
    const auto add = [&](const char* format, std::string_view as) {
        printed.formats.push_back(label + format);
        printed.arguments.push_back(
            type.name == as || (as == "double" && type.name == "float") ? value : fmt::format("({}){}", as, value));
    };
    if (type.kind == Kind::floating) add("%g", "double");
    if (type.kind == Kind::signed_integer || type.kind == Kind::boolean)
        add(type.size == 8 ? "%lld" : "%d", type.size == 8 ? "long long" : "int");
    if (type.kind == Kind::unsigned_integer)
        add(type.size == 8 ? "%llu" : "%u", type.size == 8 ? "unsigned long long" : "unsigned int");
}

void write_printing(HostWriter& out, const BufferPlan& buffer, const std::string& array) {
    const inspect::ElementType& type = out.buffers().at(buffer.name).type;
    const std::vector<Code> shape = shape_code(out, buffer);
    const bool is_matrix = shape.size() == 2 && type.fields.empty();
    Printed printed;
    add_printed(
        printed, "",
        array + (is_matrix ? "[row * " + operand_text(shape[1], binary_precedence("*") + 1) + " + col]" : "[i]"), type);
    if (printed.formats.empty()) return;
    const std::string formats = joined(printed.formats, " ");
    const std::string arguments = joined(printed.arguments);
    bool is_cut = false;
    const auto loop = [&](const char* index, const Code& code, u64 count, u64 most) {
        is_cut = is_cut || count > most;
        return fmt::format("for (int {0} = 0; {0} < {1}{2}; ++{0})", index,
                           operand_text(code, binary_precedence("<") + 1),
                           count > most ? fmt::format(" && {} < {}", index, most) : "");
    };
    const std::vector<u64>& extents = out.scope.shape(buffer);
    if (is_matrix) {
        out.line(fmt::format(R"(printf("{} =\n");)", buffer.name));
        out.open(loop("row", shape[0], extents[0], most_printed_lines));
        out.line(fmt::format(R"({} printf(" %6{}", {});)", loop("col", shape[1], extents[1], most_printed_lines),
                             formats.substr(1), arguments));
        out.line(R"(printf("\n");)");
        out.close();
    } else if (type.fields.empty()) {
        out.line(fmt::format(R"(printf("{} =");)", buffer.name));
        out.line(fmt::format(R"({} printf(" {}", {});)",
                             loop("i", element_count_code(out, buffer), element_count(extents), most_printed_numbers),
                             formats, arguments));
        return out.line(fmt::format(R"(printf("{}\n");)", is_cut ? " ..." : ""));
    } else {
        out.open(loop("i", element_count_code(out, buffer), element_count(extents), most_printed_lines));
        out.line(fmt::format(R"(printf("{}[%d]: {}\n", i, {});)", buffer.name, formats, arguments));
        out.close();
    }
    if (is_cut) out.line(R"(printf("...\n");)");
}

}  // namespace

void write_results(HostWriter& out) {
    for (const BufferPlan& buffer : out.scenario.buffers) {
        if (!may_be_written(out, buffer)) continue;
        const inspect::ElementType& type = out.buffers().at(buffer.name).type;
        out.section(fmt::format("Copy {} back, and print it.", buffer.name));
        const bool has_host_copy = buffer.fill.kind != Initialiser::Kind::none && buffer.fill.expression.text != "0";
        const std::string array = out.fresh_name("h_" + buffer.name + (has_host_copy ? "_after" : ""));
        const Code count = element_count_code(out, buffer);
        out.line(fmt::format("{} {}({});", host_vector_type(out, type), array, count.text));
        out.checked(fmt::format("cudaMemcpy({}.data(), {}, {}, cudaMemcpyDeviceToHost)", array,
                                out.device_pointer(buffer.name), size_code(out, count, type)));
        write_printing(out, buffer, array);
    }
    if (!out.scenario.buffers.empty()) out.section("Give the GPU's memory back.");
    for (const BufferPlan& buffer : out.scenario.buffers)
        out.checked("cudaFree(" + out.device_pointer(buffer.name) + ")");
    out.line("return 0;");
}

}  // namespace warpchalk::standalone
