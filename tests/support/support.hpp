// What many suites need: kernels and scenarios from strings, and folders that clean up after themselves.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/model/recording.hpp"

namespace warpchalk::testing {

// The PTX of some device code, which the compiler knows as kernel.cu.
ModuleImage compile_ptx(std::string kernel, Build build = Build::as_written);

// `toml` is a scenario.toml (docs/scenarios.md), and `assignments` are as after --set. The shortest is:
//   buffer = [{name = "x", size = 8, fill = "i"}, {name = "y", size = 8}]
//   launch = [{kernel = "scale", grid = 2, block = 4, args = ["x", "y", 8]}]
Recording record_inline(std::string kernel, std::string toml, const Settings& settings = {},
                        const std::vector<std::string>& assignments = {});

// A shipped lesson with its own settings, but for the machine if one is named.
Recording record_lesson(std::string_view name, const std::vector<std::string>& assignments = {},
                        std::string_view machine = {});

// Runs the recording, and gives what one of its buffers holds at the end.
std::vector<std::byte> final_bytes(const Recording& recording, std::string_view buffer);

template <typename T>
std::vector<T> final_values(const Recording& recording, std::string_view buffer) {
    const std::vector<std::byte> bytes = final_bytes(recording, buffer);
    const auto* first = reinterpret_cast<const T*>(bytes.data());
    const std::span values(first, bytes.size() / sizeof(T));
    return {values.begin(), values.end()};
}

class TemporaryFolder {
public:
    TemporaryFolder();
    ~TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;

    const std::string& path() const { return path_; }
    // Makes any folders in `name`. Returns the file's whole path.
    std::string write(std::string_view name, std::string_view bytes) const;
    std::string read(std::string_view name) const;

private:
    std::string path_;
};

}  // namespace warpchalk::testing
