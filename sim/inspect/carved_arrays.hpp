// The arrays that a kernel carves from one array of shared memory: each name that it is declared with, and each named
// pointer into it that is set once, alike in all threads. Any other pointer, such as a thread's own row, is a view of
// the array that it was made from.
// Not modelled: pointers in structs, and places that depend on a device function's arguments or result.
#pragma once

#include <set>

#include "sim/inspect/arrays.hpp"
#include "sim/inspect/program_source.hpp"

namespace warpchalk::inspect {

struct CarvedArray {
    // It reaches to where the next begins, or to the end; so does the whole from which others are carved.
    Array array;
    std::optional<u32> parent;  // The one that it was made from. Empty for a `__shared__` array.
    std::string place;          // "Vs + BC * D"
};

class Carving {
public:
    // It keeps `source`. `id` is among Kernel::shared_arrays; without it, the array is the dynamic one.
    Carving(ProgramSource& source, const Launch& launch, std::optional<u32> id = {});

    // Each comes after its parent. Empty if the kernel has no such array.
    const std::vector<CarvedArray>& arrays() const { return arrays_; }
    bool is_made_from(u32 array, u32 ancestor) const;
    // The variable at the root of an element, or of a pointer: `tile` for `&tile[i] + 1`. Null if there is none.
    static const Expr* root_of(const Expr& expression);
    // The arrays that a variable may lead into: for a parameter, those of all calls. Empty unless all are known.
    std::set<u32> arrays_of(const Declaration& variable) const;

private:
    void carve_in(const SourceFunction& function, const Launch& launch);
    void add(const Declaration& declaration, const SourceType* pointer, Address address, const Expr* place);
    bool gather(const Declaration& variable, std::set<const Declaration*>& seen, std::set<u32>& found) const;

    ProgramSource& source_;
    Region region_;
    std::vector<CarvedArray> arrays_;
    std::map<const Declaration*, u32> numbers_;
    // What each variable is given, by its initialiser, assignments or calls. Null for a change of any other kind.
    std::map<const Declaration*, std::vector<const Expr*>> given_;
};

}  // namespace warpchalk::inspect
