#include "scenarios/grading/class/file_names.hpp"

#include <algorithm>
#include <cctype>

#include "sim/base/paths.hpp"
#include "sim/base/text.hpp"
#include "sim/base/wording.hpp"

namespace warpchalk::grading {
namespace {

// With a space before and after each.
bool is_listed_word(const std::string& word, std::string_view words) {
    return !word.empty() && word.find(' ') == std::string::npos &&
           words.find(' ' + word + ' ') != std::string_view::npos;
}

bool has_extension_among(std::string_view name, std::string_view extensions) {
    return is_listed_word(lower_case(name.substr(std::min(name.rfind('.'), name.size()))), extensions);
}

std::string without_count(std::string_view name, std::string_view opening, std::string_view closing) {
    const std::string bare = bare_name(name);
    const std::size_t at = bare.rfind(opening);
    if (at == std::string::npos || at == 0 || !bare.ends_with(closing)) return std::string(name);
    const std::size_t first = at + opening.size();
    const std::string count = bare.substr(first, bare.size() - first - closing.size());
    if (!is_digits(count) || count.size() > 2 || count.front() == '0') return std::string(name);
    return std::string(without_outer_blanks(name.substr(0, at))).append(name.substr(bare.size()));
}

std::vector<std::string> words_of_name(std::string_view name) {
    return words_between(lower_case(bare_name(name)), " _-.");
}

bool is_word_for_older(const std::string& word) {
    return is_listed_word(word, " backup backups bak old orig original starter test tests ");
}

}  // namespace

bool is_header_name(std::string_view name) {
    return has_extension_among(name, " .cuh .h .hpp .hh .hxx .inl .inc .ipp .tpp ");
}

bool is_source_name(std::string_view name) {
    return is_header_name(name) || has_extension_among(name, " .cu .cpp .cc .cxx .c ");
}

bool is_archive_name(std::string_view name) {
    return has_extension_among(name, " .zip .tar .gz .tgz .bz2 .tbz2 .xz .txz .zst .rar .7z ");
}

bool is_litter_name(std::string_view name) {
    return name.starts_with('.') || name == "__MACOSX";
}

std::size_t archives_along(std::string_view path) {
    return static_cast<std::size_t>(std::ranges::count_if(split(path, "/"), is_archive_name));
}

bool is_digits(std::string_view text, std::size_t least) {
    return text.size() >= least && text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::string bare_name(std::string_view name) {
    while (is_archive_name(name) || has_extension(name, ".cu.txt")) name = name.substr(0, name.rfind('.'));
    return std::string(is_source_name(name) ? name.substr(0, name.rfind('.')) : name);
}

std::string without_browser_count(std::string_view name) {
    return without_count(name, "(", ")");
}

std::string without_upload_count(std::string_view name) {
    return without_browser_count(without_count(name, "-", ""));
}

bool is_named_after(std::string_view first, std::string_view second) {
    const std::string start = lower_case(bare_name(first));
    const std::string whole = lower_case(bare_name(second));
    return whole.starts_with(start) && std::isalnum(static_cast<unsigned char>(whole[start.size()])) == 0;
}

bool is_name_of_older_version(std::string_view name) {
    return std::ranges::any_of(words_of_name(name), is_word_for_older);
}

bool is_ordinary_name(const Exercise& exercise, std::string_view name) {
    const std::string starter = lower_case(bare_name(exercise.scenario.source.name));
    return std::ranges::all_of(words_of_name(name), [&](const std::string& word) {
        return word == starter || (word.starts_with('v') && word.size() < 4 && is_digits(word.substr(1))) ||
               is_word_for_older(word) ||
               is_listed_word(
                   word,
                   " bin build copy data doc docs final fixed helper helpers host inc include kernels lib main new obj "
                   "source src util utils ");
    });
}

std::string some_of(std::vector<std::string> names, std::size_t most) {
    if (const std::size_t count = names.size(); count > most) {
        names.resize(most);
        names.push_back(with_commas(count - most) + " more");
    }
    return listed(names);
}

}  // namespace warpchalk::grading
