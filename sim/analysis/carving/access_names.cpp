#include "sim/analysis/carving/access_names.hpp"

#include <algorithm>

#include "sim/explain/written_operation.hpp"

namespace warpchalk::carving {
namespace {

using inspect::Evaluated;
using inspect::Expr;
using Line = std::vector<Evaluated>;

bool names_an_element(const Expr& part) {
    return part.kind == Expr::Kind::subscript || part.kind == Expr::Kind::arrow ||
           (part.kind == Expr::Kind::prefix && part.text == "*") ||
           (part.kind == Expr::Kind::name && part.declaration != nullptr && part.declaration->type.is_reference);
}

// The assignment that sets this element, or a part of it. Null if there is none.
const Expr* assignment_to(const Line& line, const Expr& element) {
    for (const Evaluated& part : line)
        if (is_assignment(*part.expression) && part.expression->declaration == nullptr &&
            inspect::Carving::root_of(*part.expression->operands[0]) == inspect::Carving::root_of(element))
            return part.expression;
    return nullptr;
}

bool may_make(const Line& line, const Expr& element, AccessKind kind, bool in_library) {
    const Expr* assignment = assignment_to(line, element);
    if (kind == AccessKind::load) return assignment == nullptr || assignment->text != "=";
    const auto assigns = [](const Evaluated& part) {
        return is_assignment(*part.expression) && part.expression->declaration == nullptr;
    };
    return assignment != nullptr || kind == AccessKind::atomic || (in_library && std::ranges::none_of(line, assigns));
}

// Where a function is given several arrays, its parameter's value tells which it has now.
std::optional<u32> array_behind(const Line& line, const Expr& part, const inspect::Carving& carving) {
    const Expr* root = inspect::Carving::root_of(part);
    if (root == nullptr) return std::nullopt;
    std::set<u32> arrays = carving.arrays_of(*root->declaration);
    if (arrays.size() > 1 && root->declaration->kind == inspect::Declaration::Kind::parameter)
        std::erase_if(arrays,
                      [&](u32 array) { return carving.arrays()[array].array.begin != value_in(line, *root).bits; });
    return arrays.size() == 1 ? std::optional(*arrays.begin()) : std::nullopt;
}

// The elements whose addresses are not known, and the pointers that a library's function is given.
std::vector<const Expr*> other_ways_in(const Line& line, const WarpAccess& access, bool in_library) {
    std::vector<const Expr*> ways;
    for (const auto& [part, value, stored, certain] : line) {
        if (names_an_element(*part) && !value.address && may_make(line, *part, access.kind, in_library))
            ways.push_back(part);
        if (part->kind != Expr::Kind::call || !in_library) continue;
        for (const Expr* argument : std::span(part->operands).subspan(1)) {
            const inspect::Value given = value_in(line, *argument);
            const auto start = given.is(inspect::TypeKind::array) ? given.address : given.bits;
            if (start && access.region.holds(*start, 0)) ways.push_back(argument);
        }
    }
    return ways;
}

}  // namespace

std::optional<u32> AccessNames::work_out(const WarpView& warp, const WarpAccess& access,
                                         const inspect::Carving& carving, const std::vector<Pc>& callers) {
    // The first thread's indices are often all 0, which tells nothing apart.
    const auto lane = static_cast<u32>(std::bit_width(access.lanes) - 1);
    const Line line = evaluate_line(source_, warp, lane);
    const bool in_library = warp.kernel().info[warp.pc()].in_library;
    std::vector<const Expr*> ways;
    for (const auto& [part, value, stored, certain] : line) {
        if (!names_an_element(*part) || !value.address || value.type == nullptr || value.is(inspect::TypeKind::array))
            continue;
        const u64 byte = access.address(lane) - *value.address;
        if (byte >= value.type->size || !may_make(line, *part, access.kind, in_library)) continue;
        if (!in_library && taken_.emplace(part, callers, access.kind, byte).second)
            return array_behind(line, *part, carving);
        ways.push_back(part);
    }
    if (ways.empty()) ways = other_ways_in(line, access, in_library);
    std::set<std::optional<u32>> arrays;
    for (const Expr* way : ways) arrays.insert(array_behind(line, *way, carving));
    return arrays.size() == 1 ? *arrays.begin() : std::nullopt;
}

std::optional<u32> AccessNames::array_of(const WarpView& warp, const WarpAccess& access,
                                         const inspect::Carving& carving) {
    const auto [place, added] = known_.try_emplace(warp.stack_digest());
    if (!added) return place->second;
    std::vector<Pc> calls;
    for (const StackFrame& frame : warp.stack()) calls.push_back(frame.pc);
    return place->second = work_out(warp, access, carving, {calls.begin() + 1, calls.end()});
}

}  // namespace warpchalk::carving
