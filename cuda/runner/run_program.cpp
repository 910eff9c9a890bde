#include "cuda/runner/run_program.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <new>
#include <utility>

#include "cuda/elf/elf_file.hpp"
#include "cuda/process/process.hpp"
#include "cuda/process/scratch_folder.hpp"
#include "cuda/protocol/channel.hpp"
#include "cuda/runner/distrusted_run.hpp"
#include "cuda/runner/working_folder.hpp"
#include "cuda/toolchain/nvcc/libraries.hpp"
#include "sim/base/error.hpp"
#include "sim/base/files.hpp"
#include "sim/base/text.hpp"
#include "sim/format/chalk_file.hpp"
#include "sim/format/report_bytes.hpp"
#include "sim/model/machine.hpp"

namespace warpchalk {
namespace {

constexpr int progress_milliseconds = 50;
// A program that catches Ctrl-C itself has this long to end.
constexpr std::chrono::seconds interrupt_grace{5};

void check_servable(const std::string& path) {
    constexpr std::string_view cure =
        "Build it again with `warpchalk nvcc` in place of nvcc, or with `--cudart shared`";
    const ElfFile file(path);
    bool shared_runtime = false;
    for (const std::string& name : file.needed_libraries()) {
        if (name == nvcc::runtime_soname) {
            shared_runtime = true;
        } else if (name.starts_with("libcudart.")) {
            throw InputError(fmt::format("{} needs {}, and warpchalk stands in for {}. {} and CUDA 13.", path, name,
                                         nvcc::runtime_soname, cure));
        } else if (name.starts_with("lib")) {
            const std::string_view library = nvcc::library_of(name.substr(3, name.find('.') - 3));
            if (!library.empty())
                throw Unsupported(fmt::format(
                    "{} is linked to NVIDIA's {}, which needs a real GPU. Build it again with `warpchalk nvcc` in "
                    "place of nvcc.",
                    path, name));
        }
    }
    if (!shared_runtime && !file.section(".nv_fatbin").empty()) {
        throw InputError(fmt::format(
            "{} has NVIDIA's CUDA runtime built into it, as is nvcc's default, so ours cannot take its place. {}.",
            path, cure));
    }
}

// It may then start itself again by its argv[0], which must be its path.
bool starts_programs(const std::string& path) {
    const ElfFile file(path);
    const std::vector<std::string_view> imports = split(file.section(".dynstr"), {"\0", 1});
    return std::ranges::any_of(imports, [](std::string_view name) {
        return name.starts_with("exec") || name.starts_with("posix_spawn") || name == "system" || name == "popen";
    });
}

struct ChannelUnmapper {
    void operator()(RunChannel* channel) const { munmap(channel, sizeof *channel); }
};

std::unique_ptr<RunChannel, ChannelUnmapper> open_channel(const MemoryFile& file, const ProgramRequest& request) {
    // Sealed, since this process would crash if the program cut it short.
    void* memory = ftruncate(file.descriptor(), sizeof(RunChannel)) == 0 &&
                           fcntl(file.descriptor(), F_ADD_SEALS, F_SEAL_SHRINK) == 0
                       ? mmap(nullptr, sizeof(RunChannel), PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor(), 0)
                       : MAP_FAILED;
    if (memory == MAP_FAILED) throw std::bad_alloc();
    std::unique_ptr<RunChannel, ChannelUnmapper> channel{new (memory) RunChannel{
        .schedule = request.settings.schedule,
        .checks = request.settings.checks,
        .seed = request.settings.seed,
        .jobs = request.control.jobs,
        .timeout_seconds = request.control.timeout_seconds,
        .instruction_limit = request.control.instruction_limit,
        .no_device = request.no_device,
        .real_clock = request.real_clock,
    }};
    machine_named(request.settings.machine).name.copy(channel->machine.data(), channel->machine.size() - 1);
    return channel;
}

// The program's own C++ library may be older than our runtime needs, so ours is loaded in its place.
std::vector<std::string> libraries_to_preload() {
    std::vector<std::string> paths{nvcc::runtime_library()};
    Dl_info library{};
    const bool found = dladdr(dlsym(RTLD_NEXT, "__cxa_demangle"), &library) != 0;
    if (found && std::string_view{library.dli_fname}.find("libstdc++") != std::string_view::npos) {
        paths.emplace_back(library.dli_fname);
    }
    return paths;
}

void preload_runtime(Command& command, RunChannel& channel) {
    const auto current = [](const char* name) { return std::getenv(name) != nullptr ? std::getenv(name) : ""; };
    std::string preload;
    std::string folders;
    for (const std::string& path : libraries_to_preload()) {
        // LD_PRELOAD cannot hold a space, but it can name a library that is on the search path.
        const std::size_t name = path.find(' ') == std::string::npos ? 0 : path.rfind('/') + 1;
        preload += path.substr(name) + ':';
        if (name != 0) folders += path.substr(0, name) + ':';
    }
    channel.preload_bytes = static_cast<u32>(preload.size());
    command.environment.push_back("LD_PRELOAD=" + preload + current("LD_PRELOAD"));
    if (folders.empty()) return;
    folders += current("LD_LIBRARY_PATH");
    if (folders.ends_with(':')) folders.pop_back();
    command.environment.push_back("LD_LIBRARY_PATH=" + folders);
}

void confine(Command& command, const ProgramRequest& request, const std::string& scratch) {
    constexpr double most_seconds = 1e9;
    constexpr u64 most_memory_bytes = u64{8} << 30;
    Sandbox& sandbox = command.sandbox.emplace(*request.sandbox);
    if (scratch != request.folder) fill_working_folder(scratch, request.folder, sandbox);
    command.arguments.front() = std::filesystem::absolute(request.executable);
    for (std::string& argument : command.arguments) {
        const std::string original = request.folder + '/' + argument;
        if (argument.starts_with("../") && sandbox.can_read(original)) argument = original;
    }
    sandbox.readable.push_back(command.arguments.front());
    std::ranges::move(libraries_to_preload(), std::back_inserter(sandbox.readable));
    sandbox.writable = {scratch};
    // Long enough for a launch to reach its own limit, which has the better report.
    const double launch_seconds = std::min(request.control.timeout_seconds, most_seconds);
    sandbox.limits.seconds = launch_seconds > 0 ? static_cast<u64>(2 * launch_seconds) + 5 : 0;
    const auto installed_bytes = static_cast<u64>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    sandbox.limits.memory_bytes = std::min(installed_bytes / 2, most_memory_bytes);
    sandbox.limits = request.limits.value_or(sandbox.limits);
    command.folder = scratch;
    command.environment.insert(command.environment.end(), {"HOME=.", "TMPDIR=" + scratch});
}

void relay_progress(const RunChannel& channel, const RunControl& control, bool& in_launch) {
    Progress progress{.launch = channel.launch, .blocks_done = channel.blocks_done, .blocks = channel.blocks};
    const bool was_in_launch = std::exchange(in_launch, progress.blocks_done < progress.blocks);
    if (!control.on_progress || (!in_launch && !was_in_launch)) return;
    std::string kernel;
    for (const std::atomic<char>& letter : channel.kernel) {
        if (letter == '\0') break;
        kernel += letter;
    }
    progress.kernel = kernel;
    control.on_progress(progress);
}

int watch_program(Process& process, RunChannel& channel, const RunControl& control) {
    bool in_launch = false;
    std::optional<std::chrono::steady_clock::time_point> deadline;
    for (;;) {
        if (const std::optional<int> status = process.wait_for(progress_milliseconds)) return *status;
        relay_progress(channel, control, in_launch);
        if (!deadline && control.interrupt != nullptr && *control.interrupt) {
            deadline = std::chrono::steady_clock::now() + interrupt_grace;
            channel.interrupt = true;
            process.send_signal(SIGINT);
        }
        if (deadline && std::chrono::steady_clock::now() > *deadline) process.send_signal(SIGKILL);
    }
}

Report report_of_lost_run(const ProgramRequest& request, const RunChannel& channel, int status) {
    Report report{.settings = request.settings, .exit_code = status, .interrupted = channel.interrupt, .lost = true};
    const char* why =
        report.interrupted ? "The program ended so abruptly that its findings and counts were lost."
        : status == 128 + SIGKILL
            ? "The program was killed from outside, perhaps for want of memory, and its findings and counts were lost."
        : status > 128 ? "A signal ended the program, and its findings and counts were lost."
                       : "The program replaced itself with another by `exec`, or left by a system call, and its "
                         "findings and counts were lost.";
    if (report.interrupted)
        report.remarks.emplace_back(why);
    else
        report.unchecked.push_back({"the whole program", why});
    return report;
}

Command command_for(const ProgramRequest& request, const MemoryFile& channel_file, RunChannel& channel,
                    const MemoryFile& recording_file) {
    Command command{.arguments = {request.executable},
                    .shown_name = request.title.empty() ? request.executable : request.title,
                    .inherited = {channel_file.descriptor()}};
    if (starts_programs(request.executable)) command.shown_name.clear();
    command.arguments.insert(command.arguments.end(), request.arguments.begin(), request.arguments.end());
    command.environment.push_back(fmt::format("{}={}", RunChannel::variable, channel_file.descriptor()));
    preload_runtime(command, channel);
    if (request.record) {
        channel.recording_descriptor = recording_file.descriptor();
        command.inherited.push_back(recording_file.descriptor());
    }
    return command;
}

}  // namespace

bool is_executable(const std::string& path) {
    try {
        return access(path.c_str(), X_OK) == 0 && read_file_start(path, 4) == "\177ELF";
    } catch (const InputError&) {
        return false;
    }
}

ProgramRun run_program(const ProgramRequest& request) {
    check_servable(request.executable);
    const MemoryFile channel_file;
    const MemoryFile recording_file;
    const auto channel = open_channel(channel_file, request);
    const std::string& title = request.title.empty() ? request.executable : request.title;

    Command command = command_for(request, channel_file, *channel, recording_file);
    const MemoryFile no_input;
    const MemoryFile unseen_output;
    if (request.quiet) {
        command.input = no_input.descriptor();
        command.output = unseen_output.descriptor();
    }
    std::optional<ScratchFolder> scratch;
    if (request.sandbox) confine(command, request, scratch.emplace().path());
    Process process(command);
    const int status = watch_program(process, *channel, request.control);
    if (const std::string stopped = process.stopped_by_sandbox(); !stopped.empty())
        throw Unsupported(
            fmt::format("{} was stopped {}, so it was not checked. {}", title, stopped, request.sandbox_remark));
    if (!channel->runtime_started && !channel->interrupt) {
        throw InputError(fmt::format("{} could not be started with warpchalk's CUDA runtime.", title));
    }
    if (channel->report_bytes == 0) return {report_of_lost_run(request, *channel, status)};

    ProgramRun run{decode_report(channel_file.contents().substr(sizeof(RunChannel)))};
    if (request.record) {
        run.recording = salvage_chalk(recording_file.path());
        run.recording->title = title;
        if (request.sandbox && status != 0) run.recording->remarks.push_back(request.sandbox_remark);
    }
    return run;
}

DistrustedRun run_distrusted(const ProgramRequest& request, std::string_view input,
                             const std::optional<Disturbance>& disturbance) {
    const MemoryFile channel_file;
    const MemoryFile recording_file;
    const MemoryFile input_file;
    const MemoryFile output;
    const MemoryFile errors;
    const auto channel = open_channel(channel_file, request);
    Command command = command_for(request, channel_file, *channel, recording_file);
    if (!write_all(input_file.descriptor(), input)) throw std::bad_alloc();
    lseek(input_file.descriptor(), 0, SEEK_SET);
    channel->keeps_status = true;
    channel->input_descriptor = command.inherited.emplace_back(input_file.descriptor());
    if (disturbance) {
        RunChannel::Disturbance& plan = channel->disturbance;
        plan = {.is_on = true, .most_launches = disturbance->most_launches};
        std::copy_n(disturbance->spared.begin(), std::min(disturbance->spared.size(), plan.spared.size()),
                    plan.spared.begin());
    }
    command.output = output.descriptor();
    command.errors = errors.descriptor();
    confine(command, request, request.folder);
    Process process(command);
    const int status = process.wait();
    if (std::string stopped = process.stopped_by_sandbox(); !stopped.empty()) return {status, std::move(stopped)};
    return {status, "", output.contents(), errors.contents(), recording_file.contents()};
}

}  // namespace warpchalk
