// Makes the mistake with cuRAND that its argument names, or none.
#include <curand.h>

#include <cstdio>
#include <cstring>

#define WHEN(name) if (strcmp(arguments[1], name) == 0)

__global__ void twice(float* values) { values[threadIdx.x] *= 2; }

int main(int, char** arguments) {
    float *d_values, h_values[32];
    curandDiscreteDistribution_t distribution;
    cudaStream_t stream;
    curandGenerator_t generator, on_host;
    cudaMalloc(&d_values, sizeof h_values);
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
    curandCreateGeneratorHost(&on_host, CURAND_RNG_PSEUDO_DEFAULT);
    curandSetStream(generator, stream);

    WHEN("bytes") return curandGenerateUniform(generator, d_values, sizeof h_values);
    WHEN("negative") return curandGenerateUniform(generator, d_values, -32);
    WHEN("host-array") return curandGenerateUniform(generator, h_values, 32);
    WHEN("device-array") curandGenerateUniform(on_host, d_values, 32);
    WHEN("odd") curandGenerateNormal(generator, d_values, 31, 0, 1);
    WHEN("lacking") curandCreatePoissonDistribution(4, &distribution);
    curandGenerateNormal(generator, d_values, 32, 0, 1);
    WHEN("no-wait") twice<<<1, 32>>>(d_values);
    cudaDeviceSynchronize();
    twice<<<1, 32, 0, stream>>>(d_values);
    cudaStreamSynchronize(stream);
    cudaMemcpy(h_values, d_values, sizeof h_values, cudaMemcpyDeviceToHost);
    printf("%a\n", h_values[31]);
    curandDestroyGenerator(generator);
    curandDestroyGenerator(on_host);
    cudaStreamDestroy(stream);
    cudaFree(d_values);
}
