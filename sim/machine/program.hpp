// PTX modules linked by name, with their variables placed in memory.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/source.hpp"
#include "sim/model/address_space.hpp"
#include "sim/model/module_image.hpp"
#include "sim/ptx/module.hpp"

namespace warpchalk {

class GlobalMemory;
struct Kernel;
struct Machine;

class Program {
public:
    struct FunctionRef {
        u32 module = 0;
        const ptx::Function* function = nullptr;
    };
    struct VariableRef {
        u32 module = 0;
        const ptx::Variable* variable = nullptr;
        Address address = 0;  // Of a global or constant variable.
        u64 skew = 0;         // How far that is beyond the round address that its plan gave.
    };
    using KernelDecoder = std::unique_ptr<Kernel> (*)(const Program& program, FunctionRef entry);

    // Allocates and initialises the modules' variables, except that those in `placed` use the address given.
    // `skews_constants` makes each constant's addresses differ from the others' in their low 32 bits.
    Program(std::vector<ModuleImage> images, Sources sources, const Machine& machine, GlobalMemory& memory,
            const std::map<std::string, Address>& placed, bool skews_constants, KernelDecoder decode);
    // The -G build of an optimised program, which must outlive it. What both builds have lies at the same address in
    // both, so that either can work on what the other has left in memory.
    Program(const Program& optimised, KernelDecoder decode);
    ~Program();
    Program(const Program&) = delete;
    Program& operator=(const Program&) = delete;

    // Allocates and initialises the variables again, in a memory that was taken back to before the program was made.
    void reload(GlobalMemory& memory) const;
    // Likewise for those that only the -G build of an optimised program has. They are for a trial, which takes them
    // back.
    void lend_variables(GlobalMemory& memory) const;

    const Machine& machine() const { return machine_; }
    const Sources& sources() const { return sources_; }
    const std::vector<ptx::Module>& modules() const { return modules_; }
    const ModuleImage& image(u32 module) const { return images_[module]; }
    // The -G build of a module, which may be the module itself; parsed when first asked for. Null if there is none.
    const ptx::Module* debug_module(u32 module) const;

    // A name is looked up in `module` first, and then among the other modules' definitions.
    std::optional<FunctionRef> find_function(std::string_view name, u32 module = 0) const;
    std::optional<VariableRef> find_variable(std::string_view name, u32 module = 0) const;
    // Their ids are not set.
    std::vector<Region> constants() const;
    Address address_of(FunctionRef function) const;
    std::optional<FunctionRef> function_at(Address address) const;

    // Decoded when first asked for. Throws InputError if there is no kernel with that PTX name.
    const Kernel& kernel(std::string_view name) const;
    const Kernel& kernel(FunctionRef entry) const;

    // The innermost place in the user's own source that a `.loc` belongs to, through `inlined_at`.
    SourceLine user_line(u32 module, u32 location) const;
    bool is_user_file(u32 module, u32 file) const;

private:
    struct Symbols;
    struct Cache;

    void index_symbols(u32 module);
    void place_variables(GlobalMemory& memory, const std::map<std::string, Address>& placed, bool skews_constants);
    void share_variables();
    void initialise(const VariableRef& variable, GlobalMemory& memory) const;

    std::vector<ModuleImage> images_;
    Sources sources_;
    const Machine& machine_;
    KernelDecoder decode_;
    std::vector<ptx::Module> modules_;
    std::vector<Symbols> symbols_;
    std::unique_ptr<Cache> cache_;
    const Program* optimised_ = nullptr;
};

}  // namespace warpchalk
