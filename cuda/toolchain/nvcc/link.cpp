#include "cuda/toolchain/nvcc/link.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "cuda/elf/elf_file.hpp"
#include "cuda/process/process.hpp"
#include "cuda/toolchain/nvcc/libraries.hpp"
#include "cuda/toolchain/nvcc/translation.hpp"
#include "cuda/toolchain/toolkit.hpp"
#include "sim/base/error.hpp"
#include "sim/base/files.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text.hpp"
#include "sim/source/launcher.hpp"

namespace warpchalk::nvcc {
namespace {

// Our runtime has all that we support of these.
bool is_replaced_library(std::string_view name) {
    return name.starts_with("cudart") || name == "cudadevrt" || name == "culibos" || !library_of(name).empty();
}

// Objects are known by their names in the cache, and sources by their places on a stage that is gone.
std::string with_users_names(std::string log, const Arguments& arguments, const std::vector<CompiledObject>& objects) {
    for (std::size_t index = 0; index < objects.size(); ++index)
        replace_each(log, objects[index].path, arguments.inputs[index]);
    return without_stage_paths(std::move(log));
}

[[noreturn]] void refuse_program_without_main(const Arguments& arguments) {
    throw InputError(fmt::format(
        "{} has no main function, so there is no program to run. If main is in another file, name that file too.\n"
        "Without one, `warpchalk check` runs a .cu file of kernels if it is named alone, or a launcher: an extern "
        "\"C\" "
        "function whose parameters are numbers, and pointers to numbers.",
        arguments.inputs.front()));
}

// Without `extern "C"`, its name is mangled.
std::string symbol_of_function(const std::string& name, const CompiledObject& object) {
    const std::string mangled = fmt::format("_Z{}{}", name.size(), name);
    for (const ElfFile::Function& function : ElfFile(object.path).defined_functions())
        if (function.name.starts_with(mangled) && function.name.find('.') == std::string::npos) return function.name;
    return name;
}

// Assembly code for a `main` that hands the sources' launcher to our runtime. Empty if they have none.
std::string launcher_main(const Arguments& arguments, const std::vector<CompiledObject>& objects) {
    for (std::size_t index = 0; index < objects.size(); ++index) {
        const std::string& input = arguments.inputs[index];
        if (kind_of_input(arguments, input) >= FileKind::header) continue;
        const std::optional<inspect::Launcher> launcher = inspect::launcher_in(Stage(arguments, input).source_text());
        if (!launcher) continue;
        return fmt::format(R"(.text
.globl main
.type main, @function
main:
    lea {1}(%rip), %rdx
    lea 1f(%rip), %rcx
    jmp __warpchalkRunLauncher@PLT
.section .rodata
1:  .asciz "{0}"
.section .note.GNU-stack, "", @progbits
)",
                           launcher->name, symbol_of_function(launcher->name, objects[index]));
    }
    return {};
}

// A sandboxed linker runs in its scratch folder. Any other runs here, since its flags may name files.
ToolRun start_linker(const Arguments& arguments, const std::vector<CompiledObject>& objects,
                     std::vector<std::string> command, const ScratchFolder& scratch) {
    command.insert(command.end(), {"-o", scratch.path("linked")});
    std::optional<Sandbox> sandbox = arguments.sandbox;
    for (const CompiledObject& object : objects)
        if (sandbox && object.cached) sandbox->readable.push_back(object.path);
    return ToolRun(std::move(command), sandbox ? scratch.path() : "", sandbox);
}

void add_link_inputs(std::vector<std::string>& command, const Arguments& arguments,
                     const std::vector<CompiledObject>& objects) {
    const auto placed = [&](const std::string& path) {
        return arguments.sandbox ? std::filesystem::absolute(path).string() : path;
    };
    for (const CompiledObject& object : objects) command.push_back(placed(object.path));
    for (const std::string& folder : arguments.library_folders) command.push_back("-L" + placed(folder));
    for (const std::string& library : arguments.libraries) {
        if (!is_replaced_library(library)) command.push_back("-l" + library);
    }
}

// nvlink lists each object as "DEFINE_REGISTER_FUNC(_ID)".
std::vector<std::string> wrappers_named_in(const std::string& list) {
    constexpr std::string_view start = "DEFINE_REGISTER_FUNC(";
    std::vector<std::string> symbols;
    for (const std::string& line : words_between(list, "\n")) {
        if (line.starts_with(start))
            symbols.push_back("__fatbinwrap" + line.substr(start.size(), line.find(')') - start.size()));
    }
    return symbols;
}

[[noreturn]] void fail_link(std::string log) {
    while (log.ends_with('\n')) log.pop_back();
    throw InputError(log.empty() ? "The linker was stopped before it had finished." : log);
}

}  // namespace

std::vector<std::string> link_command(const Arguments& arguments, const std::vector<CompiledObject>& objects) {
    const std::string runtime = runtime_library();
    std::vector<std::string> command{toolkit().host_compiler};
    command.insert(command.end(), arguments.host_flags.begin(), arguments.host_flags.end());
    // Ours comes before any other folder with a libcudart, and even before LD_LIBRARY_PATH.
    command.insert(command.end(), {"-Xlinker", "-rpath", "-Xlinker", runtime.substr(0, runtime.rfind('/')),
                                   "-Wl,--disable-new-dtags,--allow-shlib-undefined"});
    command.insert(command.end(), arguments.link_flags.begin(), arguments.link_flags.end());
    command.emplace_back("-Wl,--start-group");
    add_link_inputs(command, arguments, objects);
    command.emplace_back("-Wl,--end-group");
    if (arguments.goal == Goal::partial_link) {
        command.insert(command.end(), {"-r", "-nostdlib"});
    } else {
        // `free`, and the forms of `delete`: see cuda/runtime/api/host_frees.cpp.
        command.emplace_back("-Wl,--wrap=free,--wrap=_ZdlPv,--wrap=_ZdlPvm,--wrap=_ZdaPv,--wrap=_ZdaPvm");
        command.insert(command.end(), {"-Wl,--no-as-needed", runtime, "-lpthread", "-ldl", "-lrt"});
    }
    return command;
}

bool links_only_cached_objects(const Arguments& arguments, const std::vector<CompiledObject>& objects) {
    const auto names_no_file = [](const std::string& flag) {
        return flag.size() > 1 && flag[0] == '-' &&
               std::string_view("DIOUWfgmpw").find(flag[1]) != std::string_view::npos && !flag.starts_with("-Wl,");
    };
    return std::ranges::all_of(objects, &CompiledObject::cached) &&
           std::ranges::all_of(arguments.host_flags, names_no_file) &&
           std::ranges::all_of(arguments.libraries, is_replaced_library) && arguments.library_folders.empty() &&
           arguments.link_flags.empty();
}

DeviceLink check_device_link(const Arguments& arguments, const std::vector<CompiledObject>& objects) {
    // An object or a library of the user's may be relocatable, whatever this command says.
    if (!arguments.device_link || (!arguments.relocatable && links_only_cached_objects(arguments, objects))) return {};
    std::vector<CompiledObject> with_device_code = objects;
    std::erase_if(with_device_code, [](const CompiledObject& object) {
        return !has_extension(object.path, ".o") && !has_extension(object.path, ".a");
    });
    if (with_device_code.empty()) return {};
    const std::string libraries = toolkit().include_folders.front() + "/../lib";
    std::vector<std::string> command{std::filesystem::path(toolkit().nvcc).replace_filename("nvlink"),
                                     arguments.hopper_only ? "-arch=sm_90a" : "-arch=sm_90",
                                     "-cpu-arch=X86_64",
                                     "--host-ccbin",
                                     toolkit().host_compiler,
                                     "-L" + libraries,
                                     "-L" + libraries + "64"};
    command.insert(command.end(), arguments.nvlink_flags.begin(), arguments.nvlink_flags.end());
    add_link_inputs(command, arguments, with_device_code);
    command.emplace_back("-lcudadevrt");
    const ScratchFolder scratch;
    command.push_back("--register-link-binaries=" + scratch.path("used"));
    ToolRun linker = start_linker(arguments, objects, command, scratch);
    const bool linked = linker.succeeded(arguments.interrupt);
    const std::string log = with_users_names(linker.log(), arguments, objects);
    if (linked) return {log, wrappers_named_in(is_file(scratch.path("used")) ? scratch.read("used") : "")};
    refuse_device_code(arguments, arguments.inputs, log);
    fail_link(log);
}

LinkedFile link_program(const Arguments& arguments, const std::vector<CompiledObject>& objects) {
    const ScratchFolder scratch;
    const DeviceLink device = check_device_link(arguments, objects);
    std::vector<std::string> command = link_command(arguments, objects);
    for (const std::string& symbol : device.needed_symbols) command.push_back("-Wl,--undefined=" + symbol);
    ToolRun linker = start_linker(arguments, objects, command, scratch);
    bool linked = linker.succeeded(arguments.interrupt);
    std::string log = with_users_names(linker.log(), arguments, objects);
    const auto lacks_main = [&] { return log.find("undefined reference to `main'") != std::string::npos; };
    std::string stand_ins = linked ? "" : refusing_functions(log);
    if (arguments.may_be_launcher && lacks_main()) stand_ins += launcher_main(arguments, objects);
    if (!stand_ins.empty()) {
        scratch.write("refusals.s", stand_ins);
        command.push_back(scratch.path("refusals.s"));
        ToolRun again = start_linker(arguments, objects, std::move(command), scratch);
        linked = again.succeeded(arguments.interrupt);
        log = with_users_names(again.log(), arguments, objects);
    }
    if (linked) {
        LinkedFile file{is_file(scratch.path("linked")) ? scratch.read("linked") : "", device.warnings + log};
        if (file.bytes.empty()) fail_link("With these flags the linker made no program.\n" + log);
        return file;
    }
    if (lacks_main()) refuse_program_without_main(arguments);
    fail_link(log);
}

}  // namespace warpchalk::nvcc
