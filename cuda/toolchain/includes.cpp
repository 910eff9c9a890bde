#include "cuda/toolchain/includes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <optional>

#include "sim/base/error.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text_file.hpp"
#include "sim/compiled/file_kind.hpp"
#include "sim/source/directives.hpp"
#include "sim/source/excerpt.hpp"

namespace warpchalk {
namespace {

constexpr std::size_t max_user_headers = 256;

class IncludeGatherer {
public:
    using Path = std::filesystem::path;

    IncludeGatherer(const SourceFile& source, const std::string& folder, const std::vector<std::string>& searched,
                    const std::function<bool(const std::string&)>& may_read)
        : root_(folder.empty() ? Path{} : whole_path(folder)), searched_(searched), may_read_(may_read) {
        unit_.sources.push_back({source.name, source.name, source.text});
        files_.push_back(folder.empty() ? Path{} : root_ / source.name);
    }

    TranslationUnit gather() && {
        while (unit_.texts.size() < unit_.sources.size()) unit_.texts.push_back(respelt(unit_.texts.size()));
        unit_.files.assign(files_.begin(), files_.end());
        return std::move(unit_);
    }

private:
    static Path whole_path(const Path& path) { return std::filesystem::weakly_canonical(path); }

    std::string respelt(std::size_t source) {
        std::string whole = unit_.sources[source].text;
        if (!whole.empty() && !whole.ends_with('\n')) whole += '\n';
        const Path beside = files_[source].parent_path();
        return inspect::with_directives_rewritten(whole, [&](std::string_view directive) {
            const std::string spelling(inspect::included_header(inspect::Excerpt(directive).text()));
            const std::optional<Path> file = spelling.empty() ? std::nullopt : find(spelling, beside);
            if (!file) return std::string(directive);
            const auto lines = static_cast<std::size_t>(std::ranges::count(directive, '\n'));
            return fmt::format("#include \"{}\"{}", source_name(*file), std::string(lines, '\n'));
        });
    }

    std::optional<Path> find(const std::string& spelling, const Path& beside) const {
        std::vector<Path> folders(searched_.begin(), searched_.end());
        if (spelling.front() == '"' && !beside.empty()) folders.insert(folders.begin(), beside);
        for (const Path& folder : folders) {
            const Path file = folder / spelling.substr(1, spelling.size() - 2);
            if (is_file(file) && may_read_(file) && may_be_shown(whole_path(file))) return whole_path(file);
        }
        return std::nullopt;
    }

    // Sources go into recordings, and a stranger's `#if 0` could name any of the user's files.
    bool may_be_shown(const Path& file) const {
        const auto holds_it = [&](const Path& folder) {
            const std::string inside = '/' + file.lexically_relative(whole_path(folder)).string();
            return !folder.empty() && inside.find("/.") == std::string::npos;
        };
        return kind_of_file(file.native()) != FileKind::other || holds_it(root_) ||
               std::ranges::any_of(searched_, holds_it);
    }

    // The way to a distant file would tell where the user's folders are.
    std::string unused_name(const Path& file) const {
        std::string name = file.lexically_relative(root_);
        if (root_.empty() || name.starts_with("../../")) name = file.filename();
        for (u32 count = 2; find_source(unit_.sources, name) != nullptr; ++count)
            name = fmt::format("{}/{}", count, file.filename().string());
        return name;
    }

    std::string source_name(const Path& file) {
        const auto known = std::ranges::find(files_, file);
        if (known != files_.end()) return unit_.sources[known - files_.begin()].name;
        if (files_.size() > max_user_headers)
            throw Unsupported(fmt::format("{} includes more than the limit of {} headers of its own",
                                          unit_.sources.front().name, max_user_headers));
        std::string name = unused_name(file);
        unit_.sources.push_back({name, name, read_text_file(file)});
        files_.push_back(file);
        return name;
    }

    Path root_;
    const std::vector<std::string>& searched_;
    const std::function<bool(const std::string&)>& may_read_;
    std::vector<Path> files_;  // On disk, by source.
    TranslationUnit unit_;
};

std::string as_ptx_string(std::string_view text) {
    std::string written;
    for (const char letter : text) {
        const u8 byte = static_cast<u8>(letter);
        if (letter == '"' || letter == '\\') written += '\\';
        if (letter == '\t' || letter == '\n') {
            written += letter == '\t' ? "\\t" : "\\n";
        } else {
            written += byte >= 0x20 && byte < 0x7f ? std::string(1, letter) : fmt::format("\\{:03o}", byte);
        }
    }
    return written;
}

}  // namespace

TranslationUnit gather_includes(const SourceFile& source, const std::string& folder,
                                const std::vector<std::string>& include_folders,
                                const std::function<bool(const std::string&)>& may_read) {
    try {
        return IncludeGatherer(source, folder, include_folders, may_read).gather();
    } catch (const std::filesystem::filesystem_error& error) {
        throw InputError(fmt::format("cannot read {}: {}", error.path1().string(), error.code().message()));
    }
}

std::string without_working_directory(std::string ptx, const Sources& sources) {
    std::error_code gone;
    const std::filesystem::path here = std::filesystem::current_path(gone);
    for (const SourceFile& source : sources) {
        const std::string written = '"' + as_ptx_string((here / source.name).string()) + '"';
        const std::size_t at = ptx.find(written);
        if (at != std::string::npos) ptx.replace(at, written.size(), '"' + as_ptx_string(source.name) + '"');
    }
    return ptx;
}

}  // namespace warpchalk
