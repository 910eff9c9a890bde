#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/base/text.hpp"
#include "sim/guess/indices/kernel_use.hpp"
#include "sim/source/c_value.hpp"
#include "sim/source/evaluator.hpp"

namespace warpchalk::guessing {
namespace {

using inspect::Clause;
using inspect::ClauseKind;
using inspect::Expr;
using Act = Subscript::Act;

// A source may nest its calls and its products without end.
constexpr std::size_t deepest_call = 4;
constexpr u32 deepest_reading = 300;
constexpr u64 most_readings = 100'000;
constexpr std::size_t most_terms = 32;
constexpr std::size_t longest_product = 8;
constexpr std::size_t longest_atom = 120;
constexpr std::size_t most_origins = 64;

// A number, a place in an array, or a parameter that is a struct.
struct Meaning {
    Polynomial number;
    std::string array;
    bool is_parameter = false;
    bool is_shared = false;
    std::vector<const Expr*> extents;  // Those that no subscript has used yet.
    std::string record;
    u64 element_size = 0;  // As the latest cast has it. Known only with LaunchFacts.
};

class KernelReader {
public:
    KernelReader(const inspect::Syntax& syntax, const std::vector<Parameter>& parameters,
                 const std::set<std::string, std::less<>>& constants, const LaunchFacts* facts)
        : syntax_(syntax), parameters_(parameters), constants_(constants), facts_(facts) {
        if (facts != nullptr) use_.values = facts->values;
    }

    KernelUse read(const inspect::SourceFunction& kernel) && {
        for (const inspect::Declaration* parameter : parameters_of(kernel))
            variables_[parameter] = parameter_named(std::string(parameter->name));
        read_body(kernel);
        return std::move(use_);
    }

private:
    std::vector<const inspect::Declaration*> parameters_of(const inspect::SourceFunction& function) const {
        std::vector<const inspect::Declaration*> found;
        for (const inspect::Declaration& declaration : syntax_.declarations)
            if (declaration.kind == inspect::Declaration::Kind::parameter && declaration.function == &function)
                found.push_back(&declaration);
        return found;
    }

    Meaning parameter_named(const std::string& key) {
        const auto parameter = std::ranges::find(parameters_, key, &Parameter::key);
        if (parameter == parameters_.end()) return {.number = unknown({}), .record = key};
        if (parameter->is_array()) return {.array = key, .is_parameter = true, .element_size = parameter->pointee.size};
        return {is_whole(parameter->type) ? Polynomial(slot(key)) : unknown({})};
    }

    Polynomial unknown(std::initializer_list<Polynomial> operands, Unknown facts = {}) {
        for (const Polynomial& operand : operands) facts.from.merge(use_.origins(operand));
        // Unknowns sort first, and say least.
        while (facts.from.size() > most_origins) facts.from.erase(facts.from.begin());
        const Atom atom = fmt::format("#{}", use_.unknowns.size());
        use_.unknowns[atom] = std::move(facts);
        return Polynomial(atom);
    }

    std::optional<s64> settled(const Meaning& meaning) const {
        return facts_ != nullptr && meaning.array.empty() ? use_.value_of(meaning.number) : std::nullopt;
    }

    Polynomial whole_number(s64 value) {
        if (facts_ == nullptr || value <= 1) return Polynomial(value);
        return Polynomial(use_.values.emplace(std::to_string(value), value).first->first);
    }

    u64 element_size(const inspect::TypeSpec& type) const { return facts_ != nullptr ? facts_->element_size(type) : 0; }

    // What `count` elements add to a place's number.
    Polynomial advance(const Meaning& place, const Polynomial& count) {
        if (facts_ == nullptr || place.array.empty()) return count;
        return count * (place.element_size != 0 ? Polynomial(static_cast<s64>(place.element_size)) : unknown({}));
    }

    // Whether the clause lies on the side of an `if` that the launch never takes.
    static bool is_ruled_out(const std::vector<Clause>& clauses, u32 index, const std::map<u32, bool>& outcomes) {
        for (; clauses[index].under < index; index = clauses[index].under) {
            const u32 test = clauses[index].under;
            const bool needs_truth = index < clauses[test].otherwise || clauses[test].otherwise <= test;
            if (outcomes.contains(test) && outcomes.at(test) != needs_truth) return true;
        }
        return false;
    }

    // Gives what it returns last.
    Meaning read_body(const inspect::SourceFunction& function) {
        calls_.push_back(&function);
        const bool outer_some = by_some_threads_;
        const bool outer_loop = in_loop_condition_;
        const bool outer_conditional = is_conditional_;
        std::vector<bool> parts_threads(function.clauses.size());
        std::map<u32, bool> outcomes;
        Meaning last;
        for (u32 index = 0; index < function.clauses.size(); ++index) {
            const Clause& clause = function.clauses[index];
            if (!outcomes.empty() && is_ruled_out(function.clauses, index, outcomes)) continue;
            note_words(clause);
            is_conditional_ = clause.under < index;
            by_some_threads_ = outer_some || (is_conditional_ && parts_threads[clause.under]);
            if (clause.kind == ClauseKind::loop_condition && !clause.ends_do_loop) enter_loop(function, index);
            in_loop_condition_ = clause.kind == ClauseKind::loop_condition;
            const std::size_t known = use_.comparisons.size();
            for (const Expr* expression : clause.expressions) last = read(*expression);
            if (const std::optional<s64> value = settled(last);
                value && clause.kind == ClauseKind::condition && clause.condition != nullptr)
                outcomes[index] = *value != 0;
            parts_threads[index] = by_some_threads_ || has_tested_threads(known);
        }
        by_some_threads_ = outer_some;
        in_loop_condition_ = outer_loop;
        is_conditional_ = outer_conditional;
        calls_.pop_back();
        return last;
    }

    void note_words(const Clause& clause) {
        for (u32 at = clause.first; at <= clause.last && at < syntax_.tokens.size(); ++at) {
            use_.words.emplace(syntax_.tokens[at].text);
            if (at >= 2 && syntax_.tokens[at - 1].text == ".")
                use_.words.insert(fmt::format("{}.{}", syntax_.tokens[at - 2].text, syntax_.tokens[at].text));
        }
    }

    bool has_tested_threads(std::size_t since) const {
        return std::ranges::any_of(std::span(use_.comparisons).subspan(since), [&](const Comparison& test) {
            const Polynomial difference = test.left - test.right;
            return use_.depends_on(difference, "threadIdx") && !use_.depends_on(difference, "blockIdx");
        });
    }

    // Each variable that the loop steps becomes its first value, plus its step times the number of the round.
    void enter_loop(const inspect::SourceFunction& function, u32 condition) {
        const std::vector<Clause>& clauses = function.clauses;
        u32 last = condition;
        for (u32 index = condition; index < clauses.size(); ++index)
            if (clauses[index].next == condition || clauses[index].otherwise == condition) last = index;
        const Polynomial round = unknown({}, {.kind = Unknown::Kind::loop});
        std::set<const inspect::Declaration*> declared_within;
        for (u32 index = condition; index <= last; ++index) {
            for (const Expr* expression : clauses[index].expressions) {
                for (const Expr* node : inspect::nodes_of(*expression)) {
                    if (!inspect::is_assignment(*node)) continue;
                    const inspect::Declaration* variable = inspect::without_brackets(*node->operands[0]).declaration;
                    if (node->declaration != nullptr) declared_within.insert(variable);
                    if (variables_.contains(variable) && !declared_within.contains(variable))
                        step(*variable, *node, round);
                }
            }
        }
    }

    void step(const inspect::Declaration& variable, const Expr& change, const Polynomial& round) {
        const Polynomial before = variables_[&variable].number;
        const Polynomial after = changed(change, variables_[&variable]).number;
        const bool adds = change.text.starts_with('+') || change.text.starts_with('-') ||
                          (change.text == "=" && change.operands[1]->text == "+" &&
                           change.operands[1]->operands[0]->declaration == &variable);
        if (adds && (after - before).is_uniform()) {
            variables_[&variable].number = bounded(before + (after - before) * round);
        } else if (change.text != "=" || before.is_uniform()) {
            variables_[&variable].number = unknown({before, after}, {.kind = Unknown::Kind::loop});
        }
    }

    Meaning read(const Expr& expression, Act act = Act::reads) {
        if (depth_ == deepest_reading || ++readings_ > most_readings) return {Polynomial(Atom("#"))};
        ++depth_;
        Meaning meaning = work_out(expression, act);
        --depth_;
        return meaning;
    }

    Meaning work_out(const Expr& expression, Act act) {
        const std::vector<const Expr*>& operands = expression.operands;
        if (inspect::is_assignment(expression)) return assign(expression);
        switch (expression.kind) {
            case Expr::Kind::literal:
                return literal(expression.text);
            case Expr::Kind::name:
                return name(expression.text, expression.declaration);
            case Expr::Kind::group:
                return read(*operands[0], act);
            case Expr::Kind::cast: {
                Meaning operand = read(*operands[0], act);
                if (!operand.array.empty())
                    operand.element_size = expression.type != nullptr ? element_size(*expression.type) : 0;
                return operand;
            }
            case Expr::Kind::prefix:
                return prefix(expression, act);
            case Expr::Kind::binary: {
                Meaning left = read(*operands[0]);
                return binary(expression.text, std::move(left), read(*operands[1]));
            }
            case Expr::Kind::conditional:
                return conditional(expression);
            case Expr::Kind::subscript: {
                Meaning array = read(*operands[0]);
                return element(std::move(array), read(*operands[1]).number, act, expression);
            }
            case Expr::Kind::member:
                return member(expression, act);
            case Expr::Kind::arrow:
                return element(read(*operands[0]), {}, act, expression);
            case Expr::Kind::call:
                return call(expression);
            case Expr::Kind::size_of:
                return size_of(expression);
            default:
                return {unknown_of(operands)};
        }
    }

    Polynomial unknown_of(std::span<const Expr* const> operands) {
        Polynomial all;
        for (const Expr* operand : operands) all = unknown({all, read(*operand).number});
        return unknown({all});
    }

    Meaning literal(std::string_view text) {
        const inspect::Value value = inspect::literal_value(text);
        if (!value.bits || !value.type->is_integer()) return {unknown({})};
        return {whole_number(static_cast<s64>(*value.bits))};
    }

    Meaning size_of(const Expr& expression) {
        const inspect::SourceType* type = expression.type ? inspect::find_builtin(expression.type->name) : nullptr;
        return {type != nullptr ? Polynomial(static_cast<s64>(type->size)) : unknown({})};
    }

    Meaning name(std::string_view text, const inspect::Declaration* declared) {
        using Kind = inspect::Declaration::Kind;
        if (declared != nullptr && declared->kind == Kind::member && !self_.empty())
            return parameter_named(fmt::format("{}.{}", self_, text));
        if (declared != nullptr && declared->kind != Kind::parameter && !declared->type.extents.empty())
            return {.array = std::string(declared->name),
                    .is_shared = declared->kind == Kind::shared,
                    .extents = declared->type.extents,
                    .element_size = element_size(declared->type)};
        if (const auto known = variables_.find(declared); known != variables_.end()) return known->second;
        if ((declared == nullptr || declared->kind == Kind::template_value) && constants_.contains(text))
            return {Polynomial(slot(text))};
        if (declared == nullptr) return {text == "warpSize" ? whole_number(32) : unknown({})};
        if (declared->kind == Kind::enumerator)
            return {(declared->initial ? read(*declared->initial).number : Polynomial()) + Polynomial(declared->index)};
        // The entry comes first, in case its initialiser names it.
        variables_[declared] = {unknown({})};
        if (declared->constant && declared->initial != nullptr) variables_[declared] = read(*declared->initial);
        return variables_[declared];
    }

    Meaning member(const Expr& expression, Act act) {
        const std::string_view owner = expression.operands[0]->text;
        const std::string key = fmt::format("{}.{}", owner, expression.text);
        if (inspect::is_among(owner, " threadIdx blockIdx ")) return {Polynomial(key)};
        if (inspect::is_among(owner, " blockDim gridDim ")) return {Polynomial(slot(key))};
        const Meaning whole = read(*expression.operands[0], act);
        if (!whole.record.empty()) return parameter_named(fmt::format("{}.{}", whole.record, expression.text));
        return {unknown({whole.number})};
    }

    Meaning prefix(const Expr& expression, Act act) {
        const Expr& operand = inspect::without_brackets(*expression.operands[0]);
        if (expression.text == "*") return element(read(operand), {}, act, expression);
        if (expression.text == "&" && operand.kind == Expr::Kind::subscript) {
            Meaning place = read(*operand.operands[0]);
            place.number = bounded(place.number + advance(place, read(*operand.operands[1]).number));
            return place;
        }
        const Meaning value = read(operand, act);
        if (expression.text == "!" && settled(value)) return {Polynomial(s64{settled(value) == 0})};
        const Polynomial& number = value.number;
        return {expression.text == "-" ? Polynomial() - number : unknown({number})};
    }

    Meaning element(Meaning place, const Polynomial& offset, Act act, const Expr& expression) {
        if (place.array.empty()) return {unknown({place.number, offset})};
        Subscript subscript{.array = place.array,
                            .is_parameter = place.is_parameter,
                            .is_shared = place.is_shared,
                            .index = bounded(place.number + advance(place, offset)),
                            .act = act,
                            .by_some_threads = by_some_threads_,
                            .line = syntax_.tokens[expression.first].begin.line};
        for (const Expr* extent = place.extents.empty() ? nullptr : place.extents.front(); extent != nullptr;) {
            subscript.extents.insert(subscript.extents.begin(), read(*extent).number);
            const Expr& sum = inspect::without_brackets(*extent);
            extent = sum.kind == Expr::Kind::binary && (sum.text == "+" || sum.text == "-") ? sum.operands[0] : nullptr;
        }
        use_.subscripts.push_back(std::move(subscript));
        if (place.extents.size() <= 1)
            return {unknown({}, {.kind = Unknown::Kind::loaded, .array = place.is_parameter ? place.array : ""})};
        place.extents.erase(place.extents.begin());
        place.number = {};
        return place;
    }

    // Of a clamp or a guarded load, the side that varies says more.
    static Meaning more_telling(const Meaning& one, const Meaning& other) {
        return one.array.empty() && one.number.is_uniform() && !other.number.is_uniform() ? other : one;
    }

    Meaning conditional(const Expr& expression) {
        const std::size_t known = use_.comparisons.size();
        if (const std::optional<s64> test = settled(read(*expression.operands[0])))
            return read(*expression.operands[*test != 0 ? 1 : 2]);
        const bool outer = std::exchange(by_some_threads_, by_some_threads_ || has_tested_threads(known));
        Meaning chosen = read(*expression.operands[1]);
        Meaning other = read(*expression.operands[2]);
        by_some_threads_ = outer;
        if (settled(chosen) && settled(other) && settled(chosen) != settled(other)) return {unknown({})};
        return more_telling(chosen, other);
    }

    Polynomial bounded(const Polynomial& value) {
        const auto is_long = [](const auto& term) { return term.first.size() > longest_product; };
        return value.terms().size() > most_terms || std::ranges::any_of(value.terms(), is_long) ? unknown({value})
                                                                                                : value;
    }

    Polynomial uniform(const Formula& formula, const Polynomial& a, const Polynomial& b, std::optional<s64> value) {
        if (formula.size() > longest_atom) return unknown({a, b});
        if (value) use_.values[formula] = *value;
        return Polynomial(formula);
    }

    // One term, so that `D + 1` stays the length of a row.
    Polynomial as_factor(const Polynomial& value) {
        if (value.terms().size() <= 1 || !value.is_uniform()) return value;
        return uniform(as_operand(value.formula()), value, {}, use_.value_of(value));
    }

    Polynomial multiplied(const Polynomial& a, const Polynomial& b) {
        if (facts_ == nullptr) return bounded(a * b);
        if (a.is_uniform() == b.is_uniform()) return bounded(as_factor(a) * as_factor(b));
        if (a.is_uniform()) return multiplied(b, a);
        if (use_.value_of(b) == 0) return {};
        if (use_.value_of(b) == 1) return a;
        return unknown({a}, {.kind = Unknown::Kind::scaled, .dividend = a, .divisor = as_factor(b)});
    }

    Polynomial divided(std::string_view sign, const Polynomial& a, const Polynomial& b) {
        const std::optional<s64> top = use_.value_of(a);
        const std::optional<s64> bottom = use_.value_of(b);
        if (!b.is_uniform() || bottom.value_or(1) <= 0) return unknown({a, b});
        std::optional<s64> value;
        if (top && bottom) value = sign == "/" ? *top / *bottom : *top % *bottom;
        if (value && keys_in(a.formula() + b.formula()).empty()) return whole_number(*value);
        if (!a.is_uniform()) {
            const Unknown::Kind kind = sign == "/" ? Unknown::Kind::quotient : Unknown::Kind::remainder;
            return unknown({a, b}, {.kind = kind, .dividend = a, .divisor = b});
        }
        use_.uniform_divisions.emplace_back(a, b);
        if (const auto exact = a.divided_by(b); exact && sign == "/") return *exact;
        return uniform(fmt::format("({} {} {})", as_operand(a.formula()), sign, as_operand(b.formula())), a, b, value);
    }

    void compare(const Polynomial& left, const Polynomial& right, bool is_equality = false) {
        using Kind = Comparison::Kind;
        use_.comparisons.push_back({is_equality          ? Kind::equality
                                    : in_loop_condition_ ? Kind::loop
                                                         : Kind::guard,
                                    left, right});
    }

    Meaning binary(std::string_view sign, Meaning left, Meaning right) {
        if (sign == ",") return right;
        if (sign == "+" && left.array.empty()) std::swap(left, right);
        const Polynomial a = left.number;
        const Polynomial& b = right.number;
        if (sign == "+" || sign == "-") {
            const Polynomial distance = advance(left, b);
            left.number = bounded(sign == "+" ? a + distance : a - distance);
            left.record.clear();
            return left;
        }
        if (sign == "*") return {multiplied(a, b)};
        if (sign == "/" || sign == "%") return {divided(sign, a, b)};
        const s64 number = use_.value_of(b).value_or(-1);
        if (number >= 0 && number < 31 && sign == "<<") return {multiplied(a, whole_number(s64{1} << number))};
        if (number >= 0 && number < 31 && sign == ">>") return {divided("/", a, whole_number(s64{1} << number))};
        if (number > 0 && number < (1 << 30) && (number & (number + 1)) == 0 && sign == "&")
            return {divided("%", a, whole_number(number + 1))};
        if (const Polynomial size = b + Polynomial(1); sign == "&" && size.is_uniform() && size.terms().size() == 1)
            use_.masks_by_a_parameter |= !size.constant() && !use_.depends_on(size, "`blockDim");
        if (!inspect::is_among(sign, " < <= > >= == != ")) return {unknown({a, b})};
        compare(a, b, sign == "==" || sign == "!=");
        const std::optional<s64> difference =
            left.array.empty() && right.array.empty() ? settled({a - b}) : std::nullopt;
        if (!difference) return {unknown({a, b})};
        const inspect::SourceType& type = inspect::integer_type(8, true);
        return {Polynomial(
            s64{truth_of(inspect::apply_binary(sign, {&type, static_cast<u64>(*difference)}, {&type, 0})) == true})};
    }

    Meaning changed(const Expr& change, Meaning before) {
        if (change.kind != Expr::Kind::assignment)
            return binary(change.text.substr(1), std::move(before), {Polynomial(1)});
        Meaning value = read(*change.operands[1]);
        if (change.text == "=") return value;
        return binary(change.text.substr(0, change.text.size() - 1), std::move(before), std::move(value));
    }

    Meaning assign(const Expr& change) {
        const Expr& target = inspect::without_brackets(*change.operands[0]);
        const Meaning before = read(target, change.text == "=" ? Act::writes : Act::updates);
        Meaning after = changed(change, before);
        if (target.kind != Expr::Kind::name || target.declaration == nullptr) return after;
        const bool declares = change.declaration != nullptr;
        if (declares && after.array.empty() && after.number.is_uniform())
            use_.uniform_locals.emplace_back(target.text, after.number);
        const bool clamps = !declares && is_conditional_ && change.text == "=" && after.array.empty() &&
                            after.number.is_uniform() && use_.depends_on(before.number, "threadIdx");
        if (!declares && is_conditional_ && change.text == "=" && settled(before) && settled(after) &&
            settled(before) != settled(after))
            after.number = unknown({});
        if (facts_ != nullptr && after.is_shared && facts_->tiles.contains(target.text))
            after = {.array = std::string(target.text), .is_shared = true, .element_size = after.element_size};
        if (!clamps) variables_[target.declaration] = after;
        return change.kind == Expr::Kind::postfix ? before : after;
    }

    // Cooperative groups' words for the same things.
    std::optional<Polynomial> group_query(const Expr& callee) {
        const Expr& group = *callee.operands[0];
        const Expr& made =
            group.declaration != nullptr && group.declaration->initial ? *group.declaration->initial : group;
        const auto is_made_by = [&](std::string_view function) {
            return std::ranges::any_of(inspect::nodes_of(made),
                                       [&](const Expr* node) { return node->text.ends_with(function); });
        };
        const Polynomial thread(Atom("threadIdx.x"));
        const Polynomial threads(slot("blockDim.x"));
        const Polynomial warp(32);
        const bool is_grid = is_made_by("this_grid");
        const bool is_block = is_made_by("this_thread_block");
        if (callee.text.ends_with("_rank")) use_.words.insert("threadIdx.x");
        if (callee.text == "thread_rank" && is_grid) use_.words.insert("blockIdx.x");
        if (callee.text == "meta_group_rank") return divided("/", thread, warp);
        if (callee.text == "meta_group_size") return divided("/", threads, warp);
        if (callee.text == "thread_rank")
            return is_grid    ? Polynomial(Atom("blockIdx.x")) * threads + thread
                   : is_block ? thread
                              : divided("%", thread, warp);
        if (callee.text != "size" && callee.text != "num_threads") return std::nullopt;
        return is_grid ? threads * Polynomial(slot("gridDim.x")) : is_block ? threads : warp;
    }

    Meaning call(const Expr& expression) {
        const Expr& callee = *expression.operands[0];
        const std::span<const Expr* const> given = std::span(expression.operands).subspan(1);
        if (callee.kind == Expr::Kind::member)
            if (const std::optional<Polynomial> answer = group_query(callee)) return {*answer};
        std::string_view function = callee.text.substr(0, callee.text.find('<'));
        function.remove_prefix(function.rfind(':') + 1);
        std::vector<Meaning> arguments;
        for (const Expr* argument : given) arguments.push_back(read(*argument));
        // A struct among the parameters may subscript its own array, as `m.at(i, j)` or `m(i, j)`.
        std::string self;
        if (facts_ != nullptr) self = read(callee.kind == Expr::Kind::member ? *callee.operands[0] : callee).record;
        if (!self.empty() && callee.kind != Expr::Kind::member) function = "operator";
        for (const inspect::SourceFunction& defined : syntax_.functions) {
            const bool is_called = defined.name.empty() ? is_lambda_of(callee, defined) : defined.name == function;
            if (!is_called || calls_.size() > deepest_call || std::ranges::count(calls_, &defined) > 0) continue;
            for (const inspect::Declaration* parameter : parameters_of(defined))
                if (parameter->index < arguments.size()) variables_[parameter] = arguments[parameter->index];
            if (facts_ == nullptr) return read_body(defined);
            give_template_values(defined, callee.text);
            const std::size_t known = use_.subscripts.size();
            const std::string outer_self = std::exchange(self_, self.empty() ? self_ : self);
            Meaning result = read_body(defined);
            self_ = outer_self;
            // It may use its pointers in `asm`.
            if (use_.subscripts.size() == known && result.array.empty()) library_call({}, arguments, expression);
            return result;
        }
        return library_call(function, arguments, expression);
    }

    bool is_lambda_of(const Expr& callee, const inspect::SourceFunction& lambda) const {
        const Expr* made = facts_ != nullptr && callee.declaration != nullptr ? callee.declaration->initial : nullptr;
        if (made == nullptr) return false;
        const inspect::CodeToken& start = syntax_.tokens[made->first];
        return start.text == "[" && start.file == lambda.file && start.begin.line == lambda.first_line;
    }

    // Those that `callee` spells out as a number or a name: "load<4, BK>".
    void give_template_values(const inspect::SourceFunction& function, std::string_view callee) {
        using Kind = inspect::Declaration::Kind;
        if (!callee.ends_with('>')) return;
        callee.remove_prefix(callee.find('<') + 1);
        const std::vector<std::string_view> words = split(callee.substr(0, callee.size() - 1), ",");
        for (const inspect::Declaration& parameter : syntax_.declarations) {
            if (parameter.kind != Kind::template_value || parameter.function != &function ||
                parameter.index >= words.size())
                continue;
            const std::string_view word = words[parameter.index];
            Meaning value = literal(word);
            for (const inspect::Declaration& other : syntax_.declarations)
                if (other.name == word &&
                    (other.function == calls_.back() || (other.function == nullptr && other.constant)))
                    value = name(word, &other);
            variables_[&parameter] = std::move(value);
        }
    }

    Meaning library_call(std::string_view function, const std::vector<Meaning>& arguments, const Expr& expression) {
        if (arguments.size() == 2 && inspect::is_among(function, " min max umin umax ")) {
            const Polynomial& a = arguments[0].number;
            const Polynomial& b = arguments[1].number;
            compare(a, b);
            if (!a.is_uniform() || !b.is_uniform()) return more_telling(arguments[0], arguments[1]);
            const std::string_view which = function.substr(function.size() - 3);
            if (const std::optional<s64> difference = settled({a - b}))
                return arguments[(*difference < 0) == (which == "min") ? 0 : 1];
            return {uniform(fmt::format("{}({}, {})", which, a.formula(), b.formula()), a, b, std::nullopt)};
        }
        // A fragment has rows and columns of its own, and is told how far apart the rows are.
        if (arguments.size() >= 3 && function.ends_with("_matrix_sync")) {
            const Polynomial row = multiplied(unknown({}), arguments[2].number);
            return element(arguments[function.starts_with("load") ? 1 : 0], row + unknown({}), Act::reads, expression);
        }
        if (arguments.size() == 2 && inspect::is_among(function, " __mul24 __umul24 "))
            return binary("*", arguments[0], arguments[1]);
        Polynomial all;
        for (const Meaning& argument : arguments) {
            const Act act = function.starts_with("atomic") ? Act::updates_atomically : Act::reads;
            const Polynomial value =
                argument.array.empty() ? argument.number : element(argument, {}, act, expression).number;
            if (function.starts_with("__ld")) return {value};
            all = unknown({all, value});
        }
        return {unknown({all})};
    }

    const inspect::Syntax& syntax_;
    const std::vector<Parameter>& parameters_;
    const std::set<std::string, std::less<>>& constants_;
    const LaunchFacts* facts_;
    KernelUse use_;
    std::string self_;  // The parameter whose method is being read.
    std::map<const inspect::Declaration*, Meaning> variables_;
    std::vector<const inspect::SourceFunction*> calls_;
    u32 depth_ = 0;
    u64 readings_ = 0;
    bool by_some_threads_ = false;
    bool in_loop_condition_ = false;
    bool is_conditional_ = false;
};

}  // namespace

KernelUse read_kernel(const inspect::Syntax& syntax, const inspect::SourceFunction& kernel,
                      const std::vector<Parameter>& parameters, const std::set<std::string, std::less<>>& constants,
                      const LaunchFacts* facts) {
    return KernelReader(syntax, parameters, constants, facts).read(kernel);
}

}  // namespace warpchalk::guessing
