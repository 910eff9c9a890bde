#include "cuda/device/child.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <csignal>
#include <cstdio>

#include "cuda/device/gpu_replay.hpp"
#include "cuda/device/measure.hpp"
#include "cuda/process/process.hpp"
#include "sim/base/files.hpp"
#include "sim/format/chalk_file.hpp"
#include "sim/ptx/module_text.hpp"

namespace warpchalk::gpu {
namespace {

constexpr u64 most_result_bytes = u64{1} << 30;
constexpr int warm_up_rounds = 3;
constexpr int timed_rounds = 21;

bool is_launch_event(const HostEvent& event) {
    return std::holds_alternative<host::LaunchKernel>(event.action);
}

bool loads_what_may_fuse(const HostEvent& event) {
    const auto* load = std::get_if<host::LoadProgram>(&event.action);
    const auto may_fuse = [](const ModuleImage& image) { return ptx::unfused_ptx(image.ptx) != image.ptx; };
    return load != nullptr && std::ranges::any_of(load->modules, may_fuse);
}

class ChildWork {
public:
    ChildWork(u32 device, double timeout_seconds, const std::string& recording, const std::string& pulse)
        : gpu_(open_gpu(device)),
          timeout_seconds_(timeout_seconds),
          recording_(load_chalk(recording).recording),
          memory_(recording_, gpu_.device),
          pulse_(pulse, OutputFile::Mode::in_place),
          results_{.origin = gpu_.origin} {
        dup2(printed_.descriptor(), STDOUT_FILENO);
    }

    compare::GpuResults run(std::string_view task) {
        try {
            if (task == timing_task) {
                time();
            } else {
                replay(task == outputs_task);
            }
        } catch (const KernelFailure& failure) {
            results_.launches.push_back({.error = failure.what()});
            return results_;
        } catch (const std::runtime_error& error) {
            results_.stopped = fmt::format("The rest cannot be replayed on the GPU: {}.", error.what());
            return results_;
        }
        if (task == outputs_task && std::ranges::any_of(recording_.events, loads_what_may_fuse)) replay_unfused();
        return results_;
    }

private:
    GpuReplay begin_replay(Fusing fusing, bool mirrors) {
        return {recording_, gpu_, memory_, {fusing, mirrors, timeout_seconds_}};
    }

    std::string take_printed() {
        std::fflush(stdout);
        std::string text = printed_.contents();
        if (ftruncate(STDOUT_FILENO, 0) == 0) lseek(STDOUT_FILENO, 0, SEEK_SET);
        return text;
    }

    void replay(bool keeps_outputs) {
        GpuReplay gpu = begin_replay(Fusing::allowed, keeps_outputs);
        u64 kept = 0;
        for (const HostEvent& event : recording_.events) {
            pulse_.write(".");
            if (!is_launch_event(event)) {
                gpu.apply(event);
                continue;
            }
            compare::GpuLaunch launch{.microseconds = gpu.launch(event), .printed = take_printed()};
            if (keeps_outputs) launch.written = gpu.differences();
            gpu.copy_to_mirror(launch.written);
            for (const compare::Patch& patch : launch.written) kept += patch.bytes.size();
            if (kept > most_result_bytes)
                throw Unsupported("the kernels write more than the 1 GiB that can be compared");
            results_.launches.push_back(std::move(launch));
        }
    }

    // Each launch starts from the memory that it had in the first run, except for what lies in a kernel's heap.
    void replay_unfused() {
        try {
            GpuReplay gpu = begin_replay(Fusing::forbidden, true);
            auto launch = results_.launches.begin();
            for (const HostEvent& event : recording_.events) {
                pulse_.write(".");
                if (!is_launch_event(event)) {
                    gpu.apply(event);
                    continue;
                }
                gpu.launch(event);
                gpu.copy_to_mirror(launch->written);
                launch->unfused = gpu.differences();
                gpu.restore_from_mirror((launch++)->unfused);
            }
        } catch (const std::runtime_error& error) {
            results_.stopped =
                fmt::format("The second run, which tells what is due to fused multiplies, failed: {}.", error.what());
        }
    }

    void time() {
        GpuReplay gpu = begin_replay(Fusing::allowed, false);
        for (const HostEvent& event : recording_.events)
            if (!is_launch_event(event)) gpu.apply(event);
        std::vector<f64> times;
        for (int round = -warm_up_rounds; round < timed_rounds; ++round) {
            f64 total = 0;
            for (const HostEvent& event : recording_.events) {
                pulse_.write(".");
                if (is_launch_event(event)) total += gpu.launch(event);
            }
            if (round >= 0) times.push_back(total);
        }
        std::ranges::sort(times);
        results_.launches.push_back({.microseconds = times[times.size() / 2]});
    }

    Gpu gpu_;
    double timeout_seconds_;
    Recording recording_;
    GpuMemory memory_;
    OutputFile pulse_;
    MemoryFile printed_;
    compare::GpuResults results_;
};

template <class Number>
Number child_number(const std::string& text) {
    Number number{};
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
}

}  // namespace

int run_child(std::span<const std::string> arguments) {
    if (arguments.size() != 6) throw InputError(fmt::format("{} is for warpchalk's own use", child_argument));
    // Under a profiler, the process that is killed for running late is the profiler.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const auto answer = [&](int status, std::string_view text) {
        OutputFile(arguments[4], OutputFile::Mode::in_place).write(text);
        return status;
    };
    try {
        ChildWork work(child_number<u32>(arguments[1]), child_number<double>(arguments[2]), arguments[3], arguments[5]);
        const compare::GpuResults results = work.run(arguments[0]);
        answer(child_answered, compare::encode_results({&results, 1}));
        // Ending the process is the one way to stop a kernel that is still running.
        if (arguments[0] != counters_task) _exit(child_answered);
        return child_answered;
    } catch (const NoGpu& reason) {
        return answer(child_found_no_gpu, reason.what());
    } catch (const InputError& error) {
        return answer(child_given_bad_input, error.what());
    } catch (const std::exception& error) {
        return answer(child_refused, error.what());
    }
}

}  // namespace warpchalk::gpu
