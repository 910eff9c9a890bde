#include "sim/origin/lane_step.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "sim/inspect/program_source.hpp"
#include "sim/machine/special_registers.hpp"

namespace warpchalk {
namespace {

// Nearly every address is made of arguments and indices, so those say nothing.
ValueUsers users_of_data(ValueUsers users) {
    std::erase_if(users, [](const ValueLink& user) { return user.as_address; });
    return users;
}

}  // namespace

LaunchWalk::LaunchWalk(OpenQuestions& questions, const Launch& walked) : open(questions), launch(walked) {
    const std::vector<KernelFunction>& functions = launch.kernel->functions;
    for (u32 function = 0; function < functions.size(); ++function) {
        const FrameLayout& layout = functions[function].frame;
        for (const Preset& preset : layout.presets) presets[{function, preset.slot}] = &preset;
        // The constants among these are ordinary registers that start as 0.
        for (const Preset& preset : layout.block_presets)
            if (preset.kind != Preset::Kind::constant) presets[{function, preset.slot}] = &preset;
    }
}

LaneStep::LaneStep(LaunchWalk& walk, const LoggedStep& step, u32 lane)
    : walk_(walk),
      step_(step),
      lane_(lane),
      info_(walk.launch.kernel->info[step.pc]),
      thread_(walk.open.blocks[step.block][step.warp][lane]) {}

ThreadStep LaneStep::thread_step() const {
    return {step_.position, walk_.launch.index, walk_.launch.thread(step_.block, step_.warp, lane_)};
}

void LaneStep::ask_about(Slot slot, const ValueUsers& users) const {
    if (users.empty()) return;
    const auto found = walk_.presets.find({info_.function, slot});
    if (found == walk_.presets.end()) return thread_.add(register_location(step_.depth, slot), users);
    const Preset& preset = *found->second;
    if (preset.kind == Preset::Kind::argument) ask_about_argument(preset.value, users);
    if (preset.kind == Preset::Kind::special) ask_about_special(static_cast<u32>(preset.value), users);
}

void LaneStep::ask_about(OperandRole role, const ValueUsers& users) const {
    for (const OperandUse& read : info_.reads)
        if (read.role == role) ask_about(read.slot, users);
}

void LaneStep::ask_about_address(AccessKind kind, ValueUsers users) const {
    for (ValueLink& user : users) user.as_address = true;
    users.erase(std::unique(users.begin(), users.end()), users.end());
    for (const OperandUse& read : info_.reads)
        if (read.role == OperandRole::address && read.access == kind) ask_about(read.slot, users);
}

void LaneStep::ask_about_argument(u64 offset, const ValueUsers& users) const {
    const ValueUsers data_users = users_of_data(users);
    const Kernel& kernel = *walk_.launch.kernel;
    const auto parameter = std::ranges::find_if(
        kernel.parameters, [&](const KernelParameter& one) { return offset < u64{one.offset} + one.size; });
    if (data_users.empty() || parameter == kernel.parameters.end()) return;
    const auto index = static_cast<std::size_t>(parameter - kernel.parameters.begin());
    const ptx::DebugVariable* variable = inspect::debug_parameters(kernel).at(index);
    const inspect::ElementType type =
        variable != nullptr ? inspect::element_type(*variable->type) : inspect::ElementType{};
    walk_.open.link(
        data_users,
        walk_.open.given(TracedValue::Kind::argument,
                         variable != nullptr ? variable->name : fmt::format("argument {}", index + 1),
                         inspect::value_text(type, inspect::argument_bytes(walk_.launch, index)), thread_step()));
}

void LaneStep::ask_about_special(u32 special, const ValueUsers& users) const {
    struct Builtin {
        std::string_view in_ptx;
        std::string_view in_source;
        Dim3 value;
    };
    const ValueUsers data_users = users_of_data(users);
    if (data_users.empty()) return;
    const Launch& launch = walk_.launch;
    const ThreadStep used = thread_step();
    const std::array builtins{Builtin{"%tid.", "threadIdx.", launch.block.coordinates(used.thread.thread)},
                              Builtin{"%ctaid.", "blockIdx.", launch.grid.coordinates(used.thread.block)},
                              Builtin{"%ntid.", "blockDim.", launch.block},
                              Builtin{"%nctaid.", "gridDim.", launch.grid}};
    std::string name(special_register(special).name);
    std::string text;
    for (const Builtin& builtin : builtins) {
        if (!name.starts_with(builtin.in_ptx)) continue;
        const char axis = name.back();
        name = std::string(builtin.in_source) + axis;
        text = std::to_string(axis == 'x' ? builtin.value.x : axis == 'y' ? builtin.value.y : builtin.value.z);
    }
    walk_.open.link(data_users, walk_.open.given(TracedValue::Kind::index, name, text, used));
}

}  // namespace warpchalk
