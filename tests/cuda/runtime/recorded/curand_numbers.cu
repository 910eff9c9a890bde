// The numbers of cuRAND's host API, as digests: every distribution from one generator in turn, as each call leaves
// the generator's lanes in another state.
#include <curand.h>

#include <vector>

#include "answers.cuh"

static void* out;

static void show(const char* name, int status, size_t bytes) {
    std::vector<unsigned> words(bytes / 4);
    if (status == 0) cudaMemcpy(words.data(), out, bytes, cudaMemcpyDeviceToHost);
    unsigned digest = 0;
    for (const unsigned word : words) digest = (digest ^ word) * 16777619 + (digest >> 15);
    printf(" %s %x", name, status != 0 ? status : digest);
}

static void draw_each(curandGenerator_t g, size_t n) {
    printf("  %zu:", n);
    show("normal", curandGenerateNormal(g, (float*)out, n, 1.5f, 2.5f), 4 * n);
    show("bits", curandGenerate(g, (unsigned*)out, n + 3), 4 * (n + 3));
    show("lognormal", curandGenerateLogNormal(g, (float*)out, n, 0.5f, 0.7f), 4 * n);
    show("uniform", curandGenerateUniform(g, (float*)out, n), 4 * n);
    show("normal64", curandGenerateNormalDouble(g, (double*)out, n, 1.5, 2.5), 8 * n);
    show("uniform64", curandGenerateUniformDouble(g, (double*)out, n + 3), 8 * (n + 3));
    show("lognormal64", curandGenerateLogNormalDouble(g, (double*)out, n, 0.5, 0.7), 8 * n);
    show("bits64", curandGenerateLongLong(g, (unsigned long long*)out, n), 8 * n);
    show("poisson", curandGeneratePoisson(g, (unsigned*)out, n, 7.5), 4 * n);
    printf("\n");
}

static void ask_generator(curandRngType type, curandOrdering ordering = CURAND_ORDERING_PSEUDO_DEFAULT) {
    curandGenerator_t g;
    curandCreateGenerator(&g, type);
    printf("type %d, ordering %d\n", type, curandSetGeneratorOrdering(g, ordering) == 0 ? ordering : 0);
    draw_each(g, 6);
    curandSetPseudoRandomGeneratorSeed(g, 0x123456789abcdef);
    curandSetQuasiRandomGeneratorDimensions(g, 3);
    curandSetGeneratorOffset(g, 5003);
    draw_each(g, 9006);
    draw_each(g, 30);
    curandDestroyGenerator(g);
}

static void on_the_host() {
    curandGenerator_t g;
    float numbers[4];
    curandCreateGeneratorHost(&g, CURAND_RNG_PSEUDO_DEFAULT);
    curandSetPseudoRandomGeneratorSeed(g, 99);
    curandGenerateUniform(g, numbers, 4);
    for (const float number : numbers) printf("%a\n", number);
    curandGenerateNormal(g, numbers, 4, 0, 1);
    for (const float number : numbers) printf("%.4f\n", number);
    curandDestroyGenerator(g);
}

int main() {
    cudaMalloc(&out, MiB);
    ask_generator(CURAND_RNG_PSEUDO_DEFAULT);
    ask_generator(CURAND_RNG_PSEUDO_MRG32K3A, CURAND_ORDERING_PSEUDO_LEGACY);
    ask_generator(CURAND_RNG_PSEUDO_MRG32K3A);
    ask_generator(CURAND_RNG_PSEUDO_MTGP32);
    ask_generator(CURAND_RNG_PSEUDO_PHILOX4_32_10);
    ask_generator(CURAND_RNG_QUASI_SOBOL32);
    ask_generator(CURAND_RNG_QUASI_SCRAMBLED_SOBOL64);
    on_the_host();
}
