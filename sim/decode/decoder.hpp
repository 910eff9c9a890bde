// What an instruction family uses to turn one PTX instruction into one Op.
#pragma once

#include <initializer_list>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "sim/machine/op.hpp"
#include "sim/ptx/module.hpp"

namespace warpchalk {

class FunctionBuilder;
struct Machine;

// A register of whichever size the PTX declared: `ld`, `st` and `cvt` accept one wider than their type.
struct SizedSlot {
    Slot slot = 0;
    bool wide = false;  // 64-bit cells.
};

// A modifier that the family does not take makes the instruction unsupported, so none is ignored by accident.
// Every method that finds something wrong calls `refuse`. Each operand that is decoded goes into the description.
class Decoder {
public:
    Decoder(FunctionBuilder& builder, const ptx::Instruction& instruction, Op& op);

    const ptx::Instruction& instruction() const { return instruction_; }
    const Machine& machine() const;
    InstructionDesc& desc() const;
    // Says what the instruction computes, and gives that back.
    Operation describe(Operation operation) const { return desc().operation = operation; }

    // Takes the modifier if the instruction has it.
    bool take(std::string_view modifier);
    // Takes whichever of these the instruction has, and gives its place in the list.
    std::optional<u32> take_one_of(std::initializer_list<std::string_view> modifiers);
    // Takes the first type that is left.
    ptx::Type take_type();

    std::size_t operand_count() const { return instruction_.operands.size(); }
    void expect_operands(std::size_t count) const;
    const ptx::Operand& operand(std::size_t index) const;

    // A register, immediate, special register or address of a symbol, in cells of the size that `type` needs.
    // A predicate's `negated` flag is the caller's to apply.
    Slot source(const ptx::Operand& operand, ptx::Type type, OperandRole role = OperandRole::value);
    // A register or the sink.
    Slot destination(const ptx::Operand& operand, ptx::Type type);
    // For a result that the handler makes and this form has no operand for.
    Slot discarded(ptx::Type type);
    SizedSlot sized_source(const ptx::Operand& operand, ptx::Type type);
    SizedSlot sized_destination(const ptx::Operand& operand, ptx::Type type);
    Slot constant(u64 bits, ptx::Type type);
    // The predicate that `.cc` instructions carry in.
    Slot carry();

    // Completes the instruction. The family may then set the Op's `mode` and `data`.
    Op& emit(Handler handler, std::initializer_list<Slot> slots = {});
    // Gives `data` the lifetime of the kernel.
    template <class Data>
    const Data* keep(Data data) {
        const auto kept = std::make_shared<const Data>(std::move(data));
        retain(kept);
        return kept.get();
    }

    // The instruction will stop the run, by name and source line, if a thread reaches it.
    [[noreturn]] void refuse(std::string_view reason) const;
    // Refuses the instruction if a modifier is left over, and gives it a unit unless its family has.
    void finish() const;

    // For the families that deal in memory, calls and control flow.
    FunctionBuilder& builder() const { return builder_; }

private:
    void retain(std::shared_ptr<const void> data);

    FunctionBuilder& builder_;
    const ptx::Instruction& instruction_;
    Op& op_;
    u64 taken_ = 0;  // A bit per modifier.
};

}  // namespace warpchalk
