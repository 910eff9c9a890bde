#include "sim/analysis/objects/subscripts.hpp"

#include <algorithm>

#include "sim/analysis/objects/object_paths.hpp"
#include "sim/inspect/source_bindings.hpp"
#include "sim/ptx/names.hpp"

namespace warpchalk {
namespace {

using inspect::Declaration;
using inspect::Expr;
using inspect::TypeKind;
using ptx::SourceType;

// What a path's name stands for.
struct PathStart {
    const SourceType* type = nullptr;
    bool in_memory = true;  // Or else it is a pointer or a reference in a register.
    u64 offset = 0;         // In the first sum's constant.
    bool is_local = false;
    bool of_this = false;  // The name is a member of what `type` points to.
};

// With its extents, even if its elements are of a type that is not known. Never null.
const SourceType* declared_type(inspect::TypeSpec spec, inspect::Bindings& bindings) {
    static const SourceType unknown;
    if (const SourceType* known = bindings.type(spec)) return known;
    spec.pointee_extents = std::exchange(spec.extents, {});
    spec.pointers = 1;
    const SourceType* pointer = bindings.type(spec);
    return pointer != nullptr ? pointer->target : &unknown;
}

// Follows one path of the source along the sums of the code.
class PathWalk {
public:
    PathWalk(const ObjectPath& path, const PathStart& start, std::span<const AddressSum> sums,
             const inspect::Syntax& syntax, inspect::Bindings& bindings)
        : sums_(sums),
          syntax_(syntax),
          bindings_(bindings),
          type_(start.type),
          in_memory_(start.in_memory),
          constant_(start.offset),
          // Memory knows the bounds of other variables exactly, and words their overruns better.
          bounded_(start.is_local) {
        if (start.of_this) {
            follow_pointer();
            enter_member(path.name->text);
        }
        follow_reference();
        chain_.variable = path.name->text;
        chain_.after = path.name->text;
        // An operator or a method of a class ends the path early.
        for (const Expr* step : path.steps) {
            if (!take(*step)) break;
            follow_reference();
        }
        is_flat_ = type_->kind == TypeKind::array || path.use == ObjectPath::Use::address ||
                   (path.use == ObjectPath::Use::cast && type_->kind == TypeKind::pointer);
    }

    // It gives a pointer, with which the line may go anywhere.
    bool is_flat() const { return is_flat_; }
    bool matches() const {
        return agrees_ && in_memory_ && sums_.size() == 1 && terms_used_ == sums_[0].terms.size() &&
               (!knows_offsets_ || sums_[0].constant - constant_ < std::max<u64>(type_->size, 1));
    }
    const SubscriptChain& chain() const { return chain_; }

private:
    bool take(const Expr& step) {
        const bool points = type_->kind == TypeKind::pointer;
        if (step.kind == Expr::Kind::member) return enter_member(step.text, ".");
        if (!points && type_->kind != TypeKind::array) return false;
        const SourceType* array = !points && bounded_ && type_->count != 0 ? type_ : nullptr;
        if (points) {
            follow_pointer();
        } else {
            type_ = type_->target;
        }
        if (step.kind == Expr::Kind::arrow) return enter_member(step.text, "->");
        add_subscript(step.kind == Expr::Kind::subscript ? step.operands[1] : nullptr, array);
        return true;
    }

    void follow_reference() {
        if (type_->kind != TypeKind::reference) return;
        follow_pointer();
        bounded_ = true;
    }

    void follow_pointer() {
        if (in_memory_) {
            agrees_ =
                agrees_ && sums_.size() > 1 && terms_used_ == sums_[0].terms.size() && constant_ == sums_[0].constant;
            if (agrees_) sums_ = sums_.subspan(1);
            terms_used_ = 0;
            constant_ = 0;
        }
        in_memory_ = true;
        bounded_ = true;
        type_ = type_->target;
    }

    bool enter_member(std::string_view name, std::string_view sign = "") {
        if (type_->kind == TypeKind::unknown) return enter_undescribed_member(name, sign);
        const std::optional<ptx::Member> member = inspect::find_member(*type_, name);
        if (!member) return false;
        // A last member of one element stands for as many as were allocated.
        bounded_ = member->type->count > 1 || member->value + member->type->size + alignof(u64) <= type_->size;
        constant_ += member->value;
        type_ = member->type;
        chain_.after.append(sign).append(name);
        return true;
    }

    // The -G build does not describe a struct that only shared variables have. The source tells all but the offsets.
    bool enter_undescribed_member(std::string_view name, std::string_view sign) {
        const auto fits = [&](const Declaration& one) {
            return one.kind == Declaration::Kind::member && one.name == name;
        };
        if (std::ranges::count_if(syntax_.declarations, fits) != 1) return false;
        type_ = declared_type(std::ranges::find_if(syntax_.declarations, fits)->type, bindings_);
        knows_offsets_ = false;
        bounded_ = type_->count > 1;
        chain_.after.append(sign).append(name);
        return true;
    }

    void add_subscript(const Expr* index, const SourceType* array) {
        Subscript subscript{.before = std::exchange(chain_.after, {}), .stride = type_->size, .array = array};
        bounded_ = true;
        std::optional<u64> fixed = 0;
        if (index != nullptr)
            fixed = is_constant_expression(*index) ? inspect::Evaluator(bindings_).evaluate(*index).bits : std::nullopt;
        if (fixed) {
            subscript.constant = static_cast<s64>(*fixed);
            constant_ += *fixed * subscript.stride;
            knows_offsets_ = knows_offsets_ && subscript.stride != 0;
            if (array != nullptr && (*fixed < array->count || !knows_offsets_)) subscript.array = nullptr;
        } else if (agrees_ && terms_used_ < sums_[0].terms.size()) {
            const AddressSum::Term& term = sums_[0].terms[terms_used_++];
            if (subscript.stride == 0) subscript.stride = term.stride;
            agrees_ = subscript.stride != 0 && (subscript.stride == 1 || subscript.stride == term.stride);
            subscript.reg = term.reg;
        } else {
            agrees_ = false;
        }
        chain_.subscripts.push_back(std::move(subscript));
    }

    std::span<const AddressSum> sums_;
    const inspect::Syntax& syntax_;
    inspect::Bindings& bindings_;
    const SourceType* type_;
    bool in_memory_;
    u64 constant_;
    bool bounded_;  // If `type_` is an array.
    std::size_t terms_used_ = 0;
    bool agrees_ = true;
    bool knows_offsets_ = true;
    bool is_flat_ = false;
    SubscriptChain chain_;
};

// Finds the path of a line that an address is read as.
struct PathFinder {
    const Kernel& kernel;
    u32 function;
    const LocalVariables& locals;
    const inspect::Syntax& syntax;
    inspect::Bindings& bindings;

    std::vector<PathStart> starts(const AddressReading& reading, const Expr& name) const {
        std::vector<PathStart> found;
        const auto add_variable = [&](const LocalVariable& variable) {
            const ptx::DebugVariable& debug = *variable.debug;
            const bool of_this = debug.name == "this" && debug.type->kind == TypeKind::pointer &&
                                 inspect::find_member(*debug.type->target, name.text);
            if (debug.name != name.text && !of_this) return;
            const bool in_depot = variable.is_in_memory();
            const bool points = debug.type->kind == TypeKind::pointer || debug.type->kind == TypeKind::reference;
            found.push_back({debug.type, in_depot || !points, in_depot ? variable.offset() : 0, in_depot, of_this});
        };
        if (reading.start == AddressReading::Start::variable) {
            add_variable(*reading.variable);
        } else if (reading.start == AddressReading::Start::depot) {
            for (const LocalVariable& variable : locals.of(function))
                if (variable.is_in_memory()) add_variable(variable);
        } else if (const SourceType* type = type_of_symbol(reading.symbol, name)) {
            found.push_back({type});
        }
        return found;
    }

    const SourceType* type_of_symbol(std::string_view symbol, const Expr& name) const {
        if (inspect::plain_name(ptx::variable_name(symbol)) != inspect::plain_name(name.text)) return nullptr;
        const bool is_dynamic = name.declaration != nullptr && name.declaration->external;
        const auto* debug = inspect::debug_global(*kernel.program, kernel.functions[function].module, symbol);
        if (debug != nullptr && !is_dynamic) return debug->type;
        return name.declaration != nullptr ? declared_type(name.declaration->type, bindings) : nullptr;
    }

    // Empty if no path fits. With no subscripts, if several do.
    std::optional<SubscriptChain> chain_for(const AddressReading& reading, std::span<const ObjectPath> paths) const {
        std::optional<SubscriptChain> found;
        std::vector<std::string_view> flat;
        for (const ObjectPath& path : paths) {
            for (const PathStart& start : starts(reading, *path.name)) {
                const PathWalk walk(path, start, reading.sums, syntax, bindings);
                if (walk.is_flat()) flat.push_back(path.name->text);
                if (!walk.matches()) continue;
                if (found && found->subscripts != walk.chain().subscripts) return SubscriptChain{};
                if (!found) found = walk.chain();
            }
        }
        return found && std::ranges::count(flat, found->variable) != 0 ? SubscriptChain{} : found;
    }
};

// What an access uses, or a call or a return is given.
const ptx::Operand* address_used_by(const OpInfo& info) {
    if (info.kind == OpKind::access) {
        const OperandUse* address = info.read_as(OperandRole::address);
        return address != nullptr ? address->operand : nullptr;
    }
    const bool passes = info.operation == Operation::store && info.type == ptx::Type::b64;
    return passes ? &info.instruction->operands.back() : nullptr;
}

}  // namespace

std::vector<const Expr*> Subscripts::expressions_on(const SourceLine& where) {
    std::vector<const Expr*> expressions;
    for (const inspect::SourceFunction& function : source_->syntax().functions) {
        if (where.line < function.first_line || where.line > function.last_line ||
            kernel_.program->sources()[function.file].name != where.file)
            continue;
        for (const inspect::Clause& clause : function.clauses) {
            if (!clause.covers(where.line)) continue;
            // What was not understood may hold a flat pointer.
            if (clause.expressions.empty() && !clause.only_jumps) return {};
            expressions.insert(expressions.end(), clause.expressions.begin(), clause.expressions.end());
        }
    }
    return expressions;
}

std::unique_ptr<SubscriptChain> Subscripts::work_out(const Launch& launch, Pc pc) {
    const OpInfo& info = kernel_.info[pc];
    const ptx::Operand* operand = info.where.known() ? address_used_by(info) : nullptr;
    if (operand == nullptr) return nullptr;
    const KernelFunction& function = kernel_.functions[info.function];
    const AddressSums& sums = sums_.try_emplace(info.function, kernel_, info.function, locals_).first->second;
    const std::vector<AddressReading> readings = sums.readings(*operand, pc);
    // Most kernels have only pointers to numbers, and their source need not be read.
    const auto is_plain = [](const AddressReading& reading) {
        const SourceType* type = reading.variable != nullptr ? reading.variable->debug->type : nullptr;
        return type != nullptr
                   ? type->kind == TypeKind::pointer && type->target->is_number()
                   : reading.sums.back().terms.empty() && reading.sums.size() == 1 && reading.sums[0].constant == 0;
    };
    if (std::ranges::all_of(readings, is_plain)) return nullptr;

    if (!source_) source_.emplace(*kernel_.program);
    const inspect::CodeContext context{function.module, ptx::function_name(function.source->name)};
    inspect::SourceBindings bindings(*source_, context, launch, std::nullopt);
    const PathFinder finder{kernel_, info.function, locals_, source_->syntax(), bindings};
    for (const AddressReading& reading : readings) {
        const OpInfo& made = kernel_.info[reading.made_at];
        if (made.in_library) continue;
        std::optional<SubscriptChain> chain = finder.chain_for(reading, object_paths(expressions_on(made.where)));
        if (!chain) continue;
        if (std::ranges::none_of(chain->subscripts, [](const Subscript& one) { return one.array != nullptr; })) break;
        return std::make_unique<SubscriptChain>(std::move(*chain));
    }
    return nullptr;
}

}  // namespace warpchalk
