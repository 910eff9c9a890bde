#include <cuda_pipeline_primitives.h>

// The one instruction that __pipeline_memcpy_async(to, from, bytes) becomes. It is far quicker to compile.
#define copy_async(to, from, bytes) \
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" \
               :: "r"((unsigned)__cvta_generic_to_shared(to)), "l"(from), "n"(bytes) : "memory")
