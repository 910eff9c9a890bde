#include "cuda/runtime/mistakes/host_access.hpp"

#include <algorithm>

#include "cuda/runtime/context/context.hpp"
#include "cuda/runtime/host/issuer.hpp"

namespace warpchalk::runtime {
namespace {

// A thread that has waited for more than the last one to make a call meets pages that need no protection from it.
constexpr u64 accesses_between_views = 256;

// `while (condition);`, and not the end of a loop that launches kernels.
bool is_empty_loop(const inspect::Excerpt& line) {
    const std::size_t loop = line.find("while (");
    if (loop == line.size() || (loop != 0 && line[loop - 1].text == "}")) return false;
    const inspect::Excerpt body = line.part(loop + line.within(loop + 1).size() + 3);
    return body[0].text == ";" || body.find("{ }") == 0 || body.mentions("sleep") || body.mentions("yield") ||
           body.mentions("pause");
}

// Whether one of the line's pointers is declared volatile somewhere in its file.
bool follows_volatile_pointer(const inspect::Excerpt& line) {
    const inspect::Excerpt file = line.lines(1);
    for (std::size_t at = file.find("volatile"); at != file.size(); at = file.find("volatile", at + 1)) {
        std::size_t name = at + 1;
        while (inspect::is_word(file[name + 1].kind) || file[name + 1].text == "*") ++name;
        if (file[name].kind != inspect::TokenKind::identifier) continue;
        const std::string text(file[name].text);
        if (line.has("* " + text) || line.has(text + " [") || line.has(text + " ->") || line.has("-> " + text) ||
            line.has(". " + text))
            return true;
    }
    return false;
}

// An atomic load or store is an ordinary instruction, so only the source can tell.
bool means_flag(const SourceLine& where) {
    static std::map<SourceLine, bool> known;
    const auto [entry, is_new] = known.try_emplace(where);
    if (!is_new) return entry->second;
    const inspect::Excerpt line = session().sources().code_at(where);
    entry->second = line.has("volatile") || line.mentions("atomic") || line.has(". load (") || line.has(". store (") ||
                    line.has("-> load (") || line.has("-> store (") || is_empty_loop(line) ||
                    (line.size() != 0 && follows_volatile_pointer(line));
    return entry->second;
}

bool concerns_every_word(const host::Access& access) {
    constexpr u64 word = 4;
    for (u64 at = 0; at < access.size; at += word)
        if (!session().simulation().concerns({access.address + at, std::min(word, access.size - at)}, current_stream(),
                                             current_thread()))
            return false;
    return true;
}

}  // namespace

void judge_host_access(const Touch& touch) {
    static u64 accesses = 0;
    static Address latest = 0;
    const std::optional<Touch> part = session().watch().pending_part(touch);
    if (!part) return;
    if (!part->writes && std::exchange(latest, part->address) == part->address) context().backlog.note_asking();
    if (++accesses % accesses_between_views == 0) context().pending_pages.update();

    session().note_threads();
    host::Access access{part->address, part->size, part->writes, part->atomic};
    const auto concerns = [&] { return session().simulation().concerns(access, current_stream(), current_thread()); };
    if (!concerns() || (touch.may_have_gaps && !concerns_every_word(access))) return;
    const HostCallSite site{"", session().lines().lines_of(CallStack::capture())};
    access.polls = access.polls || means_flag(site.where());
    if (!concerns()) return;
    session().apply(access, site);
    context().pending_pages.update();
}

}  // namespace warpchalk::runtime
