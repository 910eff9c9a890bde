// What nvcc's generated code calls as the program starts, to make its kernels and variables known.
#include "cuda/runtime/api/entry.hpp"

namespace warpchalk::runtime {
namespace {

Module* registered_module(void** handle) {
    return reinterpret_cast<Module*>(handle);
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): nvcc chooses these names.
extern "C" void** __cudaRegisterFatBinary(void* wrapper) {
    Module* module = nullptr;
    call(Needs::nothing, [&] { module = &modules().add(wrapper); });
    return reinterpret_cast<void**>(module);
}

// See nvcc::register_relocatable_symbol.
extern "C" void __warpchalkRegisterRelocatable(void (*register_contents)(void**), void* wrapper, void* /*id*/,
                                               void (* /*keep_alive*/)(void*)) {
    Module* module = nullptr;
    call(Needs::nothing, [&] { module = &modules().add_relocatable(wrapper); });
    register_contents(reinterpret_cast<void**>(module));
}

extern "C" void __cudaRegisterFatBinaryEnd(void** /*handle*/) {}

// The program's destructors may still launch its kernels.
extern "C" void __cudaUnregisterFatBinary(void** /*handle*/) {}

extern "C" void __cudaRegisterFunction(void** handle, const char* host_function, char* /*device_function*/,
                                       const char* symbol, int /*thread_limit*/, uint3* /*thread*/, uint3* /*block*/,
                                       dim3* /*block_size*/, dim3* /*grid_size*/, int* /*warp_size*/) {
    call(Needs::nothing, [&] { modules().add_kernel(host_function, {registered_module(handle), symbol}); });
}

extern "C" void __cudaRegisterVar(void** handle, char* host_variable, char* /*device_address*/, const char* symbol,
                                  int /*external*/, size_t size, int /*constant*/, int /*global*/) {
    call(Needs::nothing, [&] { modules().add_variable(host_variable, {registered_module(handle), symbol, size}); });
}

extern "C" void __cudaRegisterManagedVar(void** handle, void** host_pointer, char* /*device_address*/,
                                         const char* symbol, int /*external*/, size_t size, int /*constant*/,
                                         int /*global*/) {
    call(Needs::nothing, [&] {
        *host_pointer = pointer_to(modules().add_managed_variable({registered_module(handle), symbol, size}));
    });
}

// Called before the host first uses a `__managed__` variable, which must then have its initial value.
extern "C" char __cudaInitModule(void** /*handle*/) {
    call(Needs::nothing, [] { modules().load_all(); });
    return 1;
}
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace warpchalk::runtime
