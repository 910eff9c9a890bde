#include "cli/command.hpp"

#include <fmt/format.h>

#include "cli/option_values.hpp"
#include "sim/base/error.hpp"
#include "sim/base/overwrites.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/shell_words.hpp"
#include "sim/format/chalk_file.hpp"
#include "sim/model/machine.hpp"
#include "sim/reference/comparison.hpp"

namespace warpchalk::cli {
namespace {

constexpr u32 most_jobs = 1024;

OptionReader appending_to(std::vector<std::string>& list) {
    return [&list](const std::string& text) { list.push_back(text); };
}

}  // namespace

void Command::add(std::string names, std::string value, std::string help, OptionReader read) {
    options.push_back(
        {Option::Kind::value, std::move(names), std::move(value), std::move(help), group, std::move(read)});
}

void Command::add_flag(std::string names, std::string help, bool& given) {
    add(std::move(names), "", std::move(help), [&given](const std::string&) { given = true; });
    options.back().kind = Option::Kind::flag;
}

void Command::add_list(std::string names, std::string value, std::string help, std::vector<std::string>& list) {
    add(std::move(names), std::move(value), std::move(help), appending_to(list));
}

void Command::add_output(std::string names, std::string help, std::string& path) {
    const bool takes_recording = names == "--record";
    outputs_.emplace_back(names, &path);
    add(std::move(names), "FILE", std::move(help), [&path, takes_recording](const std::string& text) {
        path = output_path_value(text);
        if (!takes_recording && text != "-" && is_file(path) && is_chalk_file(path))
            throw InputError(fmt::format("{} is a recording, so no report will be written over it", path));
    });
}

void Command::refuse_lost_files() const {
    std::vector<NamedFile> outputs{{"-o", request.output}};
    for (const auto& [option, path] : outputs_) outputs.push_back({option, *path});
    std::vector<NamedFile> inputs{{"standard input,", "/dev/stdin"}};
    for (const std::string& word : request.target) {
        // `compare` adds a GPU's results to a recording, and keeps all that it held.
        const bool is_amended =
            name == "compare" && is_file(word) && is_same_file(word, request.record) && is_chalk_file(word);
        if (!is_amended) inputs.push_back({"the input", word});
    }
    for (const std::string& word : request.beside) inputs.push_back({"the input", word});
    if (!request.reference.empty()) inputs.push_back({"the reference", request.reference});
    for (const std::string& word : request.program_arguments) inputs.push_back({"the program's argument", word});
    for (const std::string& flags : request.compile.flags)
        for (const std::string& word : split_words(flags)) inputs.push_back({"the compiler's input", word});
    refuse_overwrites(outputs, inputs);
}

void Command::add_words(std::string label, std::string help, std::vector<std::string>& words) {
    add_list(std::move(label), " ", std::move(help), words);
    options.back().kind = Option::Kind::words;
}

void Command::add_target() {
    usage = "TARGET [OPTIONS] [-- ARGUMENTS]";
    add_words("TARGET",
              "A lesson, exercise, scenario, .chalk file, source files or executable. A program's arguments follow --",
              request.target);
}

void Command::add_place_options() {
    Request& r = request;
    add("--view", "NAME", "The picture to show, such as threads or memory",
        [&r](const std::string& text) { r.view = text; });
    add("--step", "N", "Go to the Nth memory access, or to start or end",
        [&r](const std::string& text) { r.step = step_value(text); });
    add("--finding", "N", "Go to the Nth finding of the report",
        [&r](const std::string& text) { r.finding = small_number_value(text, 1); });
    add("--thread", "N", "Follow this thread of --block, or else of the whole grid",
        [&r](const std::string& text) { r.thread = small_number_value(text); });
    add("--block", "N", "The block of the thread to follow",
        [&r](const std::string& text) { r.block = whole_number_value(text); });
    add("--by", "UNIT", "What a step is: access (the default), line or instruction",
        [&r](const std::string& text) { r.unit = unit_value(text); });
    add_list("--show", "KEY=VALUE", "Set an option of the view, such as zoom=block", r.shown);
    add_list("--beside", "KNOB=VALUE", "Show a second run, with this knob changed, side by side", r.beside);
    add_reference_options();
    add_flag("--present", "Large text and no clutter, for a projector", r.present);
    add("--theme", "NAME", "dark or light", [&r](const std::string& text) { r.theme = text; });
}

void Command::add_reference_options() {
    const auto word_for = [](std::string& field) {
        return [&field](const std::string& text) {
            if (text.empty()) throw InputError("expected a name, and not nothing");
            field = text;
        };
    };
    add("--reference", "WHAT",
        "Compare the result with `host`, a host array's name, a .npy or text file, or KNOB=VALUE's run",
        word_for(request.reference));
    add("--array", "NAME", "The result to compare, if several fit", word_for(request.array));
    add("--tolerance", "SHARE", "How far off a float may be, such as 1e-3", [&r = request](const std::string& text) {
        reference::tolerance_value(text);
        r.tolerance = text;
    });
}

void Command::add_jobs() {
    add("--jobs", "N", "The most processor threads to use; no result depends on it",
        [&r = request](const std::string& text) { r.jobs = small_number_value(text, 1, most_jobs); });
}

void Command::add_run_options() {
    add_output("--record", "Save the run as a .chalk recording", request.record);
    add_source_options();
    add_simulator_options();
}

void Command::add_source_options() {
    Request& r = request;
    group = "WHAT TO RUN";
    add("--set", "KNOB=VALUE", "Set a knob of a lesson or scenario", appending_to(r.assignments));
    add("--page", "N", "Use the settings of a lesson's Nth page",
        [&r](const std::string& text) { r.page = small_number_value(text, 1); });
    add("--build", "NAME", "as-written, or optimised (the default of `check` on a program)",
        [&r](const std::string& text) { r.settings.build = build_named(text); });
    add("-D", "NAME[=VALUE]", "Define a macro", appending_to(r.compile.defines));
    add("-I", "FOLDER", "Look for headers here", appending_to(r.compile.include_folders));
    add("--nvcc", "FLAGS", "Other compiler flags, as in --nvcc=\"-O2 -rdc=true\"", appending_to(r.compile.flags));
}

void Command::add_simulator_options() {
    Request& r = request;
    group = "THE SIMULATOR";
    add("--machine", "NAME", "h100, chalkboard (warps of 4) or wave64",
        [&r](const std::string& text) { r.settings.machine = machine_named(text).name; });
    add("--schedule", "NAME", "in-order, round-robin, shuffled, thread-by-thread or reversed",
        [&r](const std::string& text) { r.settings.schedule = schedule_named(text); });
    add("--seed", "N", "Of the shuffled schedule",
        [&r](const std::string& text) { r.settings.seed = whole_number_value(text); });
    add("--checks", "NAME", "all, or bounds to leave out races, uninitialised reads and arithmetic",
        [&r](const std::string& text) { r.settings.checks = checks_named(text); });
    add_jobs();
    add("--timeout", "SECONDS", "Give up on a launch after this long (default 120); 0 for never",
        [&r](const std::string& text) { r.timeout_seconds = seconds_value(text); });
    add("--clock", "NAME",
        "What a program's timers show: h100, an estimate (the default); or real, this computer's time",
        [&r](const std::string& text) {
            if (text != "h100" && text != "real")
                throw InputError(fmt::format("there is no clock '{}'; the clocks are h100 and real", text));
            r.real_clock = text == "real";
        });
    add_flag("--no-device", "Show a program a machine with no GPU", r.no_device);
}

}  // namespace warpchalk::cli
