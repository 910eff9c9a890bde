// Runs a command in the sandbox. It is a program of its own, since a process with threads cannot safely go on after
// a fork. `Process` starts it, as:
//
//   sandbox VERDICT KEPT... -- SANDBOX... -- NAME=VALUE... -- PROGRAM ARGV0 ARGUMENTS...
//
// VERDICT and KEPT are descriptors. The job gets the kept ones, and only the variables that are given here.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <span>

#include "cuda/sandbox/isolation.hpp"
#include "cuda/sandbox/warden.hpp"
#include "sim/base/paths.hpp"

namespace warpchalk {
namespace {

using Words = std::vector<std::string>;

constexpr int could_not_start = 127;

Words take_section(Words& words) {
    const auto end = std::ranges::find(words, "--");
    Words section(words.begin(), end);
    words.erase(words.begin(), end + (end != words.end() ? 1 : 0));
    return section;
}

std::vector<char*> pointers_to(Words& words) {
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
    return pointers;
}

void become(const std::string& program, Words arguments, Words environment) {
    execve(program.c_str(), pointers_to(arguments).data(), pointers_to(environment).data());
    fmt::print(stderr, "Cannot run {}: {}.\n", program, std::strerror(errno));
}

void launch(Words words) {
    std::vector<int> descriptors;
    for (const std::string& number : take_section(words)) descriptors.push_back(std::stoi(number));
    const Sandbox sandbox = decode_sandbox(take_section(words));
    const Words environment = take_section(words);
    const std::string program = words.at(0);
    const Words arguments(words.begin() + 1, words.end());
    close_all_but(descriptors);
    leave_warden_behind(sandbox, descriptors.at(0));
    if (confine_this_process(sandbox)) return become(program, arguments, environment);

    Words wrapped = bubblewrap_options(sandbox);
    wrapped.insert(wrapped.begin(), "bwrap");
    for (const std::string& variable : environment) {
        const std::size_t equals = variable.find('=');
        wrapped.insert(wrapped.end(), {"--setenv", variable.substr(0, equals), variable.substr(equals + 1)});
    }
    wrapped.insert(wrapped.end(), {"--argv0", arguments.at(0), "--", program});
    wrapped.insert(wrapped.end(), arguments.begin() + 1, arguments.end());
    // This program is in lib/warpchalk.
    const std::string installed = install_prefix() + "/../bin/bwrap";
    become(path_exists(installed) ? installed : WARPCHALK_BUBBLEWRAP, wrapped, {});
}

}  // namespace
}  // namespace warpchalk

int main(int count, char** arguments) {
    try {
        warpchalk::launch({arguments + 1, arguments + count});
    } catch (const std::exception& error) {
        std::fputs(error.what(), stderr);
    }
    return warpchalk::could_not_start;
}
