// Prints what the engine computes, a line of JSON for each case, so that two builds of it can be compared.
//   engine_probe forms                       every instruction form's results, beside an H100's
//   engine_probe pages LESSON RECORDING...   each page's report and captions, given a recording of each
//   engine_probe run RECORDING...            each one's report, and the seconds that it took
//   engine_probe text FILE...                each one decoded, and read as a number
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <chrono>

#include "gui/model/session/navigation.hpp"
#include "gui/model/views/gpu_model.hpp"
#include "gui/views/view.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "sim/base/files.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"
#include "sim/device/simulation.hpp"
#include "sim/format/chalk_file.hpp"
#include "sim/report/json_report.hpp"
#include "tests/sim/isa/forms.hpp"

namespace warpchalk {
namespace {

std::string report_on_one_line(const Report& report) {
    std::string json = json_report(report);
    std::erase(json, '\n');
    return json;
}

void print_forms(std::string_view table, const std::vector<testing::Form>& forms) {
    for (const testing::Form& form : forms) {
        std::vector<u64> hardware;
        hardware.reserve(form.cases.size());
        for (const std::vector<u64>& numbers : form.cases) hardware.push_back(numbers.back());
        fmt::println(R"({{"table":"{}","ptx":{},"exact":{},"hardware":"{:x}","results":"{:x}","in_place":"{:x}"}})",
                     table, json_string(form.ptx), !form.is_approximate(), fmt::join(hardware, " "),
                     fmt::join(evaluate(form), " "),
                     fmt::join(evaluate(form, {.machine = "wave64", .in_place = true}), " "));
    }
}

// That of the page as it opens, then of every view for a few steps, then of every finding.
std::vector<std::string> captions_of(gui::Session session) {
    constexpr u32 steps = 3;
    std::vector<std::string> captions{json_string(gui::view_of(session).prepare(session).caption)};
    for (u32 step = 0; step < steps; ++step) {
        gui::step_forward(session);
        for (const gui::View& view : gui::views()) captions.push_back(json_string(view.prepare(session).caption));
    }
    for (std::size_t finding = 0; finding < session.run->report().findings.size(); ++finding) {
        gui::GoToFinding{finding}(session);
        if (const auto stage = gui::prepare_finding_stage(session)) captions.push_back(json_string(stage->caption));
    }
    return captions;
}

void print_pages(const std::string& lesson, std::span<const std::string> recordings) {
    const gui::Target target{.scenario = std::make_shared<const Scenario>(load_scenario(lesson))};
    for (u32 page = 0; page < recordings.size(); ++page) {
        auto recording = std::make_shared<const Recording>(load_chalk(recordings[page]).recording);
        const gui::Platform platform{.library = {.is_exercise = [](const std::string&) { return false; }},
                                     .toolchain = {.record = [&](auto&&...) { return recording; }},
                                     .gpu = {.recorded = [](const gui::Session&) { return gui::GpuModel{}; }}};
        const gui::Session session = gui::open_session(target, {.page = page + 1}, platform);
        fmt::println(R"({{"report":{},"captions":[{}]}})", report_on_one_line(session.run->report()),
                     fmt::join(captions_of(session), ","));
    }
}

void print_run(const std::string& path) {
    const Recording recording = load_chalk(path).recording;
    const auto start = std::chrono::steady_clock::now();
    const Report report = simulate(recording);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    fmt::println(R"({{"report":{},"seconds":{}}})", report_on_one_line(report), taken.count());
}

void print_text(const std::string& path) {
    const std::string bytes = read_file(path, max_text_file_bytes);
    const std::string text = decode_text(bytes);
    const std::optional<f64> number = number_in<f64>(text);
    fmt::println(R"({{"text":{},"saved_as_read":{},"number":"{}"}})", json_string(text),
                 encode_text(text, bytes) == bytes, number ? fmt::format("{:a}", *number) : "");
}

void probe(std::string_view command, std::span<const std::string> paths) {
    if (command == "forms") {
        print_forms("basic", testing::basic_forms());
        print_forms("further", testing::further_forms());
    } else if (command == "pages" && !paths.empty()) {
        print_pages(paths.front(), paths.subspan(1));
    } else if (command == "run") {
        for (const std::string& path : paths) print_run(path);
    } else if (command == "text") {
        for (const std::string& path : paths) print_text(path);
    } else {
        throw InputError("the commands are forms, pages, run and text");
    }
}

}  // namespace
}  // namespace warpchalk

int main(int argc, char** argv) try {
    warpchalk::probe(argc > 1 ? argv[1] : "", std::vector<std::string>(argv + std::min(argc, 2), argv + argc));
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
