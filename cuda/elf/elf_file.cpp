#include "cuda/elf/elf_file.hpp"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

namespace warpchalk {

ElfFile::ElfFile(const std::string& path) {
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return;
    elf_version(EV_CURRENT);
    elf_ = elf_begin(descriptor, ELF_C_READ_MMAP, nullptr);
    if (elf_ != nullptr) elf_cntl(elf_, ELF_C_FDREAD);
    close(descriptor);
}

ElfFile::ElfFile(std::span<char> bytes) {
    elf_version(EV_CURRENT);
    elf_ = elf_memory(bytes.data(), bytes.size());
}

ElfFile::~ElfFile() {
    elf_end(elf_);
}

std::string_view ElfFile::section(std::string_view name) const {
    std::size_t names = 0;
    if (elf_getshdrstrndx(elf_, &names) != 0) return {};
    for (Elf_Scn* each = elf_nextscn(elf_, nullptr); each != nullptr; each = elf_nextscn(elf_, each)) {
        GElf_Shdr header;
        const char* its_name =
            gelf_getshdr(each, &header) != nullptr ? elf_strptr(elf_, names, header.sh_name) : nullptr;
        if (its_name == nullptr || its_name != name) continue;
        if (const std::string_view bytes = section(elf_ndxscn(each)); !bytes.empty()) return bytes;
    }
    return {};
}

std::string_view ElfFile::section(std::size_t index) const {
    const Elf_Data* data = elf_rawdata(elf_getscn(elf_, index), nullptr);
    if (data == nullptr || data->d_buf == nullptr) return {};
    return {static_cast<const char*>(data->d_buf), data->d_size};
}

std::vector<std::string> ElfFile::needed_libraries() const {
    std::vector<std::string> names;
    for (Elf_Scn* each = elf_nextscn(elf_, nullptr); each != nullptr; each = elf_nextscn(elf_, each)) {
        GElf_Shdr header;
        if (gelf_getshdr(each, &header) == nullptr || header.sh_type != SHT_DYNAMIC) continue;
        Elf_Data* data = elf_getdata(each, nullptr);
        GElf_Dyn entry;
        for (int index = 0; gelf_getdyn(data, index, &entry) != nullptr; ++index) {
            const char* name = entry.d_tag == DT_NEEDED ? elf_strptr(elf_, header.sh_link, entry.d_un.d_val) : nullptr;
            if (name != nullptr) names.emplace_back(name);
        }
    }
    return names;
}

std::vector<ElfFile::Function> ElfFile::defined_functions() const {
    const std::string_view symbols = section(".symtab");
    const std::string names(section(".strtab"));
    std::vector<Function> functions;
    for (std::uint64_t at = 0; at < symbols.size(); at += sizeof(Elf64_Sym)) {
        const auto entry = stored_at<Elf64_Sym>(symbols, at);
        if (ELF64_ST_TYPE(entry.st_info) == STT_FUNC && entry.st_shndx != SHN_UNDEF && entry.st_name < names.size())
            functions.push_back({names.c_str() + entry.st_name, entry.st_shndx, entry.st_value});
    }
    return functions;
}

}  // namespace warpchalk
