#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "scenarios/scenario/knobs/typed_numbers.hpp"
#include "scenarios/scenario/load/sections.hpp"
#include "scenarios/scenario/measure.hpp"
#include "scenarios/scenario/show_options.hpp"
#include "sim/base/error.hpp"
#include "sim/model/machine.hpp"

namespace warpchalk {
namespace {

std::string without_margins(std::string_view text, std::string_view at_start) {
    text.remove_prefix(std::min(text.find_first_not_of(at_start), text.size()));
    return std::string(text.substr(0, text.find_last_not_of(" \t\n") + 1));
}

// It is read when it is shown.
std::string as_markdown(std::string_view text) {
    return without_margins(text, "\n");
}

void read_settings(const TomlNode& table, Settings& settings) {
    for (const TomlNode& item : table.items) {
        if (item.key == "seed") settings.seed = item.as_count();
        if (item.key != "machine" && item.key != "build" && item.key != "schedule") continue;
        const std::string& name = item.as_text();
        item.blamed_for([&] {
            if (item.key == "machine") settings.machine = machine_named(name).name;
            if (item.key == "build") settings.build = build_named(name);
            if (item.key == "schedule") settings.schedule = schedule_named(name);
        });
    }
}

void read_step(const TomlNode& node, const Scenario& scenario, Setup& setup) {
    if (node.kind == TomlNode::Kind::integer) {
        setup.step = std::max(node.integer, Setup::measured_step + 1);
    } else if (node.text == "start" || node.text == "end") {
        setup.step = node.text == "end" ? -1 : 0;
    } else if (node.text.ends_with(')')) {
        // Any field would do: it is the step at which the measure is taken that counts.
        TomlNode measure = node;
        measure.text += ".threads";
        setup.step = Setup::measured_step;
        setup.step_measure = read_expression(measure, with_measures(host_vocabulary(scenario)));
    } else {
        node.expected(R"x(a whole number, "start", "end" or an access such as "load(x, block=1)")x");
    }
}

std::string view_option_text(const TomlNode& node) {
    if (node.kind == TomlNode::Kind::integer) return fmt::format("{}", node.integer);
    if (node.kind == TomlNode::Kind::truth) return node.as_truth() ? "true" : "false";
    return node.as_text();
}

std::vector<FindingKind> read_finding_kinds(const TomlNode& node) {
    std::vector<FindingKind> kinds;
    for (const TomlNode& item : node.as_list()) {
        const std::optional<FindingKind> kind = finding_kind_named(item.as_text());
        if (!kind) item.expected(R"(kinds of finding, such as "out-of-bounds" and "race")");
        kinds.push_back(*kind);
    }
    return kinds;
}

std::shared_ptr<const Setup> read_beside(const TomlNode& node, const Scenario& scenario, Setup setup) {
    if (node.kind == TomlNode::Kind::truth && !node.as_truth()) return nullptr;
    node.allow_keys({"set", "machine", "build", "schedule", "seed", "step", "findings"});
    setup.beside = nullptr;
    return std::make_shared<const Setup>(read_setup(node, scenario, std::move(setup)));
}

ThreadId read_followed(const TomlNode& table) {
    table.allow_keys({"block", "thread"});
    const TomlNode* block = table.find("block");
    const TomlNode& thread = table.require("thread");
    if (thread.as_count() >= Limits{}.threads_per_block) thread.expected("a thread's index within its block");
    return {block != nullptr ? block->as_count() : 0, static_cast<u32>(thread.integer)};
}

void read_choice_prediction(const TomlNode& table, Prediction& prediction) {
    prediction.kind = Prediction::Kind::choice;
    const TomlNode& choices = table.require("choices");
    for (const TomlNode& choice : choices.as_list()) prediction.choices.push_back(choice.as_text());
    if (prediction.choices.size() < 2) choices.expected("a list of two or more");
    prediction.right_choice = table.require("answer").as_one_of(prediction.choices);
}

void read_measured_prediction(const TomlNode& node, const Scenario& scenario, Prediction& prediction) {
    prediction.kind = node.key == "array" ? Prediction::Kind::array : Prediction::Kind::number;
    prediction.measure = read_expression(node, with_measures(host_vocabulary(scenario)));
    if (!depends_on_run(*prediction.measure.root, scenario))
        prediction.measure.fail("the answer must come from the run, as \"load(x).sectors\" or \"y[3]\" does");
}

void read_misconceptions(const TomlNode& table, Prediction& prediction) {
    for (const TomlNode& item : table.as_table()) {
        const bool is_choice = prediction.kind == Prediction::Kind::choice;
        if (is_choice ? std::ranges::count(prediction.choices, item.key) == 0 : !read_numbers(item.key))
            item.fail(
                fmt::format("'{}' must be {}", item.key, is_choice ? "one of the choices" : "a guess in numbers"));
        prediction.misconceptions.push_back({item.key, as_markdown(item.as_text())});
    }
}

Prediction read_prediction(const TomlNode& table, const Scenario& scenario, const Setup& page) {
    Prediction prediction{.question = as_markdown(table.require("question").as_text()),
                          .explanation = as_markdown(table.text_or("explain")),
                          .setup = page};
    prediction.setup.step = -1;
    prediction.setup = read_setup(table, scenario, prediction.setup);
    const auto is_answer = [](const TomlNode& item) {
        return item.key == "number" || item.key == "array" || item.key == "choices";
    };
    if (std::ranges::count_if(table.items, is_answer) != 1)
        table.fail("a prediction needs exactly one of 'number', 'array' and 'choices'");
    const TomlNode& answer = *std::ranges::find_if(table.items, is_answer);
    if (answer.key == "choices") {
        read_choice_prediction(table, prediction);
    } else if (const TomlNode* typed = table.find("answer")) {
        typed->fail("only a choice has an 'answer': numbers and arrays are measured");
    } else {
        read_measured_prediction(answer, scenario, prediction);
    }
    if (const TomlNode* tolerance = table.find("tolerance")) {
        prediction.tolerance = tolerance->as_number();
        if (!(prediction.tolerance >= 0)) tolerance->expected("0 or more");
    }
    prediction.names_step = table.find("step") != nullptr;
    if (const TomlNode* wrong = table.find("wrong")) read_misconceptions(*wrong, prediction);
    return prediction;
}

void read_page_extras(const TomlNode& table, const Scenario& scenario, Page& page) {
    for (const TomlNode& code : table.tables("code")) {
        code.allow_keys({"label", "text"});
        page.excerpts.push_back({code.text_or("label"), without_margins(code.require("text").as_text(), "\n")});
    }
    if (const TomlNode* knobs = table.find("knobs")) {
        page.knobs.emplace();
        for (const TomlNode& item : knobs->as_list()) {
            const std::string& name = item.as_text();
            item.blamed_for([&] { page.knobs->push_back(knob_named(scenario.knobs, name).name); });
        }
    }
}

}  // namespace

std::string as_paragraphs(std::string_view text) {
    std::string joined;
    bool after_blank = false;
    while (!text.empty()) {
        const std::size_t end = std::min(text.find('\n'), text.size() - 1) + 1;
        const std::string line = without_margins(text.substr(0, end), " \t");
        text.remove_prefix(end);
        if (!line.empty() && !joined.empty()) joined += after_blank ? '\n' : ' ';
        joined += line;
        after_blank = line.empty();
    }
    return joined;
}

Setup read_setup(const TomlNode& table, const Scenario& scenario, Setup setup) {
    if (const TomlNode* set = table.find("set")) {
        for (const TomlNode& item : set->as_table()) {
            const Knob* knob = nullptr;
            item.blamed_for([&] { knob = &knob_named(scenario.knobs, item.key); });
            setup.knobs[item.key] = read_knob_setting(item, *knob);
        }
    }
    read_settings(table, setup.settings);
    if (const TomlNode* view = table.find("view")) setup.view = view_names[view->as_one_of(view_names)];
    if (const TomlNode* unit = table.find("unit")) setup.unit = static_cast<Unit>(unit->as_one_of(unit_names));
    if (const TomlNode* step = table.find("step")) read_step(*step, scenario, setup);
    if (const TomlNode* follow = table.find("follow")) setup.thread = read_followed(*follow);
    if (const TomlNode* show = table.find("show")) {
        for (const TomlNode& item : show->as_table()) {
            setup.show[item.key] = view_option_text(item);
            item.blamed_for([&] { check_show(setup.show); });
        }
    }
    if (const TomlNode* findings = table.find("findings")) setup.findings = read_finding_kinds(*findings);
    if (const TomlNode* beside = table.find("beside")) setup.beside = read_beside(*beside, scenario, setup);
    return setup;
}

Page read_page(const TomlNode& table, const Scenario& scenario) {
    table.allow_keys({"title", "text", "code", "knobs", "predict", "set", "machine", "build", "schedule", "seed",
                      "view", "unit", "step", "follow", "show", "findings", "beside"});
    Page page{.title = table.require("title").as_text(),
              .text = as_markdown(table.require("text").as_text()),
              .setup = read_setup(table, scenario, default_page_setup(scenario))};
    read_page_extras(table, scenario, page);
    if (const TomlNode* predict = table.find("predict")) {
        predict->allow_keys({"question", "number", "array",   "tolerance", "choices",  "answer", "explain",
                             "wrong",    "set",    "machine", "build",     "schedule", "seed",   "view",
                             "unit",     "step",   "follow",  "show",      "findings", "beside"});
        page.prediction = read_prediction(*predict, scenario, page.setup);
    }
    return page;
}

Page read_check(const TomlNode& table, const Scenario& scenario) {
    table.allow_keys({"question", "number", "array",  "tolerance", "choices",  "answer",   "explain", "wrong",
                      "code",     "knobs",  "set",    "machine",   "build",    "schedule", "seed",    "view",
                      "unit",     "step",   "follow", "show",      "findings", "beside"});
    Page page{.title = "Check yourself", .setup = default_page_setup(scenario), .is_check = true};
    read_page_extras(table, scenario, page);
    page.prediction = read_prediction(table, scenario, page.setup);
    page.setup.step = 0;
    return page;
}

}  // namespace warpchalk
