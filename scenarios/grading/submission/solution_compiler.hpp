// Gives a solution the device code that nvcc would. NVRTC is many times quicker, but is given no host code or host
// header, so it comes first only where those cannot matter; and last, for a file whose host code nvcc refuses.
#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <optional>
#include <string>

#include "cuda/toolchain/nvcc/nvcc_kernel.hpp"
#include "scenarios/grading/submission/submission.hpp"

namespace warpchalk::grading {

// Called before the slow compiler starts, with NVRTC's complaint if it was tried. What it throws ends the compile.
using BeforeNvcc = std::function<void(const std::exception_ptr& complaint)>;

// The source of each request is taken to be the solution's. Results show its files as they were written.
class SolutionCompiler final : public KernelCompiler {
public:
    // Writes the files that nvcc needs into the empty folder `scratch`. Throws InputError if it cannot.
    SolutionCompiler(Solution solution, bool allows_inline_ptx, std::string scratch);

    // This process can now read only the toolkit and the scratch folder, so its tools need no sandbox of their own.
    void note_confined() { is_confined_ = true; }
    void call_before_nvcc(BeforeNvcc call) { before_nvcc_ = std::move(call); }
    std::shared_ptr<const CompiledKernel> compile(const KernelRequest& asked) const override;

private:
    // None where a stranger's file cannot safely be given to a tool.
    std::optional<BuildFolder> build_folder(const std::atomic<bool>* interrupt) const;
    CompiledKernel decide(const KernelRequest& request, const std::atomic<bool>* interrupt) const;
    std::optional<CompiledKernel> by_nvcc(const KernelRequest& request, const BuildFolder& tools,
                                          std::exception_ptr& verdict) const;
    CompiledKernel by_nvrtc(KernelRequest request, const char* standard) const;
    NvccJob nvcc_job(const char* folder, std::vector<std::string> units, const char* standard) const;
    bool is_in_device_code(const Diagnostic& error) const;

    Solution solution_;
    bool allows_inline_ptx_;
    std::string scratch_;
    bool is_confined_ = false;
    BeforeNvcc before_nvcc_;
};

}  // namespace warpchalk::grading
