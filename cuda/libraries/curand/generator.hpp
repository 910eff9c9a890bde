// A generator of cuRAND's. The toolkit's generator for the host gives a GPU's statuses, bits and uniforms, but its
// normals have this computer's logarithm and sine. So those are made again, of the same words.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "cuda/libraries/curand/lanes.hpp"

namespace warpchalk::curand {

struct Numbers {
    std::vector<std::byte> bytes;
    bool exact = true;  // If not, their last bits may differ from a GPU's.
};

class Generator {
public:
    Generator(curandRngType_t type, bool on_host);

    curandRngType_t type() const { return type_; }
    bool is_on_host() const { return on_host_; }

    void set_seed(u64 seed);
    void set_offset(u64 offset);
    void set_ordering(curandOrdering_t ordering);
    void set_dimensions(u32 dimensions);
    void generate_seeds();
    Numbers generate(const Draw& draw);

    cudaStream_t stream = nullptr;
    bool needs_seeding = true;  // Which takes a GPU some time.

private:
    // Before the library is told.
    void keep_buffered_numbers();
    void draw_into(const Draw& draw, void* numbers);
    std::vector<std::byte> normals_by_inverse(const Draw& draw);
    std::vector<std::byte> normals_by_lanes(const Words& words, const Draw& draw) const;

    curandRngType_t type_;
    bool on_host_;
    HostGenerator host_;
    Seeding seeding_;
    std::optional<Lanes> lanes_;
    // On a GPU, MTGP32 fills a buffer, and gives out the rest of it even after a new seed.
    u64 buffered_ = 0;
    std::optional<HostGenerator> before_seeding_;
};

}  // namespace warpchalk::curand
