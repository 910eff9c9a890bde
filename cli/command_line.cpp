// The commands and their options. This is the one file that includes CLI11.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/option_values.hpp"
#include "cli/target.hpp"
#include "cuda/compile/nvrtc.hpp"
#include "sim/base/error.hpp"
#include "sim/base/nearest.hpp"
#include "sim/machine/machine.hpp"

namespace warpchalk::cli {
namespace {

constexpr u32 most_jobs = 1024;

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
Exit status: 0 clean, 1 an error was found, 2 could not start, 3 not supported.)";

// Declares one command. Values arrive as text, so that every option is read by the same strict rules.
class CommandOptions {
public:
    using Reader = std::function<void(const std::string&)>;

    CommandOptions(CLI::App& app, Request& request, int (*run)(const Request&), const char* name, const char* summary,
                   const char* examples)
        : command_(*app.add_subcommand(name, summary)), request_(request) {
        command_.group("COMMANDS")->footer(fmt::format("Examples:\n{}", examples));
        command_.usage(fmt::format("Usage: warpchalk {} [OPTIONS]", name));
        command_.callback([&request, run] { request.command = run; });
    }

    CLI::Option* add(const char* names, const char* value, const char* help, Reader read) {
        const auto read_each = [names, read = std::move(read)](const CLI::results_t& texts) {
            try {
                std::ranges::for_each(texts, read);
            } catch (const InputError& error) {
                throw InputError(fmt::format("{}: {}", names, error.what()));
            }
            return true;
        };
        return command_.add_option(names, read_each, help)->option_text(value)->take_all()->group(group_);
    }

    void add_target() {
        command_.usage(fmt::format("Usage: warpchalk {} TARGET [OPTIONS] [-- ARGUMENTS]", command_.get_name()));
        const char* help =
            "A lesson, scenario, .chalk file, source files or executable. A program's arguments follow --";
        add("TARGET", " ", help, appending_to(request_.target))->expected(0, -1)->allow_extra_args();
    }

    void add_output(const char* names, const char* help, std::string& path) {
        add(names, "FILE", help, [&path](const std::string& text) { path = output_path_value(text); });
    }

    void add_place_options() {
        Request& r = request_;
        add("--view", "NAME", "The picture to show, such as threads or memory",
            [&r](const std::string& text) { r.view = text; });
        add("--step", "N", "Go to the Nth memory access; 0 is the start",
            [&r](const std::string& text) { r.step = whole_number_value(text); });
        add("--thread", "N", "Follow this thread of --block, or else of the whole grid",
            [&r](const std::string& text) { r.thread = small_number_value(text); });
        add("--block", "N", "The block of the thread to follow",
            [&r](const std::string& text) { r.block = whole_number_value(text); });
    }

    void add_race_options() {
        Request& r = request_;
        command_
            .add_flag_callback(
                "--witness", [&r] { r.witness = true; },
                "For each race, look for two schedules that give different results")
            ->group(group_);
        add("--watch", "ELEMENT", "Print an element, such as 'out[3]', after each launch that changes it",
            appending_to(r.watched));
    }

    void add_trace_options() {
        TraceSelection& trace = request_.trace;
        const auto choosing = [](std::vector<IndexChoice>& choices) {
            return [&choices](const std::string& text) { choices.push_back(index_value(text)); };
        };
        add("--thread", "WHICH", "5, 16-23 or 2,1: of each --block, or else of the whole grid",
            choosing(trace.threads));
        add("--warp", "WHICH", "Warps, counted within each block", choosing(trace.warps));
        add("--block", "WHICH", "Blocks", choosing(trace.blocks));
        add("--launch", "WHICH", "Launches, counted from 0", choosing(trace.launches));
        add("--by", "UNIT", "What a step is: access, line (the default) or instruction",
            [&trace](const std::string& text) { trace.unit = unit_value(text); });
        add("--from", "STEP", "Start at this step",
            [&trace](const std::string& text) { trace.first_step = whole_number_value(text); });
        add("--limit", "N", "Print at most N steps (default 100); 0 for all",
            [&trace](const std::string& text) { trace.most_steps = whole_number_value(text); });
    }

    void add_compare_options() {
        Request& r = request_;
        add("--device", "N", "Which GPU to use (default 0)",
            [&r](const std::string& text) { r.device = small_number_value(text); });
        command_.add_flag_callback(
                    "--sweep", [&r] { r.sweep = true; }, "Time a scenario's sweeps on the GPU now")
            ->group(group_);
        command_
            .add_flag_callback(
                "--store", [&r] { r.store = true; }, "Save the GPU's results beside a scenario, or beside every lesson")
            ->group(group_);
    }

    // These come last in the help, since every command that runs a target has them.
    void add_run_options() {
        add_output("--record", "Save the run as a .chalk recording", request_.record);
        add_source_options();
        add_simulator_options();
    }

private:
    static Reader appending_to(std::vector<std::string>& list) {
        return [&list](const std::string& text) { list.push_back(text); };
    }

    void add_source_options() {
        Request& r = request_;
        group_ = "WHAT TO RUN";
        add("--set", "KNOB=VALUE", "Set a knob of a lesson or scenario", appending_to(r.assignments));
        add("--page", "N", "Use the settings of a lesson's Nth page",
            [&r](const std::string& text) { r.page = small_number_value(text, 1); });
        add("--build", "NAME", "as-written, or optimised (the default of `check` on a program)",
            [&r](const std::string& text) { r.settings.build = build_named(text); });
        add("-D", "NAME[=VALUE]", "Define a macro", appending_to(r.compile.defines));
        add("-I", "FOLDER", "Look for headers here", appending_to(r.compile.include_folders));
        add("--nvcc", "FLAGS", "Other compiler flags, as in --nvcc=\"-O2 -rdc=true\"", appending_to(r.compile.flags));
    }

    void add_simulator_options() {
        Request& r = request_;
        group_ = "THE SIMULATOR";
        add("--machine", "NAME", "h100, chalkboard (warps of 4) or wave64",
            [&r](const std::string& text) { r.settings.machine = machine_named(text).name; });
        add("--schedule", "NAME", "in-order, round-robin, shuffled, thread-by-thread or reversed",
            [&r](const std::string& text) { r.settings.schedule = schedule_named(text); });
        add("--seed", "N", "Of the shuffled schedule",
            [&r](const std::string& text) { r.settings.seed = whole_number_value(text); });
        add("--checks", "NAME", "all, or bounds to leave out races and uninitialised reads",
            [&r](const std::string& text) { r.settings.checks = checks_named(text); });
        add("--jobs", "N", "The most processor threads to use; no result depends on it",
            [&r](const std::string& text) { r.jobs = small_number_value(text, 1, most_jobs); });
        add("--timeout", "SECONDS", "Give up on a launch after this long (default 120); 0 for never",
            [&r](const std::string& text) { r.timeout_seconds = seconds_value(text); });
        command_.add_flag_callback(
                    "--no-device", [&r] { r.no_device = true; }, "Show a program a machine with no GPU")
            ->group(group_);
    }

    CLI::App& command_;
    Request& request_;
    std::string group_ = "OPTIONS";
};

void declare_view(CLI::App& app, Request& request) {
    CommandOptions view(app, request, run_view_command, "view", "Open the window (the default command)",
                        "  warpchalk view bank-conflicts --page 2\n"
                        "  warpchalk view homework.cu -- 1000");
    view.add_target();
    view.add_place_options();
    view.add_run_options();
}

void declare_check(CLI::App& app, Request& request) {
    CommandOptions check(app, request, run_check_command, "check", "Run it; report bugs and wasted memory traffic",
                         "  warpchalk check homework.cu -- 1000 < input.txt\n"
                         "  warpchalk check threads --set bounds_check=false\n"
                         "  warpchalk check main.cu kernels.cu --json report.json --record run.chalk");
    check.add_target();
    check.add_output("--json", "Also write the report as JSON; - is standard output", request.json);
    check.add_race_options();
    check.add_run_options();
}

void declare_trace(CLI::App& app, Request& request) {
    CommandOptions trace(app, request, run_trace_command, "trace", "Print the steps of chosen threads or warps",
                         "  warpchalk trace threads --thread 17\n"
                         "  warpchalk trace coalescing --block 1 --warp 0 --by access");
    trace.add_target();
    trace.add_trace_options();
    trace.add_output("--json", "Also write the report of `check` as JSON", request.json);
    trace.add_run_options();
}

void declare_compare(CLI::App& app, Request& request) {
    CommandOptions compare(app, request, run_compare_command, "compare", "Set the simulator beside a real GPU",
                           "  warpchalk compare coalescing --set stride=4\n"
                           "  warpchalk compare homework.cu --record run.chalk    on a computer with a GPU\n"
                           "  warpchalk compare run.chalk                         anywhere");
    compare.add_target();
    compare.add_compare_options();
    compare.add_output("--json", "Also write the comparison as JSON; - is standard output", request.json);
    compare.add_run_options();
}

void declare_export(CLI::App& app, Request& request) {
    CommandOptions picture(app, request, run_export_command, "export", "Save a picture of the window; needs no display",
                           "  warpchalk export coalescing --view memory --step 1 -o sectors.png");
    picture.add_target();
    picture.add_output("-o,--output", "The .png file to write", request.output);
    picture.add("--size", "WxH", "In pixels (default 1600x900)",
                [&request](const std::string& text) { request.picture_size = picture_size_value(text); });
    picture.add_place_options();
    picture.add_run_options();
}

void declare_commands(CLI::App& app, Request& request) {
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
    declare_view(app, request);
    declare_check(app, request);
    declare_trace(app, request);
    declare_compare(app, request);
    declare_export(app, request);
    CommandOptions(app, request, run_list_command, "list", "List the lessons", "  warpchalk list --json lessons.json")
        .add_output("--json", "Also write the list as JSON; - is standard output", request.json);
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

std::optional<Request> parse_command_line(std::vector<std::string> arguments) {
    Request request;
    if (const auto divider = std::ranges::find(arguments, "--"); divider != arguments.end()) {
        request.program_arguments.assign(divider + 1, arguments.end());
        arguments.erase(divider, arguments.end());
    }
    std::erase(arguments, "--nvcc=");  // As from an empty variable; CLI11 would take the next word for its value.
    CLI::App app("Runs real CUDA on a simulated GPU, and shows every thread at work.", "warpchalk");
    declare_commands(app, request);
    name_the_command(app, arguments);
    std::ranges::reverse(arguments);  // As CLI11 wants them.
    try {
        app.parse(arguments);
    } catch (const CLI::CallForVersion& version) {
        print_output(fmt::format("{}\n", version.what()));
        return std::nullopt;
    } catch (const CLI::CallForHelp&) {
        print_output(app.help());
        return std::nullopt;
    } catch (const CLI::ParseError& error) {
        throw InputError(fmt::format("{}. See `warpchalk --help`.", error.what()));
    }
    refuse_leftovers(app);
    return request;
}

}  // namespace warpchalk::cli
