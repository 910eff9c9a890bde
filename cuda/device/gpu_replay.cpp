#include "cuda/device/gpu_replay.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <tuple>

#include "sim/base/error.hpp"

namespace warpchalk::gpu {
namespace {

constexpr u64 word_bytes = sizeof(u64);

u64 word_at(std::span<const std::byte> bytes, u64 offset) {
    u64 word = 0;
    std::memcpy(&word, &bytes[offset], std::min<u64>(word_bytes, bytes.size() - offset));
    return word;
}

// In whole words, so that an address is never half changed, and with short gaps bridged.
void add_patches(u32 allocation, std::span<const std::byte> old, std::span<const std::byte> now,
                 std::vector<compare::Patch>& patches) {
    constexpr u64 longest_gap = 64;
    if (std::memcmp(old.data(), now.data(), now.size()) == 0) return;
    std::optional<u64> end;
    for (u64 at = 0; at < now.size(); at += word_bytes) {
        if (word_at(old, at) == word_at(now, at)) continue;
        if (!end || at - *end > longest_gap) end = patches.emplace_back(compare::Patch{allocation, at}).offset;
        const u64 next = std::min<u64>(at + word_bytes, now.size());
        patches.back().bytes.insert(patches.back().bytes.end(), now.data() + *end, now.data() + next);
        end = next;
    }
}

// A refusal leaves the default, which may well do.
void raise_limits(const Recording& recording) {
    constexpr u64 print_bytes = u64{16} << 20;
    u64 heap_bytes = 0;
    u64 stack_bytes = 8192;  // For recursion in a scenario, which sets no limit.
    for (const HostEvent& event : recording.events) {
        const auto* launch = std::get_if<host::LaunchKernel>(&event.action);
        if (launch == nullptr) continue;
        heap_bytes = std::max(heap_bytes, launch->heap_bytes);
        if (launch->stack_bytes != ~u64{0}) stack_bytes = std::max(stack_bytes, launch->stack_bytes);
    }
    for (const HostEvent& event : recording.events) {
        const auto* load = std::get_if<host::LoadProgram>(&event.action);
        for (std::size_t i = 0; load != nullptr && i < load->modules.size(); ++i) {
            const std::string& ptx = load->modules[i].ptx;
            if (ptx.find(".func") != std::string::npos)
                WARPCHALK_TRY_DRIVER(cuCtxSetLimit, CU_LIMIT_STACK_SIZE, stack_bytes);
            if (ptx.find("vprintf") != std::string::npos)
                WARPCHALK_TRY_DRIVER(cuCtxSetLimit, CU_LIMIT_PRINTF_FIFO_SIZE, print_bytes);
        }
    }
    if (heap_bytes != 0) WARPCHALK_TRY_DRIVER(cuCtxSetLimit, CU_LIMIT_MALLOC_HEAP_SIZE, heap_bytes);
}

f64 microseconds_between(CUevent start, CUevent stop) {
    // cuda.h would choose a version of this function that drivers before CUDA 12.8 lack.
    const auto elapsed = reinterpret_cast<decltype(&cuEventElapsedTime)>(driver_function("cuEventElapsedTime"));
    float milliseconds = 0;
    check_driver("cuEventElapsedTime", elapsed(&milliseconds, start, stop));
    return std::max(static_cast<f64>(static_cast<u64>(milliseconds * 1e6)), 1.0) / 1000;
}

}  // namespace

GpuReplay::GpuReplay(const Recording& recording, const Gpu& gpu, GpuMemory& memory, Options options)
    : gpu_(gpu), options_(options), memory_(memory), mirror_(machine_named(recording.settings.machine)) {
    memory_.free_all();
    raise_limits(recording);
    WARPCHALK_DRIVER(cuEventCreate, &start_, CU_EVENT_DEFAULT);
    WARPCHALK_DRIVER(cuEventCreate, &stop_, CU_EVENT_DEFAULT);
}

Address GpuReplay::on_gpu(Address address) const {
    auto moved = moved_.upper_bound(address);
    if (moved == moved_.begin()) return address;
    --moved;
    if (address - moved->first > moved->second.size) return address;
    return moved->second.to == 0 ? 0 : moved->second.to + (address - moved->first);
}

Address GpuReplay::on_gpu_for_copy(Address address) const {
    const Address real = on_gpu(address);
    if (real == 0 || (address >= heap_addresses_begin && address < device_addresses_end))
        throw Unsupported("the host touches a variable or a kernel's heap at a place that the driver does not tell");
    return real;
}

void GpuReplay::relocate(std::span<std::byte> bytes, u64 first_word) const {
    if (moved_.empty() && handles_.empty()) return;
    for (u64 at = first_word; at + word_bytes <= bytes.size(); at += word_bytes) {
        const u64 word = word_at(bytes, at);
        const auto handle = handles_.find(word);
        const u64 real = handle != handles_.end() ? handle->second : on_gpu(word);
        if (real != 0 || handle != handles_.end()) std::memcpy(&bytes[at], &real, word_bytes);
    }
}

void GpuReplay::locate_variable(const Program& program, u32 module, const ptx::Variable& variable) {
    const std::optional<Program::VariableRef> placed = program.find_variable(variable.name, module);
    if (!placed || placed->variable != &variable || placed->address == 0 || variable.size == 0) return;
    CUdeviceptr real = 0;
    std::size_t size = 0;
    const bool named =
        WARPCHALK_TRY_DRIVER(cuModuleGetGlobal, &real, &size, programs_.back(), variable.name.c_str()) == CUDA_SUCCESS;
    moved_[placed->address] = {variable.size, named && size >= variable.size ? real : 0};
    if (moved_[placed->address].to == 0) return;
    std::vector<std::byte> ours(variable.size);
    std::vector<std::byte> theirs(variable.size);
    mirror_.memory().read(placed->address, ours);
    WARPCHALK_DRIVER(cuMemcpyDtoH, theirs.data(), real, theirs.size());
    // The only way in which a host learns a device function's address is from a variable that starts with it.
    for (const ptx::Relocation& relocation : variable.relocations) {
        const u64 at = relocation.offset / word_bytes * word_bytes;
        if (!program.function_at(word_at(ours, at))) continue;
        handles_[word_at(ours, at)] = word_at(theirs, at);
    }
    mirror_.memory().write(placed->address, theirs);
}

void GpuReplay::load(const host::LoadProgram& program) {
    programs_.push_back(load_modules(program.modules, gpu_.target, options_.fusing));
    const Program& parsed = mirror_.program(static_cast<u32>(programs_.size() - 1));
    for (u32 module = 0; module < parsed.modules().size(); ++module)
        for (const ptx::Variable& variable : parsed.modules()[module].variables)
            locate_variable(parsed, module, variable);
}

void GpuReplay::copy_in(const HostEvent& event, const host::CopyIn& copy) {
    const Address to = mirror_.target_of(copy);
    std::vector<std::byte> bytes(copy.bytes.view.begin(), copy.bytes.view.end());
    if (bytes.empty()) return;
    relocate(bytes, round_up(to, word_bytes) - to);
    WARPCHALK_DRIVER(cuMemcpyHtoD, on_gpu_for_copy(to), bytes.data(), bytes.size());
    if (options_.mirrors) mirror_.memory().write(to, bytes);
    if (event.call == "cudaCreateSurfaceObject") throw Unsupported("surfaces are not compared with a GPU");
    if (event.call == "cudaCreateTextureObject" && bytes.size() >= sizeof(TextureDescriptor)) {
        TextureDescriptor descriptor;
        std::memcpy(&descriptor, bytes.data(), sizeof descriptor);
        handles_[to] = create_texture(descriptor);
    }
}

void GpuReplay::apply(const HostEvent& event) {
    const host::Action& action = event.action;
    if (const auto* copy = std::get_if<host::CopyIn>(&action)) return copy_in(event, *copy);
    if (std::holds_alternative<host::CopyOut>(action)) return;
    if (const auto* call = std::get_if<host::LibraryCall>(&action)) {
        for (const host::LibraryCall::Result& result : call->results)
            for (u64 run = 0; run < result.place.runs; ++run)
                copy_in(event, {.to = result.place.address_of_run(run), .bytes = {result.run(run)}});
        return;
    }
    if (const auto* fill = std::get_if<host::Fill>(&action)) {
        if (fill->size != 0) WARPCHALK_DRIVER(cuMemsetD8, on_gpu_for_copy(fill->to), fill->value, fill->size);
        if (!options_.mirrors) return;
    } else if (const auto* copy = std::get_if<host::CopyWithin>(&action); copy != nullptr && copy->size != 0) {
        WARPCHALK_DRIVER(cuMemcpyDtoD, on_gpu_for_copy(copy->to), on_gpu_for_copy(copy->from), copy->size);
    } else if (const auto* allocate = std::get_if<host::Allocate>(&action)) {
        memory_.allocate(allocate->address, allocate->size);
    } else if (const auto* free = std::get_if<host::Free>(&action)) {
        if (const std::optional<Region> region = mirror_.memory().region_holding(free->address, 0))
            memory_.free(region->begin, region->size);
    }
    mirror_.apply(event);
    if (const auto* program = std::get_if<host::LoadProgram>(&action)) load(*program);
}

void GpuReplay::wait_for_kernel() const {
    const auto began = std::chrono::steady_clock::now();
    CUresult state = CUDA_ERROR_NOT_READY;
    while ((state = WARPCHALK_TRY_DRIVER(cuEventQuery, stop_)) == CUDA_ERROR_NOT_READY) {
        const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - began;
        if (options_.timeout_seconds > 0 && taken.count() > options_.timeout_seconds)
            throw KernelFailure(fmt::format("the time limit of {} s", options_.timeout_seconds));
        if (taken.count() > 0.01) usleep(1000);
    }
    check_driver("cuEventQuery", state);
    WARPCHALK_DRIVER(cuStreamSynchronize, nullptr);  // This is what prints the kernel's text.
}

f64 GpuReplay::launch(const HostEvent& event) {
    const auto& request = std::get<host::LaunchKernel>(event.action);
    mirror_.apply(event);
    const Launch planned = mirror_.begin_launch().value();
    mirror_.end_launch(planned, {});

    std::vector<std::byte> arguments = request.arguments;
    relocate(arguments, 0);
    std::vector<void*> parameters;
    for (const KernelParameter& parameter : planned.kernel->parameters) {
        parameters.push_back(arguments.data() + parameter.offset);
        const u64 word = parameter.size == word_bytes ? word_at(arguments, parameter.offset) : 0;
        if (word >= heap_addresses_begin && word < function_window + window_bytes)
            throw Unsupported(fmt::format(
                "the host passes {} a pointer that a kernel made, to its heap or to a function", planned.kernel->name));
    }
    CUfunction function = nullptr;
    WARPCHALK_DRIVER(cuModuleGetFunction, &function, programs_[request.program], request.kernel.c_str());
    const auto& [grid, block, shared] = std::tie(request.grid, request.block, request.dynamic_shared_bytes);
    if (shared != 0)
        WARPCHALK_DRIVER(cuFuncSetAttribute, function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                         static_cast<int>(shared));

    WARPCHALK_DRIVER(cuEventRecord, start_, nullptr);
    if (request.cooperative) {
        WARPCHALK_DRIVER(cuLaunchCooperativeKernel, function, grid.x, grid.y, grid.z, block.x, block.y, block.z, shared,
                         nullptr, parameters.data());
    } else {
        WARPCHALK_DRIVER(cuLaunchKernel, function, grid.x, grid.y, grid.z, block.x, block.y, block.z, shared, nullptr,
                         parameters.data(), nullptr);
    }
    try {
        WARPCHALK_DRIVER(cuEventRecord, stop_, nullptr);
        wait_for_kernel();
    } catch (const DriverError& error) {
        throw KernelFailure(error.name);
    }
    return microseconds_between(start_, stop_);
}

std::vector<compare::Patch> GpuReplay::differences() const {
    const std::vector<Allocation> allocations = compare::comparable_allocations(mirror_.memory().allocations());
    std::vector<compare::Patch> patches;
    std::vector<std::byte> now;
    for (u32 number = 0; number < allocations.size(); ++number) {
        const Allocation& allocation = allocations[number];
        const Address real = on_gpu(allocation.address);
        if (allocation.freed || allocation.size == 0 || real == 0) continue;
        now.resize(allocation.size);
        WARPCHALK_DRIVER(cuMemcpyDtoH, now.data(), real, now.size());
        // No kernel has run on the mirror, so it has no heap, and a number is also an id.
        add_patches(number, {mirror_.memory().bytes_of(number)->data(), now.size()}, now, patches);
    }
    return patches;
}

void GpuReplay::copy_to_mirror(const std::vector<compare::Patch>& patches) {
    for (const compare::Patch& patch : patches)
        mirror_.memory().write(mirror_.memory().allocations()[patch.allocation].address + patch.offset, patch.bytes);
}

void GpuReplay::restore_from_mirror(const std::vector<compare::Patch>& patches) const {
    const GlobalMemory& memory = mirror_.memory();
    for (const compare::Patch& patch : patches) {
        WARPCHALK_DRIVER(cuMemcpyHtoD, on_gpu(memory.allocations()[patch.allocation].address) + patch.offset,
                         memory.bytes_of(patch.allocation)->data() + patch.offset, patch.bytes.size());
    }
}

}  // namespace warpchalk::gpu
