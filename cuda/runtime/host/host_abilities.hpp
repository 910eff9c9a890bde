// What the program's host code is able to do, by the functions that it imports and the words of its source.
#pragma once

#include "cuda/elf/elf_file.hpp"
#include "cuda/runtime/host/user_sources.hpp"

namespace warpchalk::runtime {

struct HostAbilities {
    bool makes_non_blocking_streams = false;
    bool runs_side_by_side = false;  // It has threads or host functions.
    // These may tell each other things in ways that the runtime cannot see: locks, atomics, a library's own.
    bool signals = false;
    bool frees_unheard = false;  // It was not linked to tell the runtime when it gives back a block of the heap.

    // For the executable, and for each library that has device code.
    void add(const ElfFile& binary, const UserSources& sources);
};

}  // namespace warpchalk::runtime
