#include "sim/inspect/source_bindings.hpp"

#include <algorithm>

#include "sim/model/machine.hpp"

namespace warpchalk::inspect {
namespace {

// How long a chain of names, each defined by the next, is followed.
constexpr u32 max_definition_chain = 32;

// As the demangler writes one: "256", "8u", "-1", "true", "(Mode)1".
Value template_argument_value(std::string_view text) {
    text.remove_prefix(text.rfind(')') + 1);
    if (text.empty()) return {};
    return text.starts_with('-') ? apply_unary("-", literal_value(text.substr(1))) : literal_value(text);
}

}  // namespace

std::optional<u32> SourceBindings::coordinate(std::string_view vector, std::string_view axis) {
    std::optional<Dim3> value;
    if (vector == "blockDim") value = launch_.block;
    if (vector == "gridDim") value = launch_.grid;
    if (vector == "threadIdx" && thread_) value = launch_.block.coordinates(thread_->thread);
    if (vector == "blockIdx" && thread_) value = launch_.grid.coordinates(thread_->block);
    if (!value || !is_among(axis, " x y z ")) return std::nullopt;
    return axis == "x" ? value->x : axis == "y" ? value->y : value->z;
}

bool SourceBindings::is_user_function(std::string_view name) {
    const std::deque<SourceFunction>& functions = source_.syntax().functions;
    return std::ranges::find(functions, name, &SourceFunction::name) != functions.end();
}

const SourceType* SourceBindings::result_type(std::string_view name) {
    const SourceType* common = nullptr;
    for (const SourceFunction& function : source_.syntax().functions) {
        if (function.name != name) continue;
        const SourceType* own = function.result != nullptr ? type(*function.result) : nullptr;
        if (own == nullptr || !own->is_number() || (common != nullptr && own != common)) return nullptr;
        common = own;
    }
    return common;
}

Value SourceBindings::variable(const Expr& name) {
    if (name.declaration == nullptr)
        return name.text == "warpSize" ? Value{&integer_type(4, true), launch_.machine().warp_size} : Value{};
    // A name that is defined by itself finds no value here.
    const auto [known, added] = known_.try_emplace(name.declaration);
    if (added) known->second = declared_value(*name.declaration);
    return known->second;
}

Value SourceBindings::fixed_value(const Expr& expression) {
    // It was worked out at another time, so it must not see the present state that a derived class knows.
    struct InitialBindings final : Bindings {
        explicit InitialBindings(SourceBindings& bindings) : inner(bindings) {}
        Value variable(const Expr& name) override { return inner.SourceBindings::variable(name); }
        std::optional<u32> coordinate(std::string_view vector, std::string_view axis) override {
            return inner.coordinate(vector, axis);
        }
        const SourceType* type(const TypeSpec& spec) override { return inner.type(spec); }
        const SourceType* pointer_to(const SourceType& target) override { return inner.pointer_to(target); }
        bool is_user_function(std::string_view name) override { return inner.is_user_function(name); }
        SourceBindings& inner;
    } initial(*this);
    if (depth_ == max_definition_chain) return {};
    ++depth_;
    const Value value = Evaluator(initial).evaluate(expression);
    --depth_;
    return value;
}

Value SourceBindings::initial_value(const Declaration& declaration) {
    const SourceType* declared = type(declaration.type);
    if (declaration.initial == nullptr || declaration.type.is_reference)
        return {declared != nullptr && declared->kind == TypeKind::reference ? declared->target : declared};
    Value value = fixed_value(*declaration.initial);
    if (value.is(TypeKind::array)) value = {source_.pointer_to(*value.type->target), value.address};
    return converted(value, declaration.type.name == "auto" ? value.type : declared);
}

Value SourceBindings::declared_value(const Declaration& declaration) {
    using Kind = Declaration::Kind;
    const SourceType& integer = integer_type(4, true);
    switch (declaration.kind) {
        case Kind::parameter:
            return argument(declaration);
        case Kind::shared:
            return shared_variable(declaration);
        case Kind::global:
            return global_variable(declaration);
        case Kind::template_value: {
            const Value value = template_argument_value(template_argument(declaration));
            const SourceType* declared = type(declaration.type);
            return declared != nullptr ? converted(value, declared) : value;
        }
        case Kind::enumerator:
            return apply_binary("+",
                                declaration.initial != nullptr ? fixed_value(*declaration.initial) : Value{&integer, 0},
                                {&integer, declaration.index});
        case Kind::local: {
            const Value value = initial_value(declaration);
            return declaration.may_change && !declaration.constant ? Value{value.type} : value;
        }
        default:
            return {};
    }
}

Value SourceBindings::argument(const Declaration& declaration) {
    Value value{type(declaration.type)};
    if (value.is(TypeKind::array)) value.type = source_.pointer_to(*value.type->target);
    if (value.is(TypeKind::reference)) return {value.type->target};
    if (declaration.function != context_.kernel || (declaration.may_change && !declaration.constant)) return value;
    const std::vector<const ptx::DebugVariable*> parameters = debug_parameters(*launch_.kernel);
    if (declaration.index < parameters.size() && parameters[declaration.index] != nullptr)
        value.type = parameters[declaration.index]->type;
    const std::span<const std::byte> bytes = argument_bytes(launch_, declaration.index);
    if (value.type == nullptr || bytes.size() != value.type->size) return value;
    return value.type->is_scalar() ? scalar_value(*value.type, bits_of(bytes))
                                   : Value{.type = value.type, .bytes = bytes};
}

Value SourceBindings::at_symbol(const Declaration& declaration, std::string_view symbol, Address address) {
    const ptx::DebugVariable* debug = debug_global(source_.program(), context_.module, symbol);
    return {.type = debug != nullptr ? debug->type : type(declaration.type), .address = address};
}

Value SourceBindings::shared_variable(const Declaration& declaration) {
    std::vector<const SharedArray*> fitting;
    for (const SharedArray& array : launch_.kernel->shared_arrays) {
        if (array.dynamic && declaration.external) return {.type = type(declaration.type), .address = array.address};
        if (source_.declaration_of(array.symbol, declaration.kind) == &declaration) fitting.push_back(&array);
    }
    return fitting.size() == 1 ? at_symbol(declaration, fitting[0]->symbol, fitting[0]->address)
                               : Value{type(declaration.type)};
}

Value SourceBindings::global_variable(const Declaration& declaration) {
    const Value constant = declaration.constant ? initial_value(declaration) : Value{type(declaration.type)};
    if (constant.bits) return constant;
    const Program& program = source_.program();
    for (const ptx::Variable& variable : program.modules()[context_.module].variables) {
        if (variable.space == Space::shared || variable.name.find(declaration.name) == std::string::npos ||
            source_.declaration_of(variable.name, declaration.kind) != &declaration)
            continue;
        // The compiler may leave a constant's storage empty, having put its value into the code.
        const auto placed = program.find_variable(variable.name, context_.module);
        if (placed && !(declaration.constant && variable.initial.empty()))
            return at_symbol(declaration, variable.name, placed->address);
    }
    return constant;
}

std::string_view SourceBindings::template_argument(const Declaration& parameter) const {
    const std::string_view instance = context_.instance;
    const std::string_view name = plain_name(instance);
    if (parameter.function == nullptr || parameter.function->name != name) return {};
    auto begin = static_cast<std::size_t>(name.end() - instance.begin()) + 1;
    u32 index = 0;
    int open = 0;
    for (std::size_t at = begin; at < instance.size(); ++at) {
        const char c = instance[at];
        if (open == 0 && (c == ',' || c == '>')) {
            const std::string_view text = instance.substr(begin, at - begin);
            if (index++ == parameter.index) return text.substr(0, text.find_last_not_of(' ') + 1);
            begin = at + 2;
        }
        open += c == '<' || c == '(' ? 1 : c == '>' || c == ')' ? -1 : 0;
    }
    return {};
}

const SourceType* SourceBindings::spelt_type(std::string_view name) {
    if (const SourceType* builtin = find_builtin(name)) return builtin;
    const ptx::DebugNames* names = debug_names(source_.program(), context_.module);
    if (names == nullptr) return nullptr;
    const auto found = names->types.find(name);
    return found != names->types.end() ? found->second : nullptr;
}

const SourceType* SourceBindings::named_type(const TypeSpec& spec) {
    const Declaration* named = spec.named;
    if (named != nullptr && named->kind == Declaration::Kind::template_type)
        return spelt_type(template_argument(*named));
    if (named == nullptr || named->kind != Declaration::Kind::alias || depth_ == max_definition_chain)
        return spelt_type(spec.name);
    const auto [known, added] = known_.try_emplace(named);
    if (added) {
        ++depth_;
        const SourceType* meant = type(named->type);
        known->second.type = meant != nullptr ? meant : spelt_type(spec.name);
        --depth_;
    }
    return known->second.type;
}

const SourceType* SourceBindings::with_extents(const SourceType* element, const std::vector<const Expr*>& extents) {
    for (auto extent = extents.rbegin(); extent != extents.rend() && element != nullptr; ++extent) {
        const Value count = *extent != nullptr ? fixed_value(**extent) : Value{};
        element = source_.array_of(*element, count.bits && count.type->is_integer() ? *count.bits : 0);
    }
    return element;
}

const SourceType* SourceBindings::type(const TypeSpec& spec) {
    static const SourceType unknown;
    const SourceType* result = named_type(spec);
    if (result == nullptr && (spec.pointers == 0 || spec.name == "auto")) return nullptr;
    result = with_extents(result != nullptr ? result : &unknown, spec.pointee_extents);
    for (u32 level = 0; level < spec.pointers; ++level) result = source_.pointer_to(*result);
    result = with_extents(result, spec.extents);
    return spec.is_reference ? source_.reference_to(*result) : result;
}

}  // namespace warpchalk::inspect
