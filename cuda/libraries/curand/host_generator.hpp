// The toolkit's own cuRAND, which is loaded when it is first called. Its generators for the host need no GPU.
#pragma once

#include <curand.h>

#include <memory>

#include "cuda/libraries/curand/draw.hpp"

// The toolkit's function of this name, where the name alone is ours.
#define TOOLKITS(function) reinterpret_cast<decltype(&(function))>(warpchalk::curand::toolkit_function(#function))

namespace warpchalk::curand {

// Throws Unsupported if the library cannot be loaded.
void* toolkit_function(const char* name);

struct Refusal {
    curandStatus_t status;
};

// Throws a Refusal, as all else here does when the library fails.
void expect_success(curandStatus_t status);

// Of a pseudorandom generator.
struct Seeding {
    u64 seed = 0;
    curandOrdering_t ordering = CURAND_ORDERING_PSEUDO_DEFAULT;
};

class HostGenerator {
public:
    explicit HostGenerator(curandRngType_t type);

    curandGenerator_t handle() const { return handle_.get(); }
    void seed_as(const Seeding& seeding);
    void generate(const Draw& draw, void* numbers);

private:
    std::shared_ptr<curandGenerator_st> handle_;
};

}  // namespace warpchalk::curand
