// Parses the command line by what the commands declare. This is the one file that includes CLI11.
#include "cli/command_line.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/target.hpp"
#include "cuda/toolchain/nvrtc/nvrtc.hpp"
#include "sim/base/error.hpp"
#include "sim/base/nearest.hpp"
#include "sim/model/exit_status.hpp"

namespace warpchalk::cli {
namespace {

constexpr const char* general_help =
    R"(A TARGET is a lesson's name, a scenario's folder or .toml, a .chalk recording,
the source files of a program, or an executable.

Examples:
  warpchalk                                   open the first lesson
  warpchalk coalescing --set stride=4         open another, with a knob set
  warpchalk check homework.cu                 run a program and find its bugs
  warpchalk trace threads --thread 17         follow one thread, as text
  warpchalk export coalescing -o lesson.png   save a picture of the window
  make NVCC="warpchalk nvcc"                  build a project for the simulator

`warpchalk COMMAND --help` lists a command's options.
Exit status: 0 clean, 1 an error was found, 2 could not start, 3 not all was checked.)";

void describe_option(CLI::App& parser, const Option& option) {
    if (option.kind == Option::Kind::flag) {
        parser.add_flag_callback(option.names, [&option] { option.read(""); }, option.help)->group(option.group);
        return;
    }
    const auto read_each = [&option](const CLI::results_t& texts) {
        try {
            std::ranges::for_each(texts, option.read);
        } catch (const InputError& error) {
            throw InputError(fmt::format("{}: {}", option.names, error.what()));
        }
        return true;
    };
    CLI::Option* added = parser.add_option(option.names, read_each, option.help);
    added->option_text(option.value)->take_all()->group(option.group);
    if (option.kind == Option::Kind::words) added->expected(0, -1)->allow_extra_args();
}

void describe_command(CLI::App& app, const Command& command) {
    CLI::App& parser = *app.add_subcommand(command.name, command.summary);
    parser.group("COMMANDS")->usage(fmt::format("Usage: warpchalk {} {}", command.name, command.usage));
    parser.footer(command.examples.empty() ? "" : "Examples:\n" + command.examples);
    for (const Option& option : command.options) describe_option(parser, option);
}

void describe_program(CLI::App& app, const std::vector<Command>& commands) {
    app.usage("Usage: warpchalk [COMMAND] [TARGET] [OPTIONS] [-- ARGUMENTS]");
    app.set_version_flag(
        "--version", [] { return fmt::format("warpchalk {} (CUDA {})", WARPCHALK_VERSION, nvrtc_version()); },
        "Print the version, and that of the CUDA Toolkit");
    app.allow_extras()->require_subcommand(0, 1);
    const auto formatter = app.get_formatter();
    formatter->column_width(26);
    formatter->right_column_width(74);
    formatter->long_option_alignment_ratio(0.25F);
    formatter->enable_footer_formatting(false);
    for (const Command& command : commands) describe_command(app, command);
    // `main` takes this one, whose arguments are not ours to parse.
    app.add_subcommand("nvcc", "Stand in for nvcc, so that the result runs on the simulator")->group("COMMANDS");
    app.footer(general_help);
}

// Puts `view` in front where no command is named.
void name_the_command(CLI::App& app, std::vector<std::string>& arguments) {
    std::vector<std::string> commands;
    for (const CLI::App* command : app.get_subcommands(nullptr)) commands.push_back(command->get_name());
    const auto is_command = [&](const std::string& word) { return std::ranges::count(commands, word) > 0; };
    if (!arguments.empty()) {
        const std::string& first = arguments.front();
        if (is_command(first) || first == "-h" || first == "--help" || first == "--version") return;
        if (first == "help") {
            arguments.erase(arguments.begin());
            arguments.emplace_back("--help");
            return;
        }
        if (!first.starts_with('-')) {
            require_known_word(first, "command or lesson", commands);
        } else if (const auto late = std::ranges::find_if(arguments, is_command); late != arguments.end()) {
            throw InputError(fmt::format("the command comes before its options: warpchalk {} {} ...", *late, first));
        }
    }
    arguments.insert(arguments.begin(), "view");
}

void refuse_leftovers(const CLI::App& app) {
    const std::vector<std::string> leftovers = app.remaining(true);
    if (leftovers.empty()) return;
    const CLI::App& command = *app.get_subcommands().at(0);
    const std::string word = leftovers.front().substr(0, leftovers.front().find('='));
    std::vector<std::string> names;
    for (const CLI::Option* option : command.get_options()) {
        if (option->nonpositional()) names.push_back(option->get_name());
    }
    const std::optional<std::string> nearest = nearest_name(word, names);
    throw InputError(fmt::format("`{0}` does not take '{1}'. {2}", command.get_name(), word,
                                 nearest ? fmt::format("Did you mean '{}'?", *nearest)
                                         : fmt::format("See `warpchalk {} --help`.", command.get_name())));
}

}  // namespace

int run_command_line(std::vector<std::string> arguments) {
    Request request;
    if (const auto divider = std::ranges::find(arguments, "--"); divider != arguments.end()) {
        request.program_arguments.assign(divider + 1, arguments.end());
        arguments.erase(divider, arguments.end());
    }
    std::erase(arguments, "--nvcc=");  // As from an empty variable; CLI11 would take the next word for its value.
    CLI::App app("Runs real CUDA on a simulated GPU, and shows every thread at work.", "warpchalk");
    const std::vector<Command> commands = declared_commands(request);
    describe_program(app, commands);
    name_the_command(app, arguments);
    std::ranges::reverse(arguments);  // As CLI11 wants them.
    try {
        app.parse(arguments);
    } catch (const CLI::CallForVersion& version) {
        print_output(fmt::format("{}\n", version.what()));
        return exit_clean;
    } catch (const CLI::CallForHelp&) {
        print_output(app.help());
        return exit_clean;
    } catch (const CLI::ParseError& error) {
        throw InputError(fmt::format("{}. See `warpchalk --help`.", error.what()));
    }
    refuse_leftovers(app);
    const Command& command = *std::ranges::find(commands, app.get_subcommands().at(0)->get_name(), &Command::name);
    command.refuse_lost_files();
    return command.run(request);
}

}  // namespace warpchalk::cli
