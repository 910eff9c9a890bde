#include "cuda/runner/working_folder.hpp"

#include <algorithm>
#include <deque>
#include <filesystem>

namespace warpchalk {

void fill_working_folder(const std::string& scratch, const std::string& original, const Sandbox& sandbox) {
    namespace fs = std::filesystem;
    constexpr std::size_t most_folders = 50;
    constexpr std::size_t most_entries = 2'000;
    u64 bytes_left = u64{16} << 20;
    std::size_t folders = 0;
    std::size_t entries = 0;
    std::error_code passed_over;
    const fs::path root = fs::canonical(original, passed_over);
    for (std::deque<fs::path> waiting{""}; !waiting.empty(); waiting.pop_front()) {
        for (const fs::directory_entry& entry : fs::directory_iterator(root / waiting.front(), passed_over)) {
            const fs::path name = waiting.front() / entry.path().filename();
            if (name.filename().native().starts_with('.') || !sandbox.can_read(entry.path())) continue;
            const bool has_room = ++entries <= most_entries && !entry.is_symlink(passed_over);
            if (has_room && entry.is_directory(passed_over) && ++folders <= most_folders) {
                fs::create_directory(scratch / name, passed_over);
                waiting.push_back(name);
            } else if (has_room && entry.is_regular_file(passed_over) && entry.file_size(passed_over) <= bytes_left) {
                bytes_left -= entry.file_size(passed_over);
                fs::copy_file(entry.path(), scratch / name, passed_over);
            } else {
                fs::create_symlink(entry.path(), scratch / name, passed_over);
            }
        }
    }
}

}  // namespace warpchalk
