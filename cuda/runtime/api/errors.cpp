// Error names and the last error; and the calls that we lack.
#include "cuda/runtime/api/entry.hpp"
#include "cuda/runtime/api/generated.hpp"

namespace warpchalk::runtime {
namespace {

const ErrorText& text_of_error(cudaError_t error) {
    const ErrorText* text = error_texts;
    while (text->code >= 0 && text->code != error) ++text;
    return *text;
}

}  // namespace

void refuse_entry_point(const char* name) {
    call(Needs::nothing, [&] { refuse(std::string{"The CUDA runtime function "} + name); }, name);
}

extern "C" {

// The linker makes this the body of each function of a library that we lack.
// NOLINTNEXTLINE(bugprone-reserved-identifier): no name of the program's may clash with it.
void __warpchalkRefuse(const char* name, const char* what) {
    call(Needs::nothing, [&] { refuse(what); }, name);
}

const char* cudaGetErrorName(cudaError_t error) {
    return text_of_error(error).name;
}

const char* cudaGetErrorString(cudaError_t error) {
    return text_of_error(error).description;
}

cudaError_t cudaGetLastError() {
    return report_error(std::exchange(last_error(), cudaSuccess));
}

cudaError_t cudaPeekAtLastError() {
    return report_error(last_error());
}
}

}  // namespace warpchalk::runtime
