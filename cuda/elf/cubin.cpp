#include "cuda/elf/cubin.hpp"

#include <elf.h>

#include <algorithm>
#include <map>

#include "cuda/elf/elf_file.hpp"
#include "cuda/elf/line_table.hpp"
#include "sim/model/listing.hpp"

namespace warpchalk {
namespace {

// The operand of the entry's first DW_CFA_def_cfa on R1, the stack pointer.
u32 frame_bytes_in(std::string_view instructions) {
    constexpr std::string_view defines_frame = "\x0c\x81\x80\x80\x28";
    const std::size_t found = instructions.find(defines_frame);
    if (found == std::string_view::npos) return 0;
    u32 bytes = 0;
    for (u32 index = 0; index < 4; ++index) {
        const auto group = stored_at<u8>(instructions, found + defines_frame.size() + index);
        bytes |= (group & 0x7fU) << (7 * index);
        if (group < 0x80) break;
    }
    return bytes;
}

class CubinReader {
public:
    explicit CubinReader(const ElfFile& file) : file_(file), symbols_(file.section(".symtab")) {
        for (ElfFile::Function& function : file.defined_functions())
            functions_[{function.section, function.offset}].name = std::move(function.name);
    }

    MachineCode read() && {
        read_frames();
        read_attributes();
        MachineCode code{.listing = read_listing()};
        for (auto& [place, function] : functions_) code.functions.push_back(std::move(function));
        std::ranges::sort(code.functions, {}, &AssembledFunction::name);
        return code;
    }

private:
    Elf64_Sym symbol(u64 index) const { return stored_at<Elf64_Sym>(symbols_, index * sizeof(Elf64_Sym)); }

    AssembledFunction* function_at(u64 symbol_index, u64 offset = 0) {
        const Elf64_Sym base = symbol(symbol_index);
        const auto found = functions_.find({base.st_shndx, base.st_value + offset});
        return found == functions_.end() ? nullptr : &found->second;
    }

    bool has_frame(u16 section) const {
        return std::any_of(functions_.lower_bound({section, 0}), functions_.upper_bound({section, ~u64{0}}),
                           [](const auto& entry) { return entry.second.frame_bytes != 0; });
    }

    void read_attributes() {
        struct Attribute {
            u8 format;
            u8 name;
            u16 size;  // Of what follows, in the sized format; else the value itself.
        };
        constexpr u8 sized_format = 4;
        constexpr u8 register_count = 0x2f;
        constexpr u8 frame_size = 0x11;
        const std::string_view attributes = file_.section(".nv.info");
        for (u64 at = 0; at < attributes.size();) {
            const auto attribute = stored_at<Attribute>(attributes, at);
            at += sizeof attribute;
            if (attribute.format != sized_format) continue;
            AssembledFunction* function = function_at(stored_at<u32>(attributes, at));
            if (attribute.name == register_count && function != nullptr)
                function->registers = stored_at<u32>(attributes, at + sizeof(u32));
            if (attribute.name == frame_size && function != nullptr) {
                const Elf64_Sym owner = symbol(stored_at<u32>(attributes, at));
                if (owner.st_value == 0 && !has_frame(owner.st_shndx))
                    function->frame_bytes = stored_at<u32>(attributes, at + sizeof(u32));
            }
            at += attribute.size;
        }
    }

    // The attributes give a kernel's frame to each function within it, and add room for alignment that is not used.
    // The table for unwinding is exact, but leaves out some frames of kernels that call nothing.
    void read_frames() {
        constexpr u64 length_at = 4;
        constexpr u64 location_at = 20;
        constexpr u64 instructions_at = 36;
        const std::string_view relocations = file_.section(".rela.debug_frame");
        std::map<u64, AssembledFunction*> located;
        for (u64 at = 0; at < relocations.size(); at += sizeof(Elf64_Rela)) {
            const auto relocation = stored_at<Elf64_Rela>(relocations, at);
            located[relocation.r_offset] =
                function_at(ELF64_R_SYM(relocation.r_info), static_cast<u64>(relocation.r_addend));
        }
        const std::string_view table = file_.section(".debug_frame");
        for (u64 at = 0; at < table.size();) {
            const u64 length = std::min<u64>(stored_at<u64>(table, at + length_at), table.size());
            const std::string_view entry = table.substr(at, length_at + sizeof length + length);
            if (AssembledFunction* function = located[at + location_at];
                function != nullptr && entry.size() > instructions_at)
                function->frame_bytes = frame_bytes_in(entry.substr(instructions_at));
            at += entry.size();
        }
    }

    // The assembler's own subroutines inherit the line before them, which says nothing.
    static bool comes_from_ptx(const AssembledFunction& function) { return !function.name.starts_with("$__internal"); }

    std::string read_listing() const {
        const std::string_view relocations = file_.section(".rela.nv_debug_line_sass");
        std::map<u64, u16> section_named_at;
        for (u64 at = 0; at < relocations.size(); at += sizeof(Elf64_Rela)) {
            const auto relocation = stored_at<Elf64_Rela>(relocations, at);
            section_named_at[relocation.r_offset] = symbol(ELF64_R_SYM(relocation.r_info)).st_shndx;
        }
        std::map<u16, LineSequence> lines;
        for (LineSequence& sequence : read_line_table(file_.section(".nv_debug_line_sass")))
            lines[section_named_at[sequence.address_at]] = std::move(sequence);

        std::string listing;
        for (const auto& [section, sequence] : lines) {
            auto function = functions_.find({section, 0});
            if (function == functions_.end()) continue;
            ListedSection listed{.name = function->second.name};
            const std::string_view code = file_.section(section);
            bool has_lines = true;
            for (u64 at = 0; at + sizeof(Encoding) <= code.size(); at += sizeof(Encoding)) {
                if (function != functions_.end() && function->first == std::pair(section, at)) {
                    listed.functions.push_back(static_cast<u32>(listed.instructions.size()));
                    has_lines = comes_from_ptx(function++->second);
                }
                listed.instructions.push_back({stored_at<Encoding>(code, at), has_lines ? sequence.line_at(at) : 0});
            }
            add_to_listing(listing, listed);
        }
        return listing;
    }

    const ElfFile& file_;
    std::string_view symbols_;
    std::map<std::pair<u16, u64>, AssembledFunction> functions_;  // By section and offset.
};

}  // namespace

MachineCode read_cubin(std::string bytes) {
    const ElfFile file(std::span<char>{bytes});
    return CubinReader(file).read();
}

}  // namespace warpchalk
