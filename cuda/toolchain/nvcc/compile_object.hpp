// One source file to one object that carries a SourceBundle, through the cache.
#pragma once

#include <string>
#include <vector>

#include "cuda/toolchain/nvcc/arguments.hpp"
#include "cuda/toolchain/nvcc/cache.hpp"

namespace warpchalk::nvcc {

struct CompiledObject {
    std::string path;  // In the cache, where its name says what it holds; or an input that was no source file.
    std::string warnings;
    std::vector<std::string> headers;  // The user's own.
    bool cached = false;
};

// Throws SourceError for what nvcc or ptxas refuses, and Unsupported where a library such as cuFFT is the cause.
CompiledObject compile_object(const Arguments& arguments, const std::string& source, const Cache& cache);

// Compiles the inputs that are source files, several at a time. The others keep their places.
std::vector<CompiledObject> compile_inputs(const Arguments& arguments, const Cache& cache);

// A program such as objcopy that belongs with the host compiler.
std::string host_tool(const std::string& name);

}  // namespace warpchalk::nvcc
