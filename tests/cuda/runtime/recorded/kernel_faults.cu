// Makes the fault that its argument names, and prints what the calls after it return.
#include <cassert>
#include <cstdio>
#include <string>

__global__ void store(char* bytes, long offset) { *(int*)(bytes + offset) = 1; }
__global__ void insist(int value) { assert(value != 0); }
__global__ void trap() { __trap(); }
__global__ void speak(int turn) { printf("kernel %d\n", turn); }

int main(int, char** arguments) {
    const std::string fault = arguments[1];
    char* device = nullptr;
    int value = 0;
    cudaMalloc(&device, 100);
    cudaMemset(device, 0, 100);
    if (fault == "padding") store<<<1, 1>>>(device, 100);
    if (fault == "far") store<<<1, 1>>>(device, 1L << 33);
    if (fault == "null") store<<<1, 1>>>(nullptr, 0);
    if (fault == "misaligned") store<<<1, 1>>>(device, 1);
    if (fault == "assert") insist<<<1, 1>>>(0);
    if (fault == "trap") trap<<<1, 1>>>();
    if (fault == "printf") speak<<<1, 1>>>(1);
    printf("launch %d\n", cudaGetLastError());
    printf("synchronize %d\n", cudaDeviceSynchronize());
    printf("last %d\n", cudaGetLastError());
    printf("last again %d\n", cudaGetLastError());
    printf("copy %d\n", cudaMemcpy(&value, device, 4, cudaMemcpyDeviceToHost));
    cudaGetLastError();
    speak<<<1, 1>>>(2);
    printf("next launch %d\n", cudaGetLastError());
    printf("count %d\n", cudaGetDeviceCount(&value));
    printf("attribute %d\n", cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 0));
    printf("free %d\n", cudaFree(device));
    printf("reset %d\n", cudaDeviceReset());
    printf("allocate %d\n", cudaMalloc(&device, 4));
    printf("free %d\n", cudaFree(device));
}
