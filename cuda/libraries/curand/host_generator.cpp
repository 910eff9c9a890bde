#include "cuda/libraries/curand/host_generator.hpp"

#include <dlfcn.h>

#include <string>

#include "sim/base/error.hpp"

namespace warpchalk::curand {
namespace {

curandStatus_t generate_narrow(curandGenerator_t generator, const Draw& draw, void* numbers) {
    auto* const integers = static_cast<unsigned*>(numbers);
    auto* const floats = static_cast<float*>(numbers);
    const auto mean = static_cast<float>(draw.mean);
    const auto deviation = static_cast<float>(draw.deviation);
    switch (draw.distribution) {
        case Distribution::bits:
            return TOOLKITS(curandGenerate)(generator, integers, draw.count);
        case Distribution::uniform:
            return TOOLKITS(curandGenerateUniform)(generator, floats, draw.count);
        case Distribution::normal:
            return TOOLKITS(curandGenerateNormal)(generator, floats, draw.count, mean, deviation);
        case Distribution::log_normal:
            return TOOLKITS(curandGenerateLogNormal)(generator, floats, draw.count, mean, deviation);
        default:
            return TOOLKITS(curandGeneratePoisson)(generator, integers, draw.count, draw.mean);
    }
}

curandStatus_t generate_wide(curandGenerator_t generator, const Draw& draw, void* numbers) {
    auto* const doubles = static_cast<double*>(numbers);
    switch (draw.distribution) {
        case Distribution::bits:
            return TOOLKITS(curandGenerateLongLong)(generator, static_cast<unsigned long long*>(numbers), draw.count);
        case Distribution::uniform:
            return TOOLKITS(curandGenerateUniformDouble)(generator, doubles, draw.count);
        case Distribution::normal:
            return TOOLKITS(curandGenerateNormalDouble)(generator, doubles, draw.count, draw.mean, draw.deviation);
        default:
            return TOOLKITS(curandGenerateLogNormalDouble)(generator, doubles, draw.count, draw.mean, draw.deviation);
    }
}

}  // namespace

void* toolkit_function(const char* name) {
    static const char* const path = WARPCHALK_CURAND;
    static void* const library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    void* const function = library != nullptr ? dlsym(library, name) : nullptr;
    if (function == nullptr)
        throw Unsupported(std::string("cuRAND needs the CUDA Toolkit's library, which cannot be loaded: ") + path);
    return function;
}

void expect_success(curandStatus_t status) {
    if (status != CURAND_STATUS_SUCCESS) throw Refusal{status};
}

HostGenerator::HostGenerator(curandRngType_t type) {
    curandGenerator_t made = nullptr;
    expect_success(TOOLKITS(curandCreateGeneratorHost)(&made, type));
    handle_.reset(made, TOOLKITS(curandDestroyGenerator));
}

void HostGenerator::seed_as(const Seeding& seeding) {
    expect_success(TOOLKITS(curandSetPseudoRandomGeneratorSeed)(handle(), seeding.seed));
    expect_success(TOOLKITS(curandSetGeneratorOrdering)(handle(), seeding.ordering));
}

void HostGenerator::generate(const Draw& draw, void* numbers) {
    expect_success((draw.wide ? generate_wide : generate_narrow)(handle(), draw, numbers));
}

}  // namespace warpchalk::curand
