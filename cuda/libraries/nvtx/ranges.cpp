#include "cuda/libraries/nvtx/ranges.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <vector>

#include "cuda/runtime/context/context.hpp"

namespace warpchalk::nvtx {
namespace {

using runtime::HostCallSite;
using runtime::session;

struct Pushed {
    Domain domain;
    u32 range;
};

// The session's lock guards these two.
u32 ranges_begun = 0;
std::set<u64> started_ranges;

// Never destroyed, since a thread's own objects go before the static ones, whose destructors may still pop.
std::vector<Pushed>& threads_ranges() {
    thread_local auto* const pushed = new std::vector<Pushed>;
    return *pushed;
}

// CUB and Thrust name each of their algorithms, which the user did not ask for.
bool is_toolkits(Domain domain) {
    return domain != nullptr && *domain == "CCCL";
}

void annotate(const char* call, FunctionRef<void(const HostCallSite&)> note) {
    runtime::run_between_calls([&] {
        const runtime::InStream by_itself(no_stream);
        if (session().notes_calls()) session().note_host_code();
        note({call, session().lines().lines_of(runtime::CallStack::capture())});
    });
}

u32 begin_range(const Label& label, bool is_mark, const HostCallSite& site) {
    host::BeginRange begin{.name = label.message.empty() ? "unnamed" : label.message, .is_mark = is_mark};
    if (label.domain != nullptr) begin.name.insert(0, *label.domain + ": ");
    if (!threads_ranges().empty()) begin.parent = threads_ranges().back().range;
    session().apply(std::move(begin), site);
    return ranges_begun++;
}

void remark_on_stray_end(const HostCallSite& site) {
    session().remark(fmt::format("{}{} has no open range to end.", site.call, site.at_text()));
}

}  // namespace

void mark(const char* call, const Label& label) {
    if (is_toolkits(label.domain)) return;
    annotate(call, [&](const HostCallSite& site) { begin_range(label, true, site); });
}

void push(const char* call, const Label& label) {
    if (is_toolkits(label.domain)) return;
    annotate(call, [&](const HostCallSite& site) {
        const u32 range = begin_range(label, false, site);
        threads_ranges().push_back({label.domain, range});
    });
}

void pop(const char* call, Domain domain) {
    if (is_toolkits(domain)) return;
    annotate(call, [&](const HostCallSite& site) {
        std::vector<Pushed>& pushed = threads_ranges();
        const auto last = std::ranges::find(pushed.rbegin(), pushed.rend(), domain, &Pushed::domain);
        if (last == pushed.rend()) return remark_on_stray_end(site);
        session().apply(host::EndRange{last->range}, site);
        pushed.erase(std::next(last).base());
    });
}

u64 start(const char* call, const Label& label) {
    u64 id = 0;
    if (is_toolkits(label.domain)) return id;
    annotate(call, [&](const HostCallSite& site) {
        id = u64{begin_range(label, false, site)} + 1;
        started_ranges.insert(id);
    });
    return id;
}

void end(const char* call, u64 id) {
    if (id == 0) return;
    annotate(call, [&](const HostCallSite& site) {
        if (started_ranges.erase(id) == 0) return remark_on_stray_end(site);
        session().apply(host::EndRange{static_cast<u32>(id - 1)}, site);
    });
}

}  // namespace warpchalk::nvtx
