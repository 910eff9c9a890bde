#include "cli/beside.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>

#include "sim/base/error.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::cli {

Rival rival_of(const Request& request, const Target& target) {
    Rival rival{request};
    rival.request.beside.clear();
    rival.request.record.clear();
    rival.request.witness = false;
    std::vector<std::string> files;
    std::vector<std::string> knobs;
    for (const std::string& word : request.beside)
        (word.find('=') != std::string::npos && !path_exists(word) ? knobs : files).push_back(word);
    if (!files.empty()) rival.request.target = files;
    rival.request.assignments.insert(rival.request.assignments.end(), knobs.begin(), knobs.end());
    if (files.empty() && !target.scenario())
        throw InputError(
            fmt::format("--beside {} needs knobs, which only lessons and scenarios have. To compare two "
                        "programs, name the other's file.",
                        knobs.front()));

    std::vector<std::string> first = files.empty() ? std::vector<std::string>() : request.target;
    if (files.empty()) {
        const KnobValues usual = target.scenario_setup().knobs;
        knob_values(target.scenario()->knobs, knobs);  // Refuses a mistake before anything runs.
        for (const std::string& knob : knobs) {
            const std::string name(without_outer_blanks(knob.substr(0, knob.find('='))));
            first.push_back(fmt::format("{}={}", name, knob_text(usual.at(name))));
        }
    }
    files.insert(files.end(), knobs.begin(), knobs.end());
    rival.titles = {fmt::format("{}", fmt::join(first, " ")), fmt::format("{}", fmt::join(files, " "))};
    return rival;
}

SharedInput::SharedInput() : start_(lseek(STDIN_FILENO, 0, SEEK_CUR)) {}

bool SharedInput::rewind() const {
    return isatty(STDIN_FILENO) != 0 || (start_ >= 0 && lseek(STDIN_FILENO, start_, SEEK_SET) == start_);
}

}  // namespace warpchalk::cli
