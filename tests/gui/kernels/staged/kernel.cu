#define SHARED(p) "r"((unsigned)__cvta_generic_to_shared(p))

__device__ void fetch(float* to, const float* from) {
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::SHARED(to), "l"(from) : "memory");
}

__global__ void in_groups(const float* x, float* y) {
  __shared__ float tile[2][32];
  int t = threadIdx.x;
  float sum = 0;
  fetch(&tile[0][t], &x[t]);
  asm volatile("cp.async.commit_group;");
  for (int k = 0; k < 3; ++k) {
    if (k < 2) fetch(&tile[(k + 1) % 2][t], &x[(k + 1) * 32 + t]);
    asm volatile("cp.async.commit_group;");
    asm volatile("cp.async.wait_group %0;" ::"n"(LEFT) : "memory");
    __syncthreads();
    sum += tile[k % 2][31 - t];
    __syncthreads();
  }
  y[t] = sum;
}

__global__ void in_bulk(const float* x, float* y) {
  __shared__ __align__(16) float tile[96];
  __shared__ unsigned long long full;
  if (threadIdx.x == 0) {
    asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::SHARED(&full) : "memory");
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 384;" ::SHARED(&full) : "memory");
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 384, [%2];"
                 ::SHARED(tile), "l"(x), SHARED(&full) : "memory");
  }
  __syncthreads();
  for (unsigned done = 0; !done;)
    asm volatile("{.reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p;}"
                 : "=r"(done) : SHARED(&full) : "memory");
  y[threadIdx.x] = tile[threadIdx.x + 64];
}
