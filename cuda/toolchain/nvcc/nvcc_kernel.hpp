// Compiles the device code of whole programs to PTX with nvcc, which sees their host code and headers as they are.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cuda/toolchain/build_folder.hpp"
#include "cuda/toolchain/kernel_compiler.hpp"

namespace warpchalk {

struct NvccJob {
    std::string folder;              // Of the build folder. It has the request's source and headers, under their names.
    std::vector<std::string> units;  // Of those, the ones to compile and link. The request's names are in the first.
    std::string standard;            // Unless the request's flags set one.
    std::vector<std::string> optional_headers;  // Each that nvcc does not have is taken to be empty.
    // Sees each line of the request's own files once macros are expanded, and may throw.
    std::function<void(const SourceLine&, std::string_view)> vet;
};

class NvccError : public SourceError {
public:
    NvccError(const SourceError& error, std::vector<std::string> absent)
        : SourceError(error), absent_headers(std::move(absent)) {}
    std::vector<std::string> absent_headers;  // Of the optional ones.
};

// The request's `folder` and include folders are not used. Throws NvccError, AssemblerError and UnknownName.
CompiledKernel compile_with_nvcc(const KernelRequest& request, const NvccJob& job, const BuildFolder& build_folder);

}  // namespace warpchalk
