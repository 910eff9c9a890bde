// Follows values through registers and parameters, without regard to the order of instructions or to who calls whom.
#include "sim/analysis/race/kernel_facts.hpp"

#include <algorithm>
#include <span>

#include "sim/analysis/common/library_code.hpp"
#include "sim/analysis/flow/code_paths.hpp"
#include "sim/machine/program.hpp"

namespace warpchalk::race {
namespace {

using ptx::Operand;

// Marks on a value. The low bits are the kernel's parameters that it may have been derived from.
constexpr u32 parameters_told_apart = 60;
constexpr u64 from_loaded_piece = u64{1} << 60;  // Too narrow to be a pointer by itself.
constexpr u64 from_own_memory = u64{1} << 61;    // Shared or local.
constexpr u64 from_variable = u64{1} << 62;
constexpr u64 from_anywhere = u64{1} << 63;
// Marks that pass from a copy back to its original.
constexpr u64 is_used = 1;
constexpr u64 is_expected_by_swap = 2;

// Spreads marks along edges.
struct MarkGraph {
    std::vector<u64> marks;
    std::vector<std::vector<u32>> edges;

    void resize(std::size_t nodes) {
        marks.resize(nodes);
        edges.resize(nodes);
    }
    void link(std::span<const u32> from, std::span<const u32> to) {
        for (const u32 node : from) edges[node].insert(edges[node].end(), to.begin(), to.end());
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

bool multiplies(const OpInfo& info) {
    return info.does({Operation::mul, Operation::mul_hi, Operation::mul_wide, Operation::mad, Operation::mad_wide});
}

// The constant by which it makes an offset of an index.
std::optional<u64> scale_of(const OpInfo& info) {
    const bool shifts = info.does({Operation::shl, Operation::shl_within_width, Operation::shr});
    const bool is_wide =
        ptx::size_of(info.type) == sizeof(Address) || info.does({Operation::mul_wide, Operation::mad_wide});
    if (!(shifts || multiplies(info)) || !is_wide || info.reads.size() < 2) return std::nullopt;
    const Operand* factor = info.reads[1].operand;
    if (factor == nullptr || factor->kind != Operand::Kind::integer) return std::nullopt;
    // The low half of a word is extended and scaled by a shift to the top, and part of the way back.
    if (info.operation == Operation::shr) return (u64{1} << 32) >> factor->bits % 64;
    return shifts ? u64{1} << factor->bits % 64 : factor->bits;
}

class ValueFlow {
public:
    explicit ValueFlow(const Kernel& kernel) : kernel_(kernel) {
        u32 count = first_register_node;
        for (const KernelFunction& function : kernel.functions) {
            starts_.push_back(count);
            count += static_cast<u32>(function.source->registers.size() + function.source->variables.size());
        }
        origins_.resize(count);
        terms_.resize(count);
        uses_.resize(count);
        mark_roots();
        terms_.marks = origins_.marks;
        for (Pc pc = 0; pc < kernel.info.size(); ++pc) {
            const OpInfo& info = kernel.info[pc];
            info.operation == Operation::call ? connect_call(info, kernel.ops[pc]) : connect(info);
        }
        origins_.spread();
        for (const OpInfo& info : kernel.info)
            if (joins_loaded_pieces(info)) mark(origins_, nodes(info, info.writes), from_anywhere);
        origins_.spread();
        terms_.spread();
        uses_.spread();
    }

    u64 origins(const OpInfo& info, const OperandUse& read) const { return origins_.marks_of(nodes(info, {&read, 1})); }
    // The parameters and variables that go into it in any way, as both do into an offset that is their distance.
    u64 terms(const OpInfo& info, const OperandUse& read) const { return terms_.marks_of(nodes(info, {&read, 1})); }
    u64 uses_of_results(const OpInfo& info) const { return uses_.marks_of(nodes(info, info.writes)); }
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
    std::vector<u32> nodes(const OpInfo& info, std::span<const OperandUse> uses) const {
        std::vector<u32> found;
        for (const OperandUse& use : uses)
            if (use.operand != nullptr) collect(info.function, *use.operand, found);
        // A parameter is one node, however many words it has.
        found.erase(std::unique(found.begin(), found.end()), found.end());
        return found;
    }

    void copy(std::span<const u32> from, std::span<const u32> to) {
        derive(from, to);
        uses_.link(to, from);
    }
    void derive(std::span<const u32> from, std::span<const u32> to) {
        origins_.link(from, to);
        terms_.link(from, to);
    }
    static void mark(MarkGraph& graph, std::span<const u32> marked, u64 marks) {
        for (const u32 node : marked) graph.marks[node] |= marks;
    }

    void connect(const OpInfo& info) {
        const std::vector<u32> results = nodes(info, info.writes);
        const bool accesses = info.kind == OpKind::access;
        if (info.is_move() || info.operation == Operation::convert || (info.is_transfer() && !accesses))
            return copy(nodes(info, info.sources()), results);
        // A product is an offset, and no pointer.
        for (std::size_t i = 0; const OperandUse& source : info.sources()) {
            const std::vector<u32> inputs = nodes(info, {&source, 1});
            mark(uses_, inputs, source.role == OperandRole::expected ? is_used | is_expected_by_swap : is_used);
            const bool is_factor = multiplies(info) && i++ < 2;
            if (source.role == OperandRole::address || source.role == OperandRole::control) continue;
            is_factor ? terms_.link(inputs, results) : derive(inputs, results);
        }
        const bool is_whole = ptx::size_of(info.type) == sizeof(Address) && !ptx::is_float(info.type);
        if (accesses) mark(origins_, results, is_whole ? from_anywhere : from_loaded_piece);
    }

    // What it makes may be a pointer, whose upper part was loaded.
    bool joins_loaded_pieces(const OpInfo& info) const {
        constexpr u64 half_bits = 32;
        if (info.type != ptx::Type::b64 || info.kind != OpKind::compute) return false;
        const bool shifts_far = info.does({Operation::shl, Operation::shl_within_width}) && info.reads.size() > 1 &&
                                info.reads[1].operand != nullptr &&
                                (info.reads[1].is_register() || info.reads[1].operand->bits >= half_bits);
        return (shifts_far || info.does({Operation::pack, Operation::other})) &&
               (origins_.marks_of(nodes(info, info.sources())) & from_loaded_piece) != 0;
    }

    void connect_call(const OpInfo& info, const Op& op) {
        const std::vector<u32> results = nodes(info, info.writes);
        const std::vector<u32> arguments = nodes(info, info.sources());
        const u32 callee = info.kind == OpKind::call ? op.mode : 0;
        calls_by_pointer_ = calls_by_pointer_ || (info.kind == OpKind::call && callee == 0);
        if (callee == 0 || source(callee).parameters.size() != arguments.size()) {
            mark(uses_, arguments, is_used);
            mark(origins_, results, from_anywhere);
            return;
        }
        for (std::size_t i = 0; i < arguments.size(); ++i)
            copy({&arguments[i], 1}, std::array{node_of_variable(callee, source(callee).parameters[i])});
        for (const u32 result : source(callee).results) copy(std::array{node_of_variable(callee, result)}, results);
    }

    const Kernel& kernel_;
    std::vector<u32> starts_;  // Each function's first node: its registers, and then its variables.
    MarkGraph origins_;
    MarkGraph terms_;
    MarkGraph uses_;
    bool calls_by_pointer_ = false;
};

KernelFacts::Pointers pointers_from(u64 origins) {
    KernelFacts::Pointers pointers{.variables = (origins & from_variable) != 0,
                                   .anywhere = (origins & from_anywhere) != 0};
    for (const u32 parameter : Lanes{origins & first_lanes(parameters_told_apart)})
        pointers.parameters.push_back(parameter);
    return pointers;
}

bool may_write_shared(const OpInfo& info) {
    return info.kind == OpKind::ret || info.operation == Operation::call ||
           std::ranges::any_of(info.reads, [](const OperandUse& read) { return read.may_write(Space::shared); });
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
    u64 written_origins = flow.calls_by_pointer() ? from_anywhere : 0;
    u64 plain_origins = written_origins;
    for (const OpInfo& info : kernel.info) {
        Site& site = sites.emplace_back(Site{info.line_id, is_library_code(kernel, info)});
        const bool is_update = info.is_atomic() && info.semantics.scope == Scope::device;
        for (const OperandUse& read : info.reads) {
            // A surface has a handle in place of an address.
            const bool may_be_global =
                read.space == Space::global || (read.space == Space::generic && read.role == OperandRole::address);
            if (!may_be_global && !read.may_write(Space::global)) continue;
            narrowest_global = std::min(narrowest_global, std::bit_ceil(ptx::size_of(info.type)));
            const u64 known = flow.origins(info, read) & ~from_loaded_piece;
            const u64 origins = known != 0 ? known | flow.terms(info, read) : from_anywhere;
            if (read.access != AccessKind::load) written_origins |= origins;
            if (!is_update) plain_origins |= origins;
        }
        // These read memory without naming an address.
        if (info.unit == ExecutionUnit::texture || (info.operation == Operation::call && info.kind != OpKind::call))
            plain_origins |= from_anywhere;
        const bool accesses = info.kind == OpKind::access;
        const u64 uses = flow.uses_of_results(info);
        // What an opaque atomic returns is a token, which tells the thread nothing.
        const bool returns = !info.writes.empty() && info.operation != Operation::opaque;
        site.result_ignored = returns ? uses == 0 && !flow.calls_by_pointer() : accesses;
        site.seeds_swap = info.operation == Operation::load && (uses & is_expected_by_swap) != 0;
        site.never_acquires = info.says_relaxed && accesses && !is_algorithm_code(kernel, info);
        site.is_copy = info.copy.action == CopyStep::Action::start;
        site.counted = info.read_as(OperandRole::thread_count) != nullptr;

        if (const std::optional<u64> scale = scale_of(info)) scales.insert(*scale);

        has_barriers = has_barriers || info.kind == OpKind::barrier;
        has_counted_barriers = has_counted_barriers || site.counted;
        has_block_atomics = has_block_atomics || (accesses && info.semantics.scope == Scope::block);
        has_copies = has_copies || site.is_copy;
        has_atomic_loads =
            has_atomic_loads || (info.operation == Operation::load && info.semantics.ordering >= Ordering::relaxed);
        has_tickets = has_tickets || (info.is_atomic() && !site.result_ignored);
        publishes = publishes || info.kind == OpKind::fence || info.semantics.ordering >= Ordering::release;
    }
    written = pointers_from(written_origins);
    plain = pointers_from(plain_origins);
    if (has_barriers && !has_counted_barriers) find_quiet_barriers(kernel, *this);
}

}  // namespace warpchalk::race
