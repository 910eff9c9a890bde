#include "sim/source/evaluator.hpp"

#include <utility>

namespace warpchalk::inspect {
namespace {

std::optional<ptx::Member> find_member_within(const SourceType& record, std::string_view name, u32& bases_left) {
    if (record.kind != TypeKind::record || record.members == nullptr) return std::nullopt;
    for (const ptx::Member& member : *record.members)
        if (member.name == name) return member;
    for (const ptx::Member& base : *record.members) {
        if (!base.name.empty() || bases_left == 0) continue;
        std::optional<ptx::Member> found = find_member_within(*base.type, name, --bases_left);
        if (!found) continue;
        found->value += base.value;
        return found;
    }
    return std::nullopt;
}

// The part of a record or an array that lies at an offset.
Value part_of_value(const Value& whole, const SourceType& type, u64 offset) {
    Value part{.type = &type};
    if (whole.address) part.address = *whole.address + offset;
    if (offset >= whole.bytes.size() || type.size > whole.bytes.size() - offset) return part;
    part.bytes = whole.bytes.subspan(offset, type.size);
    part.bits = scalar_value(type, bits_of(part.bytes)).bits;
    return part;
}

}  // namespace

std::optional<ptx::Member> find_member(const SourceType& record, std::string_view name) {
    u32 bases_left = 64;
    return find_member_within(record, name, bases_left);
}

bool is_assignment(const Expr& expression) {
    const bool steps = expression.kind == Expr::Kind::prefix && expression.text.size() == 2;
    return steps || expression.kind == Expr::Kind::assignment || expression.kind == Expr::Kind::postfix;
}

Value Evaluator::evaluate(const Expr& expression) {
    Value stored;
    const Value value = work_out(expression, stored);
    trace_.push_back({&expression, value, stored, certain_});
    return value;
}

Value Evaluator::work_out(const Expr& expression, Value& stored) {
    using Kind = Expr::Kind;
    if (is_assignment(expression)) return assign(expression, stored);
    switch (expression.kind) {
        case Kind::literal:
            return literal_value(expression.text);
        case Kind::name:
            return name(expression);
        case Kind::group:
            return evaluate(*expression.operands[0]);
        case Kind::prefix:
            return prefix(expression);
        case Kind::conditional:
            return conditional(expression);
        case Kind::subscript:
            return subscript(expression);
        case Kind::member:
        case Kind::arrow:
            return member(expression);
        case Kind::call:
            return call(expression);
        case Kind::cast:
            return cast(expression);
        case Kind::size_of:
            return size_of(expression);
        case Kind::binary: {
            if (expression.text == "&&" || expression.text == "||") return logical(expression);
            const Value left = operand(expression, 0);
            const Value right = operand(expression, 1);
            return expression.text == "," ? right : apply_binary(expression.text, left, right);
        }
        default:
            for (const Expr* part : expression.operands) evaluate(*part);
            return {};
    }
}

// An array decays to a pointer.
Value Evaluator::operand(const Expr& expression, std::size_t index) {
    const Value value = evaluate(*expression.operands[index]);
    if (!value.is(TypeKind::array)) return value;
    const SourceType* pointer = bindings_.pointer_to(*value.type->target);
    return pointer != nullptr ? Value{pointer, value.address} : Value{};
}

Value Evaluator::perhaps(const Expr& expression, bool certain) {
    const bool outer = std::exchange(certain_, certain_ && certain);
    const Value value = evaluate(expression);
    certain_ = outer;
    return value;
}

Value Evaluator::loaded(Value place) {
    if (place.type == nullptr || !place.address) return place;
    if (place.is(TypeKind::reference))
        return loaded({.type = place.type->target, .address = bindings_.load(*place.address, 8)});
    if (!place.type->is_scalar()) return place;
    const u64 size = place.type->size;
    for (auto store = stores_.rbegin(); store != stores_.rend(); ++store) {
        const Value& written = store->value;
        if (!written.address || written.type == nullptr) continue;
        if (*written.address >= *place.address + size || *place.address >= *written.address + written.type->size)
            continue;
        const bool same = written.bits && written.address == place.address && written.type->size == size;
        place.bits = same ? scalar_value(*place.type, *written.bits).bits : std::nullopt;
        return place;
    }
    const std::optional<u64> bits = bindings_.load(*place.address, static_cast<u32>(size));
    place.bits = bits ? scalar_value(*place.type, *bits).bits : std::nullopt;
    return place;
}

Value Evaluator::name(const Expr& expression) {
    for (auto store = stores_.rbegin(); store != stores_.rend(); ++store)
        if (store->variable != nullptr && store->variable == expression.declaration) return loaded(store->value);
    return loaded(bindings_.variable(expression));
}

Value Evaluator::pointed_to(const Value& pointer) {
    return pointer.is(TypeKind::pointer) ? loaded({.type = pointer.type->target, .address = pointer.bits}) : Value{};
}

Value Evaluator::subscript(const Expr& expression) {
    const Value base = evaluate(*expression.operands[0]);
    const Value index = evaluate(*expression.operands[1]);
    if (!base.is(TypeKind::array) && !base.is(TypeKind::pointer)) return {};
    const SourceType& element = *base.type->target;
    if (!index.bits || !index.type->is_integer() || element.size == 0) return {&element};
    const Value whole = base.is(TypeKind::array) ? base : Value{.address = base.bits};
    return loaded(part_of_value(whole, element, *index.bits * element.size));
}

Value Evaluator::member(const Expr& expression) {
    const Expr& owner = *expression.operands[0];
    if (owner.kind == Expr::Kind::name && owner.declaration == nullptr)
        if (const std::optional<u32> value = bindings_.coordinate(owner.text, expression.text))
            return {&integer_type(4, false), *value};
    const Value record = expression.kind == Expr::Kind::arrow ? pointed_to(operand(expression, 0)) : evaluate(owner);
    const std::optional<ptx::Member> found =
        record.type != nullptr ? find_member(*record.type, expression.text) : std::nullopt;
    return found && !found->bit_field ? loaded(part_of_value(record, *found->type, found->value)) : Value{};
}

Value Evaluator::prefix(const Expr& expression) {
    if (expression.text == "*") return pointed_to(operand(expression, 0));
    if (expression.text != "&") return apply_unary(expression.text, operand(expression, 0));
    const Value place = evaluate(*expression.operands[0]);
    const SourceType* pointer = place.type != nullptr ? bindings_.pointer_to(*place.type) : nullptr;
    return pointer != nullptr ? Value{pointer, place.address} : Value{};
}

Value Evaluator::logical(const Expr& expression) {
    const bool settling = expression.text == "||";
    const std::optional<bool> left = truth_of(operand(expression, 0));
    if (left == settling) return boolean_value(left);
    const std::optional<bool> right = truth_of(perhaps(*expression.operands[1], left.has_value()));
    return boolean_value(left || right == settling ? right : std::nullopt);
}

Value Evaluator::conditional(const Expr& expression) {
    const std::optional<bool> holds = truth_of(operand(expression, 0));
    if (!holds) {
        const Value first = perhaps(*expression.operands[1], false);
        return {common_type(first, perhaps(*expression.operands[2], false))};
    }
    const Value chosen = operand(expression, *holds ? 1 : 2);
    // The other side is not evaluated, but has a say in the type.
    const SourceType* type = common_type(chosen, Evaluator(bindings_).evaluate(*expression.operands[*holds ? 2 : 1]));
    return type != nullptr ? converted(chosen, type) : chosen;
}

Value Evaluator::call(const Expr& expression) {
    const Expr& callee = *expression.operands[0];
    if (callee.kind != Expr::Kind::name && !callee.operands.empty()) evaluate(*callee.operands[0]);
    std::vector<Value> arguments;
    for (std::size_t index = 1; index < expression.operands.size(); ++index)
        arguments.push_back(operand(expression, index));
    if (callee.kind != Expr::Kind::name || callee.declaration != nullptr) return {};
    if (bindings_.is_user_function(callee.text)) return {bindings_.result_type(callee.text)};
    if (callee.text.starts_with("__shfl") && arguments.size() >= 3) return {common_type(arguments[1], arguments[1])};
    if (callee.text.starts_with("atomic") && arguments.size() >= 2 && arguments[0].is(TypeKind::pointer))
        return {arguments[0].type->target};
    if (callee.text == "__ldg" && arguments.size() == 1) return pointed_to(arguments[0]);
    return apply_function(callee.text, arguments).value_or(Value{});
}

Value Evaluator::cast(const Expr& expression) {
    const SourceType* type = bindings_.type(*expression.type);
    if (type == nullptr || type->kind != TypeKind::reference) return converted(operand(expression, 0), type);
    return loaded({.type = type->target, .address = evaluate(*expression.operands[0]).address});
}

Value Evaluator::size_of(const Expr& expression) {
    const SourceType* type = expression.type != nullptr ? bindings_.type(*expression.type)
                                                        : Evaluator(bindings_).evaluate(*expression.operands[0]).type;
    return type != nullptr && type->size != 0 ? Value{&integer_type(8, false), type->size} : Value{};
}

Value Evaluator::assign(const Expr& expression, Value& stored) {
    const Expr& target = without_brackets(*expression.operands[0]);
    const Declaration* variable = target.kind == Expr::Kind::name ? target.declaration : nullptr;
    if (expression.declaration != nullptr && expression.declaration->type.is_reference) {
        const Value referred = evaluate(*expression.operands[1]);
        stores_.push_back({variable, referred});
        return referred;
    }
    // C++17 evaluates the right side first.
    const bool steps = expression.kind != Expr::Kind::assignment;
    Value right = steps ? literal_value("1") : operand(expression, 1);
    const Value before = evaluate(*expression.operands[0]);
    if (expression.text != "=")
        right = apply_binary(expression.text.substr(0, expression.text.size() - 1), before, right);
    const bool deduced = before.type == nullptr && variable != nullptr && variable->type.name == "auto";
    stored = converted(right, deduced ? right.type : before.type);
    stored.address = before.address;
    stores_.push_back({variable, stored});
    if (!certain_) stores_.back().value.bits.reset();
    return expression.kind == Expr::Kind::postfix ? before : stored;
}

std::optional<bool> constant_truth(std::vector<CodeToken> tokens) {
    Syntax syntax{.tokens = std::move(tokens)};
    try {
        Bindings none;
        return truth_of(Evaluator(none).evaluate(parse_lone_expression(syntax, Dialect::cuda)));
    } catch (const NotUnderstood&) {
        return std::nullopt;
    }
}

}  // namespace warpchalk::inspect
