// A program's parsed source, with the ways from its PTX back to it.
#pragma once

#include "sim/machine/kernel.hpp"
#include "sim/ptx/debug_info.hpp"
#include "sim/source/builtin_types.hpp"
#include "sim/source/c_syntax.hpp"

namespace warpchalk::inspect {

class ProgramSource {
public:
    explicit ProgramSource(const Program& program) : program_(program), syntax_(parse_sources(program.sources())) {}

    const Program& program() const { return program_; }
    const Syntax& syntax() const { return syntax_; }

    // The innermost one that has the line. A lambda shares its first line with the function around it.
    const SourceFunction* function_at(const SourceLine& where, bool in_lambda) const;
    const SourceFunction* function_of(const Kernel& kernel) const;
    // Null unless exactly one declaration of that kind fits the PTX symbol.
    const Declaration* declaration_of(std::string_view symbol, Declaration::Kind kind);
    u32 line_of(const Declaration& declaration) const { return syntax_.tokens[declaration.token].begin.line; }

    SourceRange range_of(u32 first_token, u32 last_token) const;
    // With each run of spaces, comments and line ends as one space.
    std::string text_of(const SourceRange& range) const;

    const SourceType* pointer_to(const SourceType& target);
    const SourceType* reference_to(const SourceType& target);
    const SourceType* array_of(const SourceType& element, u64 count);

private:
    const Program& program_;
    Syntax syntax_;
    std::map<std::string, const Declaration*, std::less<>> declarations_;
    std::map<const SourceType*, SourceType> pointers_;
    std::map<const SourceType*, SourceType> references_;
    std::map<std::pair<const SourceType*, u64>, SourceType> arrays_;
};

// These are null where there is no -G build, or it does not say.
const ptx::DebugNames* debug_names(const Program& program, u32 module);
const ptx::DebugVariable* debug_global(const Program& program, u32 module, std::string_view symbol);
const ptx::DebugFunction* debug_function(const Kernel& kernel, u32 function);
// One for each of Kernel::parameters.
std::vector<const ptx::DebugVariable*> debug_parameters(const Kernel& kernel);

// Whether the code that runs is itself the -G build.
bool is_as_written(const Kernel& kernel, u32 function);
std::span<const std::byte> argument_bytes(const Launch& launch, std::size_t parameter);
// "reduce" for "algorithms::reduce<256>".
std::string_view plain_name(std::string_view function_name);

}  // namespace warpchalk::inspect
