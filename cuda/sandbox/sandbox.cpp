#include "cuda/sandbox/sandbox.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "sim/base/wording.hpp"

namespace warpchalk {
namespace {

// Not all of /usr: its `share` and `src` may hold a course's solutions.
constexpr std::array system_paths{"/bin",           "/lib",
                                  "/lib64",         "/usr/bin",
                                  "/usr/include",   "/usr/lib",
                                  "/usr/lib64",     "/usr/libexec",
                                  "/usr/local/lib", "/usr/local/include",
                                  "/etc/localtime", "/etc/ld.so.cache",
                                  "/dev/zero",      "/etc/alternatives",
                                  "/dev/urandom",   "/sys/devices/system/cpu",
                                  "/dev/random",    "/proc/cpuinfo",
                                  "/proc/meminfo"};

constexpr std::array limit_fields{&SandboxLimits::seconds,
                                  &SandboxLimits::processor_seconds,
                                  &SandboxLimits::memory_bytes,
                                  &SandboxLimits::processes,
                                  &SandboxLimits::threads,
                                  &SandboxLimits::output_bytes,
                                  &SandboxLimits::file_bytes,
                                  &SandboxLimits::eager_milliseconds,
                                  &SandboxLimits::milliseconds_between_looks};

}  // namespace

std::string limit_phrase(LimitPassed limit, const SandboxLimits& limits) {
    const auto mebibytes = [](u64 bytes) { return with_commas(bytes >> 20U) + " MiB"; };
    switch (limit) {
        case LimitPassed::time:
            return fmt::format("after {} s", limits.seconds);
        case LimitPassed::processor_time:
            return fmt::format("after {} s of processor time", limits.processor_seconds);
        case LimitPassed::memory:
            return fmt::format("for using more than {} of memory", mebibytes(limits.memory_bytes));
        case LimitPassed::processes:
            return fmt::format("for having more than {} processes or {} threads", limits.processes,
                               with_commas(limits.threads));
        case LimitPassed::output:
            return fmt::format("for printing more than {}", mebibytes(limits.output_bytes));
        case LimitPassed::files:
            return fmt::format("for writing more than {} of files", mebibytes(limits.file_bytes));
        default:
            return "from outside";
    }
}

std::vector<std::string> Sandbox::all_readable() const {
    std::vector<std::string> paths(system_paths.begin(), system_paths.end());
    paths.insert(paths.end(), readable.begin(), readable.end());
    return paths;
}

bool Sandbox::can_read(const std::string& path) const {
    const auto real = [](const std::string& spelling) {
        std::error_code absent;
        const std::filesystem::path found = std::filesystem::canonical(spelling, absent);
        return absent ? "" : (found / "").string();
    };
    const auto holds = [&, file = real(path)](const std::string& granted) {
        const std::string start = real(granted);
        return !start.empty() && file.starts_with(start);
    };
    return std::ranges::any_of(all_readable(), holds) || std::ranges::any_of(writable, holds);
}

std::vector<std::string> encode_sandbox(const Sandbox& sandbox) {
    std::vector<std::string> words(limit_fields.size());
    std::ranges::transform(limit_fields, words.begin(),
                           [&](auto field) { return std::to_string(sandbox.limits.*field); });
    for (const std::string& path : sandbox.readable) words.push_back('r' + std::filesystem::absolute(path).string());
    for (const std::string& path : sandbox.writable) words.push_back('w' + std::filesystem::absolute(path).string());
    return words;
}

Sandbox decode_sandbox(const std::vector<std::string>& words) {
    Sandbox sandbox;
    for (std::size_t i = 0; i < words.size(); ++i) {
        if (i < limit_fields.size()) {
            sandbox.limits.*limit_fields.at(i) = std::stoull(words[i]);
        } else {
            (words[i].starts_with('w') ? sandbox.writable : sandbox.readable).push_back(words[i].substr(1));
        }
    }
    return sandbox;
}

}  // namespace warpchalk
