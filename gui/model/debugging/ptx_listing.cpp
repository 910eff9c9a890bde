#include "gui/model/debugging/ptx_listing.hpp"

#include <map>

#include "sim/base/text.hpp"
#include "sim/ptx/names.hpp"

namespace warpchalk::gui {
namespace {

struct PtxListings {
    std::map<const KernelFunction*, std::shared_ptr<const std::vector<PtxRow>>> rows;
};

// On one line, up to its semicolon: a call is written over several.
std::string statement_from(std::span<const std::string_view> lines) {
    std::string text;
    for (const std::string_view line : lines) {
        for (const char letter : line.substr(0, line.find("//"))) {
            if (letter == ';') return text;
            const bool blank = letter == ' ' || letter == '\t' || (letter == '{' && text.empty());
            if (!blank || (!text.empty() && text.back() != ' ')) text += blank ? ' ' : letter;
        }
    }
    return text;
}

std::vector<PtxRow> ptx_rows(const Kernel& kernel, const KernelFunction& function) {
    const std::vector<std::string_view> lines = split_lines(kernel.program->image(function.module).ptx);
    std::vector<PtxRow> rows;
    Pc pc = function.entry;
    std::size_t next = 0;
    for (const ptx::Instruction& instruction : function.source->instructions) {
        const std::size_t own = std::min<std::size_t>(instruction.ptx_line - 1, lines.size() - 1);
        // Other labels serve only the debug information.
        for (; next != 0 && next < own; ++next)
            if (lines[next].starts_with("$L__BB")) rows.push_back({std::string(lines[next])});
        rows.push_back({statement_from(std::span(lines).subspan(own)), kernel.info[pc].where, pc});
        next = own + 1;
        ++pc;
    }
    return rows;
}

}  // namespace

PtxListing ptx_listing(const Session& session) {
    const Moment& moment = session.moment;
    if (moment.launch == nullptr) return {};
    const Kernel& kernel = *moment.launch->kernel;
    // Inside a library function, stepping by instruction is what asks to see it.
    const Pc pc = !moment.step ? no_pc : session.unit == Unit::instruction ? moment.step->pc : moment.step->site;
    const KernelFunction& function = kernel.functions[pc == no_pc ? 0 : kernel.info[pc].function];
    auto& rows = session.run->cache<PtxListings>().rows[&function];
    if (!rows) rows = std::make_shared<const std::vector<PtxRow>>(ptx_rows(kernel, function));
    return {ptx::function_name(function.source->name), rows, pc};
}

}  // namespace warpchalk::gui
