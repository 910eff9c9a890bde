// Stands in for a Linux that lacks a way to make the sandbox. It needs libseccomp.
#pragma once

#include <seccomp.h>

#include <cerrno>
#include <future>
#include <memory>

namespace warpchalk::testing {

enum class Linux { whole, without_landlock, without_either };

// A filter holds for the thread that loads it, and for what that starts.
template <class Work>
auto on_linux(Linux kind, const Work& work) {
    const auto filtered = [&] {
        const std::unique_ptr<void, void (*)(void*)> filter(seccomp_init(SCMP_ACT_ALLOW), seccomp_release);
        const int landlock = seccomp_syscall_resolve_name("landlock_create_ruleset");
        if (kind != Linux::whole) seccomp_rule_add(filter.get(), SCMP_ACT_ERRNO(ENOSYS), landlock, 0);
        if (kind == Linux::without_either) seccomp_rule_add(filter.get(), SCMP_ACT_ERRNO(EPERM), SCMP_SYS(mount), 0);
        seccomp_load(filter.get());
        return work();
    };
    return std::async(std::launch::async, filtered).get();
}

}  // namespace warpchalk::testing
