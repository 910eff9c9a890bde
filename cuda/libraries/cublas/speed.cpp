#include "cuda/libraries/cublas/speed.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace warpchalk::runtime::cublas {

// A family's smallest size gives the host's time, and its largest the rate.
LibrarySpeed speed_of(std::string_view function) {
    constexpr LibrarySpeed streaming{4e-6, 0, 2712e9};
    static constexpr auto families = std::to_array<std::pair<std::string_view, LibrarySpeed>>({
        {"scal", {4e-6, 0, 2386e9}},
        {"copy", {4e-6, 0, 2286e9}},
        {"swap", {4e-6, 0, 1426e9}},
        {"dot", {10e-6, 5e-6, 3100e9}},
        {"nrm2", {10e-6, 9e-6, 2140e9}},
        {"asum", {10e-6, 9e-6, 2320e9}},
        {"amax", {10e-6, 9e-6, 2500e9}},
        {"amin", {10e-6, 9e-6, 2500e9}},
        {"gemv", {7.5e-6, 2e-6, 2700e9}},
        {"ger", {4e-6, 0, 2390e9}},
        {"geam", {4e-6, 0, 2950e9}},
    });
    const auto family =
        std::ranges::find_if(families, [&](const auto& each) { return function.ends_with(each.first); });
    return family != families.end() ? family->second : streaming;
}

// Bytes were not measured, and count as halves.
LibrarySpeed speed_of_product(cudaDataType type, bool tf32, double operations) {
    constexpr double least_filling = 3e-6;
    struct Units {
        double operations_per_second = 0;
        double filling = 0;  // The time that the first and last tiles lose, in a large product.
    };
    const Units units = tf32                 ? Units{403e12, 5e-6}
                        : type == CUDA_R_32F ? Units{51.7e12, 11e-6}
                        : type == CUDA_R_64F ? Units{64.5e12, 8e-6}
                                             : Units{775e12, 4e-6};
    const double arithmetic = operations / units.operations_per_second;
    return {10e-6, std::min(units.filling, least_filling + arithmetic), 2700e9, arithmetic};
}

// The two largest sizes give the time of an element and of an operation.
LibrarySpeed speed_of_factoring(cudaDataType type, double side, double count) {
    const auto [per_element, operations_per_second] =
        type == CUDA_R_32F ? std::pair{23.9e-12, 4.03e12} : std::pair{21.2e-12, 2.24e12};
    return {3.3e-6, 3.8e-6, 0, count * side * side * (per_element + 2 * side / 3 / operations_per_second)};
}

}  // namespace warpchalk::runtime::cublas
