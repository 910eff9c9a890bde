#include "tests/sim/isa/forms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "sim/base/text.hpp"
#include "sim/ptx/type.hpp"
#include "tests/sim/isa/bench.hpp"

namespace warpchalk::testing {
namespace {

constexpr std::string_view operand_names = "dabce";

// The sizes of the operands of a form such as "mad.wide.s32".
std::vector<u32> operand_bits(const std::string& name, std::size_t operands) {
    std::vector<u32> types;
    for (const std::string& part : words_between(name, "."))
        if (const auto type = ptx::parse_type(part)) types.push_back(8 * ptx::size_of(*type));
    std::vector<u32> bits(operands, types.back());
    bits[0] = types.front();
    const std::string opcode = name.substr(0, name.find('.'));
    if (opcode == "setp") bits[0] = 1;
    if (opcode == "popc" || opcode == "clz" || opcode == "bfind") bits[0] = 32;
    if (opcode == "shl" || opcode == "shr") bits[2] = 32;
    if (opcode == "bfe" || opcode == "bfi") bits[operands - 1] = bits[operands - 2] = 32;
    if (name.starts_with("mul.wide") || name.starts_with("mad.wide")) bits[0] *= 2;
    if (name.starts_with("mad.wide")) bits[3] *= 2;
    return bits;
}

std::string load_operand(char name, u32 bits, std::size_t offset) {
    if (bits == 1) return fmt::format(".reg .pred {0}; ld.u32 n, [x+{1}]; setp.ne.u32 {0}, n, 0;\n", name, offset);
    return fmt::format(".reg .b{2} {0}; ld.b{2} {0}, [x+{1}];\n", name, offset, bits);
}

std::string arranged_instructions(const Form& form, const Arrangement& arrangement) {
    std::string ptx = form.ptx;
    const auto source = std::find(form.bits.begin() + 1, form.bits.end(), form.bits[0]);
    const std::size_t result = ptx.find(" d,");
    if (arrangement.in_place && source != form.bits.end() && std::ranges::count(ptx, ';') == 1 &&
        result != std::string::npos) {
        ptx[result + 1] = operand_names[static_cast<std::size_t>(source - form.bits.begin())];
        ptx += fmt::format("mov.{} d, {};", form.bits[0] == 1 ? "pred" : fmt::format("b{}", form.bits[0]),
                           ptx[result + 1]);
    }
    if (!arrangement.guarded) return ptx;
    std::string guarded = "mov.u32 n, %tid.x; rem.u32 n, n, 3; setp.ne.u32 executes, n, 1;\n";
    for (const std::string& instruction : words_between(ptx, ";")) guarded += "@executes " + instruction + ";\n";
    return guarded;
}

// Each thread has a word for each operand.
std::string kernel_of(const Form& form, const Arrangement& arrangement) {
    std::string ptx = fmt::format(
        ".visible .entry form(.param .u64 words) {{\n"
        ".reg .b64 x; .reg .b32 t, u, n; .reg .b16 g, h; .reg .pred p, q, executes;\n"
        "ld.param.u64 x, [words]; mov.u32 n, %tid.x; mad.wide.u32 x, n, {}, x;\n",
        8 * form.bits.size());
    for (std::size_t index = 0; index < form.bits.size(); ++index)
        ptx += load_operand(operand_names[index], form.bits[index], 8 * index);
    ptx += arranged_instructions(form, arrangement);
    ptx += form.bits[0] == 1 ? "selp.u32 n, 1, 0, d; st.u32 [x], n;" : fmt::format("st.b{} [x], d;", form.bits[0]);
    return ptx + "ret; }";
}

}  // namespace

std::vector<Form> basic_forms() {
    std::vector<Form> forms;
    for (HardwareRow& row : hardware_rows("instructions.txt")) {
        const std::size_t operands = row.items.front().size();
        std::string ptx = row.heading + " d";
        for (const char name : operand_names.substr(1, operands - 1)) ptx += fmt::format(", {}", name);
        forms.push_back({ptx + ";", operand_bits(row.heading, operands), std::move(row.items)});
    }
    return forms;
}

std::vector<Form> further_forms() {
    std::vector<Form> forms;
    for (HardwareRow& row : hardware_rows("more_instructions.txt")) {
        const std::size_t space = row.heading.find(' ');
        Form& form = forms.emplace_back(row.heading.substr(space + 1), std::vector<u32>{}, std::move(row.items));
        for (const std::string& bits : words_between(row.heading.substr(0, space), ","))
            form.bits.push_back(static_cast<u32>(std::stoul(bits)));
    }
    return forms;
}

std::vector<u64> evaluate(const Form& form, const Arrangement& arrangement) {
    std::vector<u64> words;
    for (const std::vector<u64>& numbers : form.cases) {
        words.push_back(Arrangement::untouched & first_lanes(form.bits[0]));
        words.insert(words.end(), numbers.begin(), numbers.end() - 1);
    }
    Bench bench(kernel_of(form, arrangement), {.machine = arrangement.machine, .checks = Checks::bounds});
    const Address address = bench.upload(words);
    if (bench.launch("form", 1, static_cast<u32>(form.cases.size()), {address}) != Outcome::done)
        throw std::runtime_error(bench.report().unsupported);
    words = bench.download<u64>(address, words.size());
    std::vector<u64> results;
    for (std::size_t index = 0; index < words.size(); index += form.bits.size()) results.push_back(words[index]);
    return results;
}

}  // namespace warpchalk::testing
