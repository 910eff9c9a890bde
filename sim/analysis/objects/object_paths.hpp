// The expressions that lead from a name to a part of an object, such as `cells[i].corners[k].x`.
#pragma once

#include <span>
#include <vector>

#include "sim/source/c_syntax.hpp"

namespace warpchalk {

struct ObjectPath {
    enum class Use : u8 {
        value,    // Also as an atomic's target.
        cast,     // If it is a pointer, it may become any other.
        address,  // After `&`.
    };

    const inspect::Expr* name = nullptr;
    std::vector<const inspect::Expr*> steps;  // Subscripts, members, arrows and `*`, from the name on.
    Use use = Use::value;
};

// Each as long as it can be, those within subscripts too.
std::vector<ObjectPath> object_paths(std::span<const inspect::Expr* const> expressions);
// Whether the compiler works it out.
bool is_constant_expression(const inspect::Expr& expression);

}  // namespace warpchalk
