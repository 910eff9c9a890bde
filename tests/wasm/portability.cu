// nvcc: --extended-lambda
// What WebAssembly gets by other means than the native build: fused multiply-adds, and the names of kernels.
#include <cassert>
#include <cmath>

struct Terms {
  float a, b, c, fused;
};

template <class T>
struct Box {};

template <class Tag, class Check>
__global__ void each(const Terms* terms, Check check) {
  check(terms[blockIdx.x * blockDim.x + threadIdx.x]);
}

int main() {
  // The product is just under half of c's last place, so a sum in doubles ties, and rounding it again goes wrong.
  Terms terms[200];
  for (int i = 0; i < 200; ++i) {
    const int place = i - 149;
    const float sign = i % 2 == 0 ? 1 : -1;
    Terms& t = terms[i];
    t.a = sign * std::ldexp(1 + 0x1p-23f, place / 2);
    t.b = std::ldexp(1 - 0x1p-23f, place - place / 2 - 1);
    t.c = sign * std::ldexp(i == 0 ? 0x400001 : 0x800001, place);
    t.fused = t.c;
    assert(static_cast<float>(static_cast<double>(t.a) * t.b + t.c) != t.fused);
  }
  Terms* device;
  cudaMalloc(&device, sizeof terms);
  cudaMemcpy(device, terms, sizeof terms, cudaMemcpyHostToDevice);
  const auto check = [] __device__(Terms t) { assert(fmaf(t.a, t.b, t.c) == t.fused); };
  each<Box<Box<Box<int>>>><<<2, 100>>>(device, check);
  each<decltype(check)><<<2, 100>>>(device, check);
  cudaFree(device);
}
