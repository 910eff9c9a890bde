// Names its work in each of NVTX's ways.
#include <nvToolsExt.h>

#include <nvtx3/nvtx3.hpp>

struct toolkit {
    static constexpr const char* name = "CCCL";
};
struct solver {
    static constexpr const char* name = "solver";
};

__global__ void fill(int* values) { values[threadIdx.x] = 1; }

static void relax(int* values) {
    NVTX3_FUNC_RANGE_IN(solver);
    fill<<<1, 8>>>(values);
}

int main() {
    const nvtxRangeId_t whole = nvtxRangeStartA("whole");
    int *d_values, values[8];
    cudaMalloc(&d_values, sizeof values);
    for (int step = 0; step < 3; ++step) {
        nvtxRangePushA("step");
        relax(d_values);
        nvtxMarkW(L"d\u00e9j\u00e0");
        const nvtx3::scoped_range download("download");
        cudaMemcpy(values, d_values, sizeof values, cudaMemcpyDeviceToHost);
        nvtxRangePop();  // It ends "download", and the destructor ends "step".
    }
    nvtxRangeEnd(whole);
    nvtxRangePop();

    { const nvtx3::scoped_range_in<toolkit> unasked("cub::DeviceReduce::Sum"); }
    nvtxRangePushA("rest");
    cudaSetDevice(7);
    nvtxMarkA("between a failure and the look at it");
    const bool failed = cudaGetLastError() != cudaSuccess;
    cudaFree(d_values);
    return !failed;
}
