#include "sim/base/source.hpp"

#include <algorithm>

namespace warpchalk {

std::string_view SourceFile::line(u32 number) const {
    if (number == 0) return {};
    std::string_view rest = text;
    for (u32 skipped = 1; skipped < number; ++skipped) {
        const std::size_t end = rest.find('\n');
        if (end == std::string_view::npos) return {};
        rest.remove_prefix(end + 1);
    }
    rest = rest.substr(0, rest.find('\n'));
    if (rest.ends_with('\r')) rest.remove_suffix(1);
    return rest;
}

const SourceFile* find_source(const Sources& sources, std::string_view name) {
    const auto found = std::ranges::find(sources, name, &SourceFile::name);
    return found == sources.end() ? nullptr : &*found;
}

std::string_view source_line_text(const Sources& sources, const SourceLine& where) {
    const SourceFile* file = find_source(sources, where.file);
    return file != nullptr ? file->line(where.line) : std::string_view();
}

}  // namespace warpchalk
