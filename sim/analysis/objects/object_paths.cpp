#include "sim/analysis/objects/object_paths.hpp"

#include <algorithm>

namespace warpchalk {
namespace {

using inspect::Declaration;
using inspect::Expr;

bool is_path_step(const Expr& expression) {
    using enum Expr::Kind;
    return expression.kind == subscript || expression.kind == member || expression.kind == arrow ||
           (expression.kind == prefix && expression.text == "*");
}

bool takes_address(const Expr& expression) {
    return expression.kind == Expr::Kind::prefix && expression.text == "&";
}

void collect_paths(const Expr& whole, ObjectPath::Use use, std::vector<ObjectPath>& paths) {
    using Use = ObjectPath::Use;
    std::vector<const Expr*> steps;
    const Expr* start = &inspect::without_brackets(whole);
    for (; is_path_step(*start); start = &inspect::without_brackets(*start->operands[0])) {
        steps.insert(steps.begin(), start);
        if (start->kind == Expr::Kind::subscript) collect_paths(*start->operands[1], Use::value, paths);
    }
    if (start->kind == Expr::Kind::name) return paths.push_back({start, std::move(steps), use});
    if (start->kind == Expr::Kind::size_of) return;
    const bool is_atomic = start->kind == Expr::Kind::call && start->operands[0]->text.starts_with("atomic");
    const bool casts = start->kind == Expr::Kind::cast || start->kind == Expr::Kind::opaque;
    for (const Expr* operand : start->operands) {
        const Expr& inner = inspect::without_brackets(*operand);
        if (is_atomic && takes_address(inner)) {
            collect_paths(*inner.operands[0], Use::value, paths);
        } else {
            collect_paths(inner, takes_address(*start) ? Use::address : casts ? Use::cast : Use::value, paths);
        }
    }
}

// A name may be defined by itself, so the search has a limit.
bool is_constant_within(const Expr& expression, u32& names_left) {
    if (expression.kind == Expr::Kind::size_of) return true;
    if (expression.kind != Expr::Kind::name)
        return std::ranges::all_of(expression.operands,
                                   [&](const Expr* operand) { return is_constant_within(*operand, names_left); });
    const Declaration* named = expression.declaration;
    if (named == nullptr || names_left == 0) return false;
    --names_left;
    return named->kind == Declaration::Kind::enumerator || named->kind == Declaration::Kind::template_value ||
           (named->constant && named->kind != Declaration::Kind::parameter && named->initial != nullptr &&
            is_constant_within(*named->initial, names_left));
}

}  // namespace

std::vector<ObjectPath> object_paths(std::span<const Expr* const> expressions) {
    std::vector<ObjectPath> paths;
    for (const Expr* expression : expressions) collect_paths(*expression, ObjectPath::Use::value, paths);
    return paths;
}

bool is_constant_expression(const Expr& expression) {
    u32 names_left = 64;
    return is_constant_within(expression, names_left);
}

}  // namespace warpchalk
