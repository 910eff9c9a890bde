// What `measure` and its child process agree on. The child's arguments are a task, the device, the timeout, and the
// paths of three files: the recording, its answer, and one that it lengthens to show that it is alive.
#pragma once

namespace warpchalk::gpu {

inline constexpr const char* outputs_task = "outputs";
inline constexpr const char* timing_task = "timing";
inline constexpr const char* counters_task = "counters";  // Only runs it, for the profiler to watch.

// With the first, the answer is encoded results; with the others, a message.
inline constexpr int child_answered = 0;
inline constexpr int child_given_bad_input = 2;
inline constexpr int child_refused = 3;
inline constexpr int child_found_no_gpu = 4;

}  // namespace warpchalk::gpu
