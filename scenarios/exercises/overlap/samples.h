// Given: the samples, the kernel and the summary. Marking uses its own copy of this file.
#pragma once
#include <cstdio>

// Stands for reading a recording from a microphone.
inline void read_samples(float* x, int n, unsigned seed) {
  for (int i = 0; i < n; i++) {
    seed = seed * 1664525u + 1013904223u;
    x[i] = (seed >> 8) / 8388608.0f - 1;
  }
}

// Softens the loud samples. It needs one thread for each.
__global__ void soften(const float* x, float* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[i] * (1.5f - 0.5f * x[i] * x[i]);
}

// Prints eight sums, in which each sample counts by its place.
inline void print_summary(const float* y, int n) {
  for (int part = 0; part < 8; part++) {
    double sum = 0;
    for (int i = part; i < n; i += 8) sum += y[i] * (1.0 + i % 101);
    printf("%.3f\n", sum);
  }
}
