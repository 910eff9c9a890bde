#include "cuda/toolchain/nvcc/prerequisites.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <tuple>

#include "cuda/toolchain/toolkit.hpp"
#include "sim/base/files.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"

namespace warpchalk::nvcc {
namespace {

bool mentions_the_unlisted(const std::string& text) {
    const auto has = [&](std::string_view word) { return text.find(word) != std::string::npos; };
    // `.include` is also how a method is called, so only the assembler's form counts.
    return has("__DATE__") || has("__TIME__") || has("__TIMESTAMP__") || has(".include \\\"") || has(".include \"") ||
           lower_case(text).find("incbin") != std::string::npos;
}

// `#ifdef __has_include` and `defined(__has_include)` ask about no file.
bool only_tests_for_it(std::string_view before) {
    before = before.substr(0, before.find_last_not_of(" \t(") + 1);
    return before.ends_with("defined") || before.ends_with("ifdef") || before.ends_with("ifndef");
}

// Where a package that is installed later would put its headers.
std::vector<std::string> installed_folders() {
    std::vector<std::string> folders = toolkit().include_folders;
    folders.insert(folders.end(), {"/usr/local/include", "/usr/include"});
    folders.push_back(std::filesystem::path(toolkit().host_compiler).parent_path().parent_path() / "include");
    return folders;
}

// The names that are files in the folder. Sorted names keep a subfolder's together, so one look rules them all out.
std::vector<std::string> present_in(const std::string& folder, const std::set<std::string>& names) {
    std::vector<std::string> present;
    std::string absent;
    for (const std::string& name : names) {
        const std::string first = name.substr(0, name.find('/'));
        if (first.empty() || first == absent) continue;
        if (!path_exists(fmt::format("{}/{}", folder, first))) {
            absent = first;
        } else if (is_file(fmt::format("{}/{}", folder, name))) {
            present.push_back(name);
        }
    }
    return present;
}

}  // namespace

// nvcc writes one prerequisite to a line.
Prerequisites Prerequisites::named_by(const std::string& make_rule) {
    Prerequisites prerequisites;
    for (std::string line : words_between(make_rule, "\n")) {
        if (!line.starts_with(' ')) continue;
        if (line.ends_with(" \\")) line.resize(line.size() - 2);
        line.erase(0, line.find_first_not_of(' '));
        replace_each(line, "\\ ", " ");
        prerequisites.headers_.push_back(std::move(line));
    }
    return prerequisites;
}

Prerequisites Prerequisites::decode(std::string_view text) {
    Prerequisites prerequisites;
    for (const std::string& line : words_between(text, "\n")) {
        if (line.starts_with('?')) {
            prerequisites.asked_about_.insert(line.substr(1));
        } else {
            prerequisites.headers_.push_back(line.substr(1));
        }
    }
    return prerequisites;
}

std::string Prerequisites::encode() const {
    std::string text;
    for (const std::string& header : headers_) text += '+' + header + '\n';
    for (const std::string& name : asked_about_) text += '?' + name + '\n';
    return text;
}

// Libraries wrap it in macros such as LIB_HAS_INCLUDE, so any word that ends so counts.
bool Prerequisites::note_questions(std::string_view text) {
    constexpr std::string_view word = "has_include";
    const std::string lowered = lower_case(text);
    bool all_known = true;
    for (std::size_t at = lowered.find(word); at != std::string::npos; at = lowered.find(word, at + 1)) {
        std::string_view rest = text.substr(at + word.size());
        if (rest.starts_with("_next")) rest.remove_prefix(5);
        rest.remove_prefix(std::min(rest.find_first_not_of(" \t("), rest.size()));
        const std::size_t end = rest.find_first_of("\">\n", 1);
        if ((rest.starts_with('"') || rest.starts_with('<')) && end != std::string_view::npos) {
            asked_about_.emplace(rest.substr(1, end - 1));
        } else if (text.substr(0, at).ends_with("__") && !only_tests_for_it(text.substr(0, at - 2))) {
            all_known = false;
        }
    }
    return all_known;
}

bool Prerequisites::scan(const Arguments& arguments, const Stage& stage) {
    std::vector<std::string> users_texts = stage.recipe();
    try {
        for (const std::string& header : headers_) {
            if (const std::string path = stage.resolve(header).path; !path.empty()) {
                users_texts.push_back(read_file(path, max_text_file_bytes));
                std::erase(users_texts.back(), '\0');  // Which leaves UTF-16's ASCII.
            } else if (is_installed_header(header) && arguments.may_read(header)) {
                note_questions(read_file(header, max_text_file_bytes));
            }
        }
    } catch (const std::runtime_error&) {
        return false;  // It is gone, or too large.
    }
    const auto foreseeable = [&](const std::string& text) {
        return note_questions(text) && !mentions_the_unlisted(text);
    };
    return !stage.has_opaque_flags() && std::ranges::all_of(users_texts, foreseeable);
}

std::vector<std::string> Prerequisites::users_headers(const Stage& stage) const {
    std::vector<std::string> headers = headers_;
    std::erase_if(headers, [&](const std::string& header) {
        return header == stage.source_name() || stage.resolve(header).path.empty();
    });
    return headers;
}

// The compiler does not say how an #include spelled its file, but that is one of the path's endings.
std::set<std::string> Prerequisites::spellings() const {
    std::set<std::string> names = asked_about_;
    for (const std::string& header : headers_) {
        for (std::size_t slash = header.find('/'); slash != std::string::npos; slash = header.find('/', slash + 1))
            names.insert(header.substr(slash + 1));
    }
    return names;
}

Prerequisites::State Prerequisites::state(CacheKey key, const Stage& stage) const {
    State state;
    const auto add_file = [&](const std::string& path) { key.add_file(state.files.emplace_back(path)); };
    key.add(encode());
    std::vector<std::string> folders = stage.folders();
    for (const std::string& header : headers_)
        if (is_installed_header(header)) key.add_installed_file(header);
    for (const std::string& header : users_headers(stage)) {
        add_file(stage.resolve(header).path);
        const std::string beside = std::filesystem::path(state.files.back()).parent_path();
        if (std::ranges::find(folders, beside) == folders.end()) folders.push_back(beside);
    }
    // Whatever has appeared under one of these names might be found first.
    const std::set<std::string> names = spellings();
    for (const std::string& folder : folders) {
        const std::vector<std::string> present = present_in(folder, names);
        key.add(present);
        for (const std::string& name : present) state.files.push_back(fmt::format("{}/{}", folder, name));
    }
    for (const std::string& folder : installed_folders()) key.add(present_in(folder, asked_about_));
    for (const std::string& name : asked_about_) key.add(name.starts_with('/') && is_file(name) ? name : "");
    state.name = key.text();
    return state;
}

// By the time of the last change of any kind, since a file that is moved into place keeps its time of writing.
bool Prerequisites::State::settled_before(timespec moment) const {
    const auto is_older = [&](const struct stat& status) {
        const timespec& changed = status.st_ctim;
        // Some file systems count in steps of up to two seconds.
        if (changed.tv_nsec == 0) return changed.tv_sec + 2 <= moment.tv_sec;
        return std::tie(changed.tv_sec, changed.tv_nsec) < std::tie(moment.tv_sec, moment.tv_nsec);
    };
    return std::ranges::all_of(files, [&](const std::string& path) {
        struct stat file{};
        struct stat link{};
        return stat(path.c_str(), &file) == 0 && lstat(path.c_str(), &link) == 0 && is_older(file) && is_older(link);
    });
}

timespec file_system_time() {
    timespec now{};
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return now;
}

}  // namespace warpchalk::nvcc
