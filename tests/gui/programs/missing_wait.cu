__global__ void increment(int* counts) { counts[threadIdx.x] += 1; }

int main() {
    int* d_counts;
    cudaStream_t clearing, counting;
    cudaMalloc(&d_counts, 8 * sizeof(int));
    cudaStreamCreate(&clearing);
    cudaStreamCreate(&counting);
    cudaMemsetAsync(d_counts, 0, 8 * sizeof(int), clearing);
    increment<<<1, 8, 0, counting>>>(d_counts);
    cudaFree(d_counts);
}
