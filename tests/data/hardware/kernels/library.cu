// The CUDA maths library and intrinsics. Each kernel runs 32 threads; result n of a thread is word 32 n + thread.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

__device__ unsigned scramble(unsigned salt) {
    const unsigned x = (threadIdx.x * 77 + salt) * 0x9e3779b9u;
    return (x ^ (x >> 15)) * 0x2c1b3c6du;
}

// Half of the threads get a number below 1, and the others one between -16 and 16.
__device__ float argument(unsigned salt) {
    return threadIdx.x % 2 ? (scramble(salt) >> 8) * 0x1p-24f : int(scramble(salt)) * 0x1p-27f;
}

struct Results {
    unsigned* next;
    __device__ void operator()(unsigned word) { next[threadIdx.x] = word, next += 32; }
    __device__ void operator()(int value) { (*this)(unsigned(value)); }
    __device__ void operator()(float value) { (*this)(__float_as_uint(value)); }
    __device__ void operator()(long long value) { (*this)(unsigned(value)), (*this)(unsigned(value >> 32)); }
    __device__ void operator()(double value) { (*this)(__double_as_longlong(value)); }
    __device__ void operator()(half2 value) { (*this)(*reinterpret_cast<unsigned*>(&value)); }
    __device__ void operator()(nv_bfloat162 value) { (*this)(*reinterpret_cast<unsigned*>(&value)); }
};

extern "C" __global__ void single_functions(unsigned* out) {
    Results put{out};
    const float x = argument(1), y = argument(2);
    put(acosf(x)); put(acoshf(x)); put(asinf(x)); put(asinhf(x)); put(atanf(x)); put(atanhf(x)); put(cbrtf(x));
    put(ceilf(x)); put(cosf(x)); put(coshf(x)); put(cospif(x)); put(erff(x)); put(erfcf(x)); put(erfcinvf(x));
    put(erfcxf(x)); put(erfinvf(x)); put(expf(x)); put(exp2f(x)); put(exp10f(x)); put(expm1f(x)); put(floorf(x));
    put(j0f(x)); put(j1f(x)); put(lgammaf(x)); put(logf(x)); put(log2f(x)); put(log10f(x)); put(log1pf(x));
    put(logbf(x)); put(nearbyintf(x)); put(normcdff(x)); put(normcdfinvf(x)); put(rcbrtf(x)); put(rintf(x));
    put(roundf(x)); put(rsqrtf(x)); put(sinf(x)); put(sinhf(x)); put(sinpif(x)); put(sqrtf(x)); put(tanf(x));
    put(tanhf(x)); put(tgammaf(x)); put(truncf(x)); put(y0f(x)); put(__expf(x)); put(__logf(x)); put(__sinf(x));
    put(__cosf(x)); put(__tanf(x)); put(__exp10f(x)); put(__saturatef(x)); put(__frsqrt_rn(x)); put(__frcp_rd(x));
    put(__fsqrt_ru(x));
    put(atan2f(x, y)); put(copysignf(x, y)); put(fdimf(x, y)); put(fmaxf(x, y)); put(fminf(x, y)); put(fmodf(x, y));
    put(hypotf(x, y)); put(nextafterf(x, y)); put(powf(x, y)); put(remainderf(x, y)); put(rhypotf(x, y));
    put(__fdividef(x, y)); put(__powf(x, y)); put(__fadd_rd(x, y)); put(__fmul_ru(x, y)); put(__fdiv_rz(x, y));
    put(sinf(x * 1e20f)); put(ldexpf(x, 7));
}

extern "C" __global__ void double_functions(unsigned* out) {
    Results put{out};
    const double x = argument(1) / 1.1, y = argument(2) / 1.1;
    put(acos(x)); put(acosh(x)); put(asin(x)); put(asinh(x)); put(atan(x)); put(atanh(x)); put(cbrt(x));
    put(ceil(x)); put(cos(x)); put(cosh(x)); put(cospi(x)); put(erf(x)); put(erfc(x)); put(erfcinv(x));
    put(erfcx(x)); put(erfinv(x)); put(exp(x)); put(exp2(x)); put(exp10(x)); put(expm1(x)); put(floor(x));
    put(j0(x)); put(j1(x)); put(lgamma(x)); put(log(x)); put(log2(x)); put(log10(x)); put(log1p(x)); put(logb(x));
    put(nearbyint(x)); put(normcdf(x)); put(normcdfinv(x)); put(rcbrt(x)); put(rint(x)); put(round(x));
    put(rsqrt(x)); put(sin(x)); put(sinh(x)); put(sinpi(x)); put(sqrt(x)); put(tan(x)); put(tanh(x));
    put(tgamma(x)); put(trunc(x)); put(y0(x)); put(__drcp_ru(x)); put(__dsqrt_rd(x));
    put(atan2(x, y)); put(copysign(x, y)); put(fdim(x, y)); put(fmax(x, y)); put(fmin(x, y)); put(fmod(x, y));
    put(hypot(x, y)); put(nextafter(x, y)); put(pow(x, y)); put(remainder(x, y)); put(rhypot(x, y));
    put(__dadd_rd(x, y)); put(__dmul_ru(x, y)); put(__ddiv_rz(x, y));
    put(sin(x * 1e200)); put(ldexp(x, 7));
}

extern "C" __global__ void integer_intrinsics(unsigned* out) {
    Results put{out};
    const unsigned a = scramble(1), b = threadIdx.x % 4 ? scramble(2) : a ^ 0x8000, c = scramble(3);
    put(__vabs2(a)); put(__vabs4(a)); put(__vabsss2(a)); put(__vabsss4(a)); put(__vneg2(a)); put(__vneg4(a));
    put(__vnegss2(a)); put(__vnegss4(a)); put(__brev(a)); put(__clz(a)); put(__ffs(a)); put(__popc(a));
    put(__vadd2(a, b)); put(__vadd4(a, b)); put(__vaddss2(a, b)); put(__vaddss4(a, b)); put(__vaddus2(a, b));
    put(__vaddus4(a, b)); put(__vsub2(a, b)); put(__vsub4(a, b)); put(__vsubss2(a, b)); put(__vsubss4(a, b));
    put(__vsubus2(a, b)); put(__vsubus4(a, b)); put(__vavgs2(a, b)); put(__vavgs4(a, b)); put(__vavgu2(a, b));
    put(__vavgu4(a, b)); put(__vhaddu2(a, b)); put(__vhaddu4(a, b)); put(__vabsdiffs2(a, b));
    put(__vabsdiffs4(a, b)); put(__vabsdiffu2(a, b)); put(__vabsdiffu4(a, b)); put(__vsads2(a, b));
    put(__vsads4(a, b)); put(__vsadu2(a, b)); put(__vsadu4(a, b)); put(__vmaxs2(a, b)); put(__vmaxs4(a, b));
    put(__vmaxu2(a, b)); put(__vmaxu4(a, b)); put(__vmins2(a, b)); put(__vmins4(a, b)); put(__vminu2(a, b));
    put(__vminu4(a, b)); put(__vcmpeq2(a, b)); put(__vcmpeq4(a, b)); put(__vcmpne2(a, b)); put(__vcmpne4(a, b));
    put(__vcmpges2(a, b)); put(__vcmpges4(a, b)); put(__vcmpgtu2(a, b)); put(__vcmpgtu4(a, b));
    put(__vcmples2(a, b)); put(__vcmples4(a, b)); put(__vcmpltu2(a, b)); put(__vcmpltu4(a, b));
    put(__vseteq2(a, b)); put(__vseteq4(a, b)); put(__vsetgts2(a, b)); put(__vsetgts4(a, b)); put(__vsetleu2(a, b));
    put(__vsetleu4(a, b)); put(__hadd(int(a), int(b))); put(__rhadd(a, b)); put(__uhadd(a, b)); put(__urhadd(a, b));
    put(__mul24(a, b)); put(__umul24(a, b)); put(__mulhi(a, b)); put(__umulhi(a, b));
    put(__byte_perm(a, b, c)); put(__funnelshift_l(a, b, c)); put(__funnelshift_rc(a, b, c)); put(__sad(a, b, c));
    put(__usad(a, b, c)); put(__vimax3_s32(a, b, c)); put(__vimin3_u16x2(a, b, c));
    put(__vimax3_s16x2_relu(a, b, c)); put(__viaddmax_s32_relu(a, b, c)); put(__viaddmin_s16x2(a, b, c));
    put(__viaddmax_u16x2(a, b, c));
    put(__fns(a, b % 32, int(c % 9) - 4)); put(__dp4a(a, b, c)); put(__dp2a_hi(int(a), int(b), int(c)));
    const long long wide = (long long)a << 32 | b;
    put(__mul64hi(wide, ~wide)); put(wide / int(c)); put(__clzll(wide >> c % 64)); put((long long)__brevll(wide));
    put((long long)((__int128)wide * wide / (c | 1) >> 20));
    put(__ll2float_ru(wide)); put(__ull2double_rd(wide)); put(__uint2float_rz(a)); put(llrint(argument(1) * 1e9));
}

template <class Pair>
__device__ void pairs(Results& put, Pair a, Pair b, Pair c) {
    put(__hadd2_rn(a, b)); put(__hsub2_rn(a, b)); put(__hmul2_rn(a, b)); put(__hfma2(a, b, c)); put(__hneg2(a));
    put(__habs2(a)); put(__hadd2_sat(a, b)); put(__hfma2_relu(a, b, c)); put(__hmax2(a, b)); put(__hmin2_nan(a, b));
    put(__hlt2(a, b)); put(__hgeu2_mask(a, b)); put(int(__hbne2(a, b))); put(__hisnan2(a)); put(h2floor(a));
    put(h2rint(a)); put(__lowhigh2highlow(a)); put(__high2float(a)); put(int(a.x)); put(int(a.x < b.y));
    put(__h2div(a, b)); put(h2sqrt(a)); put(h2exp(a)); put(h2log(a)); put(h2sin(a)); put(h2rcp(a));
}

extern "C" __global__ void half_intrinsics(unsigned* out) {
    Results put{out};
    const float2 a{argument(1), argument(2)}, b{argument(3), argument(4)}, c{argument(5), argument(6)};
    pairs(put, __float22half2_rn(a), __float22half2_rn(b), __float22half2_rn(c));
    pairs(put, __float22bfloat162_rn(a), __float22bfloat162_rn(b), __float22bfloat162_rn(c));
    put(half2(__int2half_ru(scramble(1) >> 15), __double2half(a.x / 1.1)));
    put(half2(__nv_fp8x2_e4m3(a))); put(half2(__nv_fp8x2_e5m2(b)));
}
