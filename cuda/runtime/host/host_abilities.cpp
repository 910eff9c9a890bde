#include "cuda/runtime/host/host_abilities.hpp"

#include <algorithm>
#include <cctype>

#include "cuda/protocol/source_bundle.hpp"

namespace warpchalk::runtime {
namespace {

bool holds_any(std::string_view text, std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](std::string_view part) { return text.find(part) != text.npos; });
}

bool is_foreign_library(const std::string& name) {
    return !holds_any(name, {"libc.", "libm.", "libstdc++.", "libgcc_s.", "libpthread.", "libdl.", "librt.", "ld-linux",
                             "libcudart."});
}

// Not `atomicAdd` and its kin, which only kernels have.
bool is_signalling_word(const inspect::Token& token) {
    constexpr std::string_view atomic = "atomic";
    const std::string_view word = token.text;
    if (word.starts_with(atomic) && word.size() > atomic.size() && std::isupper(word[atomic.size()]) != 0) return false;
    return token.kind != inspect::TokenKind::string && holds_any(word, {atomic, "_Atomic", "volatile", "__sync_"});
}

}  // namespace

void HostAbilities::add(const ElfFile& binary, const UserSources& sources) {
    const std::string_view imports = binary.section(".dynstr");
    makes_non_blocking_streams |= holds_any(imports, {"cudaStreamCreateWith"});
    frees_unheard |= holds_any(imports, {"free", "_Zd"}) && !holds_any(imports, {"__wrap_free", "__wrap__Zd"});
    runs_side_by_side |= holds_any(imports, {"pthread_create", "_M_start_thread", "cudaLaunchHostFunc",
                                             "cudaStreamAddCallback", "cudaGraphAddHostNode", "cudaGraphAddNode"});
    signals |= binary.section(nvcc::bundle_section).empty() ||
               std::ranges::any_of(binary.needed_libraries(), is_foreign_library) ||
               holds_any(imports, {"pthread_mutex_", "pthread_cond_", "pthread_rwlock_", "pthread_spin_",
                                   "pthread_barrier_", "pthread_once", "join_np", "sem_", "condition_variable",
                                   "future", "futex", "syscall", "pipe", "socket", "eventfd", "sigwait", "dlopen"});
    if (signals || !runs_side_by_side) return;
    signals = std::ranges::any_of(sources.files(), [](const SourceFile& file) {
        const inspect::Excerpt code(file.text);
        return std::ranges::any_of(code.tokens(), is_signalling_word);
    });
}

}  // namespace warpchalk::runtime
