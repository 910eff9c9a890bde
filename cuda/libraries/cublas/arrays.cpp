#include "cuda/libraries/cublas/arrays.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "cuda/libraries/cublas/speed.hpp"

namespace warpchalk::runtime::cublas {
namespace {

// Calls `visit` with a value of the type, and its name.
template <class Visit>
auto with_type(cudaDataType type, Visit visit) {
    switch (type) {
        case CUDA_R_16F:
            return visit(__half{}, "__half");
        case CUDA_R_16BF:
            return visit(__nv_bfloat16{}, "__nv_bfloat16");
        case CUDA_R_64F:
            return visit(f64{}, "double");
        case CUDA_R_8I:
            return visit(s8{}, "signed char");
        case CUDA_R_32I:
            return visit(s32{}, "int");
        default:
            return visit(f32{}, "float");
    }
}

template <class Real>
std::vector<Real> decoded(std::span<const std::byte> bytes, cudaDataType type) {
    return with_type(type, [&]<class T>(T element, const char* /*name*/) {
        std::vector<Real> values(bytes.size() / sizeof(T));
        for (std::size_t index = 0; index < values.size(); ++index) {
            std::memcpy(static_cast<void*>(&element), &bytes[index * sizeof(T)], sizeof(T));
            values[index] = static_cast<Real>(element);
        }
        return values;
    });
}

template <class T, class Real>
T narrowed(Real value) {
    if constexpr (std::is_integral_v<T>) {
        return static_cast<T>(static_cast<s64>(std::fmod(value, Real{0x1p32})));
    } else {
        return static_cast<T>(value);
    }
}

template <class Real>
std::vector<std::byte> encoded(const std::vector<Real>& values, cudaDataType type) {
    return with_type(type, [&]<class T>(T element, const char* /*name*/) {
        std::vector<std::byte> bytes(values.size() * sizeof(T));
        for (std::size_t index = 0; index < values.size(); ++index) {
            element = narrowed<T>(values[index]);
            std::memcpy(&bytes[index * sizeof(T)], &element, sizeof(T));
        }
        return bytes;
    });
}

template <class Real>
std::vector<Real> transpose_of(const std::vector<Real>& values, u64 rows, u64 columns) {
    constexpr u64 band = 16;  // Of columns, which stay in the cache.
    std::vector<Real> result(values.size());
    for (u64 first = 0; first < columns; first += band)
        for (u64 row = 0; row < rows; ++row)
            for (u64 column = first; column < std::min(first + band, columns); ++column)
                result[row * columns + column] = values[column * rows + row];
    return result;
}

}  // namespace

u64 size_of(cudaDataType type) {
    return with_type(type, [](auto element, const char* /*name*/) { return sizeof element; });
}

host::Operand Array::operand() const {
    return {.name = name,
            .element_type = with_type(type, [](auto /*element*/, const char* type_name) { return type_name; }),
            .address = address,
            .run_bytes = static_cast<u64>(rows) * size_of(type),
            .runs = static_cast<u64>(leading == 0 ? 1 : columns),
            .pitch = static_cast<u64>(std::abs(leading)) * size_of(type)};
}

Array matrix_at(const char* name, const void* elements, cudaDataType type, cublasOperation_t operation, int rows,
                int columns, int leading) {
    const bool transposed = operation == CUBLAS_OP_T || operation == CUBLAS_OP_C;
    if (transposed) std::swap(rows, columns);
    return {name, address_of(elements), type, rows, columns, leading, transposed};
}

template <class Real>
std::vector<Real> load(Computation& computation, const Array& array) {
    std::vector<Real> values = decoded<Real>(computation.read(array.operand()), array.type);
    if (array.leading == 0) return std::vector<Real>(array.count(), values.front());
    if (array.leading < 0) std::ranges::reverse(values);
    if (array.transposed) return transpose_of(values, static_cast<u64>(array.rows), static_cast<u64>(array.columns));
    return values;
}

template <class Real>
void store(Computation& computation, const Array& array, std::vector<Real> values) {
    if (array.leading == 0) values.resize(1);
    if (array.leading < 0) std::ranges::reverse(values);
    computation.write(array.operand(), encoded(values, array.type));
}

std::vector<const void*> load_pointers(Computation& computation, const char* name, const void* pointers, u64 count) {
    const std::vector<std::byte> bytes = computation.read({.name = fmt::format("array of pointers to {}", name),
                                                           .address = address_of(pointers),
                                                           .run_bytes = count * sizeof(Address)});
    std::vector<const void*> starts(count);
    std::memcpy(static_cast<void*>(starts.data()), bytes.data(), bytes.size());
    return starts;
}

template <class Real>
void combine(Computation& computation, const Array& target, Real alpha, FunctionRef<std::vector<Real>()> term,
             Real beta, const Array& other) {
    if (alpha == 0 && beta == 1 && &target == &other) return;
    computation.check(target.operand());
    std::vector<Real> values = alpha == 0 ? std::vector<Real>(target.count()) : term();
    if (beta == 0) {
        for (Real& value : values) value *= alpha;
    } else {
        const std::vector<Real> added = load<Real>(computation, other);
        for (std::size_t at = 0; at < values.size(); ++at) values[at] = std::fma(alpha, values[at], beta * added[at]);
    }
    store(computation, target, std::move(values));
}

template std::vector<f32> load(Computation&, const Array&);
template std::vector<f64> load(Computation&, const Array&);
template void store(Computation&, const Array&, std::vector<f32>);
template void store(Computation&, const Array&, std::vector<f64>);
template void combine(Computation&, const Array&, f32, FunctionRef<std::vector<f32>()>, f32, const Array&);
template void combine(Computation&, const Array&, f64, FunctionRef<std::vector<f64>()>, f64, const Array&);

void* reach_on_host(const Array& scalar) {
    const Place place = memory().locate(scalar.address);
    const bool on_device = place.kind == Place::Kind::device;
    const bool freed = place.allocation != nullptr && place.allocation->freed;
    if (!on_device && !freed && is_mapped(scalar.address, size_of(scalar.type))) {
        // Work that is pending on managed or pinned memory may not have written it yet.
        if (place.allocation != nullptr)
            session().apply(host::Access{scalar.address, size_of(scalar.type)}, current_site());
        return pointer_to(session().watch().reach(scalar.address));
    }
    if (scalar.address != 0) {
        session().report(
            {.kind = on_device ? FindingKind::device_pointer : FindingKind::bad_call,
             .message =
                 fmt::format("{}'s {} points to {}, but its handle is in the host's pointer mode.", current_site().call,
                             scalar.name, on_device ? "device memory" : "no memory that this program owns"),
             .details = {"With a GPU, the program crashes here."},
             .advice = "Pass the address of a variable of the host's, or first call cublasSetPointerMode with "
                       "CUBLAS_POINTER_MODE_DEVICE."},
            current_site());
    }
    fail(CUBLAS_STATUS_INVALID_VALUE, fmt::format("{} must be the address of a variable.", scalar.name));
}

Scalar::Scalar(const cublasContext& handle, const char* name, const void* pointer, cudaDataType type)
    : place_{name, address_of(pointer), type} {
    if (handle.pointer_mode == CUBLAS_POINTER_MODE_HOST || pointer == nullptr)
        on_host_ = decoded<double>({static_cast<const std::byte*>(reach_on_host(place_)), size_of(type)}, type).front();
}

void submit_to(const cublasContext& handle, std::function<void(Computation&)> compute) {
    submit_computation(true_stream(handle.stream), [compute = std::move(compute),
                                                    speed = speed_of(current_site().call)](Computation& computation) {
        computation.speed = speed;
        computation.advice_on_size =
            "Check the sizes, increments and leading dimensions, which count elements, and what is transposed. "
            "cuBLAS stores a matrix column by column.";
        compute(computation);
    });
}

}  // namespace warpchalk::runtime::cublas
