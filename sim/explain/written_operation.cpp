#include "sim/explain/written_operation.hpp"

#include <algorithm>

#include "sim/explain/clause_evaluation.hpp"

namespace warpchalk::inspect {
namespace {

struct OperatorFit {
    const Expr* expression = nullptr;
    const SourceType* type = nullptr;
    int agreeing = 0;  // Operands whose values are known and are the instruction's. Negative if any is another.
    bool swapped = false;
};

std::string text_of_part(const ProgramSource& source, const Expr& part) {
    return source.text_of(source.range_of(part.first, part.last));
}

// A name that the source does not declare, and that stands alone, is a header's constant.
bool is_spelt_out(const Expr& part) {
    using Kind = Expr::Kind;
    return std::ranges::none_of(nodes_of(part), [](const Expr* node) {
        return node->declaration != nullptr || node->kind == Kind::member || node->kind == Kind::arrow ||
               node->kind == Kind::subscript || node->kind == Kind::call || node->kind == Kind::opaque;
    });
}

WrittenOperation written_with(const ProgramSource& source, const Expr& whole, std::span<const Expr* const> operands) {
    WrittenOperation written{.text = text_of_part(source, whole), .is_constant = !operands.empty()};
    for (const Expr* operand : operands) {
        const std::string text = text_of_part(source, without_brackets(*operand));
        // Within a macro, every part has the text of its whole use.
        const bool says_more = !is_spelt_out(*operand) && text != written.text;
        written.is_constant = written.is_constant && is_spelt_out(*operand);
        written.operands.push_back(says_more ? text : "");
    }
    return written;
}

// Empty unless the part has the instruction's operator. `x--` is compiled as a sum.
std::vector<Value> operands_for(const std::vector<Evaluated>& line, const Expr& part, const Performed& performed) {
    const bool steps = part.kind != Expr::Kind::assignment && is_assignment(part);
    const bool has_two = part.kind == Expr::Kind::binary || part.kind == Expr::Kind::assignment;
    if (steps && performed.sign == '+')
        return {value_in(line, *part.operands[0]), apply_unary(part.text.substr(1), literal_value("1"))};
    if (part.text.empty() || part.text[0] != performed.sign) return {};
    if (has_two) return {value_in(line, *part.operands[0]), value_in(line, *part.operands[1])};
    return part.kind == Expr::Kind::prefix && !steps ? std::vector{value_in(line, *part.operands[0])}
                                                     : std::vector<Value>{};
}

int count_agreeing(std::span<const Value> values, const SourceType* type, std::span<const u64> actual, u32 size) {
    int agreeing = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
        const Value value = type != nullptr ? converted(values[i], type) : values[i];
        if (!value.bits || (type == nullptr && (value.type->size != size || !value.type->is_integer()))) continue;
        if (((*value.bits ^ actual[i]) & first_lanes(8 * size)) != 0) return -1;
        ++agreeing;
    }
    return agreeing;
}

std::optional<OperatorFit> fit_of(const std::vector<Evaluated>& line, const Expr& part, const Performed& performed) {
    std::vector<Value> values = operands_for(line, part, performed);
    if (values.size() != performed.operands.size()) return std::nullopt;
    const SourceType* type = common_type(values.front(), values.back());
    const auto is_pointer = [](const Value& value) { return value.is(TypeKind::pointer) || value.is(TypeKind::array); };
    if (std::ranges::any_of(values, is_pointer) ||
        (type != nullptr && (type->size != performed.size || type->is_integer() == performed.floating)))
        return std::nullopt;
    OperatorFit fit{&part, type, count_agreeing(values, type, performed.operands, performed.size)};
    if (fit.agreeing >= 0 || (performed.sign != '+' && performed.sign != '*')) return fit;
    std::ranges::reverse(values);
    fit.agreeing = count_agreeing(values, type, performed.operands, performed.size);
    fit.swapped = fit.agreeing > 0;
    return fit;
}

bool is_shifted_bit(const Expr& part) {
    const Expr& plain = without_brackets(part);
    const Declaration* variable = plain.kind == Expr::Kind::name ? plain.declaration : nullptr;
    const bool is_fixed = variable != nullptr && variable->initial != nullptr && !variable->may_change;
    const Expr& value = is_fixed ? without_brackets(*variable->initial) : plain;
    return value.kind == Expr::Kind::binary && value.text == "<<";
}

// `(1 << lane) - 1`, `bits & (bits - 1)` and `bits & -bits` work on bits, of which the sign is just the 32nd.
bool makes_mask(const std::vector<Evaluated>& line, const Expr& part) {
    const bool takes_one = part.kind == Expr::Kind::binary && without_brackets(*part.operands[1]).text == "1";
    if (part.text != "-" || (!takes_one && part.kind != Expr::Kind::prefix)) return false;
    const auto is_part = [&](const Expr* operand) { return &without_brackets(*operand) == &part; };
    const auto masks_with_part = [&](const Evaluated& outer) {
        const Expr& whole = *outer.expression;
        return (whole.text == "&" || whole.text == "&=") && std::ranges::any_of(whole.operands, is_part);
    };
    return is_shifted_bit(*part.operands[0]) || std::ranges::any_of(line, masks_with_part);
}

}  // namespace

std::vector<Evaluated> evaluate_line(KernelSource& kernel, const WarpView& warp, u32 lane) {
    const std::optional<StackFrame> frame = user_frame(warp.kernel(), warp.stack());
    if (!frame) return {};
    const Pc entry = warp.kernel().functions[frame->function].entry;
    Pc pc = frame->pc;
    while (pc > entry && warp.kernel().info[pc].in_library) --pc;
    const OpPlace& own = kernel.place(pc);
    if (own.function == nullptr) return {};
    std::vector<Evaluated> line;
    for (const Clause& clause : own.function->clauses) {
        if (!clause.covers(warp.kernel().info[pc].where.line)) continue;
        OpPlace place = own;
        place.clause = &clause;
        if (&clause != own.clause) place.start = pc - entry;
        const ClausePoint point{&kernel.function(frame->function), &place, *frame};
        ClauseEvaluation evaluation(kernel.source(), point, 0);
        evaluation.evaluate(warp, point, lane);
        line.insert(&clause == own.clause ? line.begin() : line.end(), evaluation.trace().begin(),
                    evaluation.trace().end());
    }
    return line;
}

Value value_in(const std::vector<Evaluated>& line, const Expr& part) {
    const auto found = std::ranges::find(line, &part, &Evaluated::expression);
    return found != line.end() ? found->value : Value{};
}

WrittenOperation find_operator(KernelSource& kernel, const WarpView& warp, u32 lane, const Performed& performed) {
    const std::vector<Evaluated> line = evaluate_line(kernel, warp, lane);
    std::vector<OperatorFit> fits;
    for (const Evaluated& part : line)
        if (const std::optional<OperatorFit> fit = fit_of(line, *part.expression, performed)) fits.push_back(*fit);
    if (fits.empty()) return {};
    const OperatorFit best = *std::ranges::max_element(fits, {}, &OperatorFit::agreeing);
    // With no value to go by, any of them may be the one.
    if (best.agreeing > 0) std::erase_if(fits, [&](const OperatorFit& fit) { return fit.agreeing < best.agreeing; });
    const bool is_signed = std::ranges::all_of(fits, [&](const OperatorFit& fit) {
        return fit.type != nullptr && fit.type->kind == TypeKind::signed_integer && !makes_mask(line, *fit.expression);
    });
    const bool is_clear = std::cmp_equal(best.agreeing, performed.operands.size()) ||
                          std::ranges::count(fits, best.agreeing, &OperatorFit::agreeing) == 1;
    if (!is_clear) return {.is_signed = is_signed};
    WrittenOperation written = written_with(kernel.source(), *best.expression, best.expression->operands);
    if (is_assignment(*best.expression)) written.target = written.operands[0];
    const Expr& last = without_brackets(*best.expression->operands.back());
    if (performed.sign == '/' && last.kind == Expr::Kind::literal && truth_of(literal_value(last.text)) == false)
        written.is_constant = true;
    written.operands.resize(performed.operands.size());
    if (best.swapped) std::ranges::reverse(written.operands);
    if (best.type != nullptr) written.type = best.type->name;
    written.is_signed = is_signed;
    return written;
}

WrittenOperation find_call(KernelSource& kernel, const WarpView& warp, u32 lane, std::string_view function,
                           std::span<const u64> arguments) {
    const std::vector<Evaluated> line = evaluate_line(kernel, warp, lane);
    std::vector<const Expr*> calls;
    for (const Evaluated& part : line) {
        const Expr& call = *part.expression;
        if (call.kind != Expr::Kind::call) continue;
        // `exp` of a float is `expf`.
        const std::string name(plain_name(call.operands[0]->text));
        if (function == name || function == name + "f" || function == "__" + name) calls.push_back(&call);
    }
    if (calls.size() > 1 && !arguments.empty())
        std::erase_if(calls, [&](const Expr* call) {
            const Value first = call->operands.size() > 1 ? value_in(line, *call->operands[1]) : Value{};
            return first.is(TypeKind::floating) && first.bits && *first.bits != arguments[0];
        });
    if (calls.empty()) return {};
    return written_with(kernel.source(), *calls[0], std::span(calls[0]->operands).subspan(1));
}

}  // namespace warpchalk::inspect
