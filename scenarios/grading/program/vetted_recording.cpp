#include "scenarios/grading/program/vetted_recording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "cuda/handover/handover.hpp"
#include "cuda/toolchain/assembler.hpp"
#include "cuda/toolchain/toolkit.hpp"
#include "sim/format/chalk_file.hpp"

namespace warpchalk::grading {
namespace {

constexpr u64 most_unpacked_bytes = u64{1} << 30;

// Holds each event to what the runtime could have written after those before it.
class EventAuditor {
public:
    void audit(const HostEvent& event) {
        std::visit(
            [&](const auto& action) {
                if constexpr (requires { this->take(action, event); }) take(action, event);
            },
            event.action);
    }

    bool makes_non_blocking_streams() const { return makes_non_blocking_streams_; }

    // One that the runtime would have reported.
    std::optional<HostEvent> untold_leak() const {
        constexpr std::array leaking{"cudaMalloc",        "cudaMallocPitch", "cudaMalloc3D", "cudaMallocArray",
                                     "cudaMallocManaged", "cudaMallocHost",  "cudaHostAlloc"};
        for (const auto& [address, event] : live_) {
            if (has_mistake_ || std::ranges::count(leaking, event->call) == 0) continue;
            const Finding finding{.kind = FindingKind::leak,
                                  .severity = Severity::warning,
                                  .where = event->callers.empty() ? SourceLine{} : event->callers.front(),
                                  .message = "This allocation is never freed."};
            return HostEvent{host::Mistake{finding}, event->call, event->callers};
        }
        return std::nullopt;
    }

private:
    static void require(bool holds, std::string_view otherwise) {
        if (!holds) throw InputError(std::string(otherwise));
    }

    bool is_shared(Address address) const {
        const auto after = live_.upper_bound(address);
        if (after == live_.begin()) return false;
        const auto& made = std::get<host::Allocate>(std::prev(after)->second->action);
        return is_shared_with_host(made.kind) && address - made.address <= made.size;
    }

    void take(const host::Allocate& made, const HostEvent& event) { live_[made.address] = &event; }
    void take(const host::Free& freed, const HostEvent& /*event*/) { live_.erase(freed.address); }
    void take(const host::Mistake& mistake, const HostEvent& /*event*/) {
        has_mistake_ = has_mistake_ || mistake.finding.severity != Severity::note;
    }
    void take(const host::CreateStream& made, const HostEvent& /*event*/) {
        makes_non_blocking_streams_ = makes_non_blocking_streams_ || made.kind == StreamKind::non_blocking;
    }
    // A copy with no call is neither counted nor timed.
    void take(const host::CopyIn& copy, const HostEvent& event) const {
        require(!event.call.empty() || (copy.symbol.empty() && is_shared(copy.to)),
                "it copies to the device with no call");
        require(copy.from == 0 || is_shared(copy.from), "it copies from pinned memory that was never allocated");
    }
    void take(const host::CopyOut& copy, const HostEvent& /*event*/) const {
        require(copy.to == 0 || is_shared(copy.to), "it copies to pinned memory that was never allocated");
    }
    static void take(const host::LibraryCall& call, const HostEvent& /*event*/) {
        for (const double seconds : {call.seconds, call.host_seconds})
            require(std::isfinite(seconds) && seconds >= 0, "a library's call takes an impossible time");
    }

    std::map<Address, const HostEvent*> live_;
    bool has_mistake_ = false;
    bool makes_non_blocking_streams_ = false;
};

}  // namespace

RecordingVetter::RecordingVetter(const Exercise& exercise, const BuiltSolution& solution)
    : solution_(solution),
      assembles_(std::ranges::count(exercise.criteria, Criterion::Kind::budget, &Criterion::kind) != 0) {}

void RecordingVetter::assemble_again(host::LoadProgram& program) {
    std::vector<std::string> units;
    units.reserve(program.modules.size());
    for (const ModuleImage& module : program.modules) units.push_back(module.ptx);
    if (!assembled_.contains(units)) {
        const ScratchFolder scratch;
        assembled_[units] = assemble({scratch.path(), toolkit_sandbox()}, units, solution_.is_relocatable(), {});
    }
    for (std::size_t i = 0; i < units.size(); ++i) program.modules[i].machine_code = assembled_[units][i];
}

Recording RecordingVetter::vetted(const SolutionRun& run, const Settings& settings) {
    if (run.recording.empty()) throw InputError("it left no recording");
    Recording recording = parse_chalk(run.recording, "that it left", most_unpacked_bytes).recording;
    recording.title = solution_.name();
    recording.settings = settings;
    recording.exit_code = run.status;
    recording.caveats.clear();
    EventAuditor auditor;
    for (const HostEvent& event : recording.events) auditor.audit(event);
    if (std::optional<HostEvent> leak = auditor.untold_leak(); leak && run.status == 0)
        recording.events.push_back(std::move(*leak));
    for (HostEvent& event : recording.events) {
        // Feedback quotes the line of a fault, even with a private input.
        if (auto* source = std::get_if<host::AddSource>(&event.action)) solution_.restore_text(source->file);
        auto* program = std::get_if<host::LoadProgram>(&event.action);
        if (program == nullptr) continue;
        program->may_make_streams = program->may_make_streams || auditor.makes_non_blocking_streams();
        if (assembles_) assemble_again(*program);
    }
    return recording;
}

}  // namespace warpchalk::grading
