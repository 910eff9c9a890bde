// cuRAND's host generators, in microseconds between events, by how many numbers they make.
#include <curand.h>

#include "measure.cuh"

void generator_rates(const char* name, curandRngType_t type) {
    static double* const wide = zeros<double>(64 * MB);
    float* const narrow = reinterpret_cast<float*>(wide);
    const auto succeed = [](curandStatus_t status) { CHECK(status == CURAND_STATUS_SUCCESS ? cudaSuccess : cudaErrorUnknown); };
    curandGenerator_t generator;
    report(host_us([&] { succeed(curandCreateGenerator(&generator, type)); }), "curand", name, "create");
    report(event_us([&] { succeed(curandGenerateUniform(generator, narrow, KB)); }), "curand", name, "first");
    succeed(curandSetPseudoRandomGeneratorSeed(generator, 7));
    report(event_us([&] { succeed(curandGenerateUniform(generator, narrow, KB)); }), "curand", name, "seeded_again");
    for (const size_t count : {KB, MB, 64 * MB}) {
        const auto measure = [&](const char* kind, auto call) { report(median(5, [&] { return event_us([&] { succeed(call()); }); }), "curand", name, kind, count); };
        measure("uniform", [&] { return curandGenerateUniform(generator, narrow, count); });
        measure("normal", [&] { return curandGenerateNormal(generator, narrow, count, 0, 1); });
        measure("uniform_double", [&] { return curandGenerateUniformDouble(generator, wide, count); });
        measure("normal_double", [&] { return curandGenerateNormalDouble(generator, wide, count, 0, 1); });
    }
}

void generators() {
    generator_rates("xorwow", CURAND_RNG_PSEUDO_XORWOW);
    generator_rates("philox", CURAND_RNG_PSEUDO_PHILOX4_32_10);
    generator_rates("mrg32k3a", CURAND_RNG_PSEUDO_MRG32K3A);
}

int main(int argc, char** argv) { return run_named(argc, argv, {{"generators", generators}}); }
