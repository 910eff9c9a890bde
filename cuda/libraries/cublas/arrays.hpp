// The vectors, matrices and scalars that a call is given. Whatever their type, they are computed in `Real`, which is
// float or double.
#pragma once

#include <optional>
#include <type_traits>
#include <vector>

#include "cuda/libraries/cublas/handle.hpp"

namespace warpchalk::runtime::cublas {

template <class T>
inline constexpr cudaDataType type_of = std::is_same_v<T, float>    ? CUDA_R_32F
                                        : std::is_same_v<T, double> ? CUDA_R_64F
                                        : std::is_same_v<T, int>    ? CUDA_R_32I
                                                                    : CUDA_R_16F;
// Which a routine's name begins with.
template <class T>
inline constexpr char letter_of = std::is_same_v<T, float>    ? 'S'
                                  : std::is_same_v<T, double> ? 'D'
                                                              : 'H';

u64 size_of(cudaDataType type);

// A matrix that is stored column by column. A vector is one row, and its increment is `leading`: its elements lie
// backwards if that is negative, and are all one if it is 0.
struct Array {
    const char* name = "";
    Address address = 0;
    cudaDataType type = CUDA_R_32F;
    s64 rows = 1;
    s64 columns = 1;
    s64 leading = 1;
    bool transposed = false;  // When it is loaded.

    u64 count() const { return static_cast<u64>(rows * columns); }
    host::Operand operand() const;
};

template <class T>
Array vector_at(const char* name, const T* elements, int count, int increment) {
    return {name, address_of(elements), type_of<T>, 1, count, increment};
}

// Of these sizes after the operation.
Array matrix_at(const char* name, const void* elements, cudaDataType type, cublasOperation_t operation, int rows,
                int columns, int leading);

// Values are in order, column by column, with no gaps.
template <class Real>
std::vector<Real> load(Computation& computation, const Array& array);
template <class Real>
void store(Computation& computation, const Array& array, std::vector<Real> values);

// Where the matrices of a batch start, from the device's array of pointers to them.
std::vector<const void*> load_pointers(Computation& computation, const char* name, const void* pointers, u64 count);

// target = alpha * term + beta * other. What is multiplied by 0 is not read, so it may hold anything.
template <class Real>
void combine(Computation& computation, const Array& target, Real alpha, FunctionRef<std::vector<Real>()> term,
             Real beta, const Array& other);

// In the host's pointer mode it is read at once, and else in the stream's turn.
class Scalar {
public:
    Scalar(const cublasContext& handle, const char* name, const void* pointer, cudaDataType type);

    std::optional<double> on_host() const { return on_host_; }
    template <class Real>
    Real value(Computation& computation) const {
        return static_cast<Real>(on_host_ ? *on_host_ : load<double>(computation, place_).front());
    }

private:
    Array place_;
    std::optional<double> on_host_;
};

// Where the host's own code finds these bytes. If it cannot, the call fails; with a GPU, the program crashes.
void* reach_on_host(const Array& scalar);

void submit_to(const cublasContext& handle, std::function<void(Computation&)> compute);

}  // namespace warpchalk::runtime::cublas
