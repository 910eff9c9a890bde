__global__ void polish(float* data) {
    float x = data[threadIdx.x];
    for (int k = 0; k < 20000; ++k) x = x * 0.5f + 1.0f;
    data[threadIdx.x] = x;
}

int main() {
    const int part = 1 << 18;
    float *host, *device;
    cudaStream_t first, second;
    cudaMallocHost(&host, 2 * part * sizeof(float));
    cudaMalloc(&device, 2 * part * sizeof(float));
    for (int i = 0; i < 2 * part; ++i) host[i] = 1;
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    for (int p = 0; p < 2; ++p) {
        cudaStream_t stream = p == 0 ? first : second;
        cudaMemcpyAsync(device + p * part, host + p * part, part * sizeof(float), cudaMemcpyHostToDevice, stream);
        polish<<<1, 32, 0, stream>>>(device + p * part);
        cudaMemcpyAsync(host + p * part, device + p * part, part * sizeof(float), cudaMemcpyDeviceToHost, stream);
    }
    cudaDeviceSynchronize();
    cudaFree(device);
    cudaFreeHost(host);
}
