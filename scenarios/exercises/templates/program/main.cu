// Reads a count and that many numbers from a file, and prints each times a factor.
#include <cstdio>
#include <cstdlib>
#include <vector>

__global__ void scale(const float* x, float* y, float factor, int n) {
  // Set each y[i] to factor * x[i].
}

int main(int argc, char** argv) {
  FILE* file = argc == 3 ? fopen(argv[1], "r") : nullptr;
  int n = 0;
  if (!file || fscanf(file, "%d", &n) != 1) {
    fprintf(stderr, "usage: scale FILE FACTOR\n");
    return 1;
  }
  std::vector<float> x(n), y(n);
  for (float& number : x)
    if (fscanf(file, "%f", &number) != 1) return 1;
  fclose(file);
  float factor = atof(argv[2]);

  // Copy x to the GPU, launch the kernel, and copy the results into y.

  for (float number : y) printf("%g\n", number);
}
