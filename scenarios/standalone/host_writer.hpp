// The body of an exported `main`, as it grows: its lines, its names, and the scenario's values in C++.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "scenarios/scenario/encode.hpp"
#include "scenarios/scenario/recorder/device_code.hpp"
#include "scenarios/standalone/standalone.hpp"

namespace warpchalk::standalone {

// A C++ expression.
struct Code {
    static constexpr int primary = 16;

    std::string text;
    int precedence = primary;
    bool whole = true;   // An integer, as against a double.
    std::string buffer;  // That it points into, if it is a pointer.
};

// What `i`, `row`, `col`, `layer` and `random()` stand for inside a fill's loop.
struct FillNames {
    std::map<std::string, Code, std::less<>> indices;
    std::string generator;
    std::string count;
};

// Whether the name or function occurs anywhere in it.
bool mentions(const ExpressionNode& node, std::string_view word);
bool mentions(const Initialiser& value, std::string_view word);

// "0.5", "2.0", "INFINITY"
std::string double_literal(f64 number);
std::string joined(const std::vector<std::string>& parts, std::string_view separator = ", ");

class HostWriter {
public:
    // `source` is the device code that `main` will follow. Throws what `record` does.
    HostWriter(const StandaloneRequest& request, std::string source);

    const Scenario& scenario;
    HostScope scope;
    const DeviceCode device;

    void line(std::string_view text = {});
    // A blank line and a comment.
    void section(std::string_view title);
    // A call of the CUDA runtime, checked.
    void checked(std::string_view call) { line(check_macro + "(" + std::string(call) + ");"); }
    void open(std::string_view head);
    void close();
    // With the knobs that it uses declared first.
    std::string body();

    // Like `wanted`, but new to the program.
    std::string fresh_name(std::string wanted);
    std::string check_macro;
    std::string random_type;

    // "NAME=VALUE"
    const std::vector<std::string>& defines() const { return defines_; }
    const PlacedBuffers& buffers() const { return buffers_; }
    const std::string& device_pointer(const std::string& buffer) const { return device_pointers_.at(buffer); }
    // With its namespace, if a kernel's signature shows one.
    std::string type_name(const inspect::ElementType& type) const;

    Code code(const ExpressionNode& node, const FillNames& fill = {});
    Code code(const Expression& expression, const FillNames& fill = {}) { return code(*expression.root, fill); }
    // So that it can initialise a scalar of this type.
    std::string converted(const Code& value, const inspect::ElementType& type) const;
    // Statements that give `target`, which is zero, this value.
    void assign(const std::string& target, const Initialiser& value, const inspect::ElementType& type,
                const FillNames& fill = {});

private:
    void place_buffers(const Recording& recording);
    void assign_field(const std::string& record, const Initialiser& value, const inspect::Field& field,
                      const FillNames& fill);
    std::optional<Value> fixed_value(const ExpressionNode& node);
    Code literal(const Value& value) const;
    Code name_code(const std::string& word, const FillNames& fill);
    Code call_code(const ExpressionNode& node, const std::vector<Code>& arguments, const FillNames& fill);
    Code operator_code(const ExpressionNode& node, const std::vector<Code>& operands, const FillNames& fill);

    std::string source_;
    std::vector<std::string> defines_;
    std::set<std::string, std::less<>> taken_;
    PlacedBuffers buffers_;
    std::map<std::string, std::string> device_pointers_;
    std::map<std::string, std::string, std::less<>> knob_names_;
    std::set<std::string> used_knobs_;
    std::string lines_;
    std::size_t depth_ = 1;
};

// "data[1][2]", for an element counted through the whole array.
std::string element_name(std::string array, const std::vector<u64>& extents, u64 element);

// The three parts of `main`.
void write_inputs(HostWriter& out);
void write_launches(HostWriter& out);
void write_results(HostWriter& out);

// A buffer's number of elements, as C++.
Code element_count_code(HostWriter& out, const BufferPlan& buffer);
// Its extents, slowest first.
std::vector<Code> shape_code(HostWriter& out, const BufferPlan& buffer);
// "std::vector<float>"
std::string host_vector_type(const HostWriter& out, const inspect::ElementType& type);
// "n * sizeof(float)"
std::string size_code(const HostWriter& out, const Code& count, const inspect::ElementType& type);
// In parentheses if it binds less tightly than this.
std::string operand_text(const Code& code, int precedence);
Code binary_code(const Code& left, std::string_view symbol, const Code& right);

}  // namespace warpchalk::standalone
