#include "sim/advice/fragment_lines.hpp"

#include <algorithm>

namespace warpchalk::advice {
namespace {

// As written, the counts are at the user's call.
bool calls_wmma(const OpInfo& info) {
    return info.kind == OpKind::call && std::ranges::any_of(info.instruction->operands, [](const ptx::Operand& callee) {
               return callee.kind == ptx::Operand::Kind::symbol &&
                      callee.name.find("6nvcuda4wmma") != std::string::npos;
           });
}

}  // namespace

bool moves_fragments(const Kernel& kernel, const LaunchReport& report, const SourceLine& line) {
    return std::ranges::any_of(report.sites, [&](const SiteCounts& site) {
        const OpInfo& info = kernel.info[site.pc];
        return info.where.line == line.line && info.where.file == line.file && (info.is_matrix || calls_wmma(info));
    });
}

}  // namespace warpchalk::advice
