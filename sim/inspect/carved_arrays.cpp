#include "sim/inspect/carved_arrays.hpp"

#include <algorithm>

#include "sim/inspect/source_bindings.hpp"

namespace warpchalk::inspect {
namespace {

using GivenValues = std::map<const Declaration*, std::vector<const Expr*>>;

const Declaration* variable_named_by(const Expr& expression) {
    const Expr& plain = without_brackets(expression);
    return plain.kind == Expr::Kind::name ? plain.declaration : nullptr;
}

bool may_lead_to_memory(const Declaration& variable) {
    const TypeSpec& type = variable.type;
    return type.pointers != 0 || type.is_reference || !type.extents.empty() || type.name == "auto" ||
           variable.kind == Declaration::Kind::shared;
}

void note_arguments(const Syntax& syntax, const Expr& call, GivenValues& given) {
    const std::string_view name = plain_name(call.operands[0]->text);
    if (name == "swap")
        for (const Expr* argument : call.operands) given[variable_named_by(*argument)].push_back(nullptr);
    for (const Declaration& parameter : syntax.declarations)
        if (parameter.kind == Declaration::Kind::parameter && parameter.function != nullptr &&
            parameter.function->name == name && parameter.index + 1 < call.operands.size()) {
            const Expr* argument = call.operands[parameter.index + 1];
            given[&parameter].push_back(argument);
            if (parameter.type.is_reference && parameter.type.pointers != 0)
                given[variable_named_by(*argument)].push_back(nullptr);
        }
}

GivenValues given_values(const Syntax& syntax) {
    GivenValues given;
    for (const Expr& expression : syntax.expressions) {
        if (expression.kind == Expr::Kind::call) note_arguments(syntax, expression, given);
        const Declaration* variable =
            expression.operands.empty() ? nullptr : variable_named_by(*expression.operands[0]);
        if (variable == nullptr) continue;
        // A reference is set only by its initialiser.
        if (variable->type.is_reference && expression.declaration == nullptr) continue;
        if (is_assignment(expression)) given[variable].push_back(expression.operands[expression.text == "=" ? 1 : 0]);
        if (expression.kind == Expr::Kind::prefix && expression.text == "&" && variable->type.pointers != 0)
            given[variable].push_back(nullptr);
    }
    return given;
}

// Knows the pointers that were carved, even those that are set after their declaration.
class CarvedBindings final : public SourceBindings {
public:
    using SourceBindings::SourceBindings;

    Value variable(const Expr& name) override {
        const auto found = carved.find(name.declaration);
        return found != carved.end() ? found->second : SourceBindings::variable(name);
    }

    std::map<const Declaration*, Value> carved;
};

// In the order of the source.
std::vector<const SourceFunction*> functions_in(const ProgramSource& source, const Kernel& kernel) {
    std::set<const SourceFunction*> found;
    std::set<u32> lines;
    for (const OpInfo& info : kernel.info)
        if (info.where.known() && lines.insert(info.line_id).second)
            found.insert(source.function_at(info.where, false));
    std::vector<const SourceFunction*> functions;
    for (const SourceFunction& function : source.syntax().functions)
        if (found.contains(&function)) functions.push_back(&function);
    return functions;
}

}  // namespace

Carving::Carving(ProgramSource& source, const Launch& launch, std::optional<u32> id) : source_(source) {
    const std::vector<SharedArray>& shared = launch.kernel->shared_arrays;
    const auto dynamic = std::ranges::find_if(shared, &SharedArray::dynamic);
    if (!id && dynamic == shared.end()) return;
    region_ = launch.shared_region(id.value_or(static_cast<u32>(dynamic - shared.begin())));
    given_ = given_values(source.syntax());
    for (const SourceFunction* function : functions_in(source, *launch.kernel)) carve_in(*function, launch);
    for (CarvedArray& carved : arrays_)
        for (const CarvedArray& other : arrays_)
            if (carved.parent && other.array.begin > carved.array.begin)
                carved.array.bytes = std::min(carved.array.bytes, other.array.begin - carved.array.begin);
}

void Carving::carve_in(const SourceFunction& function, const Launch& launch) {
    const Kernel& kernel = *launch.kernel;
    const CodeContext context{kernel.functions[0].module, kernel.name, source_.function_of(kernel)};
    CarvedBindings bindings(source_, context, launch, std::nullopt);
    // It remembers assignments while the code runs straight, as in `offset += n`.
    std::optional<Evaluator> evaluator;
    for (const Clause& clause : function.clauses) {
        const bool straight = clause.kind == ClauseKind::statement && clause.under == no_clause;
        if (!straight || !evaluator) evaluator.emplace(bindings);
        for (const Expr* expression : clause.expressions) evaluator->evaluate(*expression);
        for (const Evaluated& part : std::exchange(evaluator->trace(), {})) {
            const Expr& expression = *part.expression;
            const Declaration* named = variable_named_by(expression);
            if (named != nullptr && named->kind == Declaration::Kind::shared &&
                (kernel.shared_arrays[region_.id].dynamic ? named->external : part.value.address == region_.begin))
                add(*named, part.value.type, region_.begin, nullptr);
            if (expression.kind != Expr::Kind::assignment || !part.stored.is(TypeKind::pointer) || !part.stored.bits)
                continue;
            const Declaration* set = variable_named_by(*expression.operands[0]);
            if (set == nullptr || set->kind != Declaration::Kind::local || given_[set].size() != 1 ||
                !region_.holds(*part.stored.bits, 0))
                continue;
            bindings.carved[set] = {part.stored.type, part.stored.bits};
            add(*set, part.stored.type, *part.stored.bits, expression.operands[1]);
        }
        if (!straight) evaluator.reset();
    }
}

void Carving::add(const Declaration& declaration, const SourceType* pointer, Address address, const Expr* place) {
    if (numbers_.contains(&declaration)) return;
    CarvedArray carved{
        {.name = std::string(declaration.name),
         .space = Space::shared,
         .id = region_.id,
         .begin = address,
         .bytes = region_.begin + region_.size - address,
         .origin = address,
         .declared_at = {source_.range_of(declaration.token, declaration.token).file, source_.line_of(declaration)}}};
    if (pointer != nullptr && pointer->target != nullptr) {
        std::vector<u64> extents;
        carved.array.element = element_type(innermost(*pointer->target, extents));
        if (!extents.empty())
            extents.insert(extents.begin(), carved.array.bytes / std::max<u64>(pointer->target->size, 1));
        carved.array.extents = std::move(extents);
    }
    if (place != nullptr) {
        const Expr* root = root_of(*place);
        const std::set<u32> parents = root != nullptr ? arrays_of(*root->declaration) : std::set<u32>{};
        if (parents.size() != 1) return;
        carved.parent = *parents.begin();
        carved.place = source_.text_of(source_.range_of(place->first, place->last));
    }
    numbers_[&declaration] = static_cast<u32>(arrays_.size());
    arrays_.push_back(std::move(carved));
}

bool Carving::is_made_from(u32 array, u32 ancestor) const {
    const std::optional<u32> parent = arrays_[array].parent;
    return parent && (*parent == ancestor || is_made_from(*parent, ancestor));
}

const Expr* Carving::root_of(const Expr& expression) {
    using Kind = Expr::Kind;
    switch (expression.kind) {
        case Kind::name:
            return expression.declaration != nullptr && may_lead_to_memory(*expression.declaration) ? &expression
                                                                                                    : nullptr;
        case Kind::binary: {
            if (expression.text != "+" && expression.text != "-") return nullptr;
            const Expr* left = root_of(*expression.operands[0]);
            return left != nullptr ? left : root_of(*expression.operands[1]);
        }
        case Kind::group:
        case Kind::cast:
        case Kind::prefix:
        case Kind::postfix:
        case Kind::subscript:
        case Kind::member:
        case Kind::arrow:
            return expression.operands.empty() ? nullptr : root_of(*expression.operands[0]);
        default:
            return nullptr;
    }
}

bool Carving::gather(const Declaration& variable, std::set<const Declaration*>& seen, std::set<u32>& found) const {
    constexpr std::size_t most_variables = 256;
    if (!seen.insert(&variable).second) return true;
    if (const auto number = numbers_.find(&variable); number != numbers_.end()) {
        found.insert(number->second);
        return true;
    }
    const auto values = given_.find(&variable);
    // What nothing gives a value is an array of its own, or an argument of the kernel.
    if (values == given_.end()) return true;
    return seen.size() < most_variables && std::ranges::all_of(
                                               values->second,
                                               [&](const Expr* value) {
                                                   const Expr* root = value != nullptr ? root_of(*value) : nullptr;
                                                   return root != nullptr && gather(*root->declaration, seen, found);
                                               });
}

std::set<u32> Carving::arrays_of(const Declaration& variable) const {
    std::set<const Declaration*> seen;
    std::set<u32> found;
    return gather(variable, seen, found) ? found : std::set<u32>{};
}

}  // namespace warpchalk::inspect
