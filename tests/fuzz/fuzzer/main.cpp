// `fuzz --target=NAME FOLDER [libFuzzer's flags]`. The folder is made, and given the target's seeds, if it is not
// there.
#include <fmt/format.h>
#include <sanitizer/lsan_interface.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>

#include "sim/base/files.hpp"
#include "tests/fuzz/targets/targets.hpp"

namespace {

const warpchalk::fuzz::Target* chosen = nullptr;

void sow(const std::filesystem::path& folder) {
    // The CUDA compiler keeps memory for good.
    const __lsan::ScopedDisabler compiling;
    std::filesystem::create_directories(folder);
    int number = 0;
    for (const std::string& seed : chosen->seeds())
        warpchalk::save_file(folder / fmt::format("seed-{}", ++number), seed);
}

}  // namespace

extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

// libFuzzer passes over flags that begin with two dashes.
int LLVMFuzzerInitialize(int* count, char*** words) {
    const std::vector<std::string_view> arguments(*words + 1, *words + *count);
    for (const warpchalk::fuzz::Target& target : warpchalk::fuzz::targets())
        if (std::ranges::count(arguments, fmt::format("--target={}", target.name)) != 0) chosen = &target;
    if (chosen == nullptr) {
        for (const warpchalk::fuzz::Target& target : warpchalk::fuzz::targets())
            fmt::print(stderr, "usage: fuzz --target={} FOLDER [-max_total_time=SECONDS]\n", target.name);
        std::exit(2);
    }
    const auto folder = std::ranges::find_if(arguments, [](std::string_view word) { return !word.starts_with('-'); });
    if (folder != arguments.end() && !std::filesystem::exists(*folder)) sow(*folder);
    return 0;
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    chosen->accepts({reinterpret_cast<const char*>(data), size});
    return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most, unsigned seed) {
    std::mt19937_64 random(seed);
    if (!chosen->is_text || random() % 8 == 0) return LLVMFuzzerMutate(data, size, most);
    const std::string changed = warpchalk::fuzz::mutated({data, data + size}, true, random);
    return changed.copy(reinterpret_cast<char*>(data), most);
}
}
