// `doctor` tries each thing that warpchalk leans on, rather than only looking for it.
#include <fmt/format.h>
#include <unistd.h>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/window.hpp"
#include "cuda/device/gpu.hpp"
#include "cuda/device/measure.hpp"
#include "cuda/device/profiler.hpp"
#include "cuda/process/process.hpp"
#include "cuda/process/scratch_folder.hpp"
#include "cuda/runner/run_program.hpp"
#include "cuda/toolchain/nvcc/build_program.hpp"
#include "cuda/toolchain/nvrtc/nvrtc.hpp"
#include "cuda/toolchain/toolkit.hpp"
#include "scenarios/course/catalogue.hpp"
#include "scenarios/scenario/launch/record.hpp"
#include "scenarios/scenario/load/folders.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "scenarios/site/pack/pack_site.hpp"
#include "sim/base/files.hpp"
#include "sim/base/terminal_text.hpp"
#include "sim/base/wording.hpp"
#include "sim/device/simulation.hpp"
#include "sim/model/exit_status.hpp"

namespace warpchalk::cli {
namespace {

constexpr const char* reinstall_advice = "Install warpchalk again: the conda package brings all that it needs.";

constexpr const char* trial_program = R"(__global__ void answer(int* x) { *x = 42; }
int main() {
  int* x;
  int result = 0;
  cudaMalloc(&x, sizeof(int));
  answer<<<1, 1>>>(x);
  cudaMemcpy(&result, x, sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(x);
  return result == 42 ? 0 : 1;
}
)";

struct Examination {
    const char* name;
    bool is_needed;            // Without the others, only a part is lost.
    std::string (*examine)();  // Says what it found, or throws what is wrong.
    std::string remedy;
};

// The line of its --version that has these words.
std::string tool_version(const std::string& tool, std::string_view words) {
    if (access(tool.c_str(), X_OK) != 0) throw InputError(fmt::format("there is no {}", tool));
    ToolRun run({tool, "--version"});
    const bool succeeded = run.succeeded();
    const std::string log = '\n' + run.log();
    if (!succeeded) throw InputError(fmt::format("{} does not run:{}", tool, log));
    const std::size_t begin = log.rfind('\n', log.find(words)) + 1;
    return fmt::format("{}, at {}", log.substr(begin, log.find('\n', begin) - begin), tool);
}

std::string examine_lessons() {
    return fmt::format("{} in {}", counted(lessons(lessons_folder()).size(), "lesson"), lessons_folder());
}

std::string examine_kernels() {
    const Scenario scenario = parse_scenario("launch = [{kernel = 'idle', grid = 1, block = 1}]",
                                             "#include <cuda_fp16.h>\n__global__ void idle() {}");
    const Report report = simulate(record(scenario, {}, {}), {});
    if (!report.unsupported.empty()) throw InputError(report.unsupported);
    return fmt::format("NVRTC {} compiled one, and it ran", nvrtc_version());
}

std::string examine_programs() {
    const ScratchFolder scratch;
    const std::string source = scratch.path() + "/trial.cu";
    save_file(source, trial_program);
    const Report report = run_program({.executable = build_program({.files = {source}}).executable}).report;
    if (report.exit_code != 0) throw InputError(fmt::format("a trial program ended with status {}", report.exit_code));
    return "one was built, and it ran on the simulator";
}

std::string examine_sandbox() {
    if (!sandbox_is_available()) throw InputError("this Linux allows neither Landlock nor user namespaces");
    return "a trial command ran in it";
}

std::string examine_page() {
    const site::Site site({lessons(lessons_folder()).front().folder});
    return fmt::format("{} to start a site with", counted(site.first().size(), "file"));
}

std::string examine_gpu() {
    if (!gpu::driver_is_installed()) throw gpu::NoGpu("no NVIDIA driver is installed");
    const gpu::Gpu found = gpu::open_gpu(0);
    return fmt::format("{}, with driver {}", found.origin.gpu, found.origin.driver);
}

std::string examine_profiler() {
    const std::vector<std::string> command = gpu::profiler_command(1);
    if (command.empty()) throw InputError("there is no ncu on the PATH");
    return command.front();
}

std::string examine_counters() {
    constexpr const char* parameters = "/proc/driver/nvidia/params";
    if (access(parameters, R_OK) != 0) throw InputError("no NVIDIA driver says who may read them");
    if (read_file_start(parameters, 1 << 16).find("RmProfilingAdminOnly: 0") != std::string::npos)
        return "any user may read them";
    if (geteuid() != 0) throw InputError("the driver lets only root read them");
    return "only root may read them, and you are root";
}

std::vector<Examination> examinations() {
    std::vector<Examination> all{
        {"Lessons", true, examine_lessons, reinstall_advice},
        {"Kernels", true, examine_kernels, reinstall_advice},
        {"nvcc", true, [] { return tool_version(toolkit().nvcc, "release"); },
         "Install the conda package, or activate an environment that has cuda-nvcc 13 from conda-forge."},
        {"Host compiler", true, [] { return tool_version(toolkit().host_compiler, " "); },
         "Install gxx_linux-64 from conda-forge beside nvcc, or your system's g++."},
        {"Programs", true, examine_programs,
         "Mend the lines above first. Then see that XDG_CACHE_HOME, or else ~/.cache, can be written, on a disk that "
         "is not mounted noexec."},
        {"Sandbox", false, examine_sandbox,
         "Turn one of them on. Until then, the programs of lectures and of your own scenarios do not run, and `serve` "
         "compiles nothing."},
        {"Page", false, examine_page, "Only `site` and `serve` need it. The conda package brings it."},
    };
    if (WARPCHALK_GUI != 0) {
        all.push_back({"Pictures", true, describe_pictures, reinstall_advice});
        all.push_back({"Window", false, describe_opengl,
                       "Start it from a desktop, or through ssh -X. With no graphics driver, install libgl1-mesa-dri "
                       "and libglx-mesa0 (Debian, Ubuntu). Every other command works without a window."});
    }
    all.push_back({"GPU", false, examine_gpu,
                   "Only `compare` uses one. It needs an NVIDIA GPU of sm_75 or later, and its driver."});
    if (!gpu::driver_is_installed()) return all;
    all.push_back({"Profiler", false, examine_profiler,
                   "To compare counts as well as results, install nsight-compute from conda-forge."});
    all.push_back({"Counters", false, examine_counters, gpu::permission_advice});
    return all;
}

int run_doctor_command(const Request&) {
    const Palette palette = Palette::for_descriptor(STDOUT_FILENO);
    u64 failures = 0;
    for (const Examination& examination : examinations()) {
        try {
            const std::string found = examination.examine();
            print_output(fmt::format("ok      {:<14} {}\n", examination.name, found));
        } catch (const std::runtime_error& error) {
            failures += examination.is_needed ? 1 : 0;
            print_output(fmt::format("{}  {:<14} {}\n{:23}{}\n",
                                     examination.is_needed ? palette.paint(Ink::red, "FAILED") : "absent",
                                     examination.name, error.what(), "", examination.remedy));
        }
    }
    print_output(failures == 0 ? "\nwarpchalk is ready.\n" : fmt::format("\n{} failed.\n", counted(failures, "check")));
    return failures == 0 ? exit_clean : exit_failed;
}

}  // namespace

void declare_doctor(Command& command) {
    command.summary = "Check the compilers, OpenGL and the GPU, and say how to mend each";
    command.examples = "  warpchalk doctor";
    command.run = run_doctor_command;
}

}  // namespace warpchalk::cli
