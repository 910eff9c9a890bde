#include "cuda/sandbox/isolation.hpp"

#include <fcntl.h>
#include <linux/capability.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "cuda/sandbox/system_calls.hpp"

namespace warpchalk {
namespace {

// The numbers are the kernel's own. The C library that we build against has no header for them.
namespace landlock {

constexpr long create_ruleset = 444;
constexpr long add_rule = 445;
constexpr long restrict_self = 446;
constexpr int ask_version = 1;
constexpr int path_beneath = 1;

constexpr u64 execute = 1U << 0;
constexpr u64 write_file = 1U << 1;
constexpr u64 read_file = 1U << 2;
constexpr u64 read_folder = 1U << 3;
constexpr u64 remove_folder = 1U << 4;
constexpr u64 remove_file = 1U << 5;
constexpr u64 make_folder = 1U << 7;
constexpr u64 make_file = 1U << 8;
constexpr u64 move = 1U << 13;
constexpr u64 truncate = 1U << 14;
constexpr u64 of_one_file = execute | write_file | read_file | truncate;
constexpr u64 signal_scope = 1U << 1;
constexpr long first_version_with_scopes = 6;

constexpr u64 rights_known_to(long version) {
    return (move - 1) | (version >= 2 ? move : 0) | (version >= 3 ? truncate : 0);
}

struct Ruleset {
    u64 files = 0;
    u64 network = 0;
    u64 scopes = 0;
};

struct [[gnu::packed]] PathBeneath {
    u64 allowed;
    int path;
};

}  // namespace landlock

// Root keeps only its way into other users' folders, where the toolkit may be.
void drop_capabilities() {
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    std::array<__user_cap_data_struct, 2> held{};
    syscall(SYS_capget, &header, held.data());
    const u32 kept = held[0].permitted & (1U << CAP_DAC_OVERRIDE);
    held = {{{kept, kept, 0}, {}}};
    syscall(SYS_capset, &header, held.data());
}

}  // namespace

void close_all_but(std::span<const int> kept) {
    std::vector<int> open;
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd"))
        open.push_back(std::stoi(entry.path().filename()));
    for (const int descriptor : open)
        if (descriptor > STDERR_FILENO && std::ranges::count(kept, descriptor) == 0) close(descriptor);
}

bool confine_this_process(const Sandbox& sandbox, bool sees_own_folder) {
    const long version = syscall(landlock::create_ruleset, nullptr, 0, landlock::ask_version);
    if (version < 1) return false;
    const bool has_scopes = version >= landlock::first_version_with_scopes;
    const landlock::Ruleset handled{.files = landlock::rights_known_to(version),
                                    .scopes = has_scopes ? landlock::signal_scope : 0};
    const auto ruleset = static_cast<int>(syscall(landlock::create_ruleset, &handled, sizeof handled, 0));
    const auto grant = [&](const std::string& path, u64 rights) {
        std::error_code absent;
        if (!std::filesystem::is_directory(path, absent)) rights &= landlock::of_one_file;
        const landlock::PathBeneath rule{rights & handled.files, open(path.c_str(), O_PATH | O_CLOEXEC)};
        if (rule.path < 0) return;
        syscall(landlock::add_rule, ruleset, landlock::path_beneath, &rule, 0);
        close(rule.path);
    };
    constexpr u64 reading = landlock::execute | landlock::read_file | landlock::read_folder;
    constexpr u64 writing = reading | landlock::of_one_file | landlock::remove_folder | landlock::remove_file |
                            landlock::make_folder | landlock::make_file | landlock::move;
    for (const std::string& path : sandbox.all_readable()) grant(path, reading);
    for (const std::string& folder : sandbox.writable) grant(folder, writing);
    grant("/dev/null", writing);
    if (sees_own_folder) {
        // Held open, or Linux may forget this folder, and the rule with it.
        open("/proc/self", O_PATH);
        grant("/proc/self", reading);
    }

    drop_capabilities();
    const bool walled =
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && syscall(landlock::restrict_self, ruleset, 0) == 0;
    close(ruleset);
    return walled && SystemCallFilter(has_scopes).apply();
}

std::vector<std::string> bubblewrap_options(const Sandbox& sandbox) {
    const int filter = memfd_create("filter", 0);
    const bool has_filter = SystemCallFilter(true).write_program(filter) && lseek(filter, 0, SEEK_SET) == 0;
    std::vector<std::string> words{"--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--proc", "/proc"};
    words.insert(words.end(), {"--seccomp", std::to_string(has_filter ? filter : -1)});
    for (const std::string& path : sandbox.all_readable()) {
        if (!path.starts_with("/proc/"))
            words.insert(words.end(), {path.starts_with("/dev/") ? "--dev-bind-try" : "--ro-bind-try", path, path});
    }
    for (const std::string& folder : sandbox.writable) words.insert(words.end(), {"--bind", folder, folder});
    words.insert(words.end(), {"--dev-bind", "/dev/null", "/dev/null", "--remount-ro", "/", "--remount-ro", "/proc"});
    words.insert(words.end(), {"--chdir", std::filesystem::current_path()});
    return words;
}

}  // namespace warpchalk
