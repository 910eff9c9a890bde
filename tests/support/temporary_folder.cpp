#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <stdexcept>

#include "tests/support/support.hpp"

namespace warpchalk::testing {

TemporaryFolder::TemporaryFolder() : path_(std::filesystem::temp_directory_path() / "warpchalk-test-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

std::string TemporaryFolder::write(std::string_view name, std::string_view bytes) const {
    const std::filesystem::path file = std::filesystem::path(path_) / name;
    std::filesystem::create_directories(file.parent_path());
    std::ofstream stream(file, std::ios::binary);
    if (!(stream << bytes).flush()) throw std::runtime_error("cannot write " + file.string());
    return file;
}

std::string TemporaryFolder::read(std::string_view name) const {
    const std::filesystem::path file = std::filesystem::path(path_) / name;
    std::ifstream stream(file, std::ios::binary);
    if (!stream) throw std::runtime_error("cannot read " + file.string());
    return {std::istreambuf_iterator<char>(stream), {}};
}

}  // namespace warpchalk::testing
