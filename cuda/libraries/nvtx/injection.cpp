// NVTX is all in its headers, and does nothing until a tool fills in its tables of functions. We are that tool. What
// we leave out, such as names for threads and streams, goes on doing nothing.
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <set>
#include <string>

#include "cuda/libraries/nvtx/ranges.hpp"

namespace warpchalk::nvtx {
namespace {

using Attributes = const nvtxEventAttributes_t*;

std::string message_text(const char* text) {
    return text != nullptr ? text : "";
}

std::string message_text(const wchar_t* text) {
    try {
        return text != nullptr ? std::filesystem::path(text).string() : "";
    } catch (const std::filesystem::filesystem_error&) {
        return "not Unicode";
    }
}

std::string message_text(Attributes attributes) {
    switch (attributes != nullptr ? attributes->messageType : 0) {
        case NVTX_MESSAGE_TYPE_ASCII:
            return message_text(attributes->message.ascii);
        case NVTX_MESSAGE_TYPE_UNICODE:
            return message_text(attributes->message.unicode);
        case NVTX_MESSAGE_TYPE_REGISTERED: {
            const auto* registered = reinterpret_cast<const std::string*>(attributes->message.registered);
            return registered != nullptr ? *registered : "";
        }
        default:
            return "";
    }
}

// The handle of a domain, or of a registered string.
const std::string* kept_text(std::string text) {
    static std::mutex mutex;
    static std::set<std::string> kept;
    const std::lock_guard lock(mutex);
    return &*kept.insert(std::move(text)).first;
}

template <typename Message>
void on_mark(Message message) {
    mark("nvtxMark", {nullptr, message_text(message)});
}

template <typename Message>
nvtxRangeId_t on_start(Message message) {
    return start("nvtxRangeStart", {nullptr, message_text(message)});
}

// These answer as they do with no profiler, so that a program prints the same as on a GPU.
template <typename Message>
int on_push(Message message) {
    push("nvtxRangePush", {nullptr, message_text(message)});
    return NVTX_NO_PUSH_POP_TRACKING;
}

int on_pop() {
    pop("nvtxRangePop", nullptr);
    return NVTX_NO_PUSH_POP_TRACKING;
}

void on_end(nvtxRangeId_t id) {
    end("nvtxRangeEnd", id);
}

void on_domain_mark(Domain domain, Attributes attributes) {
    mark("nvtxDomainMarkEx", {domain, message_text(attributes)});
}

nvtxRangeId_t on_domain_start(Domain domain, Attributes attributes) {
    return start("nvtxDomainRangeStartEx", {domain, message_text(attributes)});
}

int on_domain_push(Domain domain, Attributes attributes) {
    push("nvtxDomainRangePushEx", {domain, message_text(attributes)});
    return NVTX_NO_PUSH_POP_TRACKING;
}

int on_domain_pop(Domain domain) {
    pop("nvtxDomainRangePop", domain);
    return NVTX_NO_PUSH_POP_TRACKING;
}

void on_domain_end(Domain /*domain*/, nvtxRangeId_t id) {
    end("nvtxDomainRangeEnd", id);
}

template <typename Text>
Domain on_new_domain(Text name) {
    return kept_text(message_text(name));
}

template <typename Text>
const std::string* on_new_string(Domain /*domain*/, Text text) {
    return kept_text(message_text(text));
}

class FunctionTable {
public:
    FunctionTable(const NvtxExportTableCallbacks& callbacks, NvtxCallbackModule part) {
        callbacks.GetModuleFunctionTable(part, &slots_, &size_);
    }

    template <typename Function>
    void set(unsigned id, Function* function) const {
        if (id < size_) *slots_[id] = reinterpret_cast<NvtxFunctionPointer>(function);
    }

private:
    NvtxFunctionTable slots_ = nullptr;
    unsigned size_ = 0;
};

void fill_in(const NvtxExportTableCallbacks& callbacks) {
    const FunctionTable core(callbacks, NVTX_CB_MODULE_CORE);
    core.set(NVTX_CBID_CORE_MarkEx, &on_mark<Attributes>);
    core.set(NVTX_CBID_CORE_MarkA, &on_mark<const char*>);
    core.set(NVTX_CBID_CORE_MarkW, &on_mark<const wchar_t*>);
    core.set(NVTX_CBID_CORE_RangeStartEx, &on_start<Attributes>);
    core.set(NVTX_CBID_CORE_RangeStartA, &on_start<const char*>);
    core.set(NVTX_CBID_CORE_RangeStartW, &on_start<const wchar_t*>);
    core.set(NVTX_CBID_CORE_RangeEnd, &on_end);
    core.set(NVTX_CBID_CORE_RangePushEx, &on_push<Attributes>);
    core.set(NVTX_CBID_CORE_RangePushA, &on_push<const char*>);
    core.set(NVTX_CBID_CORE_RangePushW, &on_push<const wchar_t*>);
    core.set(NVTX_CBID_CORE_RangePop, &on_pop);

    const FunctionTable domains(callbacks, NVTX_CB_MODULE_CORE2);
    domains.set(NVTX_CBID_CORE2_DomainMarkEx, &on_domain_mark);
    domains.set(NVTX_CBID_CORE2_DomainRangeStartEx, &on_domain_start);
    domains.set(NVTX_CBID_CORE2_DomainRangeEnd, &on_domain_end);
    domains.set(NVTX_CBID_CORE2_DomainRangePushEx, &on_domain_push);
    domains.set(NVTX_CBID_CORE2_DomainRangePop, &on_domain_pop);
    domains.set(NVTX_CBID_CORE2_DomainRegisterStringA, &on_new_string<const char*>);
    domains.set(NVTX_CBID_CORE2_DomainRegisterStringW, &on_new_string<const wchar_t*>);
    domains.set(NVTX_CBID_CORE2_DomainCreateA, &on_new_domain<const char*>);
    domains.set(NVTX_CBID_CORE2_DomainCreateW, &on_new_domain<const wchar_t*>);
}

// The headers `dlopen` this path. An empty one is the program itself, so a child process that lacks us finds no tool.
[[gnu::constructor]] void offer_as_tool() {
    setenv("NVTX_INJECTION64_PATH", "", 1);
}

}  // namespace
}  // namespace warpchalk::nvtx

extern "C" int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t table_of) {
    const auto* callbacks = static_cast<const NvtxExportTableCallbacks*>(table_of(NVTX_ETID_CALLBACKS));
    if (callbacks == nullptr) return 0;
    warpchalk::nvtx::fill_in(*callbacks);
    return 1;
}
