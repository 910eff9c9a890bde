#include "cuda/runtime/context/unheeded_calls.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <memory>

#include "cuda/runtime/context/context.hpp"
#include "sim/source/discarded_result.hpp"

namespace warpchalk::runtime {
namespace {

struct FailedCall {
    Finding finding;
    HostCallSite site;
    std::atomic<bool> settled = false;
};

std::vector<std::unique_ptr<FailedCall>> failed_calls;
thread_local FailedCall* threads_failed_call = nullptr;

bool is_within_exit() {
    const CallStack stack = CallStack::capture();
    return std::ranges::any_of(std::span(stack.addresses).first(stack.size), [](Address address) {
        Dl_info symbol{};
        return dladdr(pointer_to(address), &symbol) != 0 && symbol.dli_sname != nullptr &&
               std::string_view(symbol.dli_sname) == "exit";
    });
}

const std::string& discarded_name(const HostCallSite& site) {
    static std::map<std::pair<std::string, std::vector<SourceLine>>, std::string> known;
    const auto [entry, is_new] = known.try_emplace({site.call, site.callers});
    const auto& files = session().sources().files();
    if (is_new) entry->second = inspect::discarded_call({files.begin(), files.end()}, {site.call, site.callers});
    return entry->second;
}

void decide(FailedCall& call) {
    if (!call.settled.exchange(true) && !session().saw_host_error())
        session().report(std::move(call.finding), call.site);
}

// Of the current call, unless its failure is looked at or is no news.
std::string name_if_unheeded() {
    if (session().saw_host_error() || context().fault.happened()) return {};
    const std::string& name = discarded_name(current_site());
    return name.empty() || is_within_exit() ? "" : name;
}

std::string carried_on_message(std::string_view call, std::string_view error_name) {
    return fmt::format("{} failed with {}, and the program carried on without looking.", call, error_name);
}

}  // namespace

void report_discarded_status(std::string_view status_name, const std::string& advice) {
    const std::string name = name_if_unheeded();
    if (name.empty()) return;
    session().report({.kind = FindingKind::bad_call,
                      .message = carried_on_message(name, status_name),
                      .details = {"The call did nothing, and cudaGetLastError does not tell of a library's failures."},
                      .advice = advice.empty() ? "Test the status that every call returns." : advice},
                     current_site());
}

void note_failed_call(std::string_view error_name, std::string advice) {
    const std::string name = name_if_unheeded();
    if (name.empty()) return;
    const bool is_launch = name == "<<<";
    if (advice.empty())
        advice = is_launch ? "Call cudaGetLastError() after each launch, and test its result."
                           : "Test the result of every call, and print cudaGetErrorString of it.";
    failed_calls.push_back(std::make_unique<FailedCall>(
        Finding{.kind = FindingKind::bad_call,
                .message = carried_on_message(is_launch ? "The launch" : name, error_name),
                .details = {"The call did nothing. A later check of the last error may put the blame on another."},
                .advice = std::move(advice)},
        current_site()));
    threads_failed_call = failed_calls.back().get();
}

void heed_failed_call() {
    if (FailedCall* call = std::exchange(threads_failed_call, nullptr)) call->settled = true;
}

void report_unheeded_call() {
    if (FailedCall* call = std::exchange(threads_failed_call, nullptr)) decide(*call);
    std::erase_if(failed_calls, [](const auto& call) { return call->settled.load(); });
}

void report_unheeded_calls() {
    for (const auto& call : failed_calls) decide(*call);
}

std::string advice_on_error(std::string_view call, cudaError_t error) {
    switch (error) {
        case cudaErrorInvalidDevice:
            return "GPUs are numbered from 0, and there is one: its number is 0.";
        case cudaErrorNoDevice:
            return "There is no GPU. Test the result of the first call, and stop or take another way.";
        case cudaErrorMemoryAllocation:
            return "An H100 has 80 GB in all. Check the size: a negative or overflowed int becomes a huge one. And "
                   "is memory allocated in a loop, and never freed?";
        case cudaErrorInvalidResourceHandle:
            return call == "cudaEventElapsedTime"
                       ? "Both events must have been created, without cudaEventDisableTiming, and recorded."
                       : "Its stream or event was never created, or has been destroyed.";
        case cudaErrorInvalidValue:
            return "One of its arguments is out of range, or a null pointer.";
        case cudaErrorStreamCaptureUnsupported:
        case cudaErrorStreamCaptureImplicit:
            return "While a stream is captured, nothing may wait, allocate or use the default stream. Move the call "
                   "outside the capture, or use its Async form in the captured stream.";
        case cudaErrorNotPermitted:
            return "A host function or a callback may not call CUDA.";
        default:
            return {};
    }
}

}  // namespace warpchalk::runtime
