// cuRAND's host API. Numbers are made when they are asked for, since that decides the status, and are written in their
// stream's turn.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <mutex>

#include "cuda/libraries/curand/generator.hpp"
#include "cuda/libraries/curand/speed.hpp"
#include "cuda/libraries/library_call.hpp"
#include "cuda/runtime/host/neutral_environment.hpp"
#include "cuda/runtime/mistakes/mistakes.hpp"

namespace warpchalk::curand {
namespace {

using runtime::LibraryStatus;
using runtime::Needs;
using runtime::session;

LibraryStatus worded(curandStatus_t status) {
    const auto named = [&](const std::string& name, const char* advice = "") {
        return LibraryStatus{static_cast<u32>(status), "CURAND_STATUS_" + name, advice};
    };
    switch (status) {
        case CURAND_STATUS_NOT_INITIALIZED:
            return named("NOT_INITIALIZED", "Its generator was never created, or has been destroyed.");
        case CURAND_STATUS_ALLOCATION_FAILED:
            return named("ALLOCATION_FAILED");
        case CURAND_STATUS_TYPE_ERROR:
            return named("TYPE_ERROR",
                         "That type of generator cannot do this. Sobol's take no seed and the Mersenne Twisters no "
                         "offset, and only the 64-bit Sobol generators give 64-bit integers.");
        case CURAND_STATUS_OUT_OF_RANGE:
            return named("OUT_OF_RANGE", "One of its arguments is out of range for this generator.");
        case CURAND_STATUS_LENGTH_NOT_MULTIPLE:
            return named("LENGTH_NOT_MULTIPLE",
                         "Normals come in pairs, so ask for an even number, and allocate for it. A quasirandom "
                         "generator needs a multiple of its dimensions.");
        case CURAND_STATUS_LAUNCH_FAILURE:
            return named("LAUNCH_FAILURE", "Its stream was never created, or has been destroyed.");
        case CURAND_STATUS_PREEXISTING_FAILURE:
            return named("PREEXISTING_FAILURE");
        case CURAND_STATUS_INITIALIZATION_FAILED:
            return named("INITIALIZATION_FAILED", "There is no GPU. Test the result, and stop or take another way.");
        default:
            return named("INTERNAL_ERROR");
    }
}

LibraryStatus status_of_error(cudaError_t error) {
    if (runtime::context().fault.noticed) return worded(CURAND_STATUS_PREEXISTING_FAILURE);
    const bool lacks_device = error == cudaErrorNoDevice || error == cudaErrorInitializationError;
    return worded(lacks_device ? CURAND_STATUS_INITIALIZATION_FAILED : CURAND_STATUS_LAUNCH_FAILURE);
}

curandStatus_t answer(Needs needs, FunctionRef<void()> body, const char* name = __builtin_FUNCTION()) {
    const auto worded_body = [&] {
        try {
            body();
        } catch (const Refusal& refusal) {
            throw worded(refusal.status);
        }
    };
    return static_cast<curandStatus_t>(runtime::library_call(needs, status_of_error, worded_body, name));
}

runtime::Handles<Generator>& generators() {
    static runtime::Handles<Generator> live(cudaErrorInvalidValue);
    return live;
}

Generator* find_generator(curandGenerator_t handle) {
    auto* const generator = reinterpret_cast<Generator*>(handle);
    return generators().has(generator) ? generator : nullptr;
}

Generator& generator_at(curandGenerator_t handle) {
    Generator* const generator = find_generator(handle);
    if (generator == nullptr) throw Refusal{CURAND_STATUS_NOT_INITIALIZED};
    return *generator;
}

curandStatus_t create_generator(curandGenerator_t* handle, curandRngType_t type, bool on_host,
                                const char* name = __builtin_FUNCTION()) {
    Generator* made = nullptr;
    const auto create = [&] { made = generators().add(Generator(type, on_host)); };
    const curandStatus_t status = answer(on_host ? Needs::nothing : Needs::context, create, name);
    if (made != nullptr) *handle = reinterpret_cast<curandGenerator_t>(made);
    return status;
}

host::Operand output_operand(void* output, const Draw& draw) {
    const bool whole = draw.distribution == Distribution::bits || draw.distribution == Distribution::poisson;
    const char* const integer = draw.wide ? "unsigned long long" : "unsigned int";
    const char* const real = draw.wide ? "double" : "float";
    return {.name = "output",
            .element_type = whole ? integer : real,
            .address = runtime::address_of(output),
            .run_bytes = std::min(draw.count, ~u64{0} / draw.number_bytes()) * draw.number_bytes()};
}

Numbers make_numbers(Generator& generator, const Draw& draw) {
    const runtime::NeutralEnvironment neutral;
    return generator.generate(draw);
}

void generate_on_device(Generator& generator, const host::Operand& output, const Draw& draw) {
    const std::string call = runtime::current_site().call;
    if (runtime::usable_stream(generator.stream).capture) runtime::refuse(call + " in a stream that is being captured");
    if (runtime::context().fault.happened()) return;
    constexpr std::string_view advice = "Its count is of numbers, and not of bytes. Check it against the allocation.";
    if (!output.empty() && !runtime::is_usable_operand(output, true, advice)) return;
    const auto numbers = std::make_shared<Numbers>(make_numbers(generator, draw));
    if (!numbers->exact)
        session().remark(fmt::format("The numbers of {}{} may differ from a GPU's in their last digits.", call,
                                     runtime::current_site().at_text()));
    const runtime::LibrarySpeed speed = speed_of(generator.type(), draw, std::exchange(generator.needs_seeding, false));
    runtime::submit_computation(generator.stream, [output, numbers, speed](runtime::Computation& computation) {
        computation.speed = speed;
        computation.write(output, std::move(numbers->bytes));
    });
}

bool is_for_device(curandGenerator_t handle) {
    const std::lock_guard lock(session().mutex());
    const Generator* const generator = find_generator(handle);
    return generator != nullptr && !generator->is_on_host();
}

curandStatus_t fill_with(const Draw& draw, curandGenerator_t handle, void* output,
                         const char* name = __builtin_FUNCTION()) {
    if (is_for_device(handle)) {
        const auto generate = [&] { generate_on_device(generator_at(handle), output_operand(output, draw), draw); };
        return answer(Needs::context, generate, name);
    }
    Numbers numbers;
    const curandStatus_t status =
        answer(Needs::nothing, [&] { numbers = make_numbers(generator_at(handle), draw); }, name);
    // After the call, so that this is judged as a write of the host's own.
    if (!numbers.bytes.empty()) std::memcpy(output, numbers.bytes.data(), numbers.bytes.size());
    return status;
}

}  // namespace
}  // namespace warpchalk::curand

using namespace warpchalk::curand;

extern "C" {

curandStatus_t curandCreateGenerator(curandGenerator_t* generator, curandRngType_t type) {
    return create_generator(generator, type, false);
}

curandStatus_t curandCreateGeneratorHost(curandGenerator_t* generator, curandRngType_t type) {
    return create_generator(generator, type, true);
}

curandStatus_t curandDestroyGenerator(curandGenerator_t generator) {
    return answer(Needs::nothing, [&] { generators().remove(&generator_at(generator)); });
}

curandStatus_t curandSetStream(curandGenerator_t generator, cudaStream_t stream) {
    return answer(Needs::nothing, [&] { generator_at(generator).stream = stream; });
}

curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t generator, unsigned long long seed) {
    return answer(Needs::nothing, [&] { generator_at(generator).set_seed(seed); });
}

curandStatus_t curandSetGeneratorOffset(curandGenerator_t generator, unsigned long long offset) {
    return answer(Needs::nothing, [&] {
        Generator& found = generator_at(generator);
        // There the toolkit's generator for the host parts from the GPU's.
        if (!found.is_on_host() && found.type() == CURAND_RNG_QUASI_SCRAMBLED_SOBOL64 && offset >> 32 != 0)
            warpchalk::runtime::refuse("An offset of 2^32 or more in CURAND_RNG_QUASI_SCRAMBLED_SOBOL64");
        found.set_offset(offset);
    });
}

curandStatus_t curandSetGeneratorOrdering(curandGenerator_t generator, curandOrdering_t ordering) {
    return answer(Needs::nothing, [&] {
        if (!generator_at(generator).is_on_host() && ordering == CURAND_ORDERING_PSEUDO_DYNAMIC)
            warpchalk::runtime::refuse("CURAND_ORDERING_PSEUDO_DYNAMIC");
        generator_at(generator).set_ordering(ordering);
    });
}

curandStatus_t curandSetQuasiRandomGeneratorDimensions(curandGenerator_t generator, unsigned dimensions) {
    return answer(Needs::nothing, [&] { generator_at(generator).set_dimensions(dimensions); });
}

curandStatus_t curandGenerateSeeds(curandGenerator_t generator) {
    return answer(Needs::nothing, [&] { generator_at(generator).generate_seeds(); });
}

curandStatus_t curandGenerate(curandGenerator_t generator, unsigned* output, size_t count) {
    return fill_with({Distribution::bits, false, count}, generator, output);
}

curandStatus_t curandGenerateLongLong(curandGenerator_t generator, unsigned long long* output, size_t count) {
    return fill_with({Distribution::bits, true, count}, generator, output);
}

curandStatus_t curandGenerateUniform(curandGenerator_t generator, float* output, size_t count) {
    return fill_with({Distribution::uniform, false, count}, generator, output);
}

curandStatus_t curandGenerateUniformDouble(curandGenerator_t generator, double* output, size_t count) {
    return fill_with({Distribution::uniform, true, count}, generator, output);
}

curandStatus_t curandGenerateNormal(curandGenerator_t generator, float* output, size_t count, float mean,
                                    float deviation) {
    return fill_with({Distribution::normal, false, count, mean, deviation}, generator, output);
}

curandStatus_t curandGenerateNormalDouble(curandGenerator_t generator, double* output, size_t count, double mean,
                                          double deviation) {
    return fill_with({Distribution::normal, true, count, mean, deviation}, generator, output);
}

curandStatus_t curandGenerateLogNormal(curandGenerator_t generator, float* output, size_t count, float mean,
                                       float deviation) {
    return fill_with({Distribution::log_normal, false, count, mean, deviation}, generator, output);
}

curandStatus_t curandGenerateLogNormalDouble(curandGenerator_t generator, double* output, size_t count, double mean,
                                             double deviation) {
    return fill_with({Distribution::log_normal, true, count, mean, deviation}, generator, output);
}

curandStatus_t curandGeneratePoisson(curandGenerator_t generator, unsigned* output, size_t count, double lambda) {
    return fill_with({Distribution::poisson, false, count, lambda}, generator, output);
}

curandStatus_t curandGetVersion(int* version) {
    return answer(Needs::nothing, [&] { expect_success(TOOLKITS(curandGetVersion)(version)); });
}

curandStatus_t curandGetProperty(libraryPropertyType type, int* value) {
    return answer(Needs::nothing, [&] { expect_success(TOOLKITS(curandGetProperty)(type, value)); });
}

curandStatus_t curandGetDirectionVectors32(curandDirectionVectors32_t* vectors[], curandDirectionVectorSet_t set) {
    return answer(Needs::nothing, [&] { expect_success(TOOLKITS(curandGetDirectionVectors32)(vectors, set)); });
}

curandStatus_t curandGetDirectionVectors64(curandDirectionVectors64_t* vectors[], curandDirectionVectorSet_t set) {
    return answer(Needs::nothing, [&] { expect_success(TOOLKITS(curandGetDirectionVectors64)(vectors, set)); });
}

curandStatus_t curandGetScrambleConstants32(unsigned** constants) {
    return answer(Needs::nothing, [&] { expect_success(TOOLKITS(curandGetScrambleConstants32)(constants)); });
}

curandStatus_t curandGetScrambleConstants64(unsigned long long** constants) {
    return answer(Needs::nothing, [&] { expect_success(TOOLKITS(curandGetScrambleConstants64)(constants)); });
}

}  // extern "C"
