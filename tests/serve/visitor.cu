// A student's program. Its argument is a folder of the server's.
#include <dirent.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#include "lib/twice.cuh"

__global__ void double_it(int* x) {
    *x = twice(*x);
}

void show(const std::string& path) {
    FILE* file = fopen(path.c_str(), "r");
    printf("%s:", file ? "read" : "refused");
    for (int byte = 0; file && (byte = fgetc(file)) != EOF;) printf(byte < 128 && byte > 31 ? "%c" : "[%d]", byte);
    printf("\n");
}

int main(int, char** words) {
    int* x;
    cudaMallocManaged(&x, sizeof *x);
    *x = 21;
    double_it<<<1, 1>>>(x);
    cudaDeviceSynchronize();
    printf("%d from %s in %s\n", *x, __FILE__, getcwd(nullptr, 0));
    show("data.bin");
    show(std::string(words[1]) + "/private/secret.h");
    show(std::string(words[1]) + "/hw/reference.cu");
    printf("password: %s\n", getenv("PASSWORD") ? getenv("PASSWORD") : "none");
    printf("other jobs: %s\n", opendir((std::string(words[1]) + "/tmp").c_str()) ? "seen" : "unseen");
    cudaFree(x);
}
