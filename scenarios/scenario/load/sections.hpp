// Each section of a scenario file is read by one function. All throw SourceError.
#pragma once

#include "scenarios/scenario/knobs/evaluate.hpp"
#include "scenarios/scenario/load/toml_node.hpp"
#include "scenarios/scenario/scenario.hpp"

namespace warpchalk {

// The name of the scenario file in a scenario's folder.
inline constexpr const char* scenario_file_name = "scenario.toml";

// Later sections may use the names that `scenario` has from earlier ones.
Knob read_knob(const TomlNode& table, const Scenario& scenario);
void read_memory(const TomlNode& document, Scenario& scenario);
LaunchPlan read_launch(const TomlNode& table, const Scenario& scenario);
Page read_page(const TomlNode& table, const Scenario& scenario);
Page read_check(const TomlNode& table, const Scenario& scenario);

// `setup`, changed by whatever keys of a Setup the table has.
Setup read_setup(const TomlNode& table, const Scenario& scenario, Setup setup);
// A value for the knob, checked against its kind and limits.
KnobValue read_knob_setting(const TomlNode& node, const Knob& knob);
// The `name` of a knob or a buffer, which no other has.
std::string read_new_name(const TomlNode& table, const Scenario& scenario);
Expression read_expression(const TomlNode& node, const Vocabulary& vocabulary);
Initialiser read_initialiser(const TomlNode& node, const Vocabulary& vocabulary);
// The file wraps its lines for its own reader: only a blank line ends a paragraph.
std::string as_paragraphs(std::string_view text);
// The knobs and the buffers.
Vocabulary host_vocabulary(const Scenario& scenario);

}  // namespace warpchalk
