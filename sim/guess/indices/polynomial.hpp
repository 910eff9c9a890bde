// An index as a sum of products, so that one can ask what multiplies `blockIdx.x`.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/base/types.hpp"
#include "sim/guess/formula.hpp"

namespace warpchalk::guessing {

// "threadIdx.x" or "blockIdx.x"; "#7" for what is known only by a KernelUse; or a Formula, the same for all threads.
using Atom = std::string;
bool varies(const Atom& atom);

class Polynomial {
public:
    using Product = std::vector<Atom>;  // Sorted.

    Polynomial() = default;
    explicit Polynomial(s64 constant) { add({}, constant); }
    explicit Polynomial(const Atom& atom) { add({atom}, 1); }

    const std::map<Product, s64>& terms() const { return terms_; }
    // Coefficients wrap.
    void add(Product product, s64 coefficient);

    bool is_zero() const { return terms_.empty(); }
    std::optional<s64> constant() const;
    bool is_uniform() const;
    // Without repeats.
    std::vector<Atom> atoms() const;
    // The terms that are the same for all threads.
    Polynomial uniform_part() const;
    // What multiplies the atom, in those terms in which nothing else varies.
    Polynomial coefficient_of(const Atom& atom) const;
    // Empty unless the divisor is one term, and divides every term.
    std::optional<Polynomial> divided_by(const Polynomial& divisor) const;
    // Of one that is uniform.
    Formula formula() const;

    friend Polynomial operator+(Polynomial a, const Polynomial& b);
    friend Polynomial operator*(const Polynomial& a, const Polynomial& b);
    friend Polynomial operator-(const Polynomial& a, const Polynomial& b) { return a + b * Polynomial(-1); }
    bool operator==(const Polynomial&) const = default;

private:
    std::map<Product, s64> terms_;
};

}  // namespace warpchalk::guessing
