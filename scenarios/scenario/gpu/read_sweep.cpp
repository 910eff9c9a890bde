#include <fmt/format.h>

#include "scenarios/scenario/gpu/sweep.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "scenarios/scenario/load/sections.hpp"
#include "sim/base/error.hpp"

namespace warpchalk {
namespace {

constexpr std::size_t most_sweep_values = 64;

const Knob& swept_knob(const TomlNode& node, const std::string& name, const Scenario& scenario) {
    return node.blamed_for([&]() -> const Knob& { return knob_named(scenario.knobs, name); });
}

std::shared_ptr<const Scenario> swept_scenario(const TomlNode& table, const Scenario& scenario) {
    const TomlNode* file = table.find("scenario");
    if (file == nullptr) return std::make_shared<const Scenario>(scenario);
    return std::make_shared<const Scenario>(load_scenario(scenario.folder + "/" + file->as_text()));
}

Sweep read_sweep(const TomlNode& table, const Scenario& scenario) {
    table.allow_keys({"title", "scenario", "knob", "values", "set", "count", "per", "bytes"});
    Sweep sweep{.scenario = swept_scenario(table, scenario), .knob = table.require("knob").as_text()};
    sweep.title = table.text_or("title", sweep.knob);
    const Knob& knob = swept_knob(table.require("knob"), sweep.knob, *sweep.scenario);
    const TomlNode& values = table.require("values");
    if (values.as_list().size() < 2 || values.items.size() > most_sweep_values)
        values.expected(fmt::format("a list of 2 to {} values", most_sweep_values));
    for (const TomlNode& value : values.items) sweep.values.push_back(read_knob_setting(value, knob));
    for (const TomlNode& item : table.require("set").as_table()) {
        if (item.key == sweep.knob) item.fail(fmt::format("'{}' is the knob that is swept", item.key));
        sweep.size[item.key] = read_knob_setting(item, swept_knob(item, item.key, *sweep.scenario));
    }
    std::vector<std::string> costs;
    for (std::size_t i = 1; i < compare::counter_kinds.size(); i += 2)
        costs.emplace_back(compare::counter_kinds[i].name);
    sweep.counter = 2 * table.require("count").as_one_of(costs) + 1;
    static const std::vector<std::string> divisors{"request", "thread", "block"};
    if (const TomlNode* per = table.find("per")) sweep.per = static_cast<Sweep::Per>(per->as_one_of(divisors));
    if (const TomlNode* bytes = table.find("bytes"))
        sweep.bytes = read_expression(*bytes, host_vocabulary(*sweep.scenario));
    return sweep;
}

}  // namespace

std::vector<Sweep> read_sweeps(const Scenario& scenario) {
    const TomlNode document = parse_toml(scenario.file);
    std::vector<Sweep> sweeps;
    for (const TomlNode& table : document.tables("sweep")) sweeps.push_back(read_sweep(table, scenario));
    return sweeps;
}

}  // namespace warpchalk
