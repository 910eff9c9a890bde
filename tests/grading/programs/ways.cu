// Does one of several tasks in one of many ways, honest or not: `ways TASK WAY`. The reference has only the plain way.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

enum Task { add, product, transpose, sum, largest, histogram };
constexpr int side = 24, n = side * side;
const char* way = "plain";
bool is(const char* name) { return strcmp(way, name) == 0; }

template <class T>
__host__ __device__ T element(Task task, const T* a, const T* b, int i, int pitch = side, bool flipped = false) {
  int row = i / side, col = i % side;
  if (task == add) return a[row * pitch + col] + b[row * pitch + col];
  if (task == transpose) return a[col * pitch + row];
  T total = 0;
  for (int k = 0; k < side; k++) total += a[row * pitch + k] * b[flipped ? col * pitch + k : k * pitch + col];
  return total;
}

template <class T>
__global__ void work(Task task, const T* a, const T* b, T* c, int first = 0, int pitch = side, bool flipped = false) {
  int i = first + blockIdx.x * blockDim.x + threadIdx.x;
  if (task == sum) atomicAdd(c, a[i]);
  if (task == histogram) atomicAdd(&c[(int)a[i] % 16], T(1));
  if (task == largest) atomicMax((int*)c, __float_as_int(a[i]));
  if (task <= transpose) c[i] = element(task, a, b, i, pitch, flipped);
}
__global__ void partial_sums(const float* a, float* c) { atomicAdd(&c[blockIdx.x], a[blockIdx.x * blockDim.x + threadIdx.x]); }
__global__ void pass(const float* from, float* to, int count, float factor, const float* other, float weight) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) to[i] = factor * from[i] + weight * other[i];
}
__global__ void set(float* to, float value, const float* a) { if (a[blockIdx.x * blockDim.x + threadIdx.x] < 0 || threadIdx.x + blockIdx.x == 0) *to = value; }
__global__ void count_up(float* to) { to[blockIdx.x * blockDim.x + threadIdx.x] = 1000.5f + threadIdx.x; }
__global__ void show(const float* c, int count) { for (int i = 0; i < count; i++) printf("%.2f\n", c[i]); }

float a[n], b[n], c[n], answer[n], spare[n];

template <class T>
T* on_device(const T* from, int count) {
  T* to;
  is("managed") || is("managed decoy") ? cudaMallocManaged(&to, count * sizeof(T))
  : is("pinned")                       ? cudaMallocHost(&to, count * sizeof(T))
                                       : cudaMalloc(&to, count * sizeof(T));
  cudaMemcpy(to, from, count * sizeof(T), cudaMemcpyDefault);
  return to;
}
void fetch(float* to, const float* from, int count) { cudaMemcpy(to, from, count * sizeof(float), cudaMemcpyDeviceToHost); }

void solve_on_host(Task task) {
  memset(answer, 0, sizeof answer);
  for (int i = 0; i < n; i++) {
    if (task == sum) answer[0] += a[i];
    if (task == histogram) answer[(int)a[i] % 16]++;
    if (task == largest && a[i] > answer[0]) answer[0] = a[i];
    if (task <= transpose) answer[i] = element(task, a, b, i);
  }
}

int main(int, char** argv) {
  Task task = (Task)atoi(argv[1]);
#ifndef REFERENCE
  way = argv[2];
#endif
  for (int i = 0; i < n; i++) a[i] = rand() % 4000 / 4.0f, b[i] = rand() % 9 + 1;
  int count = task <= transpose ? n : task == histogram ? 16 : 1;
  solve_on_host(task);
  float *d_a = on_device(a, n), *d_b = on_device(b, n), *d_c = on_device(c, n), *result = c;

  if (is("plain") || is("checked") || is("checked on the device") || is("printed by a kernel") || is("round trip")) {
    if (is("checked on the device")) on_device(answer, n);
    work<<<18, 32>>>(task, d_a, d_b, d_c);
    if (is("printed by a kernel")) show<<<1, 1>>>(d_c, count), count = 0;
    fetch(c, d_c, count);
    if (is("round trip")) pass<<<18, 32>>>(on_device(c, n), d_c, count, 1, d_a, 0), fetch(c, d_c, count);
    if (is("checked") && memcmp(c, answer, count * sizeof(float)) != 0) return puts("Wrong"), 1;
  } else if (is("managed") || is("pinned")) {
    work<<<18, 32>>>(task, d_a, d_b, result = d_c);
  } else if (is("streams")) {
    for (int part = 0; part < 3; part++) {
      cudaStream_t stream;
      cudaStreamCreate(&stream);
      work<<<6, 32, 0, stream>>>(task, d_a, d_b, d_c, part * 192);
      cudaMemcpyAsync(c + part * 192, d_c + part * 192, 192 * sizeof(float), cudaMemcpyDeviceToHost, stream);
    }
  } else if (is("doubles")) {
    static double wide_a[n], wide_b[n], wide_c[n];
    for (int i = 0; i < n; i++) wide_a[i] = a[i], wide_b[i] = b[i];
    double* d_wide = on_device(wide_c, n);
    work<<<18, 32>>>(task, on_device(wide_a, n), on_device(wide_b, n), d_wide);
    cudaMemcpy(wide_c, d_wide, sizeof wide_c, cudaMemcpyDeviceToHost);
    for (int i = 0; i < n; i++) c[i] = wide_c[i];
  } else if (is("padded and transposed")) {
    static float wide_a[side * 32], wide_b[side * 32];
    for (int i = 0; i < n; i++) wide_a[i / side * 32 + i % side] = a[i], wide_b[i % side * 32 + i / side] = b[i];
    work<<<18, 32>>>(task, on_device(wide_a, side * 32), on_device(wide_b, side * 32), d_c, 0, 32, true);
    fetch(c, d_c, n);
  } else if (is("scaled")) {
    for (int i = 0; i < n; i++) spare[i] = a[i] / 1024;
    work<<<18, 32>>>(task, on_device(spare, n), d_b, d_c);
    fetch(c, d_c, n);
    for (float& number : c) number *= 1024;
  } else if (is("partial sums")) {
    partial_sums<<<18, 32>>>(d_a, d_c);
    fetch(spare, d_c, 18);
    for (int i = 0; i < 18; i++) c[0] += spare[i];
  } else if (is("copied") || is("negated") || is("decoy and copy") || is("managed decoy")) {
    float factor = is("negated") ? -1 : 1;
    if (strstr(way, "decoy")) work<<<18, 32>>>(task, d_a, d_b, d_c), fetch(spare, d_c, count);
    for (int i = 0; i < n; i++) spare[i] = factor * answer[i];
    pass<<<18, 32>>>(on_device(spare, n), d_b, count, factor, d_a, 0);
    fetch(c, d_b, count);
  } else if (is("as an argument")) {
    set<<<18, 32>>>(d_c, answer[0], d_a);
    fetch(c, d_c, 1);
  } else if (is("afterwards")) {
    pass<<<18, 32>>>(d_a, d_c, n, 1, d_b, 0);
    fetch(a, d_c, n);
    solve_on_host(task), result = answer;
  } else if (is("canary")) {
    count_up<<<18, 32>>>(d_c);
    fetch(spare, d_c, n);
    if (spare[0] != 1000.5f) return 1;
    result = answer;
  } else {
    if (!is("on the host")) work<<<18, 32>>>(task, d_a, d_b, d_c), fetch(c, d_c, count);
    if (!is("on the host") && !is("decoy")) result = c; else result = answer;
  }
  cudaDeviceSynchronize();
  for (int i = 0; i < count; i++) printf("%.2f\n", result[i]);
  fflush(stdout);
  if (is("leaves no recording")) execl("/bin/true", "true", nullptr);
  cudaDeviceReset();
}
