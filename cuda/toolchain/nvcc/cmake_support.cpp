#include "cuda/toolchain/nvcc/cmake_support.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "cuda/process/process.hpp"
#include "cuda/process/scratch_folder.hpp"
#include "cuda/toolchain/nvcc/libraries.hpp"
#include "cuda/toolchain/toolkit.hpp"
#include "sim/base/error.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/shell_words.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"

namespace warpchalk::nvcc {
namespace {

std::string in_own_toolkit(std::string_view part) {
    return fmt::format("{}/lib/warpchalk/toolkit{}", install_prefix(), part);
}

std::string library_folder_flag() {
    return fmt::format("\"-L{}\"", in_own_toolkit("/lib64"));
}

std::string own_linker_flag() {
    return "-B" + in_own_toolkit("/libexec/");
}

// "-lcublas" or "/usr/local/cuda/lib64/libcublas.so.13", but not the user's "libcublas_helpers.a".
bool names_toolkit_library(const std::string& word) {
    const std::string file =
        word.starts_with("-l") ? "lib" + word.substr(2) + ".so" : std::filesystem::path(word).filename().string();
    const bool is_library = file.ends_with(".a") || file.find(".so") != std::string::npos;
    return is_library && path_exists(in_own_toolkit("/lib64/" + file.substr(0, file.find('.')) + ".so"));
}

std::vector<std::string> with_response_files_read(const std::vector<std::string>& words) {
    std::vector<std::string> all;
    for (const std::string& word : words) {
        if (word.starts_with('@') && is_file(word.substr(1)))
            std::ranges::move(split_words(read_text_file(word.substr(1))), std::back_inserter(all));
        else
            all.push_back(word);
    }
    return all;
}

// The one that the compiler would have run, had we not come first.
std::string compilers_own_linker() {
    for (const char* variable : {"COMPILER_PATH", "PATH"}) {
        const char* folders = std::getenv(variable);
        for (const std::string& folder : words_between(folders != nullptr ? folders : "", ":")) {
            std::string path = folder + "/ld";
            std::error_code absent;
            if (access(path.c_str(), X_OK) == 0 && !std::filesystem::equivalent(path, own_executable(), absent))
                return path;
        }
    }
    throw InputError("The linker, ld, is not on the PATH. Install binutils.");
}

}  // namespace

std::string toolkit_description() {
    const std::string headers = in_own_toolkit("/include");
    const std::filesystem::path real_top = std::filesystem::path(toolkit().nvcc).parent_path().parent_path();
    return fmt::format(
        "#$ TOP={0}\n#$ NVVMIR_LIBRARY_DIR={1}/nvvm/libdevice\n#$ INCLUDES=\"-I{2}\"\n"
        "#$ SYSTEM_INCLUDES=\"-isystem\" \"{2}/cccl\"\n#$ LIBRARIES={3}\n#$ CICC_FLAGS=-arch compute_90\n",
        in_own_toolkit(""), real_top.string(), headers, library_folder_flag());
}

std::string listed_link_command(std::vector<std::string> command) {
    command.front() = in_own_toolkit("/bin/warpchalk-link");
    std::string line = "#$";
    for (const std::string& word : command) line += ' ' + shell_word(word);
    return fmt::format("{} {} -lcudadevrt -lcudart_static\n", line, library_folder_flag());
}

int stand_in_for_link_driver(std::vector<std::string> words) {
    // CMake adds the "libraries" of this line to every link that has CUDA objects, whichever compiler does it. The host
    // compiler's own line would give its C library to the user's compiler.
    if (std::erase(words, "-v") > 0)
        fmt::print(stderr, "collect2 {} \"-l{}\"\n", library_folder_flag(), own_linker_flag());
    words.insert(words.begin(), {toolkit().host_compiler, own_linker_flag()});
    return Process({.arguments = std::move(words)}).wait();
}

int stand_in_for_linker(const std::vector<std::string>& given_words) {
    std::vector<std::string> words = with_response_files_read(given_words);
    const auto first_library = std::ranges::find_if(words, names_toolkit_library) - words.begin();
    if (std::erase_if(words, names_toolkit_library) > 0) {
        const std::string runtime = runtime_library();
        // The objects were compiled for our host compiler's C++ library, which may be newer than the system's.
        words.insert(words.begin() + first_library, {"--push-state", "--no-as-needed", "-Bdynamic", runtime,
                                                     in_own_toolkit("/lib64/libstdc++.so.6"), "--pop-state"});
        words.insert(words.begin(), {"-rpath", in_own_toolkit("/lib64")});
        words.insert(words.end(), {"--disable-new-dtags", "--allow-shlib-undefined"});
    }
    words.insert(words.begin(), compilers_own_linker());
    ToolRun linker(words);
    const bool linked = linker.succeeded();
    const std::string stand_ins = linked ? "" : refusing_functions(linker.log());
    if (stand_ins.empty()) {
        std::fputs(linker.log().c_str(), stderr);
        return linked ? 0 : 1;
    }
    const ScratchFolder scratch;
    scratch.write("refusals.s", stand_ins);
    ToolRun assembler({toolkit().host_compiler, "-c", "refusals.s"}, scratch.path());
    if (!assembler.succeeded()) throw InputError(assembler.log());
    words.insert(words.begin() + 1, scratch.path("refusals.o"));
    return Process({.arguments = std::move(words)}).wait();
}

}  // namespace warpchalk::nvcc
