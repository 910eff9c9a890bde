// cuRAND's device API, whose states are copied whole although they have padding.
#include <curand_kernel.h>

#include "answers.cuh"

constexpr int threads = 40;

struct Drawn {
    double uniform64, normal64, lognormal64;
    float uniform, normal, second_normal, lognormal;
    unsigned bits, poisson;
};

template <typename State>
__global__ void seed(State* states, unsigned long long value) {
    curand_init(value, threadIdx.x, threadIdx.x % 3, &states[threadIdx.x]);
}

template <typename State>
__global__ void draw(State* states, Drawn* all) {
    State state = states[threadIdx.x];
    Drawn& drawn = all[threadIdx.x];
    drawn.bits = curand(&state);
    drawn.uniform = curand_uniform(&state);
    drawn.normal = curand_normal(&state);
    drawn.second_normal = curand_normal(&state);
    drawn.lognormal = curand_log_normal(&state, 0.5f, 0.7f);
    drawn.uniform64 = curand_uniform_double(&state);
    drawn.normal64 = curand_normal_double(&state);
    drawn.lognormal64 = curand_log_normal_double(&state, 0.5, 0.7);
    drawn.poisson = curand_poisson(&state, threadIdx.x % 2 ? 7.5 : 300);
    states[threadIdx.x] = state;
}

template <typename State>
static void ask_state() {
    State* states;
    Drawn* all;
    cudaMalloc(&states, threads * sizeof(State));
    cudaMallocManaged(&all, threads * sizeof(Drawn));
    seed<<<1, threads>>>(states, 0x123456789abcdef);
    for (int round = 0; round < 2; ++round) {
        draw<<<1, threads>>>(states, all);
        cudaDeviceSynchronize();
        for (int i = 0; i < threads; i += 13)
            printf("%x %a %a %a %a %a %a %a %u\n", all[i].bits, all[i].uniform, all[i].normal, all[i].second_normal,
                   all[i].lognormal, all[i].uniform64, all[i].normal64, all[i].lognormal64, all[i].poisson);
    }
    cudaFree(states);
    cudaFree(all);
}

int main(int, char** arguments) {
    return ask_about({{"XORWOW", ask_state<curandState>},
                      {"Philox", ask_state<curandStatePhilox4_32_10_t>},
                      {"MRG32k3a", ask_state<curandStateMRG32k3a>}},
                     arguments[1]);
}
