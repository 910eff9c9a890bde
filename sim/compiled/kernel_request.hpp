// What is asked of a compiler of device code, and what comes back. No host code is ever run.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "sim/base/diagnostic.hpp"
#include "sim/model/compile_options.hpp"
#include "sim/model/module_image.hpp"
#include "sim/model/settings.hpp"

namespace warpchalk {

// How far the code must get on its way to a GPU. Only relocatable code is linked.
enum class Proof : u8 { compiles, assembles, links };

struct KernelRequest {
    SourceFile source;   // The compiler knows it by its `name`; `path` is ignored.
    std::string folder;  // Where its `#include "..."` files are looked for first. May be empty.
    Build build = Build::as_written;
    CompileOptions options;
    // What to instantiate and find the PTX names of: "scale", "reduce<256>", "&weights".
    std::vector<std::string> names;
    Sources headers;  // Those that are not on disk. Each `path` is its name again.
    Proof proof = Proof::links;
    bool device_only = false;  // The host's code and headers are passed over.
    bool operator==(const KernelRequest&) const = default;

    bool is_relocatable() const;
    bool sets_standard() const;
    // "NAME=VALUE" for each macro, by its last definition.
    std::vector<std::string> settled_defines() const;
    // The same as lines of source. They come after the compiler's built-in header, which -DT=4 would break.
    std::string define_lines() const;
};

struct CompiledKernel {
    ModuleImage image;
    Sources sources;                               // The source itself, then the user's headers.
    std::map<std::string, std::string> ptx_names;  // By KernelRequest::names.
    std::vector<Diagnostic> warnings;
    std::vector<ModuleImage> linked;  // Other translation units.
};

// The source compiles, but `names[index]` is no kernel or variable of it. `what()` is the compiler's reason.
class UnknownName : public InputError {
public:
    UnknownName(std::size_t name_index, const std::string& reason) : InputError(reason), index(name_index) {}
    std::size_t index;
};

// Throws SourceError and UnknownName.
class KernelCompiler {
public:
    virtual ~KernelCompiler() = default;
    virtual std::shared_ptr<const CompiledKernel> compile(const KernelRequest& request) const = 0;
};

}  // namespace warpchalk
