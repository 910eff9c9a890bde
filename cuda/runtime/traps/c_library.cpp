#include "cuda/runtime/traps/c_library.hpp"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <unwind.h>

namespace warpchalk::runtime {
namespace {

Address function_around(Address code) {
    // It expects an address to return to.
    return address_of(_Unwind_FindEnclosingFunction(pointer_to(code + 1)));
}

CLibrary find_c_library() {
    void* handle = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    CLibrary library{.copying_function = function_around(address_of(dlsym(handle, "memmove"))),
                     .allocating_function = address_of(dlsym(handle, "malloc"))};
    const auto look = [](dl_phdr_info* info, std::size_t, void* target) {
        CLibrary& found = *static_cast<CLibrary*>(target);
        for (u32 index = 0; index < info->dlpi_phnum; ++index) {
            const auto& segment = info->dlpi_phdr[index];
            found.begin = info->dlpi_addr + segment.p_vaddr;
            found.end = found.begin + segment.p_memsz;
            if (segment.p_type == PT_LOAD && found.holds(found.allocating_function)) return 1;
        }
        return 0;
    };
    dl_iterate_phdr(look, &library);
    return library;
}

}  // namespace

bool CLibrary::is_copying(Address code) const {
    return function_around(code) == copying_function;
}

// The allocator's inner functions have no symbols, but all come from the one file.
bool CLibrary::may_be_allocating(Address code) const {
    constexpr u64 bytes_before = 24 << 10;
    constexpr u64 bytes_after = 12 << 10;
    return code >= allocating_function - bytes_before && code < allocating_function + bytes_after;
}

const CLibrary& c_library() {
    static const CLibrary library = find_c_library();
    return library;
}

}  // namespace warpchalk::runtime
