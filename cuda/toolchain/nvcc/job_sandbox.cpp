#include "cuda/toolchain/nvcc/job_sandbox.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>

#include "cuda/toolchain/includes.hpp"
#include "cuda/toolchain/nvcc/arguments.hpp"
#include "cuda/toolchain/toolkit.hpp"
#include "sim/base/error.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/shell_words.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"
#include "sim/compiled/file_kind.hpp"

namespace warpchalk {
namespace {

using Place = std::filesystem::path;

constexpr std::size_t most_entries_searched = 20'000;
constexpr std::size_t most_granted_files = 2'000;

Place real_place(const Place& path) {
    std::error_code absent;
    return std::filesystem::canonical(path, absent);
}

bool lies_in(const Place& path, const Place& folder) {
    return !folder.empty() && (path / "").native().starts_with((folder / "").native());
}

bool is_hidden_from(const Place& path, const Place& folder) {
    return std::ranges::any_of(path.lexically_relative(folder), [](const Place& part) {
        return part.native().starts_with('.') && part != "." && part != "..";
    });
}

// Where a received file may land among things that are not its own.
bool is_common_folder(const Place& folder) {
    const char* variable = std::getenv("HOME");
    const Place home = real_place(variable != nullptr ? variable : "/");
    std::error_code absent;
    const auto sticky = std::filesystem::status(folder, absent).permissions() & std::filesystem::perms::sticky_bit;
    if (lies_in(home, folder) || sticky != std::filesystem::perms::none) return true;
    std::string names = R"("$HOME/Downloads" "$HOME/Desktop" "$HOME/Documents")";
    std::ifstream translations(home / ".config/user-dirs.dirs");
    for (std::string line; std::getline(translations, line);) names += line;
    return names.find(fmt::format("\"$HOME/{}\"", folder.lexically_relative(home).native())) != std::string::npos;
}

bool is_code(const Place& file) {
    constexpr std::array endings{".o", ".a", ".so", ".inc", ".inl"};
    return kind_of_file(file.native()) != FileKind::other ||
           std::ranges::any_of(endings, [&](const char* ending) { return has_extension(file.native(), ending); });
}

// Each path is judged by where it really leads, since an archive can bring links.
class Grants {
public:
    explicit Grants(const Place& folder) : folder_(real_place(folder)) {}

    void add_own_folder(const Place& folder) {
        is_common_folder(real_place(folder)) ? add_code_in(folder) : add(folder);
    }

    void add_code(const Place& file) {
        const Place real = real_place(file);
        if (is_file(real) && is_code(real) && !is_hidden_from(real, folder_)) add(real);
    }

    void add_code_in(const Place& folder) {
        const Place real = real_place(folder);
        const bool is_common = is_common_folder(real);
        std::error_code unreadable;
        std::filesystem::recursive_directory_iterator entry(
            real, std::filesystem::directory_options::skip_permission_denied, unreadable);
        for (; entry != end(entry) && ++searched_ < most_entries_searched; entry.increment(unreadable)) {
            if (is_common || is_hidden_from(entry->path(), real)) entry.disable_recursion_pending();
            if (is_code(entry->path()) && !entry->is_symlink(unreadable)) add_code(entry->path());
        }
    }

    // Such as "../common/timer.h".
    void add_headers_nearby(const std::string& source, const CompileOptions& options) {
        const Place beside = real_place(source).parent_path();
        const Place above = is_common_folder(folder_.parent_path()) ? folder_ : folder_.parent_path();
        std::set<Place> including{beside};
        const auto is_nearby = [&](const Place& spelt) {
            const Place real = real_place(spelt);
            const bool is_relative =
                std::ranges::any_of(including, [&](const Place& it) { return lies_in(spelt, it); });
            if (!is_relative || !lies_in(real, above) || !is_code(real) || is_hidden_from(real, folder_)) return false;
            including.insert(real.parent_path());
            add(real);
            return true;
        };
        try {
            const auto unsaved = options.unsaved.find(source);
            const std::string text = unsaved != options.unsaved.end() ? unsaved->second : read_text_file(source);
            gather_includes({.name = Place(source).filename(), .text = text}, beside, {}, is_nearby);
        } catch (const std::runtime_error&) {
            return;  // The compiler will say what is wrong with it.
        }
    }

    void add_data(const Place& name) {
        const Place real = real_place(folder_ / name);
        if (is_file(real) && real.parent_path() == folder_ && !is_hidden_from(real, folder_)) add(real);
    }

    void add(const Place& path) {
        const Place real = real_place(path);
        const auto holds_it = [&](const Place& granted) { return lies_in(real, granted); };
        if (!real.empty() && places_.size() < most_granted_files && std::ranges::none_of(places_, holds_it))
            places_.insert(real);
    }

    const std::set<Place>& places() const { return places_; }

private:
    Place folder_;
    std::set<Place> places_;
    std::size_t searched_ = 0;
};

}  // namespace

Sandbox job_sandbox(const std::string& folder, const std::vector<std::string>& files,
                    const std::vector<std::string>& arguments, const CompileOptions& options) {
    Grants grants(folder);
    grants.add_own_folder(folder);
    std::vector<std::string> words;
    for (const std::string& flags : options.flags) std::ranges::move(split_words(flags), std::back_inserter(words));
    const nvcc::Arguments named = nvcc::parse_arguments(words);

    std::vector<std::string> folders = options.include_folders;
    for (const nvcc::IncludeFolder& searched : named.include_folders) folders.push_back(searched.path);
    folders.insert(folders.end(), named.library_folders.begin(), named.library_folders.end());
    // What the user typed is theirs to give.
    for (const std::string& path : folders)
        options.lecture_folder.empty() ? grants.add(path) : grants.add_code_in(path);
    for (const auto* list : {&files, &named.inputs, &named.pre_includes})
        for (const std::string& file : *list) grants.add_code(file);
    const auto folder_of = [](const std::string& file) { return real_place(file).parent_path(); };
    for (const std::string& file : files) {
        if (kind_of_file(real_place(file).native()) == FileKind::other) continue;
        const bool is_all_there = std::ranges::count(files, folder_of(file), folder_of) == std::ssize(files);
        is_all_there ? grants.add_own_folder(folder_of(file)) : grants.add_code_in(folder_of(file));
        grants.add_headers_nearby(file, options);
    }
    for (const std::string& argument : arguments) grants.add_data(argument);

    Sandbox sandbox = toolkit_sandbox();
    sandbox.readable.insert(sandbox.readable.end(), grants.places().begin(), grants.places().end());
    return sandbox;
}

void require_harmless_flags(const std::vector<std::string>& flags) {
    const std::vector<std::string> harmless = words_between(
        "std use_fast_math fmad ftz prec-div prec-sqrt rdc relocatable-device-code maxrregcount restrict w "
        "disable-warnings Werror Wreorder Wno-deprecated-gpu-targets diag-suppress diag-warn diag-error G device-debug "
        "lineinfo generate-line-info dopt Ofc Ofast-compile extra-device-vectorization default-device "
        "device-as-default-execution-space device-int128 device-float128 arch gpu-architecture define-macro "
        "undefine-macro builtin-move-forward builtin-initializer-list",
        " ");
    for (const std::string& flag : flags) {
        const std::size_t start = std::min(flag.find_first_not_of('-'), flag.size());
        const std::string name = flag.substr(start, flag.find('=') - start);
        const bool is_option = start > 0 && !flag.starts_with("-D") && !flag.starts_with("-U");
        if (is_option && std::ranges::count(harmless, name) == 0) {
            throw InputError(fmt::format(
                "A lecture may not give a kernel's compiler the option {}. For a folder of headers, use 'include'.",
                flag));
        }
    }
}

}  // namespace warpchalk
