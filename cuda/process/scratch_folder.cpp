#include "cuda/process/scratch_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <memory>

#include "sim/base/error.hpp"
#include "sim/base/files.hpp"
#include "sim/base/paths.hpp"

namespace warpchalk {
namespace {

using OpenFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

}  // namespace

ScratchFolder::ScratchFolder() {
    const char* preferred = std::getenv("TMPDIR");
    const bool usable =
        preferred != nullptr && *preferred == '/' && is_plain_word(preferred) && access(preferred, W_OK) == 0;
    root_ = fmt::format("{}/warpchalk-XXXXXX", usable ? preferred : "/tmp");
    if (mkdtemp(root_.data()) == nullptr) {
        throw InputError(fmt::format("Cannot make the folder {}: {}.", root_, std::strerror(errno)));
    }
    path_ = std::filesystem::weakly_canonical(root_ + std::string{stage_depths}).string();
    std::filesystem::create_directories(path_);
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(root_, ignored);
}

void ScratchFolder::write(std::string_view name, std::string_view bytes) const {
    std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
    unlink(path(name).c_str());
    const OpenFile file(std::fopen(path(name).c_str(), "wxe"), &std::fclose);
    if (!file || !write_all(fileno(file.get()), bytes))
        throw InputError(fmt::format("cannot write {}: {}", path(name), std::strerror(errno)));
}

std::string ScratchFolder::read(std::string_view name) const {
    const OpenFile file(fdopen(open(path(name).c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC), "r"),
                        &std::fclose);
    const std::string opened = file ? fmt::format("/proc/self/fd/{}", fileno(file.get())) : "";
    if (!is_file(opened)) throw InputError(fmt::format("The compiler did not make its file '{}'.", name));
    return read_file(opened, u64{4} << 30);
}

bool is_plain_word(std::string_view text) {
    return std::ranges::all_of(text, [](char letter) {
        return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
               std::string_view{"0123456789_-+=.,/"}.find(letter) != std::string_view::npos;
    });
}

}  // namespace warpchalk
