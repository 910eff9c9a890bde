// DWARF 2, "Type Entries".
#pragma once

#include "sim/ptx/debug_info.hpp"
#include "sim/ptx/dwarf_entries.hpp"

namespace warpchalk::ptx::dwarf {

class TypeReader {
public:
    // Reads every type into `names`.
    TypeReader(const Entries& entries, DebugNames& names);

    // That of a variable or a member; void if it has none.
    const SourceType* type_of(const Entry& entry, u32 depth = 0);

private:
    const SourceType* read(const Entry& entry, u32 depth);
    SourceType describe(const Entry& entry, u32 depth);
    SourceType describe_array(const Entry& entry, u32 depth);
    void read_members(const Entry& entry, std::vector<Member>& members);
    const SourceType* keep(SourceType type);

    const Entries& entries_;
    DebugNames& names_;
    const SourceType* void_;
    std::unordered_map<u64, const SourceType*> by_offset_;
    // Members are read last, since they may point back to their record.
    std::vector<std::pair<const Entry*, std::vector<Member>*>> unfilled_;
};

}  // namespace warpchalk::ptx::dwarf
