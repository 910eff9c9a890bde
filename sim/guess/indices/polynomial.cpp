#include "sim/guess/indices/polynomial.hpp"

#include <algorithm>
#include <set>

namespace warpchalk::guessing {

bool varies(const Atom& atom) {
    return atom.starts_with('#') || atom.starts_with("threadIdx") || atom.starts_with("blockIdx");
}

void Polynomial::add(Product product, s64 coefficient) {
    std::ranges::sort(product);
    s64& sum = terms_[product];
    sum = static_cast<s64>(static_cast<u64>(sum) + static_cast<u64>(coefficient));
    if (sum == 0) terms_.erase(product);
}

std::optional<s64> Polynomial::constant() const {
    if (terms_.empty()) return 0;
    return terms_.size() == 1 && terms_.begin()->first.empty() ? std::optional(terms_.begin()->second) : std::nullopt;
}

bool Polynomial::is_uniform() const {
    return std::ranges::none_of(atoms(), varies);
}

std::vector<Atom> Polynomial::atoms() const {
    std::set<Atom> all;
    for (const auto& [product, coefficient] : terms_) all.insert(product.begin(), product.end());
    return {all.begin(), all.end()};
}

Polynomial Polynomial::uniform_part() const {
    Polynomial part;
    for (const auto& [product, coefficient] : terms_)
        if (std::ranges::none_of(product, varies)) part.add(product, coefficient);
    return part;
}

Polynomial Polynomial::coefficient_of(const Atom& atom) const {
    Polynomial part;
    for (const auto& [product, coefficient] : terms_) {
        Product rest = product;
        if (std::erase(rest, atom) == 1 && std::ranges::none_of(rest, varies)) part.add(rest, coefficient);
    }
    return part;
}

std::optional<Polynomial> Polynomial::divided_by(const Polynomial& divisor) const {
    if (divisor.terms_.size() != 1) return std::nullopt;
    const auto& [factors, number] = *divisor.terms_.begin();
    Polynomial quotient;
    for (const auto& [product, coefficient] : terms_) {
        if (number < 0 || coefficient % number != 0 || !std::ranges::includes(product, factors)) return std::nullopt;
        Product rest;
        std::ranges::set_difference(product, factors, std::back_inserter(rest));
        quotient.add(rest, coefficient / number);
    }
    return quotient;
}

Formula Polynomial::formula() const {
    Formula text;
    for (const bool positive : {true, false}) {
        for (auto term = terms_.rbegin(); term != terms_.rend(); ++term) {
            if ((term->second > 0) != positive) continue;
            const u64 size = positive ? static_cast<u64>(term->second) : 0 - static_cast<u64>(term->second);
            std::vector<Formula> factors = term->first;
            if (size != 1) factors.insert(factors.begin(), std::to_string(size));
            text += (!positive ? (text.empty() ? "-" : " - ") : text.empty() ? "" : " + ") + product_of(factors);
        }
    }
    return text.empty() ? "0" : text;
}

Polynomial operator+(Polynomial a, const Polynomial& b) {
    for (const auto& [product, coefficient] : b.terms_) a.add(product, coefficient);
    return a;
}

Polynomial operator*(const Polynomial& a, const Polynomial& b) {
    Polynomial result;
    for (const auto& [left, one] : a.terms_) {
        for (const auto& [right, other] : b.terms_) {
            Polynomial::Product both = left;
            both.insert(both.end(), right.begin(), right.end());
            result.add(std::move(both), static_cast<s64>(static_cast<u64>(one) * static_cast<u64>(other)));
        }
    }
    return result;
}

}  // namespace warpchalk::guessing
