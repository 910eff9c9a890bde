#include "tests/sim/inspect/kernel_run.hpp"

#include "cuda/toolchain/nvrtc/nvrtc.hpp"

namespace warpchalk::inspect {
namespace {

constexpr int test_array_elements = 64;

template <class Number>
void append_aligned(std::vector<std::byte>& bytes, Number value) {
    bytes.resize(round_up(bytes.size(), sizeof value));
    const auto own = std::as_bytes(std::span(&value, 1));
    bytes.insert(bytes.end(), own.begin(), own.end());
}

template <class Number>
Address add_test_array(Recording& recording, AddressPlan& plan, int step) {
    std::vector<std::byte> bytes;
    for (int i = 0; i < test_array_elements; ++i) append_aligned(bytes, static_cast<Number>(i * step));
    const Address address = plan.take(bytes.size());
    recording.events.push_back({host::Allocate{address, bytes.size()}});
    recording.events.push_back({host::CopyIn{address, Bytes::owning(std::move(bytes))}});
    return address;
}

std::shared_ptr<const Recording> recording_of(const KernelCall& call) {
    const auto compiled = compile_kernel({.source = {.name = "kernel.cu", .text = call.source},
                                          .build = call.build,
                                          .options = {.defines = call.defines},
                                          .names = {call.kernel}});
    Recording recording{.settings = {.build = call.build}};
    for (SourceFile file : compiled->sources) {
        file.defines = call.defines;
        recording.events.push_back({host::AddSource{std::move(file)}});
    }
    recording.events.push_back({host::LoadProgram{{compiled->image}}});
    host::LaunchKernel launch{0, compiled->ptx_names.at(call.kernel), call.grid, call.block, call.shared_bytes};
    AddressPlan plan;
    for (const Argument& argument : call.arguments) {
        if (const auto* floats = std::get_if<Floats>(&argument))
            append_aligned(launch.arguments,
                           add_test_array<float>(recording, plan, floats->step) + floats->skip * sizeof(float));
        if (const auto* ints = std::get_if<Ints>(&argument))
            append_aligned(launch.arguments, add_test_array<int>(recording, plan, ints->step));
        if (const int* whole = std::get_if<int>(&argument)) append_aligned(launch.arguments, *whole);
        if (const float* real = std::get_if<float>(&argument)) append_aligned(launch.arguments, *real);
    }
    recording.events.push_back({std::move(launch)});
    return std::make_shared<const Recording>(std::move(recording));
}

}  // namespace

KernelRun::KernelRun(const KernelCall& call) : replay(recording_of(call)) {}

ThreadHistory KernelRun::history(ThreadId thread, std::size_t accesses) {
    ThreadHistory history(inspector, 0, thread);
    play([&](const Step& step, const WarpView& warp) {
        history.feed(step, warp);
        return history.accesses().size() < accesses;
    });
    return history;
}

std::string KernelRun::text_of(const SourceRange& range) const {
    const SourceFile& file = *find_source(launch().kernel->program->sources(), range.file);
    return std::string(file.line(range.line).substr(range.column - 1, range.end_column - range.column));
}

KernelCall call_with_body(const std::string& body, const std::string& before, Build build) {
    return {.source = before + "\n__global__ void k(float* x, float* y, int* idx, int n) {\n" + body + "\n}\n",
            .arguments = {Floats{}, Floats{0}, Ints{3}, 6},
            .build = build};
}

Lines texts_of(const std::vector<Explanation>& explanations) {
    Lines lines;
    for (const Explanation& explanation : explanations) lines.push_back(explanation.text());
    return lines;
}

}  // namespace warpchalk::inspect
