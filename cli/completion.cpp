// Shell completion. It reads the commands' own declarations, so it cannot fall behind them.
#include <algorithm>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/window.hpp"
#include "scenarios/course/catalogue.hpp"
#include "scenarios/grading/exercise/exercise_list.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "scenarios/scenario/page.hpp"
#include "scenarios/scenario/scenario.hpp"
#include "scenarios/scenario/show_options.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::cli {
namespace {

struct Offers {
    std::vector<std::string> words;
    bool files = false;
};

bool accepts(const Option& option, const std::string& value) {
    try {
        option.read(value);
        return true;
    } catch (const std::runtime_error&) {
        return false;
    }
}

std::vector<std::string> knob_offers(const std::vector<std::string>& words) {
    std::vector<std::string> offers;
    for (const std::string& word : words) {
        const std::optional<Lesson> lesson = find_lesson(word);
        if (!lesson) continue;
        for (const Knob& knob : load_scenario(lesson->folder).knobs) offers.push_back(knob.name + "=");
    }
    return offers;
}

Offers value_offers(const Option& option, const std::vector<std::string>& words) {
    if (option.value == "FILE" || option.value == "FOLDER") return {.files = true};
    if (option.value == "KNOB=VALUE") return {knob_offers(words)};
    if (option.names == "--view") return {view_names};
    if (option.names == "--theme") return {{theme_names.begin(), theme_names.end()}};
    // An option that takes one of a few names lists them in its help.
    if (option.value.size() < 2 || accepts(option, "?")) return {};
    std::vector<std::string> names = words_between(option.help, " ,;:()");
    std::erase_if(names, [&](const std::string& name) { return name.front() <= '9' || !accepts(option, name); });
    return {names};
}

Offers word_offers(const Option& option) {
    Offers offers{.files = true};
    const auto offer = [&](const char* kind, std::vector<Lesson> (*list)()) {
        if (option.names != "TARGET" && option.help.find(kind) == std::string::npos) return;
        for (const Lesson& lesson : list()) offers.words.push_back(lesson.name);
    };
    offer("lesson", lessons);
    offer("exercise", grading::exercises);
    return offers;
}

Offers offers_after(const std::vector<std::string>& words, const std::string& current) {
    Request request;
    const std::vector<Command> commands = declared_commands(request);
    if (std::ranges::count(words, "--") != 0 || (!words.empty() && words.front() == "nvcc")) return {.files = true};
    const auto named = words.empty() ? commands.end() : std::ranges::find(commands, words.front(), &Command::name);
    const Command& command = named != commands.end() ? *named : commands.front();

    Offers options{{"--help"}};
    Offers targets;
    for (const Option& option : command.options) {
        if (option.kind == Option::Kind::words) {
            targets = word_offers(option);
            continue;
        }
        for (const std::string& name : words_between(option.names, ",")) {
            if (option.kind == Option::Kind::value && !words.empty() && words.back() == name)
                return value_offers(option, words);
            options.words.push_back(name);
        }
    }
    if (words.empty()) {
        options.words.emplace_back("--version");
        targets.words.emplace_back("nvcc");
        for (const Command& other : commands) targets.words.push_back(other.name);
    }
    return current.starts_with('-') ? options : targets;
}

}  // namespace

int print_completions(const std::vector<std::string>& words) {
    if (words.empty()) return print_completions({""});
    const Offers offers = offers_after({words.begin(), words.end() - 1}, words.back());
    for (const std::string& offer : offers.words) {
        if (offer.starts_with(words.back())) print_output(offer + '\n');
    }
    return offers.files ? 0 : 1;
}

}  // namespace warpchalk::cli
