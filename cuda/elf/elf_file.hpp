// The little that we read of an executable or a shared library.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct Elf;

namespace warpchalk {

// All zeros past the end.
template <typename T>
T stored_at(std::string_view bytes, std::uint64_t offset) {
    T value{};
    if (offset <= bytes.size() && sizeof value <= bytes.size() - offset)
        std::memcpy(&value, bytes.data() + offset, sizeof value);
    return value;
}

// A file that cannot be read, or is not ELF, has no sections and needs nothing.
class ElfFile {
public:
    struct Function {
        std::string name;
        std::uint16_t section = 0;
        std::uint64_t offset = 0;
    };

    explicit ElfFile(const std::string& path);
    // The bytes must outlive it.
    explicit ElfFile(std::span<char> bytes);
    ~ElfFile();
    ElfFile(const ElfFile&) = delete;
    ElfFile& operator=(const ElfFile&) = delete;

    Elf* handle() const { return elf_; }
    // Empty if there is none such.
    std::string_view section(std::string_view name) const;
    std::string_view section(std::size_t index) const;
    std::vector<std::string> needed_libraries() const;
    std::vector<Function> defined_functions() const;

private:
    Elf* elf_ = nullptr;
};

}  // namespace warpchalk
