#include "sim/analysis/numbers/bad_numbers.hpp"

#include <algorithm>

#include "sim/analysis/common/array_words.hpp"
#include "sim/ptx/names.hpp"

namespace warpchalk::numbers {
namespace {

// Past this many, a new bad number is told as the latest of its origin.
constexpr std::size_t most_instances = 1 << 17;

// The operators of `half` and its kin are inlined or not, and call functions such as `__hdiv`.
char sign_in_name(std::string_view function) {
    if (function.starts_with("operator") && function.size() > 8) return function[8];
    for (const std::string_view word : {"+add", "-sub", "*mul", "/div"})
        if (function.find(word.substr(1)) != std::string_view::npos) return word[0];
    return 0;
}

}  // namespace

char sign_of(Operation operation) {
    switch (operation) {
        case Operation::add:
            return '+';
        case Operation::sub:
        case Operation::neg:
            return '-';
        case Operation::mul:
            return '*';
        case Operation::rem:
            return '%';
        case Operation::div:
        case Operation::div_approx:
        case Operation::div_full:
            return '/';
        default:
            return 0;
    }
}

bool Origin::is_made_from_infinities() const {
    return std::ranges::any_of(use->made.making.operands, [](const Number& number) {
        return ptx::is_float(number.type) && class_of(number.bits, number.type) != FloatClass::finite;
    });
}

Origin BadNumbers::describe(const WarpView& warp, u32 lane, const Making& making) {
    const Kernel& kernel = warp.kernel();
    const OpInfo& info = kernel.info[warp.pc()];
    Origin origin{.place = Occurrence::at(warp, lane), .operation = info.operation, .is_atomic = info.is_atomic()};
    for (const StackFrame& frame : warp.stack()) {
        if (kernel.info[frame.pc].where.known()) break;
        origin.function = inspect::plain_name(ptx::function_name(kernel.functions[frame.function].source->name));
    }
    inspect::Performed performed{
        .sign = origin.function.empty() ? sign_of(info.operation) : sign_in_name(origin.function),
        .size = ptx::size_of(making.result.type),
        .floating = making.flaw == Flaw::not_finite};
    for (const Number& operand : making.operands) performed.operands.push_back(operand.bits);
    origin.shows_operands = !performed.operands.empty() &&
                            (origin.function.empty() || info.is_transfer() || info.is_atomic() ||
                             origin.function.find(info.name) != std::string::npos ||
                             (performed.sign != 0 && performed.sign == sign_of(info.operation)) ||
                             (info.operation == Operation::convert && origin.function.find('2') != std::string::npos &&
                              !origin.function.starts_with("h2")));

    inspect::KernelSource& source = inspector_.source_of(kernel);
    if (!origin.function.empty()) origin.written = find_call(source, warp, lane, origin.function, performed.operands);
    if (!origin.written.text.empty() || performed.sign == 0) return origin;
    if (!origin.shows_operands) performed.operands.resize(2);
    origin.written = find_operator(source, warp, lane, performed);
    return origin;
}

Label BadNumbers::add(const WarpView& warp, u32 lane, Making making) {
    if (!warp.where().known()) return 0;
    std::vector<Pc> calls;
    for (const StackFrame& frame : warp.stack()) calls.push_back(frame.pc);
    Origin*& origin = by_calls_[{std::move(calls), making.flaw}];
    if (origin == nullptr) origin = &origins_.emplace_back(describe(warp, lane, making));
    // Only a division says by itself that it is signed.
    const bool divides = origin->operation == Operation::div || origin->operation == Operation::rem;
    if (making.flaw == Flaw::overflow && !divides && !origin->written.is_signed) return 0;
    if (making.flaw == Flaw::not_finite && origin->written.is_constant) return 0;
    origin->threads.add(warp, lane_bit(lane));
    if (origin->latest != 0 && (origin->use || instances_.size() >= most_instances)) return origin->latest;
    origin->latest = static_cast<Label>(2 * instances_.size() + (making.flaw == Flaw::not_finite ? 2 : 3));
    instances_.emplace_back(origin, Origin::Instance{warp.thread(lane), warp.step(), std::move(making)});
    return origin->latest;
}

void BadNumbers::use(const WarpView& warp, Label label, FloatClass became, Address stored_to, u32 width) {
    const auto& [origin, instance] = instances_[label / 2 - 1];
    origin->used_on.insert(warp.kernel().info[warp.user_pc()].line_id);
    if (origin->use) return;
    origin->use = {.made = instance, .where = warp.where(), .became = became};
    if (const std::optional<Region> region = stored_to != 0 ? warp.region_near(stored_to) : std::nullopt)
        origin->use->element = inspect::element_name(array_in(warp.launch(), *region, memory_), stored_to, width);
}

void BadNumbers::refuse(const WarpView& warp, Label label) {
    const auto& [origin, instance] = instances_[label / 2 - 1];
    use(warp, label);
    if (!origin->refused_at.known()) origin->refused_at = warp.where();
}

}  // namespace warpchalk::numbers
