#include "sim/base/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <memory>
#include <utility>

#include "sim/base/error.hpp"
#include "sim/base/wording.hpp"

namespace warpchalk {
namespace {

[[noreturn]] void refuse_to_write(const std::string& path, int reason) {
    throw InputError(fmt::format("cannot write {}: {}", path, std::strerror(reason)));
}

class InputFile {
public:
    explicit InputFile(const std::string& path) : path_(path), file_(std::fopen(path.c_str(), "rbe"), &std::fclose) {
        if (!file_) fail();
    }

    // 0 where it is not known in advance.
    u64 size() const {
        struct stat status{};
        return fstat(fileno(file_.get()), &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
    }

    // Goes on from `bytes`, until they are that many.
    std::string read(u64 most_bytes, std::string bytes = {}) {
        bytes.reserve(std::min(size(), most_bytes));
        std::array<char, 16384> buffer{};
        while (bytes.size() < most_bytes && std::feof(file_.get()) == 0) {
            const u64 wanted = std::min<u64>(buffer.size(), most_bytes - bytes.size());
            bytes.append(buffer.data(), std::fread(buffer.data(), 1, wanted, file_.get()));
            if (std::ferror(file_.get()) != 0) fail();
        }
        return bytes;
    }

private:
    [[noreturn]] void fail() const { throw InputError(fmt::format("cannot read {}: {}", path_, std::strerror(errno))); }

    const std::string& path_;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

}  // namespace

std::string read_file(const std::string& path, u64 most_bytes, std::string_view signature) {
    InputFile file(path);
    std::string bytes = file.read(signature.size());
    if (bytes != signature) return bytes;
    if (file.size() <= most_bytes) {
        bytes = file.read(most_bytes, std::move(bytes));
        if (file.read(1).empty()) return bytes;
    }
    constexpr u64 mebibyte = u64{1} << 20;
    throw Unsupported(fmt::format(
        "{} is larger than the limit of {}", path,
        most_bytes % mebibyte == 0 ? with_commas(most_bytes / mebibyte) + " MiB" : counted(most_bytes, "byte")));
}

std::string read_file_start(const std::string& path, std::size_t bytes) {
    return InputFile(path).read(bytes);
}

bool write_all(int descriptor, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t count = write(descriptor, bytes.data(), bytes.size());
        if (count < 0 && errno != EINTR && errno != EAGAIN) return false;
        if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
    }
    return true;
}

OutputFile::OutputFile(std::string path, Mode mode) : path_(std::move(path)) {
    struct stat status{};
    const bool exists = stat(path_.c_str(), &status) == 0;
    // /dev/stdout may lead to a regular file that a shell holds open, and that must not be replaced under it.
    const bool is_stream = path_.starts_with("/dev/std") || path_.starts_with("/dev/fd/");
    if (path_ == "/dev/stdout") {
        // Opening it anew is refused to a process that has changed its user.
        descriptor_ = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    } else if (mode == Mode::in_place || is_stream || (exists && !S_ISREG(status.st_mode))) {
        descriptor_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | (is_stream ? O_APPEND : O_TRUNC), 0666);
    } else if (!exists || access(path_.c_str(), W_OK) == 0) {
        open_temporary();
        if (exists && descriptor_ >= 0) fchmod(descriptor_, status.st_mode & 0777);
    }
    if (descriptor_ < 0) fail();
}

void OutputFile::open_temporary() {
    const std::unique_ptr<char, void (*)(void*)> real(realpath(path_.c_str(), nullptr), &std::free);
    destination_ = real ? real.get() : path_;
    for (u32 attempt = 0;; ++attempt) {
        std::string name = fmt::format("{}.part{}", destination_, attempt);
        descriptor_ = open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor_ >= 0) temporary_ = std::move(name);
        if (descriptor_ >= 0 || errno != EEXIST) return;
    }
}

OutputFile::~OutputFile() {
    if (descriptor_ >= 0) close(descriptor_);
    if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::write(std::string_view bytes) {
    // Whoever reads standard output may stop when they have seen enough.
    if (!write_all(descriptor_, bytes) && (errno != EPIPE || path_ != "/dev/stdout")) fail();
}

void OutputFile::commit() {
    if (!temporary_.empty() && fsync(descriptor_) != 0) fail();
    if (close(std::exchange(descriptor_, -1)) != 0) fail();
    if (!temporary_.empty() && std::rename(temporary_.c_str(), destination_.c_str()) != 0) fail();
    temporary_.clear();
}

void OutputFile::fail() const {
    refuse_to_write(path_, errno);
}

void require_writable(const std::string& path) {
    struct stat status{};
    const bool exists = stat(path.c_str(), &status) == 0;
    if (exists && S_ISDIR(status.st_mode)) refuse_to_write(path, EISDIR);
    const std::string folder = path.substr(0, path.rfind('/') + 1) + '.';
    if (access((exists ? path : folder).c_str(), W_OK) != 0) refuse_to_write(path, errno);
}

void save_file(const std::string& path, std::string_view bytes) {
    OutputFile file(path, OutputFile::Mode::atomic);
    file.write(bytes);
    file.commit();
}

void save_with_folders(const std::string& path, std::string_view bytes) {
    std::error_code refused;  // Saving gives the reason.
    std::filesystem::create_directories(std::filesystem::path(path).parent_path(), refused);
    save_file(path, bytes);
}

}  // namespace warpchalk
