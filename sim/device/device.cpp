#include "sim/device/device.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/assembled/counting/counting.hpp"
#include "sim/base/error.hpp"
#include "sim/decode/kernel_builder.hpp"
#include "sim/isa/families.hpp"
#include "sim/machine/accelerator.hpp"

namespace warpchalk {
namespace {

std::unique_ptr<Kernel> decode_kernel(const Program& program, Program::FunctionRef entry) {
    std::unique_ptr<Kernel> kernel = KernelBuilder::build(program, entry, instruction_set());
    assembled::count_as_assembled(*kernel);
    fuse_instructions(*kernel);
    return kernel;
}

void expect_in_memory(bool done, Address address, u64 size) {
    if (!done)
        throw InputError(fmt::format("the {} bytes at address {:#x} are not within an allocation", size, address));
}

HostEvent event_of(const DeviceCopy& copy, const SourceLine& where, const GlobalMemory& memory) {
    const std::string call = copy.from ? "cudaMemcpyAsync" : "cudaMemsetAsync";
    if (memory.region_holding(copy.to, copy.size) && memory.region_holding(copy.from.value_or(copy.to), copy.size)) {
        if (copy.from) return {host::CopyWithin{copy.to, *copy.from, copy.size}, call, {where}};
        return {host::Fill{copy.to, copy.size, copy.value}, call, {where}};
    }
    Finding finding{.kind = FindingKind::use_after_free,
                    .message = fmt::format("A kernel's {} runs only later, and by then its memory is freed.", call),
                    .advice = "Free the memory in a later kernel, such as one launched into cudaStreamTailLaunch."};
    finding.where = where;
    return {host::Mistake{std::move(finding)}, call, {where}};
}

}  // namespace

void Device::apply(const HostEvent& event) {
    static const SourceLine nowhere;
    const SourceLine& where = event.callers.empty() ? nowhere : event.callers.front();
    // Some events are only for the report.
    std::visit(
        [&](const auto& action) {
            if constexpr (requires { this->perform(action, where); }) perform(action, where);
        },
        event.action);
}

void Device::perform(const host::AddSource& add, const SourceLine& /*where*/) {
    if (std::ranges::find(sources_, add.file) == sources_.end()) sources_.push_back(add.file);
}

void Device::perform(const host::LoadProgram& load, const SourceLine& /*where*/) {
    if (queue_.programs_loaded < programs_.size()) {
        programs_[queue_.programs_loaded]->reload(memory_);
    } else {
        programs_.push_back(std::make_unique<Program>(load.modules, sources_, machine_, memory_, load.placed,
                                                      load.skews_constants, decode_kernel));
    }
    ++queue_.programs_loaded;
}

void Device::perform(const host::Allocate& allocate, const SourceLine& where) {
    if (allocate.address == 0) throw InputError("no allocation can lie at address 0");
    memory_.allocate({.address = allocate.address,
                      .size = allocate.size,
                      .kind = allocate.kind,
                      .name = allocate.name,
                      .element_type = allocate.element_type,
                      .allocated_at = where,
                      .extents = allocate.extents},
                     allocate.host_storage);
}

void Device::perform(const host::Free& free, const SourceLine& where) {
    if (!memory_.free(free.address, where))
        throw InputError(fmt::format("nothing is allocated at address {:#x}", free.address));
}

Address Device::target_of(const host::CopyIn& copy) const {
    if (copy.symbol.empty()) return copy.to;
    const std::optional<Program::VariableRef> variable = program(queue_.programs_loaded - 1).find_variable(copy.symbol);
    if (!variable) throw InputError(fmt::format("the program has no variable {}", copy.symbol));
    return variable->address + copy.to;
}

void Device::perform(const host::CopyIn& copy, const SourceLine& /*where*/) {
    const Address target = target_of(copy);
    expect_in_memory(memory_.write(target, copy.bytes.view), target, copy.bytes.view.size());
}

void Device::perform(const host::CopyOut& copy, const SourceLine& /*where*/) const {
    expect_in_memory(copy.size == 0 || memory_.region_holding(copy.from, copy.size), copy.from, copy.size);
}

void Device::perform(const host::CopyWithin& copy, const SourceLine& where) {
    perform(host::CopyOut{copy.from, copy.size}, where);
    expect_in_memory(memory_.copy(copy.to, copy.from, copy.size), copy.to, copy.size);
}

void Device::perform(const host::Fill& fill, const SourceLine& /*where*/) {
    expect_in_memory(memory_.fill(fill.to, fill.size, fill.value), fill.to, fill.size);
}

void Device::perform(const host::LibraryCall& call, const SourceLine& where) {
    for (const host::Operand& input : call.inputs) perform(host::CopyOut{input.address, input.span()}, where);
    for (const host::LibraryCall::Result& result : call.results) {
        const host::Operand& place = result.place;
        perform(host::CopyOut{place.address, place.span()}, where);
        if (result.bytes.view.size() != place.bytes())
            throw InputError(fmt::format("a library's result has {} bytes, and its place has {}",
                                         result.bytes.view.size(), place.bytes()));
        for (u64 run = 0; run < place.runs; ++run) memory_.write(place.address_of_run(run), result.run(run));
    }
}

void Device::perform(const host::LaunchKernel& request, const SourceLine& where) {
    const Kernel& kernel = program(request.program).kernel(request.kernel);
    const Limits& limits = machine_.limits;
    const u64 shared_bytes = u64{kernel.static_shared_bytes} + request.dynamic_shared_bytes;
    const std::string problem =
        launch_problem(limits, request.grid, request.block, shared_bytes, limits.shared_bytes_per_block_opt_in);
    if (!problem.empty()) throw InputError(fmt::format("{} cannot be launched. {}", kernel.name, problem));
    if (request.arguments.size() < kernel.parameter_bytes)
        throw InputError(fmt::format("{} takes {} bytes of arguments, and is given {}", kernel.name,
                                     kernel.parameter_bytes, request.arguments.size()));
    if (kernel.functions[0].source->uses_clusters)
        throw Unsupported(fmt::format("{}:{}: kernel {} needs thread block clusters, which are not modelled",
                                      kernel.info[0].where.file, kernel.info[0].where.line, kernel.name));
    queue_.waiting.push_back({{.kernel = &kernel,
                               .grid = request.grid,
                               .block = request.block,
                               .dynamic_shared_bytes = request.dynamic_shared_bytes,
                               .arguments = request.arguments,
                               .cooperative = request.cooperative,
                               .where = where,
                               .heap_bytes = request.heap_bytes,
                               .pending_children = request.pending_children,
                               .opted_in_children = request.opted_in_children,
                               .stack_bytes = request.stack_bytes}});
}

std::optional<Launch> Device::begin_launch() {
    constexpr u64 workspace_bytes = 64;
    if (queue_.waiting.empty()) return std::nullopt;
    Launch launch = std::move(queue_.waiting.back().launch);
    queue_.waiting.pop_back();
    launch.index = queue_.launches_begun++;
    if (launch.cooperative)
        launch.workspace = memory_.allocate({.size = workspace_bytes, .kind = AllocationKind::variable}).address;
    return launch;
}

// A child's own children run before its next sibling, so a tail launch comes after all of them.
std::vector<std::pair<HostEvent, Launch>> Device::end_launch(const Launch& launch, std::vector<ChildLaunch> children) {
    if (launch.workspace != 0) memory_.free(launch.workspace, {});
    for (const bool tail : {true, false}) {
        for (auto child = children.rbegin(); child != children.rend(); ++child) {
            if (child->launch.order.tail != tail) continue;
            child->launch.parent = launch.index;
            queue_.waiting.push_back(std::move(*child));
        }
    }
    std::vector<std::pair<HostEvent, Launch>> copies;
    for (; !queue_.waiting.empty() && queue_.waiting.back().copy; queue_.waiting.pop_back()) {
        const auto& [request, copy] = queue_.waiting.back();
        apply(copies.emplace_back(event_of(*copy, request.where, memory_), request).first);
    }
    return copies;
}

const Program& Device::program(u32 index) const {
    if (index >= queue_.programs_loaded) throw InputError("a program is used before it is loaded");
    return *programs_[index];
}

void Device::restore(const Snapshot& snapshot) {
    memory_.restore(snapshot.memory);
    queue_ = snapshot.queue;
}

}  // namespace warpchalk
