#include "cuda/toolchain/build_folder.hpp"

#include <filesystem>

#include "cuda/process/process.hpp"
#include "cuda/toolchain/toolkit.hpp"
#include "sim/base/error.hpp"
#include "sim/base/files.hpp"

namespace warpchalk {

void BuildFolder::write(const std::string& name, std::string_view bytes) const {
    const std::filesystem::path path = folder + '/' + name;
    std::error_code reported_by_opening;
    std::filesystem::create_directories(path.parent_path(), reported_by_opening);
    OutputFile file(path, OutputFile::Mode::in_place);
    file.write(bytes);
    file.commit();
}

std::string BuildFolder::read(const std::string& name) const {
    return read_file(folder + '/' + name, u64{1} << 30);
}

ToolResult BuildFolder::run(std::vector<std::string> words) const {
    words.front() = std::filesystem::path(toolkit().nvcc).replace_filename(words.front());
    ToolRun tool(std::move(words), folder, sandbox);
    const bool succeeded = tool.succeeded(interrupt);
    if (interrupt != nullptr && *interrupt) throw InputError("The build was stopped.");
    return {succeeded, tool.log()};
}

}  // namespace warpchalk
