#include "cuda/toolchain/nvrtc/stand_in_headers.hpp"

#include <array>

namespace warpchalk {
namespace {

constexpr const char* implicit_text = R"(#pragma once
#define INFINITY (__builtin_bit_cast(float, 0x7f800000))
#define NAN (__builtin_bit_cast(float, 0x7fc00000))
#define HUGE_VAL ((double)INFINITY)
#define HUGE_VALF INFINITY
#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#define CHAR_BIT 8
#define SCHAR_MIN (-128)
#define SCHAR_MAX 127
#define UCHAR_MAX 255
#define CHAR_MIN ((char)-1 < 0 ? SCHAR_MIN : 0)
#define CHAR_MAX ((char)-1 < 0 ? SCHAR_MAX : UCHAR_MAX)
#define SHRT_MIN (-32768)
#define SHRT_MAX 32767
#define USHRT_MAX 65535
#define INT_MIN (-2147483647 - 1)
#define INT_MAX 2147483647
#define UINT_MAX 4294967295U
#define LONG_MIN (-9223372036854775807L - 1)
#define LONG_MAX 9223372036854775807L
#define ULONG_MAX 18446744073709551615UL
#define LLONG_MIN (-9223372036854775807LL - 1)
#define LLONG_MAX 9223372036854775807LL
#define ULLONG_MAX 18446744073709551615ULL
#define RAND_MAX 2147483647
#define offsetof(type, member) ((size_t)__INTADDR__(&((type*)0)->member))
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
namespace std {
using ::size_t, ::ptrdiff_t;
using nullptr_t = decltype(nullptr);
}
)";

// The 64-bit types are those of the toolkit's own <cuda/std/cstdint>, so that both may be included.
constexpr const char* stdint_text = R"(#pragma once
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned int uint32_t;
typedef unsigned long long uint64_t;
typedef int64_t intptr_t;
typedef uint64_t uintptr_t;
typedef int64_t intmax_t;
typedef uint64_t uintmax_t;
namespace std {
using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t;
using ::intptr_t, ::uintptr_t, ::intmax_t, ::uintmax_t;
}
#ifndef INT8_MIN
#define INT8_MIN SCHAR_MIN
#define INT8_MAX SCHAR_MAX
#define UINT8_MAX UCHAR_MAX
#define INT16_MIN SHRT_MIN
#define INT16_MAX SHRT_MAX
#define UINT16_MAX USHRT_MAX
#define INT32_MIN INT_MIN
#define INT32_MAX INT_MAX
#define UINT32_MAX UINT_MAX
#define INT64_MIN LLONG_MIN
#define INT64_MAX LLONG_MAX
#define UINT64_MAX ULLONG_MAX
#define SIZE_MAX ULONG_MAX
#define INT32_C(value) value
#define UINT32_C(value) value##U
#define INT64_C(value) value##LL
#define UINT64_C(value) value##ULL
#endif
)";

constexpr const char* float_text = R"(#pragma once
#define FLT_RADIX 2
#define FLT_MANT_DIG 24
#define FLT_DIG 6
#define FLT_MIN_EXP (-125)
#define FLT_MAX_EXP 128
#define FLT_EPSILON 0x1p-23f
#define FLT_TRUE_MIN 0x1p-149f
#define FLT_MIN 0x1p-126f
#define FLT_MAX 0x1.fffffep127f
#define DBL_MANT_DIG 53
#define DBL_DIG 15
#define DBL_MIN_EXP (-1021)
#define DBL_MAX_EXP 1024
#define DBL_EPSILON 0x1p-52
#define DBL_TRUE_MIN 0x1p-1074
#define DBL_MIN 0x1p-1022
#define DBL_MAX 0x1.fffffffffffffp1023
)";

constexpr const char* math_text = R"(#pragma once
namespace std {
using ::abs, ::fabs, ::fmin, ::fmax, ::fdim, ::fma, ::fmod, ::remainder, ::copysign, ::nextafter;
using ::floor, ::ceil, ::trunc, ::round, ::lround, ::llround, ::rint, ::lrint, ::llrint, ::nearbyint;
using ::sqrt, ::cbrt, ::hypot, ::pow, ::exp, ::exp2, ::expm1, ::log, ::log2, ::log10, ::log1p, ::logb, ::ilogb;
using ::sin, ::cos, ::tan, ::asin, ::acos, ::atan, ::atan2, ::sinh, ::cosh, ::tanh, ::asinh, ::acosh, ::atanh;
using ::erf, ::erfc, ::tgamma, ::lgamma, ::frexp, ::ldexp, ::scalbn, ::modf;
using ::isnan, ::isinf, ::isfinite, ::signbit;
using ::fabsf, ::fminf, ::fmaxf, ::fmaf, ::fmodf, ::floorf, ::ceilf, ::truncf, ::roundf;
using ::sqrtf, ::powf, ::expf, ::logf, ::log2f, ::sinf, ::cosf, ::tanf, ::tanhf;
}
)";

constexpr const char* algorithm_text = R"(#pragma once
namespace std {
template <class Value_>
__device__ constexpr const Value_& min(const Value_& a_, const Value_& b_) { return b_ < a_ ? b_ : a_; }
template <class Value_>
__device__ constexpr const Value_& max(const Value_& a_, const Value_& b_) { return a_ < b_ ? b_ : a_; }
}
)";

constexpr const char* type_traits_text = R"(#pragma once
#include <cuda/std/type_traits>
namespace std {
using cuda::std::integral_constant, cuda::std::bool_constant, cuda::std::true_type, cuda::std::false_type;
using cuda::std::is_same, cuda::std::is_same_v, cuda::std::is_integral, cuda::std::is_integral_v;
using cuda::std::is_floating_point, cuda::std::is_floating_point_v, cuda::std::is_arithmetic_v;
using cuda::std::is_signed, cuda::std::is_signed_v, cuda::std::is_unsigned, cuda::std::is_unsigned_v;
using cuda::std::enable_if, cuda::std::enable_if_t, cuda::std::conditional, cuda::std::conditional_t;
using cuda::std::remove_cv_t, cuda::std::remove_reference_t, cuda::std::decay_t, cuda::std::common_type_t;
using cuda::std::make_signed_t, cuda::std::make_unsigned_t;
}
)";

constexpr const char* limits_text = R"(#pragma once
#include <cuda/std/limits>
namespace std { using cuda::std::numeric_limits; }
)";

// The compiler has all that a kernel can use of these built in, or a kernel can use none of it.
constexpr const char* no_text = "\n";

constexpr auto all_stand_ins = std::to_array<StandInHeader>({
    {implicit_header, implicit_text},
    {host_types_header, "#include <cstdint>\n#include <cfloat>\n#include <cmath>\n"},
    {host_halves_header, "#include <warpchalk_host_types.h>\n#include <cuda_fp16.h>\n#include <cuda_bf16.h>\n"},
    {"stdint.h", stdint_text},
    {"cstdint", "#include <stdint.h>\n"},
    {"inttypes.h", "#include <stdint.h>\n"},
    {"float.h", float_text},
    {"cfloat", "#include <float.h>\n"},
    {"cmath", math_text},
    {"math.h", "#include <cmath>\n"},
    {"cstdio", "namespace std { using ::printf; }\n"},
    {"cstdlib", "namespace std { using ::malloc, ::free, ::abs; }\n"},
    {"cstring", "namespace std { using ::memcpy, ::memset; }\n"},
    {"algorithm", algorithm_text},
    {"type_traits", type_traits_text},
    {"limits", limits_text},
    {"stdio.h", no_text},
    {"stdlib.h", no_text},
    {"string.h", no_text},
    {"assert.h", no_text},
    {"cassert", no_text},
    {"limits.h", no_text},
    {"climits", no_text},
    {"stddef.h", no_text},
    {"cstddef", no_text},
    {"stdbool.h", no_text},
    {"time.h", no_text},
    {"ctime", no_text},
    {"utility", no_text},
    {"iostream", no_text},
    {"vector", no_text},
    {"cuda.h", no_text},
    {"device_launch_parameters.h", no_text},
});

}  // namespace

std::span<const StandInHeader> stand_in_headers() {
    return all_stand_ins;
}

}  // namespace warpchalk
