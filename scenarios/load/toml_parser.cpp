// The one file that includes toml++, which is slow to compile.
#define TOML_ENABLE_FORMATTERS 0
#define TOML_MAX_NESTED_VALUES 32
// Some of its assertions fail on malformed input that it goes on to refuse properly.
#define TOML_ASSERT(condition) static_cast<void>(0)
#include <toml++/toml.h>

#include <algorithm>

#include "cuda/compile/diagnostic.hpp"
#include "cuda/compile/text_file.hpp"
#include "scenarios/load/toml_node.hpp"

namespace warpchalk {
namespace {

TomlNode toml_node_from(const toml::node& from, std::string_view key, const std::string& file, u32 depth) {
    using Kind = TomlNode::Kind;
    TomlNode node{.kind = Kind::date, .key = std::string(key), .where = {file, std::max(from.source().begin.line, 1U)}};
    if (depth > TOML_MAX_NESTED_VALUES) node.fail("tables and lists may be nested at most 32 deep");
    if (const auto* table = from.as_table()) {
        node.kind = Kind::table;
        for (const auto& [name, item] : *table) node.items.push_back(toml_node_from(item, name.str(), file, depth + 1));
        std::ranges::stable_sort(node.items, {}, [](const TomlNode& item) { return item.where.line; });
    } else if (const auto* list = from.as_array()) {
        node.kind = Kind::list;
        for (const toml::node& item : *list) node.items.push_back(toml_node_from(item, key, file, depth + 1));
    } else if (const auto* text = from.as_string()) {
        node.kind = Kind::text;
        node.text = text->get();
    } else if (const auto* integer = from.as_integer()) {
        node.kind = Kind::integer;
        node.integer = integer->get();
        node.number = static_cast<f64>(node.integer);
    } else if (const auto* number = from.as_floating_point()) {
        node.kind = Kind::number;
        node.number = number->get();
    } else if (const auto* truth = from.as_boolean()) {
        node.kind = Kind::truth;
        node.integer = truth->get() ? 1 : 0;
    }
    return node;
}

}  // namespace

TomlNode parse_toml(const SourceFile& file) {
    try {
        return toml_node_from(toml::parse(std::string_view(file.text)), "", file.name, 0);
    } catch (const toml::parse_error& error) {
        const SourceLine where{file.name, error.source().begin.line, error.source().begin.column};
        std::string hint = pasted_character_hint(file.line(where.line));
        const bool in_value = error.description().find("value") != std::string_view::npos ||
                              error.description().find("floating-point") != std::string_view::npos ||
                              error.description().find("boolean") != std::string_view::npos;
        if (hint.empty() && in_value) hint = "Names and expressions go in quotes, as in size = \"n * 2\".";
        throw SourceError(where, std::string(error.description()) + (hint.empty() ? "" : ". " + hint));
    }
}

}  // namespace warpchalk
