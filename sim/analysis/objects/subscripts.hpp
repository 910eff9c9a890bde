// Which subscripts of the source made an instruction's address, where those have bounds that memory does not know.
//
// `tile[y][x]` and `flat[y * 8 + x]` may compile alike, so the code alone cannot tell. An expression of the source is
// taken for the instruction's only if it starts at the same variable, and implies just the strides and constants that
// the code adds. Where that leaves any doubt, nothing is checked.
#pragma once

#include <memory>

#include "sim/analysis/objects/address_sums.hpp"
#include "sim/inspect/program_source.hpp"

namespace warpchalk {

struct Subscript {
    std::string before;      // The text since the last subscript: "tile", ".weights", or none.
    std::optional<u32> reg;  // It holds the index times `stride`; with none, the index is `constant`.
    s64 constant = 0;
    u64 stride = 0;
    const ptx::SourceType* array = nullptr;  // Null if it has no bounds to check here.

    bool operator==(const Subscript& other) const {
        return reg == other.reg && constant == other.constant && array == other.array;
    }
};

struct SubscriptChain {
    std::vector<Subscript> subscripts;
    std::string after;
    std::string_view variable;
};

class Subscripts {
public:
    explicit Subscripts(const Kernel& kernel) : kernel_(kernel), locals_(kernel), chains_(kernel.info.size()) {
        for (Pc pc = 0; pc < kernel.info.size(); ++pc)
            if (kernel.info[pc].operation == Operation::store && kernel.info[pc].kind != OpKind::access)
                passings_.push_back(pc);
    }

    const LocalVariables& locals() const { return locals_; }
    // The stores of arguments and results, which may be the address of an element.
    std::span<const Pc> passings() const { return passings_; }
    // Null unless it has a subscript to check.
    const SubscriptChain* at(const Launch& launch, Pc pc) {
        if (!chains_[pc]) chains_[pc] = work_out(launch, pc);
        return chains_[pc]->get();
    }

private:
    std::unique_ptr<SubscriptChain> work_out(const Launch& launch, Pc pc);
    std::vector<const inspect::Expr*> expressions_on(const SourceLine& where);

    const Kernel& kernel_;
    LocalVariables locals_;
    std::vector<Pc> passings_;
    std::optional<inspect::ProgramSource> source_;
    std::map<u32, AddressSums> sums_;  // By function.
    std::vector<std::optional<std::unique_ptr<SubscriptChain>>> chains_;
};

}  // namespace warpchalk
