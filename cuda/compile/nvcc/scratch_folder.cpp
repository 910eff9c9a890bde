#include "cuda/compile/nvcc/scratch_folder.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "cuda/compile/nvcc/arguments.hpp"
#include "sim/base/error.hpp"
#include "sim/base/files.hpp"

namespace warpchalk::nvcc {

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
    OutputFile file(path(name), OutputFile::Mode::in_place);
    file.write(bytes);
    file.commit();
}

std::string ScratchFolder::read(std::string_view name) const {
    return read_file(path(name), u64{4} << 30);
}

}  // namespace warpchalk::nvcc
