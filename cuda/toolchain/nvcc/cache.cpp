#include "cuda/toolchain/nvcc/cache.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <filesystem>

#include "sim/base/error.hpp"
#include "sim/base/files.hpp"
#include "sim/base/folder_lock.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text.hpp"
#include "sim/base/user_folders.hpp"

namespace warpchalk::nvcc {
namespace {

constexpr u64 largest_cached_file = u64{4} << 30;
constexpr std::chrono::minutes cache_grace{10};

bool make_writable_folder(const std::string& folder) {
    std::error_code ignored;
    std::filesystem::create_directories(folder, ignored);
    return access(folder.c_str(), W_OK | X_OK) == 0;
}

// Programs are run from here, so nobody else may be able to write to it.
std::string private_cache_folder() {
    std::string folder = fmt::format("/tmp/warpchalk-cache-{}", geteuid());
    mkdir(folder.c_str(), S_IRWXU);
    struct stat status{};
    if (lstat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
        (status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
        throw InputError(
            "There is no folder to keep compiled programs in. Set XDG_CACHE_HOME to one you can write to.");
    }
    return folder;
}

u64 chosen_cache_limit() {
    const char* variable = std::getenv("WARPCHALK_CACHE_MIB");
    const std::string_view text = variable != nullptr ? variable : "";
    if (text.empty()) return Cache::default_limit;
    const std::optional<u32> mebibytes = number_in<u32>(text);
    if (!mebibytes) throw InputError(fmt::format("WARPCHALK_CACHE_MIB must be a whole number of MiB, not '{}'.", text));
    return u64{*mebibytes} << 20;
}

std::string seal_of(std::string_view bytes) {
    return CacheKey{}.add(bytes).text();
}

}  // namespace

CacheKey::CacheKey(std::optional<Sandbox> sandbox) : sandbox_(std::move(sandbox)) {
    add(sandbox_ ? encode_sandbox({.readable = sandbox_->readable}) : std::vector<std::string>{});
}

CacheKey& CacheKey::add(std::string_view part) {
    const XXH128_hash_t hash = XXH3_128bits(part.data(), part.size());
    parts_ += fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
    return *this;
}

CacheKey& CacheKey::add(const std::vector<std::string>& parts) {
    add(std::to_string(parts.size()));
    for (const std::string& part : parts) add(part);
    return *this;
}

CacheKey& CacheKey::add_file(const std::string& path) {
    if (!is_file(path) || access(path.c_str(), R_OK) != 0 || (sandbox_ && !sandbox_->can_read(path)))
        return add("absent");
    return add("present").add(read_file(path, largest_cached_file));
}

CacheKey& CacheKey::add_installed_file(const std::string& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) return add("absent");
    return add(fmt::format("{} {} {}.{}", path, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec));
}

std::string CacheKey::text() const {
    return CacheKey{}.add(parts_).parts_;
}

Cache::Cache() : folder_(user_cache_folder() + "/programs"), limit_(chosen_cache_limit()) {
    if (!make_writable_folder(folder_)) folder_ = private_cache_folder();
}

Cache::Cache(std::string folder, u64 limit) : folder_(std::move(folder)), limit_(limit) {
    if (!make_writable_folder(folder_)) throw InputError(fmt::format("Cannot write to the folder {}.", folder_));
}

bool Cache::has(const std::string& name) const {
    return read(name).has_value();
}

std::optional<std::string> Cache::read(const std::string& name) const {
    const FolderLock lock(folder_, LOCK_SH);
    if (utimensat(AT_FDCWD, path(name).c_str(), nullptr, 0) != 0 || access(path(name).c_str(), R_OK) != 0)
        return std::nullopt;
    std::string bytes = read_file(path(name), largest_cached_file);
    const std::size_t size = bytes.size() - std::min(bytes.size(), seal_of({}).size());
    if (bytes.substr(size) != seal_of(std::string_view(bytes).substr(0, size))) return std::nullopt;
    bytes.resize(size);
    return bytes;
}

void Cache::write(const std::string& name, std::string_view bytes) const {
    OutputFile file(path(name), OutputFile::Mode::atomic);
    file.write(bytes);
    file.write(seal_of(bytes));
    const FolderLock lock(folder_, LOCK_SH);
    file.commit();
}

void Cache::write_executable(const std::string& name, std::string_view bytes) const {
    const std::string draft = path(fmt::format("{}.{}-{}", name, getpid(), static_cast<const void*>(bytes.data())));
    save_file(draft, std::string(bytes) + seal_of(bytes));
    const FolderLock lock(folder_, LOCK_SH);
    if (chmod(draft.c_str(), S_IRWXU) != 0 || rename(draft.c_str(), path(name).c_str()) != 0) {
        throw InputError(fmt::format("Cannot put a program into {}.", folder_));
    }
}

void Cache::trim() const {
    struct Entry {
        std::filesystem::file_time_type used;
        u64 bytes;
        std::string path;
    };
    const FolderLock lock(folder_, LOCK_EX);
    std::vector<Entry> entries;
    u64 total = 0;
    std::error_code error;
    for (const auto& file : std::filesystem::directory_iterator(folder_, error)) {
        const auto used = file.last_write_time(error);
        const u64 bytes = file.file_size(error);
        if (error) continue;  // Another run removed it.
        entries.push_back({used, bytes, file.path().string()});
        total += bytes;
    }
    std::ranges::sort(entries, {}, &Entry::used);
    const auto recent = std::filesystem::file_time_type::clock::now() - cache_grace;
    for (const Entry& entry : entries) {
        if (total <= limit_ || entry.used > recent) break;
        unlink(entry.path.c_str());
        total -= entry.bytes;
    }
}

}  // namespace warpchalk::nvcc
