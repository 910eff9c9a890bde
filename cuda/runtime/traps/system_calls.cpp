#include "cuda/runtime/traps/system_calls.hpp"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <vector>

#include "cuda/runtime/traps/c_library.hpp"

namespace warpchalk::runtime {

struct SystemCallForm {
    enum class Use : u8 {
        none,
        fills,    // As many bytes as the result says.
        sends,    // Likewise.
        reads,    // A path or a small structure.
        answers,  // With a small structure.
    };
    struct Pointer {
        u32 argument = 0;
        Use use = Use::none;
    };

    int number = 0;
    std::array<Pointer, 2> pointers{};
};

namespace {

using enum SystemCallForm::Use;

// The registers of arguments that a call does not take hold anything, so each must be named.
constexpr auto system_call_forms = std::to_array<SystemCallForm>({
    {SYS_read, {{{1, fills}}}},
    {SYS_pread64, {{{1, fills}}}},
    {SYS_recvfrom, {{{1, fills}}}},
    {SYS_getdents64, {{{1, fills}}}},
    {SYS_getrandom, {{{0, fills}}}},
    {SYS_getcwd, {{{0, fills}}}},
    {SYS_readlink, {{{1, fills}, {0, reads}}}},
    {SYS_write, {{{1, sends}}}},
    {SYS_pwrite64, {{{1, sends}}}},
    {SYS_sendto, {{{1, sends}}}},
    {SYS_open, {{{0, reads}}}},
    {SYS_creat, {{{0, reads}}}},
    {SYS_openat, {{{1, reads}}}},
    {SYS_access, {{{0, reads}}}},
    {SYS_mkdir, {{{0, reads}}}},
    {SYS_rmdir, {{{0, reads}}}},
    {SYS_chdir, {{{0, reads}}}},
    {SYS_unlink, {{{0, reads}}}},
    {SYS_rename, {{{0, reads}, {1, reads}}}},
    {SYS_faccessat, {{{1, reads}}}},
    {SYS_unlinkat, {{{1, reads}}}},
    {SYS_stat, {{{0, reads}, {1, answers}}}},
    {SYS_lstat, {{{0, reads}, {1, answers}}}},
    {SYS_fstat, {{{1, answers}}}},
    {SYS_newfstatat, {{{1, reads}, {2, answers}}}},
    {SYS_statx, {{{1, reads}, {4, answers}}}},
    {SYS_pipe, {{{0, answers}}}},
    {SYS_pipe2, {{{0, answers}}}},
    {SYS_poll, {{{0, answers}}}},
    {SYS_ioctl, {{{2, answers}}}},
    {SYS_futex, {{{0, reads}, {3, reads}}}},
    {SYS_nanosleep, {{{0, reads}, {1, answers}}}},
    {SYS_clock_nanosleep, {{{2, reads}, {3, answers}}}},
    {SYS_clock_gettime, {{{1, answers}}}},
    {SYS_gettimeofday, {{{0, answers}}}},
    {SYS_getrusage, {{{1, answers}}}},
    {SYS_wait4, {{{1, answers}, {3, answers}}}},
    {SYS_prlimit64, {{{2, reads}, {3, answers}}}},
    {SYS_sendfile, {{{2, answers}}}},
    {SYS_times, {{{0, answers}}}},
    {SYS_uname, {{{0, answers}}}},
    {SYS_sysinfo, {{{0, answers}}}},
    {SYS_sched_getaffinity, {{{2, answers}}}},
});

constexpr std::array argument_registers{REG_RDI, REG_RSI, REG_RDX, REG_R10, REG_R8, REG_R9};
constexpr u64 largest_small_structure = 512;
// A buffer that begins this far below a page may reach into it.
constexpr u64 largest_transfer = u64{2} << 30;
constexpr u16 our_mark = 0x7763;

using Filter = std::vector<sock_filter>;

constexpr u8 steps_of_a_range_test = 10;

// Goes straight on if the 64 bits at `offset` lie in the range, and else passes over `skipped` more steps.
void test_range(Filter& filter, u32 offset, Address begin, Address end, u8 skipped) {
    const auto high = [](Address address) { return static_cast<u32>(address >> 32); };
    const auto load = [](u32 at) { return sock_filter{BPF_LD | BPF_W | BPF_ABS, 0, 0, at}; };
    const auto jump = [](int test, u32 value, int if_so, int if_not) {
        return sock_filter{static_cast<u16>(BPF_JMP | test | BPF_K), static_cast<u8>(if_so), static_cast<u8>(if_not),
                           value};
    };
    filter.insert(filter.end(),
                  {load(offset + 4), jump(BPF_JGT, high(begin), 3, 0), jump(BPF_JEQ, high(begin), 0, 7 + skipped),
                   load(offset), jump(BPF_JGE, static_cast<u32>(begin), 0, 5 + skipped), load(offset + 4),
                   jump(BPF_JGT, high(end), 3 + skipped, 0), jump(BPF_JEQ, high(end), 0, 2), load(offset),
                   jump(BPF_JGE, static_cast<u32>(end), skipped, 0)});
}

// A program that this one starts inherits the filter, but has its C library elsewhere.
Filter filter_for(Address begin, Address end) {
    constexpr sock_filter allow{BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW};
    Filter filter{{BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, arch)},
                  {BPF_JMP | BPF_JEQ | BPF_K, 1, 0, AUDIT_ARCH_X86_64},
                  allow};
    constexpr u8 steps_to_stop = steps_of_a_range_test + 1;
    // One test serves all the calls that have such a pointer in one place.
    for (u32 argument = 0; argument < argument_registers.size(); ++argument) {
        for (const bool transfers : {true, false}) {
            std::vector<u32> numbers;
            for (const SystemCallForm& form : system_call_forms)
                for (const auto& [index, use] : form.pointers)
                    if (use != none && index == argument && (use == fills || use == sends) == transfers)
                        numbers.push_back(static_cast<u32>(form.number));
            if (numbers.empty()) continue;
            filter.push_back({BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)});
            for (std::size_t left = numbers.size(); left-- > 0;)
                filter.push_back({BPF_JMP | BPF_JEQ | BPF_K, static_cast<u8>(left),
                                  static_cast<u8>(left == 0 ? steps_of_a_range_test + steps_to_stop : 0),
                                  numbers[left]});
            test_range(filter, offsetof(seccomp_data, args) + argument * sizeof(u64),
                       begin - std::min(begin - 1, transfers ? largest_transfer : largest_small_structure), end,
                       steps_to_stop);
            test_range(filter, offsetof(seccomp_data, instruction_pointer), c_library().begin, c_library().end, 1);
            filter.push_back({BPF_RET | BPF_K, 0, 0, SECCOMP_RET_TRAP | our_mark});
        }
    }
    filter.push_back(allow);
    return filter;
}

// Not through the C library, which the filter would stop again.
long make_system_call(long number, const std::array<u64, 6>& arguments) {
    asm volatile("mov %4, %%r10; mov %5, %%r8; mov %6, %%r9; syscall"
                 : "+a"(number)
                 : "D"(arguments[0]), "S"(arguments[1]), "d"(arguments[2]), "r"(arguments[3]), "r"(arguments[4]),
                   "r"(arguments[5])
                 : "rcx", "r8", "r9", "r10", "r11", "memory");
    return number;
}

}  // namespace

bool stop_system_calls_on(Address begin, Address end) {
    static std::vector<std::pair<Address, Address>> covered;
    if (std::ranges::any_of(covered, [&](const auto& each) { return each.first <= begin && end <= each.second; }))
        return true;
    Filter filter = filter_for(begin, end);
    const sock_fprog program{static_cast<u16>(filter.size()), filter.data()};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &program) != 0)
        return false;
    covered.emplace_back(begin, end);
    return true;
}

std::optional<StoppedCall> StoppedCall::of(const siginfo_t& information, ucontext_t& context) {
    const auto* form = std::ranges::find(system_call_forms, information.si_syscall, &SystemCallForm::number);
    if (information.si_errno != our_mark || form == system_call_forms.end()) return std::nullopt;
    return StoppedCall(*form, context);
}

Address StoppedCall::argument(u32 index) const {
    return static_cast<Address>(context_.uc_mcontext.gregs[argument_registers[index]]);
}

void StoppedCall::make(Address (*reach)(Address)) {
    std::array<u64, 6> arguments{};
    for (u32 index = 0; index < arguments.size(); ++index) arguments[index] = argument(index);
    for (const auto& [index, use] : form_.pointers)
        if (use != none) arguments[index] = reach(arguments[index]);
    result_ = make_system_call(form_.number, arguments);
    context_.uc_mcontext.gregs[REG_RAX] = result_;
}

std::optional<Touch> StoppedCall::transfer() const {
    const auto& [index, use] = form_.pointers[0];
    if (result_ <= 0 || (use != fills && use != sends)) return std::nullopt;
    return Touch{argument(index), static_cast<u64>(result_), use == fills};
}

std::array<Touch, 2> StoppedCall::results() const {
    std::array<Touch, 2> touches;
    std::ranges::transform(form_.pointers, touches.begin(), [&](const SystemCallForm::Pointer& pointer) {
        return Touch{argument(pointer.argument), pointer.use == answers ? largest_small_structure : 0, true};
    });
    return touches;
}

}  // namespace warpchalk::runtime
