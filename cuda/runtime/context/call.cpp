#include "cuda/runtime/context/call.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <new>
#include <optional>

#include "cuda/runtime/context/context.hpp"
#include "cuda/runtime/context/unheeded_calls.hpp"
#include "cuda/runtime/traps/registered_pages.hpp"
#include "sim/base/error.hpp"

namespace warpchalk::runtime {
namespace {

struct ThreadsCall {
    const char* name = nullptr;
    const CallStack* stack = nullptr;
    std::optional<HostCallSite> site;
    std::optional<HostTransfer> transfer;
    cudaError_t reported = cudaSuccess;
    LibraryStatus status;
    bool explained = false;     // A finding says why it fails.
    bool calling_back = false;  // The program's own code is running, without the lock.
};

// A pointer, since a thread's own objects are destroyed before the static ones, which may still make calls.
thread_local ThreadsCall* threads_call = nullptr;

// CUDA forbids every call in a callback. These are the ones that an H100 answers all the same.
bool is_answered_in_callback(const CallRequest& request) {
    constexpr std::array<std::string_view, 5> names{"cudaGetDeviceCount", "cudaGetDeviceProperties", "cudaEventQuery",
                                                    "cudaEventSynchronize", "cudaEventElapsedTime"};
    return request.needs == Needs::nothing || std::ranges::count(names, request.name) != 0;
}

// "Not ready" is an answer, and so is a count of no GPUs.
bool is_failure(std::string_view name, cudaError_t error) {
    return error != cudaSuccess && (error != cudaErrorNotReady || !name.ends_with("Query")) &&
           name != "cudaGetDeviceCount";
}

cudaError_t run_locked(Needs needs, void (*run)(void*), void* body) {
    try {
        require(needs == Needs::nothing || session().admit_call(), cudaErrorInitializationError);
        require(needs == Needs::nothing || session().has_device(), cudaErrorNoDevice);
        if (needs == Needs::context) {
            require(!context().fault.noticed, context().fault.error);
            session().time().start_up();
            modules().load_all();
        }
        run(body);
        return cudaSuccess;
    } catch (const Failure& failure) {
        return failure.error;
    } catch (const LibraryStatus& status) {
        threads_call->status = status;
        return cudaSuccess;
    } catch (const std::bad_alloc&) {
        const HostCallSite& site = current_site();
        session().leave_unchecked({fmt::format("the program from {}{} on", site.call, site.at_text()),
                                   "This computer ran out of memory. Give the program a smaller input.", site.where()});
        session().end_process(0);
    } catch (const std::exception& error) {
        const HostCallSite& site = current_site();
        session().end_process(0, fmt::format("In {}{}: {}", site.call, site.at_text(), error.what()));
    }
}

// A call may have written what a kernel waits for, and changed what is pending.
void settle(void* /*unused*/) {
    context().backlog.go_on();
    context().pending_pages.update();
}

// A call that changed nothing is worth a step only where the user wrote it, and not within a library.
void note_this_call(u64 first_event, cudaError_t error) {
    if (std::string_view(threads_call->name).starts_with("__")) return;
    const HostCallSite& site = current_site();
    const LibraryStatus& status = threads_call->status;
    HostCall call{.name = site.call,
                  .callers = site.callers,
                  .first_event = first_event,
                  .end_event = session().events_recorded(),
                  .error = error == cudaSuccess ? status.code : static_cast<u32>(error),
                  .error_name = error == cudaSuccess ? status.name : cudaGetErrorName(error),
                  .transfer = threads_call->transfer};
    const bool written = session().sources().code_at(site.where()).mentions(site.call);
    const bool changed_nothing = call.first_event == call.end_event;
    if (changed_nothing && call.error == 0 && !written) return;
    // Nor is each turn of a loop that polls.
    static std::vector<SourceLine> polled_at;
    if (error == cudaErrorNotReady && std::exchange(polled_at, site.callers) == site.callers && changed_nothing) return;
    if (call.transfer && call.transfer->host != 0)
        call.transfer->sample = sample_of(session().watch().reach(call.transfer->host), call.transfer->size);
    session().note_call(std::move(call));
}

// `status_of` is null for the runtime's own calls.
u32 run_any_call(const CallRequest& request, StatusOfError status_of, void (*run)(void*), void* body) {
    const std::string_view name = request.name;
    const InRuntime in_runtime(name.starts_with("cudaEventRecord") ? Border::event_record : Border::call);
    ThreadsCall this_call{.name = request.name, .stack = request.stack, .transfer = request.transfer};
    const LiftedPages lifted;
    const std::lock_guard lock(session().mutex());
    ThreadsCall* const outer = std::exchange(threads_call, &this_call);
    const bool permitted = outer == nullptr || !outer->calling_back || is_answered_in_callback(request);
    report_unheeded_call();
    const bool noted = session().notes_calls();
    const u64 first_event = noted ? session().note_host_code() : 0;
    const u64 events_before = session().events_applied();
    cudaError_t error = permitted ? run_locked(request.needs, run, body) : cudaErrorNotPermitted;
    if (status_of != nullptr && error != cudaSuccess) this_call.status = status_of(std::exchange(error, cudaSuccess));
    if (session().events_applied() == events_before && request.needs != Needs::nothing)
        session().time().pass_idle_call();
    if (noted) note_this_call(first_event, error != cudaSuccess ? error : this_call.reported);
    if (is_failure(request.name, error) && !this_call.explained)
        note_failed_call(cudaGetErrorName(error), advice_on_error(request.name, error));
    if (this_call.status.code != 0 && !this_call.explained)
        report_discarded_status(this_call.status.name, this_call.status.advice);
    run_locked(Needs::nothing, settle, nullptr);
    threads_call = outer;
    if (error != cudaSuccess && error != cudaErrorNotReady) last_error() = error;
    return error != cudaSuccess ? static_cast<u32>(error) : this_call.status.code;
}

}  // namespace

cudaError_t run_call(const CallRequest& request, void (*run)(void*), void* body) {
    return static_cast<cudaError_t>(run_any_call(request, nullptr, run, body));
}

u32 library_call(Needs needs, StatusOfError status_of, FunctionRef<void()> body, const char* name) {
    std::string written = name;
    if (written.ends_with("_v2")) written.resize(written.size() - 3);
    return run_any_call(
        {written.c_str(), needs}, status_of, [](void* erased) { (*static_cast<FunctionRef<void()>*>(erased))(); },
        &body);
}

void run_between_calls(FunctionRef<void()> work) {
    const InRuntime in_runtime(Border::trap);
    ThreadsCall this_call{.name = "the runtime's own work", .site = HostCallSite{}};
    const LiftedPages lifted;
    const std::lock_guard lock(session().mutex());
    ThreadsCall* const outer = std::exchange(threads_call, &this_call);
    run_locked(Needs::nothing, [](void* erased) { (*static_cast<FunctionRef<void()>*>(erased))(); }, &work);
    run_locked(Needs::nothing, settle, nullptr);
    threads_call = outer;
}

void without_lock(FunctionRef<void()> work) {
    context().pending_pages.update();
    session().mutex().unlock();
    lower_registered_pages();
    work();
    lift_registered_pages();
    session().mutex().lock();
}

const HostCallSite& current_site() {
    if (!threads_call->site) {
        const CallStack* given_stack = threads_call->stack;
        threads_call->site = {threads_call->name,
                              session().lines().lines_of(given_stack != nullptr ? *given_stack : CallStack::capture())};
    }
    return *threads_call->site;
}

void set_current_site(HostCallSite site) {
    threads_call->site = std::move(site);
}

CallRequest copy_request(void* to, const void* from, u64 size, cudaMemcpyKind kind, const char* name) {
    CallRequest request{name};
    if (kind == cudaMemcpyHostToDevice) request.transfer = HostTransfer{address_of(from), address_of(to), size, true};
    if (kind == cudaMemcpyDeviceToHost) request.transfer = HostTransfer{address_of(to), address_of(from), size, false};
    return request;
}

void note_transfer(const HostTransfer& transfer) {
    threads_call->transfer = transfer;
}

cudaError_t report_error(cudaError_t error, const char* name) {
    heed_failed_call();
    if (session().is_recording() && current_call_name() == nullptr)
        call(Needs::nothing, [&] { threads_call->reported = error; }, name);
    return error;
}

const char* current_call_name() {
    return threads_call != nullptr && !threads_call->calling_back ? threads_call->name : nullptr;
}

void call_back(void (*function)(void*), void* data) {
    // A GPU's runtime calls back on a thread of its own, which has its own last error.
    const cudaError_t callers_error = std::exchange(last_error(), cudaSuccess);
    threads_call->calling_back = true;
    const StreamId stream = current_stream();
    double time = session().time().end_of_stream(stream);
    without_lock([&] {
        InCallback callback(time);
        function(data);
        time = callback.end();
    });
    session().time().hold_stream_until(stream, time);
    threads_call->calling_back = false;
    last_error() = callers_error;
}

cudaError_t& last_error() {
    thread_local cudaError_t error = cudaSuccess;
    return error;
}

void note_outcome(Outcome outcome) {
    if (outcome == Outcome::illegal_address) context().fault.error = cudaErrorIllegalAddress;
    if (outcome == Outcome::misaligned_address) context().fault.error = cudaErrorMisalignedAddress;
    if (outcome == Outcome::assertion_failed) context().fault.error = cudaErrorAssert;
    if (outcome == Outcome::trapped) context().fault.error = cudaErrorLaunchFailure;
}

void fail_with(cudaError_t error, Finding finding) {
    session().report(std::move(finding), current_site());
    threads_call->explained = true;
    throw Failure{error};
}

void refuse(std::string_view what) {
    const SourceLine where = current_site().where();
    const std::string place = where.known() ? fmt::format("{}:{}: ", where.file, where.line) : "";
    session().flush_kernel_output();
    session().end_process(0, fmt::format("{}{} is not supported.", place, what));
}

}  // namespace warpchalk::runtime
