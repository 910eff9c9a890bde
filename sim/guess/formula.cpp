#include "sim/guess/formula.hpp"

#include "sim/base/text.hpp"

namespace warpchalk::guessing {

std::vector<std::string> keys_in(std::string_view formula) {
    std::vector<std::string> keys;
    with_slots_filled(formula, [&](const std::string& key) { return keys.emplace_back(key); });
    return keys;
}

std::string with_slots_filled(std::string_view formula, FunctionRef<std::string(const std::string& key)> fill) {
    std::string text;
    bool is_key = false;
    for (const std::string_view part : split(formula, "`")) {
        text += is_key ? fill(std::string(part)) : std::string(part);
        is_key = !is_key;
    }
    return text;
}

Formula as_operand(const Formula& formula) {
    int depth = 0;
    for (const char letter : formula) {
        depth += letter == '(' ? 1 : letter == ')' ? -1 : 0;
        if (depth == 0 && (letter == ' ' || letter == '-')) return '(' + formula + ')';
    }
    return formula;
}

Formula product_of(const std::vector<Formula>& factors) {
    if (factors.size() == 1) return factors.front();
    Formula product;
    for (const Formula& factor : factors) product += (product.empty() ? "" : " * ") + as_operand(factor);
    return product.empty() ? "1" : product;
}

std::string axis_key(std::string_view vector, std::size_t axis) {
    return std::string(vector) + '.' + "xyz"[axis];
}

}  // namespace warpchalk::guessing
