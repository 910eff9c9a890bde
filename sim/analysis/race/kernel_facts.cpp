// Follows values through registers and parameters, without regard to the order of instructions or to who calls whom.
// It also meets instructions that the decoder refused, which may lack any operand.
#include "sim/analysis/race/kernel_facts.hpp"

#include <algorithm>
#include <map>
#include <span>

#include "sim/analysis/flow/code_paths.hpp"
#include "sim/machine/program.hpp"
#include "sim/ptx/names.hpp"

namespace warpchalk::race {
namespace {

using ptx::Instruction;
using ptx::Operand;

// Marks on a value. The low bits are the kernel's parameters that it may have been derived from.
constexpr u32 parameters_told_apart = 61;
constexpr u64 from_own_memory = u64{1} << 61;  // Shared or local.
constexpr u64 from_variable = u64{1} << 62;
constexpr u64 from_anywhere = u64{1} << 63;
// Marks that pass from a copy back to its original.
constexpr u64 is_used = 1;
constexpr u64 is_expected_by_swap = 2;

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

// Spreads marks along edges.
struct MarkGraph {
    std::vector<u64> marks;
    std::vector<std::vector<u32>> edges;

    void resize(std::size_t nodes) {
        marks.resize(nodes);
        edges.resize(nodes);
    }
    void spread() {
        std::vector<u32> changed;
        for (u32 node = 0; node < marks.size(); ++node)
            if (marks[node] != 0) changed.push_back(node);
        while (!changed.empty()) {
            const u32 node = changed.back();
            changed.pop_back();
            for (const u32 next : edges[node]) {
                if ((marks[node] & ~marks[next]) == 0) continue;
                marks[next] |= marks[node];
                changed.push_back(next);
            }
        }
    }
    u64 marks_of(std::span<const u32> nodes) const {
        u64 all = 0;
        for (const u32 node : nodes) all |= marks[node];
        return all;
    }
};

class ValueFlow {
public:
    explicit ValueFlow(const Kernel& kernel) : kernel_(kernel) {
        u32 nodes = first_register_node;
        for (const KernelFunction& function : kernel.functions) {
            numbers_[function.source] = static_cast<u32>(starts_.size());
            starts_.push_back(nodes);
            nodes += static_cast<u32>(function.source->registers.size() + function.source->variables.size());
        }
        origins_.resize(nodes);
        uses_.resize(nodes);
        mark_roots();
        for (const OpInfo& info : kernel.info)
            if (info.instruction != nullptr) connect(info.function, *info.instruction);
        origins_.spread();
        uses_.spread();
    }

    u64 origins(u32 function, const Operand& operand) const { return origins_.marks_of(nodes(function, operand)); }
    u64 uses(u32 function, const Operand& operand) const { return uses_.marks_of(nodes(function, operand)); }
    bool calls_by_pointer() const { return calls_by_pointer_; }

private:
    static constexpr u32 variable_node = 0;
    static constexpr u32 own_memory_node = 1;
    static constexpr u32 first_register_node = 2;

    const ptx::Function& source(u32 function) const { return *kernel_.functions[function].source; }
    u32 node_of_variable(u32 function, u32 index) const {
        return starts_[function] + static_cast<u32>(source(function).registers.size()) + index;
    }

    void mark_roots() {
        origins_.marks[variable_node] = from_variable;
        origins_.marks[own_memory_node] = from_own_memory;
        const std::vector<u32>& parameters = source(0).parameters;
        for (u32 i = 0; i < parameters.size(); ++i)
            origins_.marks[node_of_variable(0, parameters[i])] =
                i < parameters_told_apart ? u64{1} << i : from_anywhere;
    }

    void collect(u32 function, const Operand& operand, std::vector<u32>& found) const {
        if (operand.kind == Operand::Kind::reg) found.push_back(starts_[function] + operand.index);
        if (operand.kind == Operand::Kind::variable) {
            const bool parameter = source(function).variables[operand.index].space == Space::param;
            found.push_back(parameter ? node_of_variable(function, operand.index) : own_memory_node);
        }
        if (operand.kind == Operand::Kind::symbol) {
            const auto variable = kernel_.program->find_variable(operand.name, kernel_.functions[function].module);
            found.push_back(variable && variable->variable->space == Space::shared ? own_memory_node : variable_node);
        }
        for (const Operand& element : operand.elements) collect(function, element, found);
    }
    std::vector<u32> nodes(u32 function, const Operand& operand) const {
        std::vector<u32> found;
        collect(function, operand, found);
        return found;
    }

    void copy(std::span<const u32> from, std::span<const u32> to) {
        derive(from, to);
        for (const u32 result : to) uses_.edges[result].insert(uses_.edges[result].end(), from.begin(), from.end());
    }
    void derive(std::span<const u32> from, std::span<const u32> to) {
        for (const u32 node : from) origins_.edges[node].insert(origins_.edges[node].end(), to.begin(), to.end());
    }
    static void mark(MarkGraph& graph, std::span<const u32> marked, u64 marks) {
        for (const u32 node : marked) graph.marks[node] |= marks;
    }

    static bool names_a_parameter(const Instruction& instruction, std::size_t address) {
        return instruction.has_modifier({"param"}) && instruction.operands.size() == 2 &&
               std::ranges::count(instruction.operands[address].elements, Operand::Kind::variable, &Operand::kind) != 0;
    }

    void connect(u32 function, const Instruction& instruction) {
        const std::string& opcode = instruction.opcode;
        const std::vector<Operand>& operands = instruction.operands;
        if (operands.empty()) return;
        if (opcode == "call") return connect_call(function, operands);
        const std::vector<u32> results = nodes(function, operands[0]);
        if (is_among(opcode, {"mov", "cvt"}) || (opcode == "ld" && names_a_parameter(instruction, 1)) ||
            (opcode == "st" && names_a_parameter(instruction, 0))) {
            for (const Operand& operand : std::span(operands).subspan(1)) copy(nodes(function, operand), results);
            return;
        }
        const bool has_result = operands[0].kind != Operand::Kind::address;
        const bool loads = operands.size() > 1 && operands[1].kind == Operand::Kind::address;
        for (std::size_t i = has_result ? 1 : 0; i < operands.size(); ++i) {
            const std::vector<u32> inputs = nodes(function, operands[i]);
            const bool expected = opcode == "atom" && i == 2 && instruction.has_modifier({"cas"});
            mark(uses_, inputs, expected ? is_used | is_expected_by_swap : is_used);
            // A product is an offset, and no pointer.
            const bool scaled = opcode == "mul" || (opcode == "mad" && i < 3);
            if (has_result && !loads && !scaled) derive(inputs, results);
        }
        if (has_result && loads && instruction.has_modifier({"b64", "u64", "s64"}))
            mark(origins_, results, from_anywhere);
    }

    // call {(results),} callee{, (arguments)}
    void connect_call(u32 function, std::span<const Operand> operands) {
        const bool returns = operands[0].kind == Operand::Kind::list;
        const std::vector<u32> results = returns ? nodes(function, operands[0]) : std::vector<u32>{};
        operands = operands.subspan(returns ? 1 : 0);
        if (operands.empty()) return;
        const std::vector<u32> arguments = operands.size() > 1 ? nodes(function, operands[1]) : std::vector<u32>{};
        calls_by_pointer_ = calls_by_pointer_ || operands[0].kind != Operand::Kind::symbol;
        const auto found = kernel_.program->find_function(operands[0].name, kernel_.functions[function].module);
        const auto number = numbers_.find(found ? found->function : nullptr);
        if (number == numbers_.end() || found->function->parameters.size() != arguments.size()) {
            mark(uses_, arguments, is_used);
            mark(origins_, results, from_anywhere);
            return;
        }
        const u32 callee = number->second;
        for (std::size_t i = 0; i < arguments.size(); ++i)
            copy({&arguments[i], 1}, std::array{node_of_variable(callee, source(callee).parameters[i])});
        for (const u32 result : source(callee).results) copy(std::array{node_of_variable(callee, result)}, results);
    }

    const Kernel& kernel_;
    std::map<const ptx::Function*, u32> numbers_;
    std::vector<u32> starts_;  // Each function's first node: its registers, and then its variables.
    MarkGraph origins_;
    MarkGraph uses_;
    bool calls_by_pointer_ = false;
};

// Null unless the instruction may write global memory.
const Operand* written_address(const Instruction& instruction) {
    const std::size_t place = instruction.opcode == "atom" ? 1 : 0;
    if (instruction.operands.size() <= place || instruction.operands[place].kind != Operand::Kind::address)
        return nullptr;
    if (instruction.opcode != "cp" && instruction.has_modifier({"shared", "local", "param"})) return nullptr;
    return &instruction.operands[place];
}

bool is_counted_barrier(const Instruction& instruction) {
    return instruction.operands.size() > (instruction.has_modifier({"red"}) ? 3 : 1);
}

// Its functions do no more to memory than the operator or the one access that they stand for.
bool is_thin_header(std::string_view path) {
    const std::string_view name = path.substr(path.rfind('/') + 1);
    return name.starts_with("cuda_fp") || name.starts_with("cuda_bf16") || name.starts_with("sm_32_intrinsics");
}

// NVRTC gives no lines for the functions of those headers, so they are known by their names.
bool is_thin_function(const ptx::Function& function) {
    const std::string name = ptx::function_name(function.name);
    return std::ranges::any_of(std::array{"operator", "__half", "__nv_", "__ld", "__st"},
                               [&](const char* start) { return name.starts_with(start); });
}

bool is_library_code(const Kernel& kernel, const OpInfo& info) {
    if (!info.in_library || (info.kind != OpKind::access && info.kind != OpKind::call)) return info.in_library;
    if (info.instruction->location == 0) return !is_thin_function(*kernel.functions[info.function].source);
    const u32 index = kernel.functions[info.function].module;
    const ptx::Module& module = kernel.program->modules()[index];
    for (u32 at = info.instruction->location; at != 0; at = module.locations[at].inlined_at) {
        const u32 file = module.locations[at].file;
        if (kernel.program->is_user_file(index, file)) break;
        if (const auto path = module.files.find(file); path == module.files.end() || !is_thin_header(path->second))
            return true;
    }
    return false;
}

bool may_write_shared(const OpInfo& info) {
    if (info.instruction == nullptr || info.kind == OpKind::ret) return info.function != 0;
    const Instruction& instruction = *info.instruction;
    const std::size_t place = instruction.opcode == "atom" ? 1 : 0;
    if (instruction.operands.size() > place && instruction.operands[place].kind == Operand::Kind::address)
        return instruction.opcode == "cp" || !instruction.has_modifier({"global", "local", "param"});
    return is_among(instruction.opcode, {"call", "mbarrier"});
}

void find_quiet_barriers(const Kernel& kernel, KernelFacts& facts) {
    const CodePaths paths(kernel);
    const auto is_barrier = [&](Pc pc) { return kernel.info[pc].kind == OpKind::barrier; };
    // A barrier under a guard may be passed by.
    const auto stops = [&](Pc pc) { return is_barrier(pc) && !kernel.info[pc].instruction->guard; };
    for (Pc barrier = 0; barrier < kernel.info.size(); ++barrier) {
        if (!is_barrier(barrier) || kernel.info[barrier].function != 0) continue;
        const CodeSet interval = paths.after(barrier, stops);
        bool quiet = true;
        for (Pc pc = 0; quiet && pc < interval.size(); ++pc)
            quiet = !interval[pc] || !may_write_shared(kernel.info[pc]);
        facts.sites[barrier].quiet = quiet;
        facts.has_quiet_barriers = facts.has_quiet_barriers || quiet;
    }
}

}  // namespace

KernelFacts::KernelFacts(const Kernel& kernel) {
    const ValueFlow flow(kernel);
    u64 written = flow.calls_by_pointer() ? from_anywhere : 0;
    for (const OpInfo& info : kernel.info) {
        Site& site = sites.emplace_back(Site{info.line_id, is_library_code(kernel, info)});
        if (info.instruction == nullptr) continue;
        const Instruction& instruction = *info.instruction;
        const std::string& opcode = instruction.opcode;
        if (const Operand* address = written_address(instruction)) {
            const u64 origins = flow.origins(info.function, *address);
            written |= origins != 0 ? origins : from_anywhere;
        }
        static const Operand missing{.kind = Operand::Kind::integer};
        const Operand& result = instruction.operands.empty() ? missing : instruction.operands[0];
        const bool returns = opcode == "atom" || (opcode == "call" && result.kind == Operand::Kind::list);
        const u64 uses = returns || opcode == "ld" ? flow.uses(info.function, result) : 0;
        site.result_ignored =
            returns ? uses == 0 && !flow.calls_by_pointer() : is_among(opcode, {"red", "mbarrier", "cp"});
        site.seeds_swap = opcode == "ld" && (uses & is_expected_by_swap) != 0;
        site.counted = info.kind == OpKind::barrier && is_counted_barrier(instruction);

        has_barriers = has_barriers || info.kind == OpKind::barrier;
        has_counted_barriers = has_counted_barriers || site.counted;
        has_block_atomics =
            has_block_atomics || (info.kind == OpKind::access && instruction.has_modifier({"cta", "cluster"}));
        has_tickets = has_tickets || (opcode == "atom" && !site.result_ignored);
        publishes = publishes || info.kind == OpKind::fence || opcode == "mbarrier" ||
                    instruction.has_modifier({"release", "acq_rel"});
    }
    for (const u32 parameter : Lanes{written & first_lanes(parameters_told_apart)})
        written_parameters.push_back(parameter);
    writes_variables = (written & from_variable) != 0;
    writes_anywhere = (written & from_anywhere) != 0;
    if (has_barriers && !has_counted_barriers) find_quiet_barriers(kernel, *this);
}

}  // namespace warpchalk::race
