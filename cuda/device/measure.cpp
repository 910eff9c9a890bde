#include "cuda/device/measure.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "cuda/device/child.hpp"
#include "cuda/device/profiler.hpp"
#include "cuda/process/process.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/terminal_text.hpp"
#include "sim/compare/comparison.hpp"
#include "sim/format/chalk_file.hpp"

namespace warpchalk::gpu {
namespace {

// For starting the driver and assembling a large program, on top of the time that a launch may take.
constexpr double child_grace_seconds = 60;

// Good in any process of this user, and so in one that a profiler starts.
std::string path_from_outside(const MemoryFile& file) {
    return fmt::format("/proc/{}/fd/{}", getpid(), file.descriptor());
}

class GpuJob {
public:
    GpuJob(const Recording& recording, std::size_t events, const MeasureOptions& options) : options_(options) {
        ChalkWriter writer(input_.path(), recording.title, recording.settings);
        for (const HostEvent& event : std::span(recording.events).first(events)) writer.append(event);
        writer.finish({});
    }

    compare::GpuResults results(const char* task) const {
        const MemoryFile answer;
        const MemoryFile log;
        const std::optional<int> status = run({}, task, answer, log);
        if (!status) throw Unsupported("the GPU stopped answering, and its process was ended");
        const std::string text = answer.contents();
        if (*status == child_answered) return compare::decode_results(text, "the GPU's answer").at(0);
        if (text.empty())
            throw Unsupported(
                fmt::format("the GPU's process ended with status {}. {}", *status, shortened(log.contents(), 300)));
        if (*status == child_found_no_gpu) throw NoGpu(text);
        if (*status == child_given_bad_input) throw InputError(text);
        throw Unsupported(text);
    }

    void add_counters(compare::GpuResults& results) const {
        const auto ended =
            std::ranges::count_if(results.launches, [](const auto& launch) { return launch.error.empty(); });
        const std::size_t launches = std::min(static_cast<std::size_t>(ended), most_launches_profiled);
        if (launches == 0) return;
        std::vector<std::string> profiler = profiler_command(launches);
        if (profiler.empty()) {
            results.no_counters = "Counters are not compared, since Nsight Compute's ncu is not on the PATH.";
            return;
        }
        const MemoryFile answer;
        const MemoryFile log;
        run(std::move(profiler), counters_task, answer, log);
        add_profile(log.contents(), launches, results);
    }

private:
    // Empty if it showed no sign of life for too long.
    std::optional<int> run(std::vector<std::string> words, const char* task, const MemoryFile& answer,
                           const MemoryFile& log) const {
        const MemoryFile pulse;
        const RunControl& control = options_.control;
        words.insert(words.end(), {own_executable(), child_argument, task, std::to_string(options_.device),
                                   fmt::format("{}", control.timeout_seconds), path_from_outside(input_),
                                   path_from_outside(answer), path_from_outside(pulse)});
        // Lazy loading would put a kernel's loading into its time.
        Process child({.arguments = std::move(words),
                       .environment = {"LC_ALL=C", "CUDA_MODULE_LOADING=EAGER"},
                       .output = log.descriptor(),
                       .errors = log.descriptor()});
        auto last_sign = std::chrono::steady_clock::now();
        for (off_t beats = 0;;) {
            const std::optional<int> status = child.wait_for(100);
            if (control.interrupt != nullptr && *control.interrupt) throw Unsupported("the GPU's run was interrupted");
            if (status) return status;
            const auto now = std::chrono::steady_clock::now();
            struct stat about{};
            if (fstat(pulse.descriptor(), &about) == 0 && std::exchange(beats, about.st_size) != about.st_size)
                last_sign = now;
            const std::chrono::duration<double> silence = now - last_sign;
            if (control.timeout_seconds > 0 && silence.count() > control.timeout_seconds + child_grace_seconds)
                return std::nullopt;
        }
    }

    const MeasureOptions& options_;
    MemoryFile input_;
};

void require_driver() {
    if (!driver_is_installed()) throw NoGpu("no NVIDIA driver is installed");
}

}  // namespace

compare::GpuResults measure(const Recording& recording, const MeasureOptions& options) {
    require_driver();
    const compare::SafePart safe = compare::safe_part(recording, options.control);
    const GpuJob job(recording, safe.events, options);
    compare::GpuResults results = job.results(outputs_task);
    results.key = compare::results_key(recording);
    results.label = recording.title;
    if (results.stopped.empty()) results.stopped = safe.stopped;
    job.add_counters(results);
    return results;
}

compare::GpuResults time_launches(const Recording& recording, const MeasureOptions& options) {
    require_driver();
    compare::GpuResults results = GpuJob(recording, recording.events.size(), options).results(timing_task);
    if (results.launches.empty()) throw Unsupported(results.stopped);
    if (!results.launches[0].error.empty())
        throw InputError(
            fmt::format("at the size that is timed, the GPU stopped the kernel with {}", results.launches[0].error));
    return results;
}

}  // namespace warpchalk::gpu
