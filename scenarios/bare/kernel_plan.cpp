#include "scenarios/bare/kernel_plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "scenarios/scenario/knobs/evaluate.hpp"
#include "scenarios/scenario/load/toml_string.hpp"
#include "sim/base/diagnostic.hpp"
#include "sim/base/text.hpp"
#include "sim/source/c_lexer.hpp"

namespace warpchalk::guessing {
namespace {

constexpr u32 deepest_formula = 12;

class NoNames final : public NameScope {
public:
    Value look_up(const ExpressionNode& node) override { throw ValueError(node.word); }
};

std::string in_numbers(const KernelPlan& plan, const Formula& formula, u32 depth) {
    return with_slots_filled(formula, [&](const std::string& key) -> std::string {
        const Assumption* assumption = plan.find(key);
        if (assumption == nullptr || depth == deepest_formula) return "unknown";
        return as_operand(in_numbers(plan, assumption->value, depth + 1));
    });
}

std::string as_identifier(std::string name) {
    for (char& letter : name)
        if (!inspect::is_identifier(std::string{'_', letter})) letter = '_';
    return name;
}

std::string own_name(const std::string& kernel, const std::string& name) {
    return as_identifier(kernel.substr(kernel.rfind(':') + 1) + '_' + name);
}

std::string toml_list(const std::vector<std::string>& items) {
    std::vector<std::string> quoted(items.size());
    std::ranges::transform(items, quoted.begin(), in_toml_quotes);
    return fmt::format("[{}]", fmt::join(quoted, ", "));
}

class ScenarioWriter {
public:
    ScenarioWriter(const Told& told, bool offers_choice) : told_(told), offers_choice_(offers_choice) {}

    void write_choice(const std::vector<KernelPlan>& kernels) {
        Assumption choice{.value = kernels.size() == 1 && told_.contains("kernel") ? told_.at("kernel") : "all",
                          .choices = {"all"}};
        for (const KernelPlan& kernel : kernels) choice.choices.push_back(kernel.name);
        write_knob(choice, "kernel");
    }

    std::map<std::string, std::string> write(const KernelPlan& plan) {
        plan_ = &plan;
        names_.clear();
        text_ += fmt::format("\n# ---- {}\n", plan.name);
        for (const Assumption& assumption : plan.assumptions) add_knob(assumption);
        for (const ArrayPlan& array : plan.arrays) names_[array.key] = unused_name(array.key);
        for (const ArrayPlan& array : plan.arrays) write_buffer(array);
        write_launch();
        return names_;
    }

    std::string& text() { return text_; }

private:
    std::string unused_name(const std::string& wanted) {
        std::string name = as_identifier(wanted);
        if (taken_.contains(name) || told_.contains(own_name(plan_->name, wanted)))
            name = own_name(plan_->name, wanted);
        while (!taken_.insert(name).second) name += '_';
        return name;
    }

    // Kernels share a knob on which they agree.
    void add_knob(const Assumption& assumption) {
        const std::pair wish{assumption.name, assumption.value};
        const bool may_share = !assumption.follows && !told_.contains(own_name(plan_->name, assumption.name));
        if (may_share && shared_.contains(wish)) {
            names_[assumption.key] = shared_.at(wish);
            return;
        }
        const std::string name = names_[assumption.key] = unused_name(assumption.name);
        if (may_share) shared_[wish] = name;
        write_knob(assumption, name);
    }

    void write_knob(const Assumption& knob, const std::string& name) {
        text_ += fmt::format("\n[[knob]]\nname = \"{}\"\n", name);
        if (knob.follows) {
            const s64 most = std::clamp<s64>(2 * plan_->value_of(knob.value).value_or(0), 8, 1 << 30);
            text_ += fmt::format("label = \"{} (0: auto)\"\ndefault = 0\nrange = [0, {}]\nlimits = [0, 2147483647]\n",
                                 name, most);
        } else if (!knob.choices.empty()) {
            text_ += fmt::format("default = {}\nchoices = {}\n", in_toml_quotes(knob.value), toml_list(knob.choices));
        } else {
            text_ += fmt::format("default = {}\n", knob.value);
            if (knob.least) text_ += fmt::format("limits = [{}, 2147483647]\n", *knob.least);
        }
        if (knob.is_macro) text_ += fmt::format("macro = \"{}\"\n", knob.name);
    }

    std::string named(const Formula& formula) const {
        const bool is_alone = formula.starts_with('`') && formula.find('`', 1) == formula.size() - 1;
        return with_slots_filled(formula, [&](const std::string& key) {
            const Assumption* assumption = plan_->find(key);
            if (assumption == nullptr || !assumption->follows) return names_.at(key);
            const std::string choice = fmt::format("{0} ? {0} : {1}", names_.at(key), named(assumption->value));
            return is_alone ? choice : as_operand(choice);
        });
    }

    std::string extents(const std::vector<Formula>& axes) const {
        std::vector<std::string> texts;
        texts.reserve(axes.size());
        for (const Formula& axis : axes) texts.push_back(named(axis));
        return texts.size() == 1 ? in_toml_quotes(texts.front()) : toml_list(texts);
    }

    void write_buffer(const ArrayPlan& array) {
        std::vector<Formula> shape = array.shape;
        // A size that is set replaces the whole shape.
        if (const auto knob = names_.find(size_key(array.key)); knob != names_.end()) {
            for (Formula& axis : shape)
                axis = fmt::format("{} ? {} : {}", knob->second, &axis == &shape.back() ? knob->second : "1", axis);
        }
        text_ += fmt::format("\n[[buffer]]\nname = \"{}\"\n", names_.at(array.key));
        if (!array.type.empty()) text_ += fmt::format("type = {}\n", in_toml_quotes(array.type));
        text_ += fmt::format("size = {}\nfill = {}\n", extents(shape), named(array.fill));
    }

    std::string launch_extents(std::string_view vector) const {
        std::vector<Formula> axes;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const std::string key = axis_key(vector, axis);
            axes.push_back(plan_->find(key) != nullptr ? slot(key) : "1");
        }
        while (axes.size() > 1 && axes.back() == "1") axes.pop_back();
        return extents(axes);
    }

    void write_launch() {
        text_ += fmt::format("\n[[launch]]\nkernel = {}\ngrid = {}\nblock = {}\nargs = {}\n",
                             in_toml_quotes(named(plan_->kernel)), launch_extents("gridDim"),
                             launch_extents("blockDim"), named(plan_->arguments));
        if (plan_->find(shared_key) != nullptr) text_ += fmt::format("shared = {}\n", extents({slot(shared_key)}));
        if (plan_->cooperative) text_ += "cooperative = true\n";
        if (offers_choice_) text_ += fmt::format("when = \"kernel == 'all' || kernel == '{}'\"\n", plan_->name);
    }

    const Told& told_;
    bool offers_choice_;
    std::string text_;
    std::set<std::string> taken_{"i", "row", "col", "layer", "inf", "nan", "kernel"};
    std::map<std::pair<std::string, std::string>, std::string> shared_;
    const KernelPlan* plan_ = nullptr;
    std::map<std::string, std::string> names_;
};

}  // namespace

const Assumption* KernelPlan::find(std::string_view key) const {
    const auto found = std::ranges::find(assumptions, key, &Assumption::key);
    return found == assumptions.end() ? nullptr : &*found;
}

void KernelPlan::assume(Assumption assumption) {
    const auto found = std::ranges::find(assumptions, assumption.key, &Assumption::key);
    (found == assumptions.end() ? assumptions.emplace_back() : *found) = std::move(assumption);
}

std::optional<s64> KernelPlan::value_of(const Formula& formula) const {
    try {
        NoNames scope;
        return evaluate_integer(parse_expression(in_numbers(*this, formula, 0), {}), scope);
    } catch (const SourceError&) {
        return std::nullopt;
    }
}

std::optional<std::string> told_value(const Told& told, const std::string& kernel, const std::string& name) {
    for (const std::string& knob : {own_name(kernel, name), as_identifier(name)})
        if (const auto found = told.find(knob); found != told.end()) return found->second;
    return std::nullopt;
}

ScenarioText scenario_text(const std::string& source_name, const std::vector<KernelPlan>& kernels,
                           const std::vector<ConstantFill>& constants, const Told& told, bool offers_choice) {
    ScenarioWriter writer(told, offers_choice);
    writer.text() = fmt::format(
        "# warpchalk guessed all of this from the kernels' code. Change whatever your host code does otherwise.\n"
        "format = 1\ntitle = {0}\nsource = {0}\ndevice_only = true\n",
        in_toml_quotes(source_name));
    if (offers_choice) writer.write_choice(kernels);
    for (const ConstantFill& constant : constants)
        writer.text() += fmt::format("\n[[variable]]\nname = \"{}\"\nfill = {}\n", constant.name, constant.fill);
    ScenarioText result;
    for (const KernelPlan& kernel : kernels) result.names.push_back(writer.write(kernel));
    result.toml = std::move(writer.text());
    return result;
}

}  // namespace warpchalk::guessing
