#include "cuda/runtime/host/fatbinary.hpp"

#include <fatbinary_section.h>
#include <lz4.h>
#include <zstd.h>

#include <cstring>

#include "cuda/elf/cubin.hpp"
#include "sim/base/error.hpp"
#include "sim/base/types.hpp"

namespace warpchalk::runtime {
namespace {

struct FatbinaryHeader {
    static constexpr u32 expected_magic = 0xba55'ed50;

    u32 magic;
    u16 version;
    u16 header_bytes;
    u64 body_bytes;
};

struct FatbinaryEntry {
    static constexpr u16 ptx_kind = 1;
    static constexpr u16 cubin_kind = 2;
    static constexpr u64 lz4_flag = 0x2000;
    static constexpr u64 zstd_flag = 0x8000;

    u16 kind;
    u16 version;
    u32 header_bytes;
    u64 padded_bytes;
    u32 compressed_bytes;
    u32 options_offset;
    u32 format_version;
    u32 architecture;
    u64 name;
    u64 flags;
    u64 unused;
    u64 plain_bytes;
};

[[noreturn]] void refuse_fatbinary() {
    throw Unsupported(
        "The program's device code is packed in a way that is not known. Build it with `warpchalk nvcc`.");
}

// The newest that an H100 runs comes first, and then the oldest of the rest.
u32 distance_from_h100(const FatbinaryEntry& entry) {
    constexpr u32 h100 = 90;
    return entry.architecture <= h100 ? h100 - entry.architecture : entry.architecture;
}

std::string unpack_entry(const FatbinaryEntry& entry) {
    const char* payload = reinterpret_cast<const char*>(&entry) + entry.header_bytes;
    std::string text;
    if ((entry.flags & FatbinaryEntry::zstd_flag) != 0) {
        text.resize(entry.plain_bytes);
        const std::size_t size = ZSTD_decompress(text.data(), text.size(), payload, entry.compressed_bytes);
        if (ZSTD_isError(size) != 0) refuse_fatbinary();
    } else if ((entry.flags & FatbinaryEntry::lz4_flag) != 0) {
        text.resize(entry.plain_bytes);
        const int size = LZ4_decompress_safe(payload, text.data(), static_cast<int>(entry.compressed_bytes),
                                             static_cast<int>(text.size()));
        if (size < 0) refuse_fatbinary();
    } else {
        text.assign(payload, entry.padded_bytes);
    }
    return text;
}

const FatbinaryEntry* best_entry(const void* fatbinary, u16 kind) {
    const auto& header = *static_cast<const FatbinaryHeader*>(fatbinary);
    if (header.magic != FatbinaryHeader::expected_magic) refuse_fatbinary();
    const char* body = static_cast<const char*>(fatbinary) + header.header_bytes;
    const FatbinaryEntry* best = nullptr;
    for (u64 at = 0; at + sizeof(FatbinaryEntry) <= header.body_bytes;) {
        const auto& entry = *reinterpret_cast<const FatbinaryEntry*>(body + at);
        if (entry.header_bytes < sizeof entry) refuse_fatbinary();
        at += entry.header_bytes + entry.padded_bytes;
        if (entry.kind != kind) continue;
        if (best == nullptr || distance_from_h100(entry) < distance_from_h100(*best)) best = &entry;
    }
    return best;
}

void add_module(std::vector<ModuleImage>& modules, const void* fatbinary) {
    const FatbinaryEntry* entry = best_entry(fatbinary, FatbinaryEntry::ptx_kind);
    if (entry == nullptr) return;
    std::string ptx = unpack_entry(*entry);
    ptx.resize(std::strlen(ptx.c_str()));
    modules.push_back({.ptx = std::move(ptx), .machine_code = machine_code_in(fatbinary)});
}

// NVIDIA's device runtime, whose work the simulator does itself, defines this.
bool is_device_runtime(const ModuleImage& image) {
    const std::string& ptx = image.ptx;
    const std::size_t name = ptx.find(" __cudaCDP2LaunchDeviceV2");
    return name != std::string::npos && ptx.compare(ptx.rfind('\n', name) + 1, 7, ".extern") != 0;
}

}  // namespace

MachineCode machine_code_in(const void* fatbinary) {
    const FatbinaryEntry* entry = best_entry(fatbinary, FatbinaryEntry::cubin_kind);
    return entry != nullptr && distance_from_h100(*entry) == 0 ? read_cubin(unpack_entry(*entry)) : MachineCode{};
}

std::vector<ModuleImage> embedded_modules(const void* wrapper) {
    const auto& contents = *static_cast<const __fatBinC_Wrapper_t*>(wrapper);
    if (contents.magic != FATBINC_MAGIC) refuse_fatbinary();
    std::vector<ModuleImage> modules;
    if (contents.version != FATBINC_LINK_VERSION) {
        add_module(modules, contents.data);
        return modules;
    }
    for (auto* const* each = static_cast<void* const*>(contents.filename_or_fatbins); *each != nullptr; ++each) {
        add_module(modules, *each);
    }
    std::erase_if(modules, is_device_runtime);
    return modules;
}

}  // namespace warpchalk::runtime
