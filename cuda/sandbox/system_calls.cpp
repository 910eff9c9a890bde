#include "cuda/sandbox/system_calls.hpp"

#include <fcntl.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "sim/base/text.hpp"
#include "sim/base/types.hpp"

namespace warpchalk {
namespace {

// Left out on purpose, since isolation does not cover them: changes of a file's mode, owner, times or attributes;
// links; System V's shared objects; and every kind of socket. Isolation keeps `process_vm_readv` to the job.
constexpr std::string_view always_allowed =
    "read write readv writev pread64 pwrite64 preadv pwritev lseek close close_range dup dup2 dup3 pipe pipe2 "
    "stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat getdents "
    "getdents64 getcwd chdir fchdir creat rmdir unlink unlinkat rename renameat renameat2 ftruncate fsync fdatasync "
    "fadvise64 flock sendfile copy_file_range "
    "brk mmap munmap mremap mprotect madvise mincore msync mlock munlock membarrier memfd_create "
    "poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2 futex "
    "fork vfork execve exit exit_group wait4 waitid pidfd_open set_tid_address set_robust_list rseq arch_prctl "
    "restart_syscall "
    "rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack pause alarm "
    "getitimer setitimer timer_create timer_settime timer_gettime timer_delete "
    "nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times "
    "getpid getppid gettid getpgrp getuid geteuid getgid getegid getresuid getresgid getgroups getrlimit setrlimit "
    "getrusage getrandom getcpu sched_yield sched_get_priority_min sched_get_priority_max sched_getaffinity "
    "uname sysinfo process_vm_readv";

constexpr u64 new_namespaces =
    CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNET;

}  // namespace

// ENOSYS makes the C library fall back from a newer call to an older one.
SystemCallFilter::SystemCallFilter(bool signals_stay_within)
    : filter_(seccomp_init(SCMP_ACT_ERRNO(ENOSYS)), seccomp_release) {
    const auto allow_if = [&](int call, unsigned argument, u64 value, u64 mask = ~u64{0}) {
        const scmp_arg_cmp test{argument, SCMP_CMP_MASKED_EQ, mask, value};
        seccomp_rule_add_array(filter_.get(), SCMP_ACT_ALLOW, call, 1, &test);
    };
    for (const std::string& name : words_between(always_allowed, " "))
        seccomp_rule_add(filter_.get(), SCMP_ACT_ALLOW, seccomp_syscall_resolve_name(name.c_str()), 0);

    // Before Linux 6.2, Landlock lets a file that is opened for reading be truncated.
    for (const auto& [call, flags] : {std::pair{SCMP_SYS(open), 1U}, {SCMP_SYS(openat), 2U}}) {
        allow_if(call, flags, 0, O_TRUNC);
        allow_if(call, flags, O_WRONLY, O_ACCMODE);
        allow_if(call, flags, O_RDWR, O_ACCMODE);
    }
    // The warden must be able to list every folder, and the owner to remove it.
    allow_if(SCMP_SYS(mkdir), 1, S_IRWXU, S_IRWXU);
    allow_if(SCMP_SYS(mkdirat), 2, S_IRWXU, S_IRWXU);
    allow_if(SCMP_SYS(umask), 0, 0, S_IRWXU);
    allow_if(SCMP_SYS(clone), 0, 0, new_namespaces);
    for (const int call : {SCMP_SYS(prlimit64), SCMP_SYS(sched_setaffinity)}) allow_if(call, 0, 0);
    for (const int option : {PR_SET_NAME, PR_GET_NAME, PR_SET_NO_NEW_PRIVS}) allow_if(SCMP_SYS(prctl), 0, option);
    // A further filter can only forbid more. Ours stops calls that are given protected memory.
    allow_if(SCMP_SYS(seccomp), 1, SECCOMP_FILTER_FLAG_TSYNC);
    for (const int request : {TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIOCLEX}) allow_if(SCMP_SYS(ioctl), 1, request);
    for (const int command : {F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL})
        allow_if(SCMP_SYS(fcntl), 1, command);
    for (const int call : {SCMP_SYS(kill), SCMP_SYS(tgkill)})
        allow_if(call, 0, signals_stay_within ? 0 : getpid(), signals_stay_within ? 0 : ~u64{0});
}

bool SystemCallFilter::apply() const {
    return seccomp_load(filter_.get()) == 0;
}

bool SystemCallFilter::write_program(int descriptor) const {
    return seccomp_export_bpf(filter_.get(), descriptor) == 0;
}

}  // namespace warpchalk
