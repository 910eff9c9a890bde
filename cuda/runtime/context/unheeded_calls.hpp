// Calls that fail while the program carries on without looking. The session's lock must be held, but for `heed`.
#pragma once

#include <cuda_runtime_api.h>

#include <string>
#include <string_view>

namespace warpchalk::runtime {

// The current call has failed. If the source discards its result, the thread's next call decides.
void note_failed_call(std::string_view error_name, std::string advice);
// Likewise for a library's call, whose status cannot be asked for later.
void report_discarded_status(std::string_view status_name, const std::string& advice);
// The thread has asked for its last error.
void heed_failed_call();
// The thread has gone on to another call.
void report_unheeded_call();
// Those of all threads, when the program ends.
void report_unheeded_calls();

// Empty where the code says too little.
std::string advice_on_error(std::string_view call, cudaError_t error);

}  // namespace warpchalk::runtime
