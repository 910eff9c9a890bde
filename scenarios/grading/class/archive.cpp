#include "scenarios/grading/class/archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <memory>
#include <optional>

#include "sim/base/text_file.hpp"
#include "sim/base/wording.hpp"

namespace warpchalk::grading {
namespace {

// libarchive gives names in the locale's encoding, and loses those that it cannot hold.
class Utf8Locale {
public:
    Utf8Locale() : own_(newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr)), earlier_(uselocale(own_)) {}
    ~Utf8Locale() {
        uselocale(earlier_);
        if (own_ != nullptr) freelocale(own_);
    }
    Utf8Locale(const Utf8Locale&) = delete;
    Utf8Locale& operator=(const Utf8Locale&) = delete;

private:
    locale_t own_;
    locale_t earlier_;
};

// The zip format prescribes code page 437, which Windows writes. macOS writes UTF-8 without saying so.
std::string name_in_utf8(const std::string& name) {
    return is_utf8_text(name) ? name : to_utf8(name, "CP437");
}

class ArchiveReader {
public:
    ArchiveReader(const std::string& path, const Unpacking& unpacking, UnpackingLimit& limit)
        : archive_(archive_read_new(), archive_read_free), unpacking_(unpacking), limit_(limit) {
        // Not all that it knows: some filters start programs, and a zip read as a stream can end early unnoticed.
        for (const auto support :
             {archive_read_support_format_zip_seekable, archive_read_support_format_tar,
              archive_read_support_format_7zip, archive_read_support_format_rar, archive_read_support_format_rar5,
              archive_read_support_format_raw, archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
              archive_read_support_filter_xz, archive_read_support_filter_zstd})
            support(archive_.get());
        if (archive_read_open_filename(archive_.get(), path.c_str(), block_bytes) != ARCHIVE_OK) fail();
    }

    std::vector<ArchiveEntry> entries() {
        std::vector<ArchiveEntry> found;
        archive_entry* header = nullptr;
        for (int status = 0; (status = archive_read_next_header(archive_.get(), &header)) != ARCHIVE_EOF;) {
            if (status != ARCHIVE_OK && status != ARCHIVE_WARN) fail();
            const char* name = archive_entry_pathname(header);
            if (name == nullptr) throw BadArchive("has a file whose name cannot be read");
            if (++limit_.entries > limit_.most_entries)
                throw BadArchive(fmt::format("has more than the limit of {} files", with_commas(limit_.most_entries)));
            found.push_back(entry(header, name));
        }
        return found;
    }

private:
    static constexpr std::size_t block_bytes = 1 << 16;

    bool has_format(int format) const { return (archive_format(archive_.get()) & ARCHIVE_FORMAT_BASE_MASK) == format; }

    ArchiveEntry entry(archive_entry* header, const char* name) {
        const bool is_lone = has_format(ARCHIVE_FORMAT_RAW);
        if (is_lone && archive_filter_count(archive_.get()) == 1) throw BadArchive("is cut short, or is no archive");
        ArchiveEntry entry{.name = is_lone ? unpacking_.lone_name : name_in_utf8(name)};
        std::ranges::replace(entry.name, '\\', '/');
        spend(entry.name.size());
        entry.is_folder = archive_entry_filetype(header) == AE_IFDIR || entry.name.ends_with('/');
        const u64 most_bytes = entry.is_folder ? 0 : unpacking_.most_bytes(entry.name);
        const auto size = static_cast<u64>(archive_entry_size(header));
        // To get past an entry is to unpack it, except in a zip.
        const bool is_paid_for = !has_format(ARCHIVE_FORMAT_ZIP) && !is_lone;
        if (is_paid_for) spend(size);
        if (entry.is_folder) return entry;
        if (archive_entry_filetype(header) != AE_IFREG || archive_entry_hardlink(header) != nullptr) {
            entry.trouble = "is a link or a device, and was not read";
        } else if (archive_entry_is_encrypted(header) != 0) {
            entry.trouble = "needs a password";
        } else if (most_bytes != 0) {
            const std::optional<std::string> bytes = size > most_bytes ? std::nullopt : data(most_bytes, is_paid_for);
            if (bytes) entry.copy = unpacking_.save(*bytes);
            if (!bytes) entry.trouble = fmt::format("is larger than the limit of {} MiB", most_bytes >> 20U);
            if (!bytes && is_lone) throw BadArchive(entry.trouble);
        } else if (is_lone) {
            throw BadArchive("holds no source file");
        }
        return entry;
    }

    // Empty if there are more, whatever its header says.
    std::optional<std::string> data(u64 most_bytes, bool is_paid_for) {
        std::string bytes;
        std::array<char, block_bytes> block;
        while (bytes.size() <= most_bytes) {
            const la_ssize_t count = archive_read_data(archive_.get(), block.data(), block.size());
            if (count < 0) fail();
            if (count == 0) return bytes;
            if (!is_paid_for) spend(static_cast<u64>(count));
            bytes.append(block.data(), static_cast<std::size_t>(count));
        }
        return std::nullopt;
    }

    void spend(u64 bytes) {
        if (bytes > limit_.most_bytes - limit_.bytes)
            throw BadArchive(
                fmt::format("unpacks to more than the limit of {} MiB", with_commas(limit_.most_bytes >> 20U)));
        limit_.bytes += bytes;
    }

    std::string reason() const {
        const char* text = archive_error_string(archive_.get());
        std::string line = text != nullptr ? text : "it is cut short";
        return line.substr(0, line.find('\n'));
    }

    [[noreturn]] void fail() const { throw BadArchive(fmt::format("cannot be unpacked ({})", reason())); }

    std::unique_ptr<archive, int (*)(archive*)> archive_;
    const Unpacking& unpacking_;
    UnpackingLimit& limit_;
};

}  // namespace

std::vector<ArchiveEntry> unpack(const std::string& path, const Unpacking& unpacking, UnpackingLimit& limit) {
    const Utf8Locale locale;
    return ArchiveReader(path, unpacking, limit).entries();
}

}  // namespace warpchalk::grading
