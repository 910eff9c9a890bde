#include "sim/analysis/objects/address_sums.hpp"

namespace warpchalk {
namespace {

constexpr u32 longest_chain = 64;

bool only_passes_on(const OpInfo& info) {
    return info.does({Operation::move, Operation::convert_address}) ||
           (info.operation == Operation::convert && info.type == ptx::Type::u64 && info.source_type == ptx::Type::u32);
}

const ptx::Operand* source_operand(const OpInfo& info, std::size_t index) {
    return index + 1 < info.instruction->operands.size() ? &info.instruction->operands[index + 1] : nullptr;
}

}  // namespace

AddressSums::AddressSums(const Kernel& kernel, u32 function, const LocalVariables& locals)
    : kernel_(kernel),
      source_(*kernel.functions[function].source),
      definitions_(source_.registers.size(), no_pc),
      variables_(locals.by_register(function)) {
    std::vector<bool> defined(definitions_.size());
    const Pc entry = kernel.functions[function].entry;
    for (Pc pc = entry; pc < entry + source_.instructions.size(); ++pc) {
        for (const OperandUse& written : kernel.info[pc].writes) {
            if (!written.is_register()) continue;
            definitions_[written.operand->index] = defined[written.operand->index] ? no_pc : pc;
            defined[written.operand->index] = true;
        }
    }
}

const OpInfo* AddressSums::definition(const ptx::Operand& operand) const {
    if (operand.kind != ptx::Operand::Kind::reg || definitions_[operand.index] == no_pc) return nullptr;
    return &kernel_.info[definitions_[operand.index]];
}

AddressSum::Term AddressSums::term_of(const ptx::Operand& scaled) const {
    const OpInfo* made = definition(scaled);
    const ptx::Operand* factor = made != nullptr ? source_operand(*made, 1) : nullptr;
    if (factor == nullptr || factor->kind != ptx::Operand::Kind::integer) return {scaled.index};
    if (made->does({Operation::shl, Operation::shl_within_width})) return {scaled.index, u64{1} << (factor->bits % 64)};
    return {scaled.index, made->does({Operation::mul, Operation::mul_wide}) ? factor->bits : 1};
}

std::vector<AddressReading> AddressSums::readings(const ptx::Operand& operand, Pc pc) const {
    using Kind = ptx::Operand::Kind;
    using Start = AddressReading::Start;
    std::vector<AddressReading> found;
    std::vector<AddressSum> sums(1);
    Pc made_at = pc;
    bool added = false;
    // What was added to a variable was not added to whatever that variable was made from.
    bool past_variable = false;
    const ptx::Operand* at = &operand;
    for (u32 length = 0; at != nullptr && length < longest_chain; ++length) {
        AddressSum& sum = sums.front();
        if (at->kind == Kind::address) {
            sum.constant += static_cast<u64>(at->offset);
            added = added || at->offset != 0;
            at = &at->elements[0];
        }
        if (at->kind == Kind::symbol || at->kind == Kind::variable) {
            sum.constant += static_cast<u64>(at->offset);
            const std::string& symbol = at->kind == Kind::symbol ? at->name : source_.variables[at->index].name;
            found.push_back({Start::symbol, nullptr, symbol, sums, made_at});
        }
        if (at->kind != Kind::reg) break;
        if (is_frame_pointer(source_, *at)) {
            found.push_back({Start::depot, nullptr, {}, sums, made_at});
            break;
        }
        if (const auto held = variables_.find(at->index); held != variables_.end()) {
            for (const LocalVariable* variable : held->second)
                found.push_back({Start::variable, variable, {}, sums, made_at});
            past_variable = added;
        }
        const OpInfo* made = definition(*at);
        if (made == nullptr) break;
        const Pc made_pc = definitions_[at->index];
        at = source_operand(*made, 0);
        if (only_passes_on(*made)) continue;
        if (past_variable || at == nullptr) break;
        if (!std::exchange(added, true)) made_at = made_pc;
        const ptx::Operand* addend = source_operand(*made, 1);
        if (made->operation == Operation::load && made->kind == OpKind::access) {
            sums.insert(sums.begin(), AddressSum{});
        } else if (made->operation != Operation::add || addend == nullptr) {
            break;
        } else if (addend->kind == Kind::reg) {
            sum.terms.insert(sum.terms.begin(), term_of(*addend));
        } else {
            sum.constant += addend->bits;
        }
    }
    return found;
}

}  // namespace warpchalk
