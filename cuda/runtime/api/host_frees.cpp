// A program that warpchalk links has its own `free` and `delete` come here first: the reference with which it compares
// a result may be gone before its next CUDA call.
#include <cstdlib>

#include "cuda/runtime/context/context.hpp"
#include "cuda/runtime/host/array_keeper.hpp"

namespace warpchalk::runtime {
namespace {

// Only of the first thread, and once the runtime has started: if the program has replaced `delete`, the runtime's own
// code comes here too.
thread_local bool hears_frees = false;

[[gnu::constructor]] void start_hearing_frees() {
    const InRuntime in_runtime(Border::call);
    context();
    hears_frees = true;
}

void* before_freeing(void* block) {
    ArrayKeeper* keeper = hears_frees ? session().array_keeper() : nullptr;
    if (keeper == nullptr || session().mutex().is_held_here() || !keeper->may_want(address_of(block))) return block;
    run_between_calls([&] { keeper->before_free(address_of(block), session().events_recorded()); });
    return block;
}

}  // namespace
}  // namespace warpchalk::runtime

using warpchalk::runtime::before_freeing;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
extern "C" {
void __wrap_free(void* block) {
    std::free(before_freeing(block));
}
void __wrap__ZdlPv(void* block) {
    ::operator delete(before_freeing(block));
}
void __wrap__ZdlPvm(void* block, std::size_t size) {
    ::operator delete(before_freeing(block), size);
}
void __wrap__ZdaPv(void* block) {
    ::operator delete[](before_freeing(block));
}
void __wrap__ZdaPvm(void* block, std::size_t size) {
    ::operator delete[](before_freeing(block), size);
}
}
// NOLINTEND(bugprone-reserved-identifier)
