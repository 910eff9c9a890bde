#include "cuda/sandbox/usage.hpp"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "sim/base/text.hpp"

namespace warpchalk {
namespace {

// So that a great many empty files count too.
u64 room_taken(const struct stat& file) {
    constexpr u64 block_bytes = 512;
    constexpr u64 least_bytes = 16384;
    return std::max(static_cast<u64>(file.st_blocks) * block_bytes, least_bytes);
}

u64 bytes_in_folder(const std::string& folder) {
    u64 bytes = 0;
    std::error_code failed;
    for (std::filesystem::recursive_directory_iterator entry(folder, failed), end; entry != end;
         entry.increment(failed)) {
        struct stat file{};
        if (lstat(entry->path().c_str(), &file) == 0) {
            bytes += room_taken(file);
        } else if (errno == ENAMETOOLONG) {
            return u64{1} << 60;  // What lies too deep to be counted is too much.
        }
    }
    return bytes;
}

u64 bytes_in_deleted_files(const std::filesystem::path& process) {
    u64 bytes = 0;
    std::error_code ended;
    for (std::filesystem::directory_iterator entry(process / "fd", ended), end; entry != end; entry.increment(ended)) {
        struct stat file{};
        if (stat(entry->path().c_str(), &file) == 0 && file.st_nlink == 0) bytes += room_taken(file);
    }
    return bytes;
}

void add_process(const std::filesystem::path& process, JobUsage& usage) {
    // As proc(5) numbers the fields of `stat`. The second is the name, which may hold anything.
    enum Field : u8 { state = 3, user_time = 14, childrens_system_time = 17, threads = 20, resident_pages = 24 };
    std::string text;
    std::getline(std::ifstream(process / "stat"), text, '\0');
    const std::vector<std::string> fields = words_between(text.substr(text.rfind(')') + 1), " ");
    if (fields.size() <= resident_pages - state) return;
    const auto number = [&](int field) { return std::strtoull(fields[field - state].c_str(), nullptr, 10); };
    for (int field = user_time; field <= childrens_system_time; ++field)
        usage.processor_seconds += static_cast<double>(number(field)) / static_cast<double>(sysconf(_SC_CLK_TCK));
    ++usage.processes;
    usage.threads += number(threads);
    u64 pages = number(resident_pages);
    // Once its first thread has ended, only the others tell its memory.
    std::error_code ended;
    for (std::filesystem::directory_iterator task(process / "task", ended), end; pages == 0 && task != end;
         task.increment(ended)) {
        u64 mapped = 0;
        std::ifstream(task->path() / "statm") >> mapped >> pages;
    }
    usage.memory_bytes += pages * static_cast<u64>(sysconf(_SC_PAGESIZE));
}

}  // namespace

JobUsage usage_of(pid_t group, const std::string& folder) {
    rusage reaped{};
    getrusage(RUSAGE_CHILDREN, &reaped);
    JobUsage usage{.file_bytes = bytes_in_folder(folder),
                   .processor_seconds = static_cast<double>(reaped.ru_utime.tv_sec + reaped.ru_stime.tv_sec)};
    std::error_code unreadable;
    for (std::filesystem::directory_iterator entry("/proc", unreadable), end; entry != end;
         entry.increment(unreadable)) {
        const auto id = static_cast<pid_t>(std::strtol(entry->path().filename().c_str(), nullptr, 10));
        if (id <= 0 || getpgid(id) != group) continue;
        add_process(entry->path(), usage);
        usage.file_bytes += bytes_in_deleted_files(entry->path());
    }
    return usage;
}

u64 resident_bytes_of_this_process() {
    JobUsage usage;
    add_process("/proc/self", usage);
    return usage.memory_bytes;
}

}  // namespace warpchalk
