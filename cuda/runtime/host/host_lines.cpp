#include "cuda/runtime/host/host_lines.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <link.h>
#include <unwind.h>

#include <algorithm>

#include "cuda/elf/elf_file.hpp"
#include "cuda/protocol/source_bundle.hpp"
#include "cuda/runtime/host/dwarf_tree.hpp"

namespace warpchalk::runtime {

struct LoadedObject {
    std::string path;  // Empty for the executable.
    Address bias = 0;
    Address begin = ~Address{0};
    Address end = 0;
};

namespace {

std::vector<LoadedObject> loaded_objects() {
    std::vector<LoadedObject> objects;
    const auto add = [](dl_phdr_info* info, std::size_t, void* list) {
        LoadedObject object{info->dlpi_name, info->dlpi_addr};
        for (u32 index = 0; index < info->dlpi_phnum; ++index) {
            const auto& segment = info->dlpi_phdr[index];
            if (segment.p_type != PT_LOAD) continue;
            object.begin = std::min<Address>(object.begin, object.bias + segment.p_vaddr);
            object.end = std::max<Address>(object.end, object.bias + segment.p_vaddr + segment.p_memsz);
        }
        static_cast<std::vector<LoadedObject>*>(list)->push_back(std::move(object));
        return 0;
    };
    dl_iterate_phdr(add, &objects);
    return objects;
}

}  // namespace

struct HostLines::Binary {
    explicit Binary(const LoadedObject& loaded)
        : object(loaded), file(loaded.path.empty() ? "/proc/self/exe" : loaded.path) {}
    ~Binary() { dwarf_end(dwarf); }
    Binary(const Binary&) = delete;
    Binary& operator=(const Binary&) = delete;

    LoadedObject object;
    ElfFile file;
    Dwarf* dwarf = nullptr;
    std::map<Dwarf_Off, FunctionIndex> functions;  // By unit.
};

CallStack CallStack::capture() {
    CallStack captured;
    const auto add = [](_Unwind_Context* frame, void* target) {
        CallStack& stack = *static_cast<CallStack*>(target);
        int was_interrupted = 0;
        const Address address = _Unwind_GetIPInfo(frame, &was_interrupted);
        stack.addresses[stack.size++] = was_interrupted != 0 ? address : address - 1;
        return stack.size < stack.addresses.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
    };
    _Unwind_Backtrace(add, &captured);
    return captured;
}

HostLines::HostLines(UserSources& sources) : sources_(sources) {}
HostLines::~HostLines() = default;

void HostLines::scan() {
    for (const LoadedObject& object : loaded_objects()) {
        if (!scanned_.insert(object.path).second) continue;
        auto binary = std::make_unique<Binary>(object);
        const std::string_view bundles = binary->file.section(nvcc::bundle_section);
        if (!object.path.empty() && bundles.empty() && binary->file.section(".nv_fatbin").empty()) continue;
        sources_.add_bundles(bundles);
        abilities_.add(binary->file, sources_);
        binary->dwarf = dwarf_begin_elf(binary->file.handle(), DWARF_C_READ, nullptr);
        if (binary->dwarf != nullptr) binaries_.push_back(std::move(binary));
    }
}

std::vector<DebugObject> HostLines::debug_objects() const {
    std::vector<DebugObject> objects;
    objects.reserve(binaries_.size());
    for (const auto& binary : binaries_)
        objects.push_back({binary->dwarf, binary->object.bias, binary->object.begin, binary->object.end});
    return objects;
}

std::vector<SourceLine> HostLines::look_up(Address address) const {
    const auto binary = std::ranges::find_if(
        binaries_, [&](const auto& each) { return address >= each->object.begin && address < each->object.end; });
    if (binary == binaries_.end()) return {};
    address -= (*binary)->object.bias;
    Dwarf_Die unit;
    if (dwarf_addrdie((*binary)->dwarf, address, &unit) == nullptr) return {};

    Dwarf_Attribute attribute;
    const char* folder = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
    std::vector<SourceLine> lines;
    const auto add = [&](const char* path, u64 number) {
        if (path == nullptr || number == 0) return;
        const bool whole = *path == '/' || folder == nullptr;
        const SourceFile* file = sources_.at_path(whole ? path : std::string{folder} + '/' + path);
        if (file != nullptr) lines.push_back({file->name, static_cast<u32>(number)});
    };
    if (Dwarf_Line* line = dwarf_getsrc_die(&unit, address)) {
        int number = 0;
        dwarf_lineno(line, &number);
        add(dwarf_linesrc(line, nullptr, nullptr), static_cast<u64>(number));
    }
    const FunctionIndex& functions = (*binary)->functions.try_emplace(dwarf_dieoffset(&unit), unit).first->second;
    const std::optional<Dwarf_Die> function = functions.holding(address);
    if (!function) return lines;
    Dwarf_Files* files = nullptr;
    dwarf_getsrcfiles(&unit, &files, nullptr);
    for (Dwarf_Die& call : scopes_at(*function, address)) {
        if (dwarf_tag(&call) != DW_TAG_inlined_subroutine) continue;
        add(dwarf_filesrc(files, dwarf_number(call, DW_AT_call_file), nullptr, nullptr),
            dwarf_number(call, DW_AT_call_line));
    }
    return lines;
}

std::vector<SourceLine> HostLines::lines_of(const CallStack& stack) {
    std::vector<SourceLine> lines;
    for (u32 index = 0; index < stack.size; ++index) {
        const auto [entry, is_new] = known_.try_emplace(stack.addresses[index]);
        if (is_new) entry->second = look_up(entry->first);
        for (const SourceLine& line : entry->second) {
            if (lines.empty() || lines.back() != line) lines.push_back(line);
        }
    }
    return lines;
}

}  // namespace warpchalk::runtime
