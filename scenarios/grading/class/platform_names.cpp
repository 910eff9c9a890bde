#include "scenarios/grading/class/platform_names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ctime>
#include <set>

#include "scenarios/grading/class/file_names.hpp"
#include "scenarios/grading/submission/main_file.hpp"
#include "sim/base/error.hpp"
#include "sim/base/terminal_text.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::grading {
namespace {

using NameParts = std::span<const std::string_view>;
using Platform = PlatformName::Platform;

std::string rejoined(NameParts parts, std::string_view separator = "_") {
    return fmt::format("{}", fmt::join(parts, separator));
}

std::optional<u64> seconds_of(const std::string& time, std::initializer_list<const char*> formats) {
    for (const char* format : formats) {
        std::tm parts{};
        const char* end = strptime(time.c_str(), format, &parts);
        if (end != nullptr && *end == '\0') return timegm(&parts);
    }
    return std::nullopt;
}

// NAME[_]USER-NUMBER_question_QUESTION-NUMBER_FILE-NUMBER_FILE, where `mark` is the index of "question".
std::optional<PlatformName> canvas_quiz_name(NameParts parts, std::size_t mark, std::size_t least_file_digits) {
    if (parts[mark] != "question" || mark + 3 >= parts.size() || !is_digits(parts[mark + 1]) ||
        !is_digits(parts[mark + 2], least_file_digits))
        return std::nullopt;
    std::string student = rejoined(parts.first(mark));
    const std::size_t number = student.find_last_not_of("0123456789") + 1;
    if (number == student.size()) return std::nullopt;
    if (number == 0 || student[number - 1] != '_') student.insert(number, "_");
    return PlatformName{.platform = Platform::canvas,
                        .owner = student,
                        .student = student,
                        .file = rejoined(parts.subspan(mark + 3)),
                        .order = number_in<u64>(parts[mark + 2]),
                        .question = std::string(parts[mark + 1])};
}

// NAME_[LATE_]USER-NUMBER_FILE-NUMBER_FILE, with text.html or link.html in place of the last two for what was typed in.
// Under anonymous marking it starts [LATE_]anon_CODE. Short numbers are more often a student's own.
std::optional<PlatformName> canvas_name(NameParts parts, bool takes_short_numbers) {
    if (parts.size() > 2 && parts[0] == "LATE" && parts[1] == "anon") parts = parts.subspan(1);
    for (std::size_t i = 1; i + 1 < parts.size(); ++i) {
        if (auto quiz = canvas_quiz_name(parts, i, takes_short_numbers ? 1 : 4)) return quiz;
        const bool is_anonymous = i == 1 && parts[0] == "anon" && parts[1].size() == 5;
        const bool is_late = i > 1 && lower_case(parts[i - 1]) == "late";
        const bool is_page = i + 2 == parts.size() && (parts.back() == "text.html" || parts.back() == "link.html");
        const bool is_lenient = takes_short_numbers || is_anonymous || is_page;
        if (!is_anonymous && !is_digits(parts[i], is_lenient ? 1 : 3)) continue;
        if (!is_page && (i + 2 == parts.size() || !is_digits(parts[i + 1], is_lenient ? 1 : 4))) continue;
        const std::string student = fmt::format("{}_{}", rejoined(parts.first(is_late ? i - 1 : i)), parts[i]);
        if (is_page) return PlatformName{Platform::canvas, student, student};
        return PlatformName{
            Platform::canvas, student, student, rejoined(parts.subspan(i + 2)), "", number_in<u64>(parts[i + 1])};
    }
    return std::nullopt;
}

// NAME_NUMBER_assignsubmission_KIND[_FILE]
std::optional<PlatformName> moodle_name(NameParts parts) {
    const auto mark = static_cast<std::size_t>(std::ranges::find(parts, "assignsubmission") - parts.begin());
    if (mark < 1 || mark + 1 >= parts.size()) return std::nullopt;
    const std::string student = rejoined(parts.first(mark));
    return PlatformName{Platform::moodle, student, student, rejoined(parts.subspan(mark + 2))};
}

// ASSIGNMENT_USER_attempt_TIME_FILE, and ASSIGNMENT_USER_attempt_TIME.txt for the receipt.
std::optional<PlatformName> blackboard_name(NameParts parts) {
    for (std::size_t mark = 2; mark + 1 < parts.size(); ++mark) {
        const std::string time(parts[mark + 1].substr(0, parts[mark + 1].find('.')));
        const std::optional<u64> order = seconds_of(time, {"%Y-%m-%d-%H-%M-%S", "%Y-%m-%d-%H-%M", "%Y-%m-%d"});
        if (parts[mark] == "attempt" && order) {
            return PlatformName{
                Platform::blackboard, rejoined(parts.first(mark)), "", rejoined(parts.subspan(mark + 2)), time, order};
        }
    }
    return std::nullopt;
}

// "Sep 20, 2026 935 PM" or "20 September 2026 2135".
std::optional<u64> brightspace_seconds(std::string time) {
    replace_each(time, "\u202f", " ");
    std::erase_if(time, [](char letter) { return letter == ',' || letter == ':' || letter == '_'; });
    std::vector<std::string> words = words_between(time, " ");
    if (words.size() < 4 || words[3].size() < 3) return std::nullopt;
    words[3].insert(words[3].size() - 2, ":");
    return seconds_of(fmt::format("{}", fmt::join(words, " ")),
                      {"%b %d %Y %I:%M %p", "%d %b %Y %I:%M %p", "%b %d %Y %H:%M", "%d %b %Y %H:%M"});
}

// USER-NUMBER-FOLDER-NUMBER - NAME - TIME[ - FILE]
std::optional<PlatformName> brightspace_name(std::string_view name) {
    const std::vector<std::string_view> all = split(name, " - ");
    const NameParts parts = all;
    const std::vector<std::string_view> numbers = split(parts.front(), "-");
    if (numbers.size() != 2 || !is_digits(numbers[0]) || !is_digits(numbers[1])) return std::nullopt;
    for (std::size_t i = 2; i < parts.size(); ++i) {
        const auto is_year = [](const std::string& word) { return word.size() == 4 && is_digits(word); };
        if (std::ranges::none_of(words_between(parts[i], " ,-"), is_year)) continue;
        const std::string student = fmt::format("{}_{}", rejoined(parts.subspan(1, i - 1), " - "), numbers[0]);
        const std::string time = bare_name(parts[i]);
        return PlatformName{Platform::brightspace,    student, student, rejoined(parts.subspan(i + 1), " - "), time,
                            brightspace_seconds(time)};
    }
    return std::nullopt;
}

PlatformName platform_name(std::string_view name) {
    const std::vector<std::string_view> parts = split(name, "_");
    for (const std::optional<PlatformName>& found :
         {brightspace_name(name), moodle_name(parts), blackboard_name(parts), canvas_name(parts, false)})
        if (found) return *found;
    return {};
}

// How many parts of each ASSIGNMENT_USER are the assignment's: those that all share, and at least one.
std::size_t assignment_parts(const std::set<std::string>& owners) {
    const std::vector<std::string_view> first = split(*owners.begin(), "_");
    std::size_t shared = first.size() - 1;
    for (const std::string& owner : owners) {
        const std::vector<std::string_view> parts = split(owner, "_");
        const auto same = static_cast<std::size_t>(std::ranges::mismatch(first, parts).in1 - first.begin());
        shared = std::min({shared, same, parts.size() - 1});
    }
    // A title with spaces does not go on in lower case after an underscore. That is how user names start.
    const auto is_lower = [](std::string_view part) {
        return std::ranges::all_of(part, [](char letter) { return letter >= 'a' && letter <= 'z'; });
    };
    while (shared > 1 && first[0].find(' ') != std::string_view::npos && is_lower(first[shared - 1])) --shared;
    return std::max<std::size_t>(shared, 1);
}

// Both halves of ASSIGNMENT_USER may have underscores. A receipt starts "Name: NAME (USER)".
void name_blackboard_users(std::span<const Upload> uploads, std::vector<PlatformName>& names) {
    std::set<std::string> owners;
    std::map<std::string, std::string> on_receipt;
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (names[i].platform != Platform::blackboard) continue;
        owners.insert(names[i].owner);
        const std::string receipt = names[i].file.empty() ? Uploads::text_of(uploads[i]) : "";
        const std::string line = receipt.substr(0, receipt.find(")\n"));
        const std::string user = line.substr(line.rfind('(') + 1);
        if (!user.empty() && names[i].owner.ends_with('_' + user)) on_receipt[names[i].owner] = user;
    }
    if (owners.empty()) return;
    const std::size_t assignment = assignment_parts(owners);
    for (PlatformName& name : names) {
        if (name.platform != Platform::blackboard) continue;
        const std::vector<std::string_view> parts = split(name.owner, "_");
        name.student = on_receipt.contains(name.owner) ? on_receipt.at(name.owner)
                                                       : rejoined(NameParts(parts).subspan(assignment));
    }
}

// A small server's numbers are short. They are Canvas's if each user and each file has one of its own.
void take_short_canvas_numbers(std::span<const Upload> uploads, std::vector<PlatformName>& names) {
    std::vector<PlatformName> read = names;
    std::set<std::string> students;
    std::set<std::string> words;
    std::set<std::string> user_numbers;
    std::set<std::optional<u64>> file_numbers;
    for (std::size_t i = 0; i < read.size(); ++i) {
        if (read[i].platform == Platform::none)
            read[i] = canvas_name(split(uploads[i].name, "_"), true).value_or(PlatformName{});
        if (read[i].platform != Platform::canvas || read[i].file.empty()) continue;
        if (!file_numbers.insert(read[i].order).second) return;
        const std::string& student = *students.insert(read[i].student).first;
        words.insert(student.substr(0, student.rfind('_')));
        user_numbers.insert(student.substr(student.rfind('_')));
    }
    if (words.size() > 1 && user_numbers.size() == students.size()) names = std::move(read);
}

// Canvas gives each user a number of their own, which cs_344_1001_a.cu and ee_344_1002_b.cu do not have.
void drop_shared_canvas_numbers(std::vector<PlatformName>& names) {
    const auto number_of = [](const PlatformName& name) { return name.student.substr(name.student.rfind('_')); };
    std::map<std::string, std::set<std::string>> users;
    for (const PlatformName& name : names)
        if (name.platform == Platform::canvas) users[number_of(name)].insert(name.student);
    for (PlatformName& name : names)
        if (name.platform == Platform::canvas && users[number_of(name)].size() > 1) name = {};
}

// cs_344_1001_s1.cu reads as Canvas's name for a student "cs". The sign is that nobody else is in the class,
// and that this one's solutions have unrelated names.
void drop_false_canvas_names(const Exercise& exercise, std::span<const Upload> uploads,
                             std::vector<PlatformName>& names) {
    std::set<std::string> words;
    std::vector<std::size_t> solutions;
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (names[i].platform != Platform::canvas) continue;
        words.insert(names[i].student.substr(0, names[i].student.rfind('_')));
        if (uploads[i].is_work()) solutions.push_back(i);
    }
    if (words.size() != 1 || words.contains("anon")) return;
    std::set<std::string> own_names;
    for (const std::size_t i : solutions)
        if (const std::string file = without_upload_count(names[i].file); !is_ordinary_name(exercise, file))
            own_names.insert(lower_case(bare_name(file)));
    if (!std::ranges::all_of(own_names,
                             [&](const std::string& own) { return is_named_after(*own_names.begin(), own); })) {
        for (PlatformName& name : names)
            if (name.platform == Platform::canvas) name = {};
        return;
    }
    // Canvas gives a second upload of one name a count, and a number that others' uploads have moved on.
    for (std::size_t at = 1; at < solutions.size(); ++at) {
        const PlatformName& one = names[solutions[at - 1]];
        const PlatformName& other = names[solutions[at]];
        const std::string file = without_upload_count(one.file);
        const bool is_repeat = one.file == other.file || (file == without_upload_count(other.file) &&
                                                          file != one.file && !has_starters_name(exercise, file));
        const bool is_suspect = one.order.value_or(0) + 1 == other.order || solutions.size() > 3;
        if (one.student != other.student || one.question != other.question || !is_repeat || !is_suspect) continue;
        throw InputError(fmt::format(
            "nothing was marked: {} and {} may be two students' files, or Canvas's names for two attempts by {}. Give "
            "each student a folder.",
            printable(uploads[solutions[at - 1]].name), printable(uploads[solutions[at]].name),
            printable(one.student)));
    }
}

std::string_view yaml_value(std::string_view line, std::string_view key) {
    const std::size_t start = line.find_first_not_of(" -");
    if (start > 4 || !line.substr(start).starts_with(key)) return "";
    line.remove_prefix(start + key.size());
    const bool is_quoted =
        line.size() > 1 && (line.front() == '\'' || line.front() == '"') && line.back() == line.front();
    return is_quoted ? line.substr(1, line.size() - 2) : line;
}

}  // namespace

std::vector<PlatformName> read_platform_names(const Exercise& exercise, std::span<const Upload> uploads) {
    std::vector<PlatformName> names;
    names.reserve(uploads.size());
    for (const Upload& upload : uploads) names.push_back(platform_name(upload.name));
    name_blackboard_users(uploads, names);
    take_short_canvas_numbers(uploads, names);
    drop_shared_canvas_numbers(names);
    drop_false_canvas_names(exercise, uploads, names);
    return names;
}

std::map<std::string, std::string> gradescope_students(std::string_view metadata) {
    std::map<std::string, std::string> students;
    std::string folder;
    for (const std::string_view line : split_lines(metadata)) {
        if (line.starts_with("submission_") && line.ends_with(':')) folder = line.substr(0, line.size() - 1);
        std::string name(yaml_value(line, ":name: "));
        replace_each(name, "''", "'");
        if (name.empty() || folder.empty()) continue;
        std::string& group = students[folder];
        group += fmt::format("{}{}", group.empty() ? "" : " and ", name);
    }
    return students;
}

}  // namespace warpchalk::grading
