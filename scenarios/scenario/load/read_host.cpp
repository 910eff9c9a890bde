// Buffers, variables and launches: what a program's host code would do.
#include <fmt/format.h>

#include <algorithm>

#include "scenarios/scenario/fill.hpp"
#include "scenarios/scenario/load/sections.hpp"

namespace warpchalk {
namespace {

// One value, or a list of up to three.
std::vector<Expression> read_extents(const TomlNode& node, const Vocabulary& vocabulary) {
    if (node.kind != TomlNode::Kind::list) return {read_expression(node, vocabulary)};
    if (node.items.empty() || node.items.size() > 3) node.expected("one value, or a list of 1 to 3");
    std::vector<Expression> extents;
    extents.reserve(node.items.size());
    for (const TomlNode& item : node.items) extents.push_back(read_expression(item, vocabulary));
    return extents;
}

// Two buffers with the same fill still get different random numbers.
u64 read_fill_seed(const TomlNode& table, std::string_view name) {
    if (const TomlNode* seed = table.find("seed")) return seed->as_count();
    u64 seed = 0;
    for (const char letter : name) seed = seed * 131 + static_cast<u8>(letter);
    return seed;
}

// C++ that is handed to the compiler.
std::string read_cpp_name(const TomlNode& node, std::string_view what) {
    if (node.as_text().empty() || node.text.find_first_of("\n;#\\\"") != std::string::npos) node.expected(what);
    return node.text;
}

BufferPlan read_buffer(const TomlNode& table, const Scenario& scenario) {
    table.allow_keys({"name", "type", "size", "fill", "seed"});
    BufferPlan buffer{.name = read_new_name(table, scenario), .where = table.where};
    if (const TomlNode* type = table.find("type")) {
        buffer.type = read_cpp_name(*type, "the name of a type");
        buffer.type_where = type->where;
    }
    if (table.find("size") != nullptr || table.find("fill") == nullptr)
        buffer.shape = read_extents(table.require("size"), host_vocabulary(scenario));
    buffer.seed = read_fill_seed(table, buffer.name);
    return buffer;
}

VariablePlan read_variable(const TomlNode& table, const Vocabulary& vocabulary) {
    table.allow_keys({"name", "fill", "seed"});
    const std::string name = read_cpp_name(table.require("name"), "the name of a variable");
    return {name, read_initialiser(table.require("fill"), vocabulary), read_fill_seed(table, name), table.where};
}

// Expressions in braces come out, in order, and leave "{}" behind.
void read_kernel_name(const TomlNode& node, const Scenario& scenario, LaunchPlan& launch) {
    std::string name = read_cpp_name(node, "the name of a kernel");
    for (std::size_t open = name.find('{'); open != std::string::npos; open = name.find('{', open + 1)) {
        const std::size_t close = name.find('}', open);
        if (close == std::string::npos) node.fail("expected '}' in the kernel's name");
        launch.kernel_parts.push_back(parse_expression(name.substr(open + 1, close - open - 1), node.where));
        check_names(launch.kernel_parts.back(), host_vocabulary(scenario));
        name.erase(open + 1, close - open - 1);
    }
    launch.kernel = name;
    launch.kernel_where = node.where;
}

void read_shape(const TomlNode& table, const Vocabulary& vocabulary, LaunchPlan& launch) {
    const TomlNode* shape = table.find("shape");
    if (shape == nullptr) {
        launch.grid = read_extents(table.require("grid"), vocabulary);
        launch.block = read_extents(table.require("block"), vocabulary);
        if (const TomlNode* shared = table.find("shared")) launch.shared_bytes = read_expression(*shared, vocabulary);
        return;
    }
    for (const char* key : {"grid", "block", "shared"})
        if (const TomlNode* fixed = table.find(key))
            fixed->fail(fmt::format("'shape' leaves '{}' to the source. Keep one of the two", key));
    launch.shape = parse_expression(shape->as_text(), shape->where);
    if (launch.shape.root->kind != ExpressionNode::Kind::call)
        shape->expected("a call of a kernel of the source, as \"choose_launch(n)\"");
    for (const ExpressionNode& size : launch.shape.root->operands)
        check_names(Expression{launch.shape.text, launch.shape.where, {launch.shape.root, &size}}, vocabulary);
}

}  // namespace

Initialiser read_initialiser(const TomlNode& node, const Vocabulary& vocabulary) {
    Initialiser initialiser{.kind = Initialiser::Kind::expression, .field = node.key, .where = node.where};
    if (node.kind != TomlNode::Kind::list && node.kind != TomlNode::Kind::table) {
        initialiser.expression = read_expression(node, vocabulary);
        return initialiser;
    }
    initialiser.kind = node.kind == TomlNode::Kind::list ? Initialiser::Kind::list : Initialiser::Kind::fields;
    if (node.kind == TomlNode::Kind::list && node.items.empty()) node.expected("a list of one or more");
    for (const TomlNode& item : node.items) initialiser.items.push_back(read_initialiser(item, vocabulary));
    return initialiser;
}

void read_memory(const TomlNode& document, Scenario& scenario) {
    const std::span<const TomlNode> buffers = document.tables("buffer");
    for (const TomlNode& table : buffers) scenario.buffers.push_back(read_buffer(table, scenario));
    // A fill may point into any buffer, later ones too.
    const Vocabulary vocabulary = with_fill_names(host_vocabulary(scenario));
    for (std::size_t i = 0; i < buffers.size(); ++i) {
        if (const TomlNode* fill = buffers[i].find("fill"))
            scenario.buffers[i].fill = read_initialiser(*fill, vocabulary);
    }
    for (const TomlNode& table : document.tables("variable"))
        scenario.variables.push_back(read_variable(table, vocabulary));
}

LaunchPlan read_launch(const TomlNode& table, const Scenario& scenario) {
    table.allow_keys({"kernel", "grid", "block", "shared", "shape", "args", "when", "cooperative"});
    const Vocabulary vocabulary = host_vocabulary(scenario);
    LaunchPlan launch{.arguments = {.kind = Initialiser::Kind::list, .where = table.where}, .where = table.where};
    read_kernel_name(table.require("kernel"), scenario, launch);
    read_shape(table, vocabulary, launch);
    if (const TomlNode* when = table.find("when")) launch.when = read_expression(*when, vocabulary);
    if (const TomlNode* cooperative = table.find("cooperative")) launch.cooperative = cooperative->as_truth();
    if (const TomlNode* arguments = table.find("args")) {
        launch.arguments.where = arguments->where;
        for (const TomlNode& item : arguments->as_list())
            launch.arguments.items.push_back(read_initialiser(item, vocabulary));
    }
    return launch;
}

}  // namespace warpchalk
