#include "cuda/device/ptx_rewriting.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace warpchalk::gpu {
namespace {

// As 85 for PTX ISA 8.5. From the release history in the PTX manual: CUDA 11.4 has 7.4, and 12.5 and 12.6 have 8.5.
int newest_ptx_version(int cuda_version) {
    const int major = cuda_version / 1000;
    const int minor = cuda_version % 1000 / 10;
    return 10 * (major - 4) + std::min(major == 12 && minor >= 6 ? minor - 1 : minor, 9);
}

// Replaces the number, with any dot and suffix, that follows `lead` at the start of a line, if it exceeds `most`.
void lower_directive(std::string& ptx, std::string_view lead, int most, const std::string& replacement) {
    const std::size_t line = ptx.starts_with(lead) ? 0 : ptx.find(fmt::format("\n{}", lead));
    if (line == std::string::npos) return;
    const std::size_t begin = ptx.find(lead, line) + lead.size();
    const std::size_t length = ptx.find_first_of(", \t\r\n", begin) - begin;
    std::string digits = ptx.substr(begin, length);
    std::erase(digits, '.');
    int number = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (number > most) ptx.replace(begin, length, replacement);
}

}  // namespace

std::string ptx_for(std::string ptx, const PtxTarget& target) {
    const int version = newest_ptx_version(target.cuda_version);
    lower_directive(ptx, ".version ", version, fmt::format("{}.{}", version / 10, version % 10));
    lower_directive(ptx, ".target sm_", target.architecture, std::to_string(target.architecture));
    // A mere hint, which older drivers refuse.
    constexpr int first_version_with_byte_masks = 83;
    for (std::size_t at = 0; version < first_version_with_byte_masks &&
                             (at = ptx.find(".pragma \"used_bytes_mask", at)) != std::string::npos;)
        ptx.erase(at, ptx.find('\n', at) - at);
    constexpr std::string_view managed = ".attribute(.managed)";
    for (std::size_t at = 0; (at = ptx.find(managed, at)) != std::string::npos;) ptx.erase(at, managed.size());
    return ptx;
}

}  // namespace warpchalk::gpu
