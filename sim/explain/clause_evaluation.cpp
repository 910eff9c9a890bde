#include "sim/explain/clause_evaluation.hpp"

#include <algorithm>
#include <array>

#include "sim/inspect/variables.hpp"

namespace warpchalk::inspect {
namespace {

// A thread's variables and memory as they are in a running warp.
class LiveBindings final : public SourceBindings {
public:
    LiveBindings(ProgramSource& source, const ClausePoint& clause, const LanePoint& point,
                 std::map<Address, ClauseEvaluation::Loaded>& memory)
        : SourceBindings(source, clause.function->context, point.warp.launch(), point.warp.thread(point.lane)),
          clause_(clause),
          point_(point),
          memory_(memory) {}

    Value variable(const Expr& name) override {
        const Declaration* declaration = name.declaration;
        if (declaration == nullptr || declaration->kind == Declaration::Kind::member) return member_of_this(name);
        if (declaration->kind > Declaration::Kind::local) return SourceBindings::variable(name);
        Value value = kept(name.text, source().line_of(*declaration));
        // A lambda holds what it has captured as members.
        if (value.type == nullptr && declaration->function != clause_.place->function) value = member_of_this(name);
        if (value.bits || value.address) return value;
        const Value derived = SourceBindings::variable(name);
        return derived.bits || value.type == nullptr ? derived : value;
    }

    std::optional<u64> load(Address address, u32 size) override {
        ClauseEvaluation::Loaded& loaded = memory_[address];
        if (loaded.size < size && size <= 8) {
            std::array<std::byte, 8> bytes{};
            const bool readable = point_.warp.read(point_.lane, address, std::span(bytes).first(size));
            loaded = {readable ? std::optional(bits_of(bytes)) : std::nullopt, size};
        }
        return loaded.bits;
    }

    Value kept(std::string_view name, u32 line) {
        std::optional<VariablePlaces>& places = clause_.function->variables;
        const ptx::DebugVariable* debug =
            places ? places->find(name, line, clause_.place->owner, clause_.place->start) : nullptr;
        return debug != nullptr ? places->read(*debug, point_) : Value{};
    }

private:
    Value member_of_this(const Expr& name) {
        Value self = kept("this", 0);
        if (!self.is(TypeKind::pointer)) return SourceBindings::variable(name);
        if (name.text == "this") return self;
        if (self.address) self.bits = load(*self.address, 8);
        const std::optional<ptx::Member> member = find_member(*self.type->target, name.text);
        if (!member || member->bit_field || !self.bits) return SourceBindings::variable(name);
        return {.type = member->type, .address = *self.bits + member->value};
    }

    const ClausePoint& clause_;
    const LanePoint& point_;
    std::map<Address, ClauseEvaluation::Loaded>& memory_;
};

// A byte of the depot has several addresses: this is the one by way of the smallest part that holds it.
LaneAccess with_usual_local_address(LaneAccess access, const WarpView& warp) {
    const Kernel& kernel = warp.kernel();
    if (!access.region || access.region->space != Space::local || !access.region->holds(access.address, access.width))
        return access;
    const LocalArray& array = kernel.local_arrays[access.region->id];
    const StackFrame frame = warp.stack()[0];
    const Address symbol = access.region->begin - array.offset_in_symbol;
    const auto offset = static_cast<u32>(access.address - symbol);
    const std::optional<Address> usual = warp.local_address(frame, array.symbol, offset);
    if (!usual || array.function != frame.function || array.offset_in_symbol != 0) return access;
    access.address = *usual;
    access.region = warp.region_near(*usual);
    return access;
}

const Expr& root_of_chain(const Expr& expression) {
    const Expr* root = &expression;
    while (const Expr* inner = inner_link(*root)) root = inner;
    return *root;
}

}  // namespace

std::optional<LaneAccess> lane_access(const Step& step, const WarpView& warp, u32 lane) {
    if (!step.access || !has_lane(step.access->request.lanes | step.access->faulted, lane)) return std::nullopt;
    const Request& request = step.access->request;
    return with_usual_local_address({request.kind, request.addresses[lane], request.width, step.access->regions[lane]},
                                    warp);
}

void choose_clause(ProgramSource& source, ClausePoint& point, const WarpView& warp, u32 lane, const LaneAccess& access,
                   const Array* array) {
    std::vector<const OpPlace*> fitting;
    for (const OpPlace& candidate : point.place->candidates) {
        ClausePoint tried = point;
        tried.place = &candidate;
        ClauseEvaluation evaluation(source, tried, 0);
        evaluation.evaluate(warp, tried, lane);
        if (evaluation.note_access(access, array, false) != nullptr) fitting.push_back(&candidate);
    }
    if (fitting.size() == 1) point.place = fitting[0];
}

const Declaration* assigned_variable(const Expr& expression) {
    if (!is_assignment(expression)) return nullptr;
    const Expr& target = without_brackets(*expression.operands[0]);
    const Declaration* variable = target.kind == Expr::Kind::name ? target.declaration : nullptr;
    const bool own = variable != nullptr && variable->kind <= Declaration::Kind::local && !variable->type.is_reference;
    return own ? variable : nullptr;
}

const Expr* inner_link(const Expr& expression) {
    using Kind = Expr::Kind;
    const Kind kind = expression.kind;
    const bool links = kind == Kind::subscript || kind == Kind::member || kind == Kind::arrow || kind == Kind::group ||
                       kind == Kind::cast || (kind == Kind::prefix && expression.text == "*");
    return links ? expression.operands[0] : nullptr;
}

ClauseEvaluation::ClauseEvaluation(ProgramSource& source, const ClausePoint& point, Position position)
    : source_(source), place_(point.place), position_(position), in_order_(point.function->variables.has_value()) {}

const Evaluated* ClauseEvaluation::evaluated(const Expr& expression) const {
    const auto found = std::ranges::find(trace_, &expression, &Evaluated::expression);
    return found != trace_.end() ? &*found : nullptr;
}

const ClauseEvaluation::Result* ClauseEvaluation::result_of(const Expr& assignment) const {
    const auto found = results_.find(&assignment);
    return found != results_.end() ? &found->second : nullptr;
}

void ClauseEvaluation::find_sites(const Expr& expression, const Expr* parent) {
    using Kind = Expr::Kind;
    if (expression.kind == Kind::size_of) return;
    const bool is_group = expression.kind == Kind::group;
    // The right side of an assignment is evaluated first.
    for (std::size_t i = 0; i < expression.operands.size(); ++i)
        find_sites(*expression.operands[expression.kind == Kind::assignment ? 1 - i : i],
                   is_group ? parent : &expression);
    const Evaluated* part = evaluated(expression);
    const Declaration* named = expression.kind == Kind::name ? expression.declaration : nullptr;
    const bool in_memory = named != nullptr
                               ? named->type.is_reference || named->kind == Declaration::Kind::shared ||
                                     named->kind == Declaration::Kind::global
                               : inner_link(expression) != nullptr && !is_group && expression.kind != Kind::cast;
    if (!in_memory) return;
    const bool leads = parent != nullptr && &without_brackets(*parent->operands[0]) == &expression;
    const bool is_pointer = part != nullptr && part->value.is(TypeKind::pointer);
    if (leads && (parent->kind == Kind::member || (parent->kind == Kind::subscript && !is_pointer))) return;
    const bool written = leads && is_assignment(*parent);
    sites_.push_back({.expression = &expression, .reads = !written || parent->text != "=", .writes = written});
}

void ClauseEvaluation::evaluate(const WarpView& warp, const ClausePoint& point, u32 lane) {
    const LanePoint start{warp, point.frame, lane, place_->start};
    LiveBindings bindings(source_, point, start, memory_);
    Evaluator evaluator(bindings);
    const bool first_time = trace_.empty();
    for (const Expr* expression : clause().expressions) evaluator.evaluate(*expression);
    trace_ = std::move(evaluator.trace());
    if (first_time)
        for (const Expr* expression : clause().expressions) find_sites(*expression, nullptr);
}

bool ClauseEvaluation::note_load(Address address, std::span<const std::byte> bytes) {
    bool changed = false;
    for (auto known = memory_.lower_bound(address); known != memory_.end() && known->first - address < bytes.size();
         ++known) {
        Loaded& loaded = known->second;
        const std::span<const std::byte> rest = bytes.subspan(known->first - address);
        if (loaded.seen || loaded.size > rest.size()) continue;
        const u64 bits = bits_of(rest.first(loaded.size));
        changed = changed || loaded.bits != bits;
        loaded = {bits, loaded.size, true};
    }
    return changed;
}

std::vector<AccessSite*> ClauseEvaluation::sites_for(const LaneAccess& access, bool by_address, const Array* array) {
    std::vector<AccessSite*> found;
    for (AccessSite& site : sites_) {
        const Evaluated* part = evaluated(*site.expression);
        if (part == nullptr || !(access.kind == AccessKind::store ? site.writes : site.reads)) continue;
        const Value& value = part->value;
        if (by_address) {
            if (value.address && value.type != nullptr && access.address - *value.address < value.type->size)
                found.push_back(&site);
            continue;
        }
        const Expr& root = root_of_chain(*site.expression);
        const Evaluated* base = evaluated(root);
        const std::optional<Address> start = base == nullptr                     ? std::nullopt
                                             : base->value.is(TypeKind::pointer) ? base->value.bits
                                                                                 : base->value.address;
        if (start ? *start - array->begin > array->bytes : root.text != array->name) continue;
        const std::string element = element_name(*array, access.address, access.width);
        const bool other_member = site.expression->kind == Expr::Kind::member && element.back() != ']' &&
                                  !element.ends_with("." + std::string(site.expression->text));
        if (!other_member && (!value.address || !site.actual_address)) found.push_back(&site);
    }
    return found;
}

const AccessSite* ClauseEvaluation::note_access(const LaneAccess& access, const Array* array, bool own) {
    std::vector<AccessSite*> found = sites_for(access, true, array);
    const bool predicted = !found.empty();
    if (!predicted && array != nullptr) {
        found = sites_for(access, false, array);
        const auto has_address = [&](const AccessSite* site) {
            return evaluated(*site->expression)->value.address.has_value();
        };
        if (!own || !in_order_ || !std::ranges::all_of(found, has_address)) std::erase_if(found, has_address);
        if (found.size() > 1 && !in_order_) return nullptr;
    }
    if (found.empty()) return nullptr;
    const auto fresh = std::ranges::find_if(found, [](const AccessSite* site) { return !site->actual_address; });
    AccessSite& site = fresh != found.end() ? **fresh : *found.back();
    site.mismatched = site.mismatched || (!predicted && evaluated(*site.expression)->value.address);
    site.actual_address = access.address;
    if (array != nullptr && !array->name.empty()) site.element = element_name(*array, access.address, access.width);
    return &site;
}

void ClauseEvaluation::note_results(const WarpView& warp, const ClausePoint& point, u32 lane) {
    const LanePoint end{warp, point.frame, lane, instruction_after(warp, point.frame)};
    std::map<Address, Loaded> memory;
    LiveBindings bindings(source_, point, end, memory);
    std::vector<const Declaration*> done;
    for (auto part = trace_.rbegin(); part != trace_.rend(); ++part) {
        const Declaration* variable = assigned_variable(*part->expression);
        if (variable == nullptr || std::ranges::count(done, variable) != 0) continue;
        done.push_back(variable);
        Value value = bindings.kept(variable->name, source_.line_of(*variable));
        if (value.type == nullptr || !part->certain) continue;
        if (value.address && value.type->is_scalar())
            if (const std::optional<u64> bits = bindings.load(*value.address, static_cast<u32>(value.type->size)))
                value = scalar_value(*value.type, *bits);
        // Numbers are worded when they are asked for; the rest needs the warp.
        results_[part->expression] = {value,
                                      value.type->is_number() && value.bits ? "" : variable_text(warp, lane, value)};
    }
}

}  // namespace warpchalk::inspect
