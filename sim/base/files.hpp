// Reading and saving whole files. Every failure is an InputError that names the file and the reason.
#pragma once

#include <string>
#include <string_view>

#include "sim/base/types.hpp"

namespace warpchalk {

// Throws Unsupported for a file of more than `most_bytes`.
// Of a file that does not begin with `signature`, only that many bytes are read.
std::string read_file(const std::string& path, u64 most_bytes, std::string_view signature = {});
// Up to `bytes` from the start, for telling kinds of file apart.
std::string read_file_start(const std::string& path, std::size_t bytes);

// False, with `errno` set, if not all of them could be written.
bool write_all(int descriptor, std::string_view bytes);

// A file being written. Nothing is buffered, so what was written survives a crash of the writer.
class OutputFile {
public:
    enum class Mode : u8 {
        in_place,
        // The file appears, whole, at `commit`; until then an older one stays as it was. A pipe or a device is
        // written in place.
        atomic,
    };

    OutputFile(std::string path, Mode mode);
    ~OutputFile();
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;

    void write(std::string_view bytes);
    void commit();

private:
    void open_temporary();
    [[noreturn]] void fail() const;

    std::string path_;
    std::string destination_;  // `path_` with symbolic links followed.
    std::string temporary_;
    int descriptor_ = -1;
};

// Throws now if `save_file` would plainly fail later. Creates nothing.
void require_writable(const std::string& path);

// Saves atomically.
void save_file(const std::string& path, std::string_view bytes);
// Likewise, and makes the folders that lead to it.
void save_with_folders(const std::string& path, std::string_view bytes);

}  // namespace warpchalk
