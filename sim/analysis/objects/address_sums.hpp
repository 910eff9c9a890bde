// How -G code makes an address: it adds one scaled index after another, and constants, to the start of something.
#pragma once

#include <optional>
#include <vector>

#include "sim/analysis/objects/local_variables.hpp"

namespace warpchalk {

// All that is added to one start.
struct AddressSum {
    struct Term {
        u32 reg = 0;  // It holds the index times `stride`.
        u64 stride = 1;
    };

    std::vector<Term> terms;  // From the start on.
    u64 constant = 0;
};

// One way to read an address.
struct AddressReading {
    enum class Start : u8 { variable, symbol, depot };

    Start start = Start::variable;
    const LocalVariable* variable = nullptr;  // In a register.
    std::string_view symbol;
    // Each later one starts at the pointer that lies at the one before.
    std::vector<AddressSum> sums;
    Pc made_at = 0;  // The last addition, or else the instruction that uses the address.
};

class AddressSums {
public:
    AddressSums(const Kernel& kernel, u32 function, const LocalVariables& locals);

    // Of a register or an address that the instruction at `pc` reads. The nearest start comes first.
    std::vector<AddressReading> readings(const ptx::Operand& operand, Pc pc) const;

private:
    const OpInfo* definition(const ptx::Operand& operand) const;
    AddressSum::Term term_of(const ptx::Operand& scaled) const;

    const Kernel& kernel_;
    const ptx::Function& source_;
    std::vector<Pc> definitions_;  // By register; `no_pc` unless there is just one.
    std::map<u32, std::vector<const LocalVariable*>> variables_;
};

}  // namespace warpchalk
