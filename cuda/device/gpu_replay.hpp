// Does on a real GPU what the host did in a recording, one event at a time and all in one stream.
//
// Allocations keep their recorded addresses. Variables, functions and textures cannot, so an 8-byte word of an argument
// or a copy that stands for one of them is replaced. A pointer from `malloc` in a kernel cannot pass through the host.
#pragma once

#include <map>
#include <vector>

#include "cuda/device/gpu.hpp"
#include "cuda/device/gpu_memory.hpp"
#include "cuda/device/gpu_objects.hpp"
#include "sim/device/device.hpp"

namespace warpchalk::gpu {

// A kernel failed or ran out of time, and the GPU will do no more for this process.
class KernelFailure : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

// Its methods throw DriverError and Unsupported.
class GpuReplay {
public:
    struct Options {
        Fusing fusing = Fusing::allowed;
        bool mirrors = true;  // Without, `differences` is not to be asked.
        double timeout_seconds = 0;
    };

    GpuReplay(const Recording& recording, const Gpu& gpu, GpuMemory& memory, Options options);

    // For any event but a launch.
    void apply(const HostEvent& event);
    // Waits for it, and gives its microseconds. Throws KernelFailure.
    f64 launch(const HostEvent& event);

    // Where the GPU's memory differs from the mirror, which has seen the host's events but no kernel's work.
    std::vector<compare::Patch> differences() const;
    void copy_to_mirror(const std::vector<compare::Patch>& patches);
    void restore_from_mirror(const std::vector<compare::Patch>& patches) const;

private:
    struct Moved {
        u64 size = 0;
        Address to = 0;  // 0 for a variable that the driver does not name.
    };

    void load(const host::LoadProgram& program);
    void locate_variable(const Program& program, u32 module, const ptx::Variable& variable);
    void copy_in(const HostEvent& event, const host::CopyIn& copy);
    void wait_for_kernel() const;
    Address on_gpu(Address address) const;
    Address on_gpu_for_copy(Address address) const;
    void relocate(std::span<std::byte> bytes, u64 first_word) const;

    const Gpu& gpu_;
    Options options_;
    GpuMemory& memory_;
    Device mirror_;  // Runs no kernel. It also places the variables as the simulator does.
    std::vector<CUmodule> programs_;
    std::map<Address, Moved> moved_;
    std::map<u64, u64> handles_;  // Of functions and textures.
    CUevent start_ = nullptr;
    CUevent stop_ = nullptr;
};

}  // namespace warpchalk::gpu
