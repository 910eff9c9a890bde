#include "cuda/runtime/context/call.hpp"

#include <fmt/format.h>

#include <new>
#include <optional>

#include "cuda/runtime/context/modules.hpp"
#include "sim/base/error.hpp"

namespace warpchalk::runtime {
namespace {

struct ThreadsCall {
    const char* name = nullptr;
    std::optional<HostCallSite> site;
};

struct DeviceFault {
    cudaError_t error = cudaSuccess;
    bool noticed = false;
};

// A pointer, since a thread's own objects are destroyed before the static ones, which may still make calls.
thread_local ThreadsCall* threads_call = nullptr;
DeviceFault device_fault;

cudaError_t run_locked(Needs needs, void (*run)(void*), void* body) {
    try {
        require(needs == Needs::nothing || session().has_device(), cudaErrorNoDevice);
        if (needs == Needs::context) {
            require(!device_fault.noticed, device_fault.error);
            modules().load_all();
        }
        run(body);
        return cudaSuccess;
    } catch (const Failure& failure) {
        return failure.error;
    } catch (const std::bad_alloc&) {
        session().end_process(0, fmt::format("This computer ran out of memory{}.", current_site().at_text()));
    } catch (const std::exception& error) {
        const HostCallSite& site = current_site();
        session().end_process(0, fmt::format("In {}{}: {}", site.call, site.at_text(), error.what()));
    }
}

}  // namespace

cudaError_t run_call(const char* name, Needs needs, void (*run)(void*), void* body) {
    ThreadsCall this_call{name};
    const std::lock_guard lock(session().mutex());
    threads_call = &this_call;
    const cudaError_t error = run_locked(needs, run, body);
    threads_call = nullptr;
    if (error != cudaSuccess) last_error() = error;
    return error;
}

const HostCallSite& current_site() {
    if (!threads_call->site)
        threads_call->site = {threads_call->name, session().lines().lines_of(CallStack::capture())};
    return *threads_call->site;
}

void set_current_site(HostCallSite site) {
    threads_call->site = std::move(site);
}

const char* current_call_name() {
    return threads_call != nullptr ? threads_call->name : nullptr;
}

void call_back(void (*function)(void*), void* data) {
    ThreadsCall* const outer = std::exchange(threads_call, nullptr);
    session().mutex().unlock();
    function(data);
    session().mutex().lock();
    threads_call = outer;
}

cudaError_t& last_error() {
    thread_local cudaError_t error = cudaSuccess;
    return error;
}

void note_outcome(Outcome outcome) {
    if (outcome == Outcome::illegal_address) device_fault.error = cudaErrorIllegalAddress;
    if (outcome == Outcome::misaligned_address) device_fault.error = cudaErrorMisalignedAddress;
    if (outcome == Outcome::assertion_failed) device_fault.error = cudaErrorAssert;
    if (outcome == Outcome::trapped) device_fault.error = cudaErrorLaunchFailure;
}

cudaError_t device_fault_code() {
    return device_fault.error;
}

void wait_for_device() {
    session().flush_kernel_output();
    device_fault.noticed = device_has_faulted();
    require(!device_fault.noticed, device_fault.error);
}

// On the H100, a process whose kernel has faulted gets no new context.
void clear_context_after_reset() {
    session().flush_kernel_output();
    if (device_has_faulted()) device_fault = {cudaErrorDevicesUnavailable, true};
}

void fail_with(cudaError_t error, Finding finding) {
    session().report(std::move(finding), current_site());
    throw Failure{error};
}

void refuse(std::string_view what) {
    const SourceLine where = current_site().where();
    const std::string place = where.known() ? fmt::format("{}:{}: ", where.file, where.line) : "";
    session().flush_kernel_output();
    session().end_process(0, fmt::format("{}{} is not supported.", place, what));
}

}  // namespace warpchalk::runtime
