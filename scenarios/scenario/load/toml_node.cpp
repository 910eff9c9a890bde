#include "scenarios/scenario/load/toml_node.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "sim/base/diagnostic.hpp"
#include "sim/base/nearest.hpp"

namespace warpchalk {

void TomlNode::fail(const std::string& message) const {
    throw SourceError(where, message);
}

void TomlNode::expected(std::string_view what) const {
    const std::array<std::string, 7> found{fmt::format("{}", integer),
                                           fmt::format("{:#}", number),
                                           integer != 0 ? "true" : "false",
                                           fmt::format("the text \"{}\"", text),
                                           fmt::format("a list of {}", items.size()),
                                           "a table",
                                           "a date"};
    fail(fmt::format("'{}' must be {}, not {}", key, what, found[static_cast<std::size_t>(kind)]));
}

s64 TomlNode::as_integer() const {
    if (kind != Kind::integer) expected("a whole number");
    return integer;
}

u64 TomlNode::as_count() const {
    if (kind != Kind::integer || integer < 0) expected("a whole number from 0 up");
    return static_cast<u64>(integer);
}

f64 TomlNode::as_number() const {
    if (kind != Kind::integer && kind != Kind::number) expected("a number");
    return number;
}

bool TomlNode::as_truth() const {
    if (kind != Kind::truth) expected("true or false");
    return integer != 0;
}

const std::string& TomlNode::as_text() const {
    if (kind != Kind::text) expected("text in quotes");
    return text;
}

std::span<const TomlNode> TomlNode::as_list() const {
    if (kind != Kind::list) expected("a list in square brackets");
    return items;
}

std::span<const TomlNode> TomlNode::as_table() const {
    if (kind != Kind::table) expected("a table");
    return items;
}

std::size_t TomlNode::as_one_of(std::span<const std::string> names) const {
    const auto found = std::ranges::find(names, as_text());
    if (found == names.end()) fail(fmt::format("unknown {} '{}'. {}", key, text, suggestion(text, names)));
    return static_cast<std::size_t>(found - names.begin());
}

void TomlNode::allow_keys(std::initializer_list<std::string_view> keys) const {
    for (const TomlNode& item : as_table()) {
        if (std::ranges::find(keys, item.key) != keys.end()) continue;
        const std::vector<std::string> names(keys.begin(), keys.end());
        item.fail(fmt::format("unknown key '{}'{}. {}", item.key, key.empty() ? "" : fmt::format(" in [{}]", key),
                              suggestion(item.key, names)));
    }
}

const TomlNode* TomlNode::find(std::string_view name) const {
    const auto found = std::ranges::find(as_table(), name, &TomlNode::key);
    return found == as_table().end() ? nullptr : &*found;
}

const TomlNode& TomlNode::require(std::string_view name) const {
    const TomlNode* item = find(name);
    if (item == nullptr && name == "name")
        fail(fmt::format("this [[{}]] has no name. Add a line such as name = \"x\" under it", key));
    if (item == nullptr) fail(fmt::format("this {} needs the key '{}'", key.empty() ? "file" : '[' + key + ']', name));
    return *item;
}

std::string TomlNode::text_or(std::string_view name, std::string_view fallback) const {
    const TomlNode* item = find(name);
    return item != nullptr ? item->as_text() : std::string(fallback);
}

std::span<const TomlNode> TomlNode::tables(std::string_view name) const {
    const TomlNode* item = find(name);
    if (item == nullptr) return {};
    if (item->kind == Kind::table) return {item, 1};
    if (item->kind != Kind::list) item->expected(fmt::format("tables, each headed [[{}]]", name));
    return item->items;
}

void TomlNode::refuse_newer_format(s64 newest, std::string_view what) const {
    const TomlNode* format = find("format");
    if (format == nullptr || format->as_integer() <= newest) return;
    throw Unsupported(fmt::format("{}:{}: this {} is in format {}, and needs a newer warpchalk", format->where.file,
                                  format->where.line, what, format->integer));
}

}  // namespace warpchalk
