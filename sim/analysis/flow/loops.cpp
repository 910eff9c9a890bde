#include "sim/analysis/flow/loops.hpp"

#include <algorithm>

namespace warpchalk {
namespace {

// The instructions that jump back to each loop's head. The order of the code says nothing of that.
std::map<Pc, std::vector<Pc>> jumps_back(const Kernel& kernel, const CodePaths& paths) {
    enum class Visit : u8 { not_yet, open, done };
    std::map<Pc, std::vector<Pc>> jumps;
    std::vector<Visit> visits(kernel.info.size());
    for (const KernelFunction& function : kernel.functions) {
        std::vector<std::pair<Pc, std::size_t>> stack{{function.entry, 0}};
        while (!stack.empty()) {
            const auto [pc, tried] = stack.back();
            visits[pc] = tried == paths.successors(pc).size() ? Visit::done : Visit::open;
            if (visits[pc] == Visit::done) {
                stack.pop_back();
                continue;
            }
            const Pc next = paths.successors(pc)[stack.back().second++];
            if (visits[next] == Visit::open) jumps[next].push_back(pc);
            if (visits[next] == Visit::not_yet) stack.emplace_back(next, 0);
        }
    }
    return jumps;
}

Loop loop_at(Pc head, const std::vector<Pc>& jumps, const Kernel& kernel, const CodePaths& paths) {
    Loop loop{.head = head, .body = CodeSet(kernel.info.size()), .where = kernel.info[jumps.front()].where};
    loop.body[head] = true;
    for (const Pc jump : jumps) {
        if (jump == head) continue;
        const CodeSet leading = paths.before(jump, [&](Pc pc) { return pc == head; });
        for (Pc pc = 0; pc < leading.size(); ++pc) loop.body[pc] = loop.body[pc] || leading[pc] || pc == jump;
    }
    for (Pc pc = 0; pc < loop.body.size(); ++pc) {
        if (!loop.body[pc] ||
            std::ranges::all_of(paths.successors(pc), [&](Pc next) -> bool { return loop.body[next]; }))
            continue;
        if (!loop.has_exit || kernel.info[pc].where < loop.where) loop.where = kernel.info[pc].where;
        loop.has_exit = true;
    }
    loop.own = loop.body;
    return loop;
}

}  // namespace

std::vector<Loop> loops_of(const Kernel& kernel) {
    const CodePaths paths(kernel);
    std::vector<Loop> loops;
    std::multimap<std::ptrdiff_t, std::pair<Pc, Loop>, std::greater<>> by_size;
    for (const auto& [head, jumps] : jumps_back(kernel, paths)) {
        Loop loop = loop_at(head, jumps, kernel, paths);
        const std::ptrdiff_t size = std::count(loop.body.begin(), loop.body.end(), true);
        by_size.emplace(size, std::pair{head, std::move(loop)});
    }
    for (auto& [size, headed] : by_size) {
        auto& [head, inner] = headed;
        for (Loop& outer : loops)
            for (Pc pc = 0; outer.body[head] && pc < inner.body.size(); ++pc)
                outer.own[pc] = outer.own[pc] && !inner.body[pc];
        loops.push_back(std::move(inner));
    }
    return loops;
}

}  // namespace warpchalk
