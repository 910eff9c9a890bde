// Launches from a kernel, in microseconds more than an empty kernel.
#include "measure.cuh"

__global__ void parent(int children) {
    for (int i = 0; i < children; ++i) empty<<<1, 32>>>();
}

__global__ void ancestor(int depth) {
    if (depth > 0) ancestor<<<1, 1>>>(depth - 1);
}

void launches() {
    for (const int count : {0, 1, 10, 100}) report(kernel_us([&] { parent<<<1, 1>>>(count); }), "children.of_one_thread", count);
    for (const int count : {10, 100, 1000}) report(kernel_us([&] { parent<<<count, 1>>>(1); }), "children.of_blocks", count);
    for (const int depth : {1, 5, 20}) report(kernel_us([&] { ancestor<<<1, 1>>>(depth); }), "children.deep", depth);
}

int main(int argc, char** argv) { return run_named(argc, argv, {{"launches", launches}}); }
