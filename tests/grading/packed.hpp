// Archives made in memory, with any bytes for a name.
#pragma once

#include <archive.h>
#include <archive_entry.h>

#include <catch2/catch_test_macros.hpp>
#include <memory>
#include <string>
#include <vector>

namespace warpchalk::testing {

struct PackedFile {
    std::string name;
    std::string bytes;
    std::string links_to;
};

inline std::string packed(const std::string& extension, const std::vector<PackedFile>& files,
                          const std::string& password = "") {
    const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
    REQUIRE(archive_write_set_format_filter_by_ext(writer.get(), ("a." + extension).c_str()) == ARCHIVE_OK);
    if (!password.empty()) {
        archive_write_set_options(writer.get(), "zip:encryption=zipcrypt");
        archive_write_set_passphrase(writer.get(), password.c_str());
    }
    std::string bytes(std::size_t{1} << 20, '\0');
    std::size_t used = 0;
    archive_write_open_memory(writer.get(), bytes.data(), bytes.size(), &used);
    for (const PackedFile& file : files) {
        const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
        archive_entry_set_pathname(entry.get(), file.name.c_str());
        archive_entry_set_mode(entry.get(), (file.links_to.empty() ? AE_IFREG : AE_IFLNK) | 0644);
        if (!file.links_to.empty()) archive_entry_set_symlink(entry.get(), file.links_to.c_str());
        archive_entry_set_size(entry.get(), std::ssize(file.bytes));
        archive_write_header(writer.get(), entry.get());
        archive_write_data(writer.get(), file.bytes.data(), file.bytes.size());
    }
    REQUIRE(archive_write_close(writer.get()) == ARCHIVE_OK);
    return bytes.substr(0, used);
}

}  // namespace warpchalk::testing
