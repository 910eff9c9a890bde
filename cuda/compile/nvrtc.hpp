// Compiles device code to PTX in this process. No host code is compiled or run.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cuda/compile/diagnostic.hpp"
#include "cuda/compile/options.hpp"
#include "sim/machine/program.hpp"
#include "sim/machine/settings.hpp"

namespace warpchalk {

struct KernelRequest {
    SourceFile source;   // The compiler knows it by its `name`; `path` is ignored.
    std::string folder;  // Where its `#include "..."` files are looked for first. May be empty.
    Build build = Build::as_written;
    CompileOptions options;
    // What to instantiate and find the PTX names of: "scale", "reduce<256>", "&weights".
    std::vector<std::string> names;
    bool operator==(const KernelRequest&) const = default;
};

struct CompiledKernel {
    ModuleImage image;
    Sources sources;                               // The source itself, then the user's headers.
    std::map<std::string, std::string> ptx_names;  // By KernelRequest::names.
    std::vector<Diagnostic> warnings;
};

// The source compiles, but `names[index]` is no kernel or variable of it. `what()` is the compiler's reason.
class UnknownName : public InputError {
public:
    UnknownName(std::size_t name_index, const std::string& reason) : InputError(reason), index(name_index) {}
    std::size_t index;
};

// Recent results are kept in memory, keyed by the text of the source and its headers. Any thread may call this.
// Throws SourceError and UnknownName.
std::shared_ptr<const CompiledKernel> compile_kernel(const KernelRequest& request);

// "13.0"
std::string nvrtc_version();

}  // namespace warpchalk
