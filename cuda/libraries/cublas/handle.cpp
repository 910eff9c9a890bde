#include "cuda/libraries/cublas/handle.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "cuda/runtime/context/unheeded_calls.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::runtime::cublas {
namespace {

struct StatusText {
    cublasStatus_t status;
    const char* name;
    const char* description;
};

// Programs print these, so they are what cuBLAS answers.
StatusText text_of(cublasStatus_t status) {
    static constexpr auto texts = std::to_array<StatusText>({
        {CUBLAS_STATUS_SUCCESS, "CUBLAS_STATUS_SUCCESS", "success"},
        {CUBLAS_STATUS_NOT_INITIALIZED, "CUBLAS_STATUS_NOT_INITIALIZED", "the library was not initialized"},
        {CUBLAS_STATUS_ALLOC_FAILED, "CUBLAS_STATUS_ALLOC_FAILED", "the resource allocation failed"},
        {CUBLAS_STATUS_INVALID_VALUE, "CUBLAS_STATUS_INVALID_VALUE",
         "an unsupported value or parameter was passed to the function"},
        {CUBLAS_STATUS_ARCH_MISMATCH, "CUBLAS_STATUS_ARCH_MISMATCH",
         "the function requires an architectural feature absent from the device"},
        {CUBLAS_STATUS_MAPPING_ERROR, "CUBLAS_STATUS_MAPPING_ERROR", "an access to GPU memory space failed"},
        {CUBLAS_STATUS_EXECUTION_FAILED, "CUBLAS_STATUS_EXECUTION_FAILED", "the function failed to launch on the GPU"},
        {CUBLAS_STATUS_INTERNAL_ERROR, "CUBLAS_STATUS_INTERNAL_ERROR", "an internal operation failed"},
        {CUBLAS_STATUS_NOT_SUPPORTED, "CUBLAS_STATUS_NOT_SUPPORTED", "the requested functionality is not supported"},
        {CUBLAS_STATUS_LICENSE_ERROR, "CUBLAS_STATUS_LICENSE_ERROR", "the license check failed"},
    });
    const auto found = std::ranges::find(texts, status, &StatusText::status);
    return found != texts.end() ? *found : StatusText{status, "unrecognized status", "unrecognized status"};
}

// Never destroyed, since calls come from destructors too.
Handles<cublasContext>& live_handles() {
    static auto* const live = new Handles<cublasContext>(cudaErrorInvalidResourceHandle);
    return *live;
}

cublasContext& context_at(cublasHandle_t handle) {
    if (!live_handles().has(handle))
        fail(CUBLAS_STATUS_NOT_INITIALIZED, "Its handle is not from cublasCreate, or has been destroyed.");
    return live_handles().at(handle);
}

LibraryStatus not_initialised(cudaError_t error) {
    return passed_on(CUBLAS_STATUS_NOT_INITIALIZED, error);
}

LibraryStatus not_executed(cudaError_t error) {
    const bool waited_in_capture = error == cudaErrorStreamCaptureUnsupported;
    return passed_on(waited_in_capture ? CUBLAS_STATUS_INTERNAL_ERROR : CUBLAS_STATUS_EXECUTION_FAILED, error);
}

// One that succeeds even after a kernel has faulted.
cublasStatus_t quiet_call(FunctionRef<void()> body, const char* name = __builtin_FUNCTION()) {
    return static_cast<cublasStatus_t>(library_call(Needs::nothing, not_initialised, body, name));
}

template <class T>
void answer(T* place, T value) {
    if (place == nullptr) fail(CUBLAS_STATUS_INVALID_VALUE, "The place for its answer is a null pointer.");
    *place = value;
}

// `bits` are those that a valid mode may have.
template <class Mode>
void set_mode(Mode& setting, Mode mode, u32 bits) {
    if ((static_cast<u32>(mode) & ~bits) != 0)
        fail(CUBLAS_STATUS_INVALID_VALUE, "Its mode is not one of the constants for it.");
    setting = mode;
}

}  // namespace

LibraryStatus passed_on(cublasStatus_t status, cudaError_t error) {
    const std::string advice = advice_on_error({}, error);
    return {status, text_of(status).name,
            fmt::format("Within it, the runtime failed with {}.{}{}", cudaGetErrorName(error),
                        advice.empty() ? "" : " ", advice)};
}

void fail(cublasStatus_t status, std::string advice) {
    throw LibraryStatus{status, text_of(status).name, std::move(advice)};
}

void require_given(std::string_view name, const void* pointer) {
    if (pointer == nullptr)
        fail(CUBLAS_STATUS_INVALID_VALUE,
             fmt::format("{} is a null pointer. Was it allocated, and did that succeed?", name));
}

cublasStatus_t with_handle(cublasHandle_t handle, const char* name, FunctionRef<void(const cublasContext&)> body) {
    // A copy, since another thread may destroy the handle while this one waits.
    return static_cast<cublasStatus_t>(
        library_call(not_executed, [&] { body(cublasContext{context_at(handle)}); }, name));
}

void ArgumentJudge::operation(int number, std::string_view name, cublasOperation_t value) const {
    if (static_cast<u32>(value) > CUBLAS_OP_C)
        reject(number, fmt::format("{} must be CUBLAS_OP_N, CUBLAS_OP_T or CUBLAS_OP_C.", name));
}

void ArgumentJudge::size(int number, std::string_view name, int value) const {
    if (value < 0) reject(number, fmt::format("{} is {}, and may not be negative.", name, value));
}

void ArgumentJudge::increment(int number, std::string_view name, int value) const {
    if (value == 0) reject(number, fmt::format("{} is 0. For elements that follow one another, pass 1.", name));
}

void ArgumentJudge::leading_dimension(int number, std::string_view matrix, s64 value, s64 rows) const {
    if (value >= std::max<s64>(rows, 1)) return;
    reject(number, fmt::format("ld{0} is {1}, and must be at least {2}. cuBLAS stores a matrix column by column, so "
                               "ld{0} is the number of rows of {3} as it is stored. A row-major matrix looks "
                               "transposed to it: for a row-major product, swap the two factors, and m with n.",
                               lower_case(matrix), value, std::max<s64>(rows, 1), matrix));
}

void ArgumentJudge::reject(int number, std::string advice) const {
    if (number != 0 && !routine_.empty()) {
        without_lock([&] {
            std::printf(" ** On entry to %-6s parameter number %d had an illegal value\n", routine_.c_str(), number);
        });
    }
    fail(CUBLAS_STATUS_INVALID_VALUE, std::move(advice));
}

extern "C" {

const char* cublasGetStatusName(cublasStatus_t status) {
    return text_of(status).name;
}

const char* cublasGetStatusString(cublasStatus_t status) {
    return text_of(status).description;
}

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
    return static_cast<cublasStatus_t>(library_call(not_initialised, [&] {
        answer<cublasHandle_t>(handle, nullptr);
        forbid_during_capture();
        *handle = live_handles().add({});
    }));
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
    return quiet_call([&] {
        live_handles().remove(&context_at(handle));
        // It frees the handle's own memory, and so waits for the device.
        if (!context().fault.happened()) wait_for_device();
    });
}

cublasStatus_t cublasGetVersion_v2(cublasHandle_t /*handle*/, int* version) {
    return quiet_call([&] { answer(version, CUBLAS_VERSION); });
}

cublasStatus_t cublasGetProperty(libraryPropertyType type, int* value) {
    return quiet_call([&] {
        constexpr std::array parts{CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, CUBLAS_VER_PATCH};
        if (static_cast<u32>(type) >= parts.size())
            fail(CUBLAS_STATUS_INVALID_VALUE, "Ask for MAJOR_VERSION, MINOR_VERSION or PATCH_LEVEL.");
        answer(value, parts[type]);
    });
}

// Ours needs no workspace.
cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void* /*workspace*/, size_t /*bytes*/) {
    return quiet_call([&] { context_at(handle); });
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
    return quiet_call([&] { context_at(handle).stream = stream; });
}

cublasStatus_t cublasGetStream_v2(cublasHandle_t handle, cudaStream_t* stream) {
    return quiet_call([&] { answer(stream, context_at(handle).stream); });
}

cublasStatus_t cublasSetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t mode) {
    return quiet_call([&] { set_mode(context_at(handle).pointer_mode, mode, 1); });
}

cublasStatus_t cublasGetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t* mode) {
    return quiet_call([&] { answer(mode, context_at(handle).pointer_mode); });
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
    return quiet_call([&] { set_mode(context_at(handle).math_mode, mode, 31); });
}

cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t* mode) {
    return quiet_call([&] { answer(mode, context_at(handle).math_mode); });
}

cublasStatus_t cublasSetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t mode) {
    return quiet_call([&] { set_mode(context_at(handle).atomics_mode, mode, 1); });
}

cublasStatus_t cublasGetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t* mode) {
    return quiet_call([&] { answer(mode, context_at(handle).atomics_mode); });
}

}  // extern "C"
}  // namespace warpchalk::runtime::cublas
