#include "cuda/runtime/api/host_touches.hpp"

#include <sys/socket.h>
#include <sys/uio.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "cuda/runtime/context/context.hpp"
#include "cuda/runtime/mistakes/host_access.hpp"
#include "cuda/runtime/traps/c_library.hpp"
#include "cuda/runtime/traps/instruction.hpp"
#include "cuda/runtime/traps/registered_pages.hpp"
#include "cuda/runtime/traps/signals.hpp"
#include "cuda/runtime/traps/system_calls.hpp"

namespace warpchalk::runtime {
namespace {

// What a thread keeps from a fault until its instruction is done.
struct SingleStep {
    bool under_way = false;
    bool holds_lock = false;
    bool wakes = false;  // It writes what a kernel waits for.
    u32 opened = 0;
    std::array<Address, 16> opened_pages{};
};

thread_local SingleStep single_step;

// The session, for a thread that may have been anywhere in the program or in the runtime.
class Visit {
public:
    Visit() : locked_(!session().mutex().is_held_here()) {
        if (locked_) session().mutex().lock();
    }
    ~Visit() {
        if (locked_) session().mutex().unlock();
    }
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;

    // What the runtime itself does to the program's variables is not judged.
    bool is_programs() const { return locked_ || single_step.holds_lock; }
    void note(const Touch& touch) const {
        session().watch().note(touch);
        if (is_programs()) session().note_migrations();
    }
    void see(const Touch& touch) const {
        note(touch);
        if (is_programs()) judge_host_access(touch);
    }
    bool wakes_kernel(const Touch& touch) const {
        return touch.writes && is_programs() && context().backlog.is_polled(touch.address, touch.size);
    }
    void keep_until_stepped() { single_step.holds_lock = std::exchange(locked_, false) || single_step.holds_lock; }

private:
    LiftedPages lifted_;
    InRuntime in_runtime_{Border::trap};
    InterruptedCode interrupted_;
    bool locked_;
};

void let_kernels_go_on() {
    const InterruptedCode interrupted;
    run_between_calls([] {});
}

void begin_step(ucontext_t& thread) {
    if (!std::exchange(single_step.under_way, true)) lift_registered_pages();
    set_stepping(thread, true);
}

bool end_step(ucontext_t& thread) {
    if (!single_step.under_way) return false;
    const InRuntime in_runtime(Border::trap);
    set_stepping(thread, false);
    const SingleStep step = std::exchange(single_step, {});
    for (const Address page : std::span(step.opened_pages).first(step.opened))
        session().watch().memory_at(page)->protect(page, page_bytes);
    if (step.holds_lock) session().mutex().unlock();
    if (step.wakes) let_kernels_go_on();
    lower_registered_pages();
    return true;
}

// Stepping would stop after every byte. False if it must be stepped all the same.
bool perform_string_operation(std::optional<Visit>& visit, StringOperation operation, ucontext_t& thread) {
    HostWatch& watch = session().watch();
    for (const Address address : {operation.to, operation.from.value_or(operation.to)}) {
        const WatchedMemory* memory = watch.memory_at(address);
        const u64 room = memory != nullptr ? round_up(memory->end(), page_bytes) - address : operation.size;
        operation.size = std::min(operation.size, room / operation.width * operation.width);
    }
    if (operation.size == 0) return false;
    const Touch written{operation.to, operation.size, true};
    if (operation.from) visit->see({*operation.from, operation.size});
    visit->see(written);
    const bool wakes = visit->wakes_kernel(written);
    void* to = pointer_to(watch.reach(operation.to));
    const void* from = pointer_to(watch.reach(operation.from.value_or(0)));
    // The other side may be wild, and a crash is reported without the lock.
    visit.reset();
    perform_in_part(thread, operation, to, from);
    if (wakes) let_kernels_go_on();
    return true;
}

bool get_past(Address fault, ucontext_t& thread) {
    std::optional<Visit> visit(std::in_place);
    WatchedMemory* memory = session().watch().memory_at(fault);
    if (memory == nullptr && is_in_mappings(fault)) return false;
    const StoppedInstruction instruction(thread, fault);
    if (const auto operation = instruction.string_operation();
        operation && perform_string_operation(visit, *operation, thread))
        return true;

    const Touch& touch = instruction.touch();
    if (const std::optional<Touch> meant = instruction.meant_touch()) {
        visit->see(*meant);
    } else {
        visit->note(touch);
    }
    const bool wakes = visit->wakes_kernel(touch);
    bool steps = memory == nullptr || wakes;
    if (memory != nullptr && !memory->allows(fault, touch.writes)) {
        const bool within = session().watch().memory_at(touch.address) == memory &&
                            session().watch().memory_at(touch.address + touch.size - 1) == memory;
        if (!within || !instruction.divert_to_alias()) {
            memory->open(fault, touch.writes);
            if (single_step.opened < single_step.opened_pages.size())
                single_step.opened_pages[single_step.opened++] = page_of(fault);
            steps = true;
        }
    }
    if (!steps) return true;
    // No kernel may run before the bytes have landed, or a replay would not know when they did.
    visit->keep_until_stepped();
    single_step.wakes = single_step.wakes || wakes;
    begin_step(thread);
    return true;
}

bool get_past_registered(Address fault, ucontext_t& thread) {
    const RegisteredFault kind = explain_fault(fault);
    if (kind == RegisteredFault::programs || kind == RegisteredFault::outdated)
        return kind != RegisteredFault::programs;
    if (kind == RegisteredFault::registered &&
        !c_library().may_be_allocating(static_cast<Address>(thread.uc_mcontext.gregs[REG_RIP])))
        return get_past(fault, thread);
    begin_step(thread);
    return true;
}

bool on_segmentation_fault(const siginfo_t& information, ucontext_t& thread) {
    constexpr greg_t fetch_fault_bit = 16;
    const LiftedPages lifted;
    const InRuntime in_runtime(Border::trap);
    const Address fault = address_of(information.si_addr);
    const bool by_protection =
        information.si_code == SEGV_ACCERR && (thread.uc_mcontext.gregs[REG_ERR] & fetch_fault_bit) == 0;
    if (by_protection && (is_in_mappings(fault) ? get_past(fault, thread) : get_past_registered(fault, thread)))
        return true;
    end_step(thread);
    return false;
}

// Without the lock. What is not watched has no alias, and needs none.
Address reach_for_linux(Address address) {
    return is_in_mappings(address) && is_mapped(address + alias_distance, 1) ? address + alias_distance : address;
}

// Afterwards, so that a call which blocks holds up no other thread.
void see_transfer(const Touch& touch) {
    if (!is_in_mappings(touch.address) && !touches_guarded_block(touch)) return;
    std::optional<Visit> visit(std::in_place);
    visit->see(touch);
    const bool wakes = visit->wakes_kernel(touch);
    visit.reset();
    if (wakes) let_kernels_go_on();
}

bool on_system_call(const siginfo_t& information, ucontext_t& thread) {
    const LiftedPages lifted;
    std::optional<StoppedCall> call = StoppedCall::of(information, thread);
    if (!call) return false;
    call->make(reach_for_linux);
    if (const std::optional<Touch> touch = call->transfer()) see_transfer(*touch);
    for (const Touch& touch : call->results()) {
        if (touch.size == 0 || !is_in_mappings(touch.address)) continue;
        const Visit visit;
        session().watch().note(touch);
    }
    return true;
}

// A filter cannot look into a list of buffers.
template <typename Transfer>
ssize_t transfer_list(const iovec* list, u64 count, bool fills, Transfer transfer) {
    if (count > UIO_MAXIOV) return transfer(const_cast<iovec*>(list));
    const LiftedPages lifted;
    std::vector<iovec> reached(list, list + count);
    for (iovec& buffer : reached) buffer.iov_base = pointer_to(reach_for_linux(address_of(buffer.iov_base)));
    const ssize_t result = transfer(reached.data());
    u64 left = static_cast<u64>(std::max<ssize_t>(result, 0));
    for (const iovec& buffer : std::span(list, count)) {
        const u64 size = std::min(buffer.iov_len, left);
        if (size != 0) see_transfer({address_of(buffer.iov_base), size, fills});
        left -= size;
    }
    return result;
}

template <typename... Offset>
ssize_t transfer_file(const char* name, bool fills, int file, const iovec* list, int count, Offset... offset) {
    auto* const real = next_function<ssize_t(int, const iovec*, int, Offset...)>(name);
    return transfer_list(list, static_cast<u64>(count), fills,
                         [&](const iovec* reached) { return real(file, reached, count, offset...); });
}

ssize_t transfer_message(const char* name, bool fills, int socket, msghdr& message, int flags) {
    auto* const real = next_function<ssize_t(int, msghdr*, int)>(name);
    return transfer_list(message.msg_iov, message.msg_iovlen, fills, [&](iovec* reached) {
        iovec* const given = std::exchange(message.msg_iov, reached);
        const ssize_t result = real(socket, &message, flags);
        message.msg_iov = given;
        return result;
    });
}

}  // namespace

void catch_host_touches() {
    c_library();
    take_signal(SIGSEGV, on_segmentation_fault);
    take_signal(SIGTRAP, [](const siginfo_t& /*information*/, ucontext_t& thread) { return end_step(thread); });
    take_signal(SIGSYS, on_system_call);
}

// These stand in for the C library's.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" ssize_t readv(int file, const iovec* list, int count) {
    return transfer_file("readv", true, file, list, count);
}

extern "C" ssize_t writev(int file, const iovec* list, int count) {
    return transfer_file("writev", false, file, list, count);
}

extern "C" ssize_t preadv(int file, const iovec* list, int count, off_t offset) {
    return transfer_file("preadv", true, file, list, count, offset);
}

extern "C" ssize_t pwritev(int file, const iovec* list, int count, off_t offset) {
    return transfer_file("pwritev", false, file, list, count, offset);
}

extern "C" ssize_t recvmsg(int socket, msghdr* message, int flags) {
    return transfer_message("recvmsg", true, socket, *message, flags);
}

extern "C" ssize_t sendmsg(int socket, const msghdr* message, int flags) {
    msghdr copy = *message;
    return transfer_message("sendmsg", false, socket, copy, flags);
}

// Within these two, the C library blocks every signal.
extern "C" int system(const char* command) {
    const LiftedPages lifted;
    return next_function<int(const char*)>("system")(command);
}

extern "C" FILE* popen(const char* command, const char* mode) {
    const LiftedPages lifted;
    return next_function<FILE*(const char*, const char*)>("popen")(command, mode);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace warpchalk::runtime
