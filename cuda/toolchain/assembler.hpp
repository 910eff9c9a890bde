// What ptxas and nvlink refuse. The simulator runs PTX, and would otherwise run code that no GPU is ever given.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cuda/toolchain/build_folder.hpp"
#include "sim/base/diagnostic.hpp"
#include "sim/model/module_image.hpp"

namespace warpchalk {

// The source is good C++, but cannot become machine code.
class AssemblerError : public SourceError {
public:
    using SourceError::SourceError;
};

// Assembles each unit's PTX, and links them if they are relocatable. Throws AssemblerError.
std::vector<MachineCode> assemble(const BuildFolder& build_folder, std::span<const std::string> units, bool relocatable,
                                  const Sources& sources);

// Throws AssemblerError if a compiler's log has an error of ptxas or nvlink, or the optimiser's warning of an atomic on
// local memory, for which it makes code that cannot work. The sources' paths are those of the `.file` directives.
void refuse_assembler_errors(std::string_view log, std::span<const std::string> units, const Sources& sources);

}  // namespace warpchalk
