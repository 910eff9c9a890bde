#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "scenarios/site/pack/pack_site.hpp"
#include "sim/base/error.hpp"
#include "sim/model/exit_status.hpp"

namespace warpchalk::cli {
namespace {

int run_site_command(const std::vector<std::string>& words) {
    if (words.empty()) throw InputError("name the folder to write, as in `warpchalk site public`");
    const std::string& folder = words.front();
    site::require_site_folder(folder);
    const auto announce = [](const std::string& name) { print_message(fmt::format("Adding {}\n", name)); };
    site::write_site(folder, site::Site({words.begin() + 1, words.end()}).finish(announce));
    print_output(fmt::format("The site is in {}. Put that folder on any web host.\n", folder));
    return exit_clean;
}

}  // namespace

void declare_site(Command& command) {
    command.summary = "Write a web site that runs the window in a browser";
    command.usage = "FOLDER [TARGETS...]";
    command.examples =
        "  warpchalk site public\n"
        "  warpchalk site public coalescing transpose my-lesson/ week1.lecture demo.cu";
    auto& words = command.own<std::vector<std::string>>();
    command.add_words("FOLDER", "Where to write it; then lessons, exercises, lectures, programs and recordings", words);
    command.run = [&words](const Request&) { return run_site_command(words); };
}

}  // namespace warpchalk::cli
