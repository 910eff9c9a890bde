// Reads zip, tar, 7z and rar files. It writes nothing, so no name in an archive is ever used as a path.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/types.hpp"

namespace warpchalk::grading {

// What may be unpacked, and how much of that has been.
struct UnpackingLimit {
    u64 most_bytes = 0;
    u64 most_entries = 0;
    u64 bytes = 0;
    u64 entries = 0;
};

inline constexpr UnpackingLimit student_unpacking_limit{u64{256} << 20, 50'000};
inline constexpr UnpackingLimit class_unpacking_limit{u64{16} << 30, 1'000'000};

// Its text follows the archive's name: "is damaged: ...".
struct BadArchive : std::runtime_error {
    using std::runtime_error::runtime_error;
};

struct ArchiveEntry {
    std::string name;  // In UTF-8, with "/" between folders.
    bool is_folder = false;
    std::string trouble;  // Why it was not read. It follows the name.
    std::string copy;     // Where `save` put its bytes.
};

struct Unpacking {
    // How large a file of this name may be; 0 if only its name is wanted.
    std::function<u64(std::string_view name)> most_bytes;
    // Gives the path at which it has put the bytes.
    std::function<std::string(std::string_view bytes)> save;
    std::string lone_name;  // For a single compressed file, which has none of its own.
};

// Throws BadArchive.
std::vector<ArchiveEntry> unpack(const std::string& path, const Unpacking& unpacking, UnpackingLimit& limit);

}  // namespace warpchalk::grading
