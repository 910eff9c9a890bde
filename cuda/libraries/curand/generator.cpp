#include "cuda/libraries/curand/generator.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "cuda/libraries/curand/normals.hpp"
#include "sim/base/error.hpp"

namespace warpchalk::curand {
namespace {

// Far more than the last bits can differ by, and far less than the normals of other words would.
template <typename Number>
bool are_same_normals(const std::vector<std::byte>& ours, const std::vector<std::byte>& hosts, const Draw& draw) {
    for (std::size_t at = 0; at < hosts.size(); at += sizeof(Number)) {
        Number our = 0;
        Number their = 0;
        std::memcpy(&our, &ours[at], sizeof our);
        std::memcpy(&their, &hosts[at], sizeof their);
        const double size = std::abs(their);
        if (std::abs(our - their) > 1e-3 * (size + std::abs(draw.deviation) * (1 + size))) return false;
    }
    return true;
}

}  // namespace

Generator::Generator(curandRngType_t type, bool on_host)
    : type_(type), on_host_(on_host), host_(type), lanes_(on_host ? std::nullopt : Lanes::of(type)) {}

void Generator::keep_buffered_numbers() {
    if (buffered_ == 0 || before_seeding_) return;
    before_seeding_ = std::exchange(host_, HostGenerator(type_));
    host_.seed_as(seeding_);
}

void Generator::draw_into(const Draw& draw, void* numbers) {
    if (type_ != CURAND_RNG_PSEUDO_MTGP32 || on_host_) return host_.generate(draw, numbers);
    Draw old = draw;
    Draw rest = draw;
    old.count = before_seeding_ ? std::min(draw.count, buffered_) : 0;
    rest.count -= old.count;
    if (before_seeding_) before_seeding_->generate(old, numbers);
    host_.generate(rest, static_cast<std::byte*>(numbers) + old.count * draw.number_bytes());
    if (draw.count >= buffered_) before_seeding_.reset();
    const u64 size = seeding_.ordering == CURAND_ORDERING_PSEUDO_LEGACY ? 16'384 : 49'152;
    buffered_ = draw.count <= buffered_ ? buffered_ - draw.count : (size - (draw.count - buffered_) % size) % size;
}

void Generator::set_seed(u64 seed) {
    needs_seeding = true;
    if (seed != seeding_.seed) keep_buffered_numbers();
    expect_success(TOOLKITS(curandSetPseudoRandomGeneratorSeed)(host_.handle(), seed));
    if (std::exchange(seeding_.seed, seed) != seed && lanes_) lanes_->restart(seeding_);
}

void Generator::set_offset(u64 offset) {
    expect_success(TOOLKITS(curandSetGeneratorOffset)(host_.handle(), offset));
    if (lanes_) lanes_->set_offset(offset);
}

void Generator::set_ordering(curandOrdering_t ordering) {
    expect_success(TOOLKITS(curandSetGeneratorOrdering)(host_.handle(), ordering));
    if (buffered_ != 0 && ordering != seeding_.ordering)
        throw Unsupported("a new ordering for an MTGP32 generator that has given numbers is not supported.");
    if (std::exchange(seeding_.ordering, ordering) != ordering && lanes_) lanes_->restart(seeding_);
}

void Generator::set_dimensions(u32 dimensions) {
    expect_success(TOOLKITS(curandSetQuasiRandomGeneratorDimensions)(host_.handle(), dimensions));
}

void Generator::generate_seeds() {
    keep_buffered_numbers();
    expect_success(TOOLKITS(curandGenerateSeeds)(host_.handle()));
    if (lanes_) lanes_->restart(seeding_);
}

// Each takes one word, so asking for words leaves the generator as asking for normals would.
std::vector<std::byte> Generator::normals_by_inverse(const Draw& draw) {
    const bool wide = type_ == CURAND_RNG_QUASI_SOBOL64 || type_ == CURAND_RNG_QUASI_SCRAMBLED_SOBOL64;
    std::vector<u64> words(draw.count + draw.count % 2);
    if (wide) {
        draw_into({Distribution::bits, true, draw.count}, words.data());
    } else {
        std::vector<u32> bits(words.size());
        draw_into({Distribution::bits, false, draw.count}, bits.data());
        words.assign(bits.begin(), bits.end());
    }
    std::vector<std::byte> bytes = normals_of(words, wide ? Method::inverse_of_wide_words : Method::inverse, draw);
    bytes.resize(draw.count * draw.number_bytes());
    return bytes;
}

std::vector<std::byte> Generator::normals_by_lanes(const Words& words, const Draw& draw) const {
    std::vector<std::byte> bytes =
        normals_of(words.values, lanes_->gives_uniforms() ? Method::box_muller_of_uniforms : Method::box_muller, draw);
    bytes.erase(bytes.begin(), bytes.begin() + static_cast<std::ptrdiff_t>(words.numbers_before * draw.number_bytes()));
    bytes.resize(draw.count * draw.number_bytes());
    return bytes;
}

Numbers Generator::generate(const Draw& draw) {
    const bool remade = draw.is_of_normals() && !on_host_ && draw.count != 0;
    if (remade && !lanes_ && type_ != CURAND_RNG_PSEUDO_MT19937) return {normals_by_inverse(draw)};

    Numbers numbers{std::vector<std::byte>(draw.count * draw.number_bytes())};
    numbers.exact = on_host_ || !(remade || draw.is_of_rounded_normals());
    draw_into(draw, numbers.bytes.data());
    if (!lanes_) return numbers;
    const Words words = lanes_->take(draw);
    if (!remade) return numbers;
    std::vector<std::byte> ours = normals_by_lanes(words, draw);
    if ((draw.wide ? are_same_normals<double> : are_same_normals<float>)(ours, numbers.bytes, draw))
        return {std::move(ours)};
    return numbers;
}

}  // namespace warpchalk::curand
