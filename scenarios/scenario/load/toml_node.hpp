// A TOML document with its line numbers, and reading from it that says what was expected.
#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/diagnostic.hpp"
#include "sim/base/source.hpp"

namespace warpchalk {

// Whatever does not suit throws SourceError.
struct TomlNode {
    enum class Kind : u8 { integer, number, truth, text, list, table, date };

    Kind kind = Kind::table;
    std::string key;  // An item of a list has the list's.
    SourceLine where;
    s64 integer = 0;  // Also of a truth.
    f64 number = 0;   // Also of an integer.
    std::string text;
    std::vector<TomlNode> items;  // Of a list, or of a table; in the file's order.

    [[noreturn]] void fail(const std::string& message) const;
    [[noreturn]] void expected(std::string_view what) const;
    // Calls `read`, and gives this line to a complaint from code that knows nothing of files.
    template <typename Read>
    decltype(auto) blamed_for(Read read) const {
        try {
            return read();
        } catch (const SourceError&) {
            throw;
        } catch (const InputError& error) {
            fail(error.what());
        }
    }

    s64 as_integer() const;
    u64 as_count() const;
    f64 as_number() const;
    bool as_truth() const;
    const std::string& as_text() const;
    std::span<const TomlNode> as_list() const;
    std::span<const TomlNode> as_table() const;
    // The index of its text among `names`.
    std::size_t as_one_of(std::span<const std::string> names) const;

    // The rest are for tables.
    void allow_keys(std::initializer_list<std::string_view> keys) const;
    const TomlNode* find(std::string_view name) const;
    const TomlNode& require(std::string_view name) const;
    std::string text_or(std::string_view name, std::string_view fallback = {}) const;
    // The tables of `[[name]]`; a single `[name]` counts as one.
    std::span<const TomlNode> tables(std::string_view name) const;
    // Throws Unsupported if its `format` is past `newest`. `what` is the kind of file: "scenario".
    void refuse_newer_format(s64 newest, std::string_view what) const;
};

TomlNode parse_toml(const SourceFile& file);

}  // namespace warpchalk
