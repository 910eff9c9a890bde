// What cuRAND's host API answers to doubtful calls.
#include <curand.h>

#include "answers.cuh"

static void* out;

// On a new generator of each type.
template <typename Call>
static int with_generator(long long type, Call call) {
    curandGenerator_t generator;
    if (const int status = curandCreateGenerator(&generator, (curandRngType)type)) return -status;
    const int status = call(generator);
    curandDestroyGenerator(generator);
    return status;
}
#define ASK_TYPES(...)                                     \
    ASK_ROW(#__VA_ARGS__, type, (100, 141, 161, 201, 204), \
            with_generator(type, [](curandGenerator_t g) { return __VA_ARGS__; }))

static void generators() {
    int value;
    ASK_EACH(type, (1, 100, 101, 102, 121, 141, 142, 161, 200, 201, 202, 203, 204, 205),
             with_generator(type, [](curandGenerator_t) { return 0; }));
    ASK(curandGetVersion(&value) + value / 1000);
    ASK(curandGetProperty(MAJOR_VERSION, &value) + value);
    ASK(curandGetProperty((libraryPropertyType)9, &value));
    ASK(curandDestroyGenerator(nullptr));
    ASK(curandSetStream(nullptr, nullptr));
    ASK(curandSetPseudoRandomGeneratorSeed(nullptr, 1));
    ASK(curandSetGeneratorOffset(nullptr, 1));
    ASK(curandSetGeneratorOrdering(nullptr, CURAND_ORDERING_PSEUDO_BEST));
    ASK(curandSetQuasiRandomGeneratorDimensions(nullptr, 1));
    ASK(curandGenerateSeeds(nullptr));
    ASK(curandGenerate(nullptr, (unsigned*)out, 4));
    ASK(curandGenerateNormal(nullptr, (float*)out, 4, 0, 1));
}

static void settings() {
    ASK_TYPES(curandSetStream(g, cudaStreamPerThread));
    ASK_TYPES(curandSetPseudoRandomGeneratorSeed(g, 1));
    ASK_TYPES(curandSetGeneratorOffset(g, 1));
    ASK_TYPES(curandSetGeneratorOrdering(g, CURAND_ORDERING_PSEUDO_BEST));
    ASK_TYPES(curandSetGeneratorOrdering(g, CURAND_ORDERING_PSEUDO_DEFAULT));
    ASK_TYPES(curandSetGeneratorOrdering(g, CURAND_ORDERING_PSEUDO_SEEDED));
    ASK_TYPES(curandSetGeneratorOrdering(g, CURAND_ORDERING_PSEUDO_LEGACY));
    ASK_TYPES(curandSetGeneratorOrdering(g, CURAND_ORDERING_QUASI_DEFAULT));
    ASK_TYPES(curandSetGeneratorOrdering(g, (curandOrdering)7));
    ASK_TYPES(curandSetQuasiRandomGeneratorDimensions(g, 0));
    ASK_TYPES(curandSetQuasiRandomGeneratorDimensions(g, 20000));
    ASK_TYPES(curandSetQuasiRandomGeneratorDimensions(g, 20001));
    ASK_TYPES(curandGenerateSeeds(g));
}

static void lengths() {
    ASK_TYPES(curandGenerate(g, (unsigned*)out, 3));
    ASK_TYPES(curandGenerateLongLong(g, (unsigned long long*)out, 3));
    ASK_TYPES(curandGenerateUniform(g, (float*)out, 0));
    ASK_TYPES(curandGenerateUniform(g, nullptr, 0));
    ASK_TYPES(curandGenerateUniformDouble(g, (double*)out, 3));
    ASK_TYPES(curandGenerateNormal(g, (float*)out, 0, 0, 1));
    ASK_TYPES(curandGenerateNormal(g, (float*)out, 3, 0, 1));
    ASK_TYPES(curandGenerateNormal(g, (float*)out, 4, 0, -1));
    ASK_TYPES(curandGenerateNormalDouble(g, (double*)out, 3, 0, 1));
    ASK_TYPES(curandGenerateLogNormal(g, (float*)out, 3, 0, 1));
    ASK_TYPES(curandGenerateLogNormalDouble(g, (double*)out, 3, 0, 1));
    ASK_TYPES(curandGeneratePoisson(g, (unsigned*)out, 3, 2.5));
    ASK_TYPES(curandGeneratePoisson(g, (unsigned*)out, 3, 0));
    ASK_TYPES(curandGeneratePoisson(g, (unsigned*)out, 3, 400001));
    ASK_TYPES((curandSetQuasiRandomGeneratorDimensions(g, 3), curandGenerateUniform(g, (float*)out, 4)));
}

static void tables() {
    curandDirectionVectors32_t* narrow;
    curandDirectionVectors64_t* wide;
    unsigned* narrow_constants;
    unsigned long long* wide_constants;
    ASK_EACH(set, (100, 101, 102, 103), curandGetDirectionVectors32(&narrow, (curandDirectionVectorSet)set) ?: narrow[7][9]);
    ASK_EACH(set, (102, 103, 104, 105), curandGetDirectionVectors64(&wide, (curandDirectionVectorSet)set) ?: wide[7][9]);
    ASK(curandGetScrambleConstants32(&narrow_constants) ?: narrow_constants[7]);
    ASK(curandGetScrambleConstants64(&wide_constants) ?: wide_constants[7]);
}

int main(int, char** arguments) {
    cudaMalloc(&out, KiB);
    return ask_about({{"generators", generators}, {"settings", settings}, {"lengths", lengths}, {"tables", tables}},
                     arguments[1]);
}
