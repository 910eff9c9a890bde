// Objects and executables under $XDG_CACHE_HOME/warpchalk/programs, named by a hash of all that went into them.
// Entries appear whole and never change, so that parallel runs lock only to keep `trim` from what they use. Each ends
// in a hash of the rest, which linkers and loaders do not notice, and one that is damaged counts as absent.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cuda/sandbox/sandbox.hpp"
#include "sim/base/types.hpp"

namespace warpchalk::nvcc {

class CacheKey {
public:
    CacheKey() = default;
    // Differs from every key of another sandbox, or of none. A file that the sandbox cannot read counts as absent.
    explicit CacheKey(std::optional<Sandbox> sandbox);

    CacheKey& add(std::string_view part);
    CacheKey& add(const std::vector<std::string>& parts);
    // The file's contents, or the fact that there is no such file.
    CacheKey& add_file(const std::string& path);
    // For a large file that only a package manager changes: its size and times.
    CacheKey& add_installed_file(const std::string& path);
    std::string text() const;

private:
    std::optional<Sandbox> sandbox_;
    std::string parts_;
};

class Cache {
public:
    static constexpr u64 default_limit = u64{1} << 30;

    // In the user's cache folder, or under /tmp where that cannot be written. $WARPCHALK_CACHE_MIB sets the limit.
    Cache();
    explicit Cache(std::string folder, u64 limit = default_limit);

    std::string path(const std::string& name) const { return folder_ + '/' + name; }
    // Both also mark the entry as used.
    bool has(const std::string& name) const;
    std::optional<std::string> read(const std::string& name) const;
    void write(const std::string& name, std::string_view bytes) const;
    void write_executable(const std::string& name, std::string_view bytes) const;
    // Removes the entries used longest ago until the rest fit, but none that a running build may need.
    void trim() const;

private:
    std::string folder_;
    u64 limit_ = default_limit;
};

}  // namespace warpchalk::nvcc
