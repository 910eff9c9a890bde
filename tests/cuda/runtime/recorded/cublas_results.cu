// What each cuBLAS function computes, at its edges too.
#include "answers.cuh"
#include "cublas_arrays.cuh"

template <typename T>
static void vectors() {
    Array<T> x(3), y(7);
    const T zero = 0, one = 1, two = 2;
    SHOW(y, 8, BLAS(axpy)(h, 5, &two, x, 1, y, 1));
    SHOW(y, 8, BLAS(axpy)(h, 3, &two, x, 3, y, 2));
    SHOW(y, 8, BLAS(axpy)(h, 3, &two, x, -2, y, 1));
    SHOW(y, 8, BLAS(axpy)(h, 3, &two, x, 1, y, -3));
    SHOW(y, 8, BLAS(axpy)(h, 3, &two, x, 0, y, 1));
    SHOW(y, 8, BLAS(axpy)(h, 1, &two, x, 1, y, 0));
    SHOW(y, 8, BLAS(axpy)(h, 0, &two, x, 1, y, 1));
    SHOW(y, 8, BLAS(axpy)(h, -1, &two, x, 1, y, 1));
    SHOW(y, 8, BLAS(axpy)(h, 4, &one, y, 1, y, 1));
    SHOW(y, 8, BLAS(scal)(h, 3, &two, y, 2));
    SHOW(y, 8, BLAS(scal)(h, 3, &two, y, -1));
    SHOW(y, 8, BLAS(scal)(h, 3, &two, y, 0));
    SHOW(y, 8, BLAS(scal)(h, -1, &two, y, 1));
    SHOW(y, 8, BLAS(copy)(h, 3, x, 2, y, 3));
    SHOW(y, 8, BLAS(copy)(h, 3, x, -1, y, 2));
    SHOW(y, 8, BLAS(copy)(h, 3, x, 1, y, -2));
    SHOW(y, 8, BLAS(copy)(h, 3, x, 0, y, 1));
    SHOW(y, 8, BLAS(copy)(h, -1, x, 1, y, 1));
    SHOW(y, 8, BLAS(swap)(h, 3, x, -2, y, 1));
    SHOW(x, 8, 0);
    x.reset({NAN, INFINITY});
    SHOW(y, 4, BLAS(axpy)(h, 3, &zero, x, 1, y, 1));
    SHOW(x, 4, BLAS(scal)(h, 3, &zero, x, 1));
}

template <typename T>
static void sums() {
    Array<T> x(3), y(7);
    const auto amax = pick(T(), cublasIsamax, cublasIdamax);
    const auto amin = pick(T(), cublasIsamin, cublasIdamin);
    T sum;
    int at;
    GIVES(sum, BLAS(dot)(h, 200, x, 1, y, 1, &sum));
    GIVES(sum, BLAS(dot)(h, 5, x, -2, y, 3, &sum));
    GIVES(sum, BLAS(dot)(h, 5, x, 0, y, -1, &sum));
    GIVES(sum, BLAS(dot)(h, 0, x, 1, y, 1, &sum));
    GIVES(sum, BLAS(dot)(h, -1, x, 1, y, 1, &sum));
    x.reset({3, -4, 12, 84});
    for (const int n : {-1, 0, 2}) {
        for (const int inc : {-1, 0, 1}) {
            printf("n %d, inc %d\n", n, inc);
            GIVES(sum, BLAS(nrm2)(h, n == 2 && inc == 0 ? 4 : n, x, inc, &sum));
            GIVES(sum, BLAS(asum)(h, n, x, inc, &sum));
            GIVES(at, amax(h, n, x, inc, &at));
            GIVES(at, amin(h, n, x, inc, &at));
        }
    }
    GIVES(sum, BLAS(asum)(h, 100, x, 2, &sum));
    GIVES(at, amax(h, 100, x, 2, &at));
    GIVES(at, amax(h, 256, y, 1, &at));
    GIVES(at, amin(h, 256, y, 1, &at));
    const double huge = std::ldexp(1.0, sizeof(T) == 4 ? 100 : 600);
    for (const std::vector<double>& values : std::vector<std::vector<double>>{
             {0, 0, 0}, {0, -5, 0}, {3 * huge, 4 * huge, 0}, {3 / huge, 4 / huge, 0}, {1, INFINITY, 2}, {NAN, 1, 2}, {1, NAN, 2}, {2, 1, NAN}, {NAN, NAN, NAN}}) {
        x.reset(values);
        SHOW(y, 0, (x.print(3), 0));
        GIVES(sum, BLAS(nrm2)(h, 3, x, 1, &sum));
        GIVES(at, amax(h, 3, x, 1, &at));
        GIVES(at, amin(h, 3, x, 1, &at));
    }
}

template <typename T>
static void matrix_and_vectors() {
    Array<T> a(2), x(3), y(7);
    const T zero = 0, one = 1, two = 2, three = 3;
    SHOW(y, 8, BLAS(gemv)(h, N, 3, 2, &two, a, 4, x, 1, &three, y, 1));
    SHOW(y, 8, BLAS(gemv)(h, X, 3, 2, &two, a, 4, x, 2, &three, y, 3));
    SHOW(y, 8, BLAS(gemv)(h, CUBLAS_OP_C, 3, 2, &two, a, 3, x, -1, &three, y, -2));
    SHOW(y, 8, BLAS(gemv)(h, N, 3, 0, &two, a, 3, x, 1, &three, y, 1));
    SHOW(y, 8, BLAS(gemv)(h, X, 0, 3, &two, a, 3, x, 1, &three, y, 1));
    SHOW(y, 8, BLAS(gemv)(h, N, 3, 2, &two, a, 4, x, 0, &three, y, 1));
    SHOW(y, 8, BLAS(gemv)(h, CUBLAS_OP_CONJG, 3, 2, &two, a, 4, x, 1, &three, y, 1));
    y.reset({NAN, NAN, NAN});
    SHOW(y, 4, BLAS(gemv)(h, N, 3, 2, &one, a, 3, x, 1, &zero, y, 1));
    SHOW(a, 9, BLAS(ger)(h, 3, 2, &two, x, 1, y, 1, a, 4));
    SHOW(a, 9, BLAS(ger)(h, 3, 2, &two, x, -2, y, -3, a, 3));
    SHOW(a, 9, BLAS(ger)(h, 0, 2, &two, x, 1, y, 1, a, 3));
    x.reset({NAN});
    SHOW(y, 4, BLAS(gemv)(h, N, 3, 2, &zero, a, 3, x, 1, &three, y, 1));
    SHOW(a, 4, BLAS(ger)(h, 3, 2, &zero, x, 1, y, 1, a, 3));
}

template <typename T>
static void matrices() {
    Array<T> a(2), b(3), c(7);
    const T zero = 0, one = 1, two = 2, three = 3;
    for (const cublasOperation_t p : {N, X}) {
        for (const cublasOperation_t q : {N, X}) {
            SHOW(c, 9, BLAS(geam)(h, p, q, 3, 2, &two, a, 4, &three, b, 5, c, 4));
            SHOW(c, 9, BLAS(gemm)(h, p, q, 3, 2, 5, &two, a, 6, b, 7, &three, c, 4));
        }
    }
    SHOW(c, 7, BLAS(geam)(h, N, X, 3, 2, &two, c, 3, &three, b, 2, c, 3));
    SHOW(c, 7, BLAS(geam)(h, X, N, 3, 2, &one, a, 2, &zero, nullptr, 3, c, 3));
    SHOW(c, 7, BLAS(geam)(h, N, N, 3, 2, &zero, nullptr, 3, &one, b, 3, c, 3));
    SHOW(c, 7, BLAS(gemm)(h, N, N, 3, 2, 0, &two, a, 3, b, 1, &three, c, 3));
    SHOW(c, 7, BLAS(gemm)(h, N, N, 3, 0, 2, &two, a, 3, b, 2, &three, c, 3));
    SHOW(c, 7, BLAS(gemm)(h, N, N, 3, 2, 200 / 3, &one, a, 3, b, 70, &one, c, 3));
    c.reset({NAN, INFINITY});
    SHOW(c, 7, BLAS(gemm)(h, N, N, 3, 2, 2, &one, a, 3, b, 2, &zero, c, 3));
    a.reset({NAN});
    SHOW(c, 7, BLAS(gemm)(h, N, N, 3, 2, 2, &zero, a, 3, b, 2, &three, c, 3));
    SHOW(c, 7, BLAS(gemm)(h, N, N, 3, 2, 2, &zero, a, 3, b, 2, &zero, c, 3));
    SHOW(c, 7, BLAS(gemm)(h, N, N, 3, 2, 2, &one, a, 3, b, 2, &zero, c, 3));
    SHOW(c, 7, BLAS(geam)(h, N, N, 3, 2, &zero, a, 3, &one, b, 3, c, 3));
    SHOW(c, 7, BLAS(geam)(h, N, N, 3, 2, &one, b, 3, &zero, a, 3, c, 3));
    SHOW(c, 7, BLAS(geam)(h, N, N, 3, 2, &zero, a, 3, &zero, a, 3, c, 3));
}

// Two matrices of an array, the later one first.
template <typename T>
struct Pointers {
    explicit Pointers(T* matrices) {
        T* const each[] = {matrices + 8, matrices};
        cudaMalloc(&data, sizeof each);
        cudaMemcpy(data, each, sizeof each, cudaMemcpyHostToDevice);
    }
    ~Pointers() { cudaFree(data); }
    void* const* untyped() const { return (void* const*)data; }

    T** data = nullptr;
};

template <typename T>
static void batches() {
    Array<T> a(2), b(3), c(7);
    const Pointers<T> as(a), bs(b), cs(c);
    const T two = 2, three = 3;
    SHOW(c, 14, BLAS(gemmBatched)(h, N, X, 2, 2, 3, &two, as.data, 2, bs.data, 2, &three, cs.data, 2, 2));
    SHOW(c, 14, BLAS(gemmBatched)(h, N, X, 2, 2, 3, &two, as.data, 2, bs.data, 2, &three, cs.data, 2, 0));
    SHOW(c, 14, BLAS(gemmStridedBatched)(h, X, N, 2, 2, 3, &two, a, 3, 6, b, 3, 7, &three, c, 2, 4, 3));
    SHOW(c, 14, BLAS(gemmStridedBatched)(h, N, N, 2, 2, 3, &two, a, 2, 0, b, 3, 6, &three, c, 2, 5, 2));
    SHOW(c, 14, BLAS(gemmStridedBatched)(h, N, N, 2, 2, 3, &two, a + 6, 2, -6, b, 3, 6, &three, c, 4, 2, 2));
}

static void halves() {
    Array<__half> a(2), b(3), c(7);
    const Pointers<__half> as(a), bs(b), cs(c);
    const __half two = 2.0f, three = 3.0f;
    SHOW(c, 9, cublasHgemm(h, N, X, 3, 2, 5, &two, a, 6, b, 7, &three, c, 4));
    SHOW(c, 14, cublasHgemmBatched(h, N, X, 2, 2, 3, &two, as.data, 2, bs.data, 2, &three, cs.data, 2, 2));
    SHOW(c, 14, cublasHgemmStridedBatched(h, X, N, 2, 2, 3, &two, a, 3, 6, b, 3, 7, &three, c, 2, 4, 3));
}

template <typename In, typename Out, typename Scale>
static void mixed(cudaDataType in, cudaDataType out, cublasComputeType_t compute) {
    Array<In> a(2), b(3);
    Array<Out> c(7);
    const Pointers<In> as(a), bs(b);
    const Pointers<Out> cs(c);
    const Scale two = Scale(2.0), three = Scale(3.0);
    const cublasGemmAlgo_t any = CUBLAS_GEMM_DEFAULT;
    printf("%d into %d as %d\n", in, out, compute);
    SHOW(c, 9, cublasGemmEx(h, X, N, 4, 2, 8, &two, a, in, 8, b, in, 12, &three, c, out, 4, compute, any));
    SHOW(c, 16, cublasGemmBatchedEx(h, X, N, 4, 2, 4, &two, as.untyped(), in, 4, bs.untyped(), in, 4, &three, cs.untyped(), out, 4, 2, compute, any));
    SHOW(c, 16, cublasGemmStridedBatchedEx(h, X, N, 4, 2, 4, &two, a, in, 4, 16, b, in, 4, 8, &three, c, out, 4, 8, 2, compute, any));
}

static void types() {
    mixed<__half, __half, __half>(CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_16F);
    mixed<__half, __half, float>(CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_32F);
    mixed<__half, float, float>(CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F);
    mixed<__nv_bfloat16, __nv_bfloat16, float>(CUDA_R_16BF, CUDA_R_16BF, CUBLAS_COMPUTE_32F);
    mixed<__nv_bfloat16, float, float>(CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F);
    mixed<float, float, float>(CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32);
    mixed<double, double, double>(CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_64F);
    mixed<signed char, int, int>(CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I);
    mixed<signed char, float, float>(CUDA_R_8I, CUDA_R_32F, CUBLAS_COMPUTE_32F);
    Array<__half> a(2), b(3);
    Array<float> c(7);
    const float two = 2, three = 3;
    SHOW(c, 9, cublasSgemmEx(h, N, N, 4, 2, 8, &two, a, CUDA_R_16F, 4, b, CUDA_R_16F, 8, &three, c, CUDA_R_32F, 4));
    SHOW(c, 9, cublasGemmEx(h, N, N, 4, 2, 8, &two, a, CUDA_R_16F, 4, b, CUDA_R_16F, 8, &three, c, CUDA_R_32F, 4, CUDA_R_32F, CUBLAS_GEMM_DEFAULT_TENSOR_OP));
}

// Of fractions, how many elements differ from sums that are made in order, and rounded after every `terms`.
template <typename T, typename Sum, typename Gemm>
static int differences(Gemm gemm, int terms) {
    constexpr int n = 64;
    T *a, *b, *c;
    for (T** each : {&a, &b, &c}) cudaMallocManaged(each, n * n * sizeof(T));
    for (int i = 0; i < n * n; ++i) a[i] = T(i % 97 / 97.0), b[i] = T(i % 89 / 89.0);
    const T one = T(1.0), zero = T(0.0);
    int count = gemm(h, N, N, n, n, n, &one, a, n, b, n, &zero, c, n);
    cudaDeviceSynchronize();
    for (int i = 0; i < n * n; ++i) {
        Sum sum = 0;
        for (int k = 0; k < n; ++k) {
            sum = std::fma(Sum(a[i % n + k * n]), Sum(b[k + i / n * n]), sum);
            if ((k + 1) % terms == 0) sum = Sum(T(sum));
        }
        count += sum != Sum(c[i]);
    }
    for (T* each : {a, b, c}) cudaFree(each);
    return count;
}

static void rounding() {
    ASK(differences<float, float>(cublasSgemm, 1));
    ASK(differences<double, double>(cublasDgemm, 1));
    ASK(differences<__half, float>(cublasHgemm, 16) < 40);
    Array<float> a(2), b(3), c(7);
    const float one = 1, zero = 0;
    a.reset({4096 + 2.5, 4096 + 2, 4096 + 6, 4096 + 16.125});
    b.reset({1, 0, 0, 0});
    for (const int mode : {1, 2, 3, 19, 0}) {
        cublasSetMathMode(h, cublasMath_t(mode));
        printf("math mode %d\n", mode);
        SHOW(c, 4, cublasSgemm(h, N, N, 4, 4, 4, &one, a, 4, b, 4, &zero, c, 4));
        SHOW(c, 4, cublasSgemm(h, N, N, 4, 4, 1, &one, a, 4, b, 4, &zero, c, 4));
    }
    for (const int compute : {68, 69, 74, 75, 77, 78})
        SHOW(c, 4, cublasGemmEx(h, N, N, 4, 4, 4, &one, a, CUDA_R_32F, 4, b, CUDA_R_32F, 4, &zero, c, CUDA_R_32F, 4, cublasComputeType_t(compute), CUBLAS_GEMM_DEFAULT));
}

static void copies() {
    Array<float> x(3), y(7);
    float host[8] = {10, 11, 12, 13, 14, 15, 16, 17};
    const auto shown = [&](cublasStatus_t status) {
        cudaDeviceSynchronize();
        return status + cudaMemcpy(y, host, sizeof host, cudaMemcpyHostToDevice);
    };
    SHOW(y, 8, cublasSetVector(3, 4, host, 2, y, 3));
    SHOW(y, 8, cublasSetVectorAsync(3, 4, host, 1, y, 1, nullptr));
    SHOW(y, 8, cublasSetMatrix(2, 2, 4, host, 3, y, 4));
    SHOW(y, 8, cublasSetMatrixAsync(2, 2, 4, host, 2, y, 3, nullptr));
    SHOW(y, 8, cublasSetVector(3, 4, x, 1, y, 1));
    SHOW(y, 8, shown(cublasGetVector(3, 4, x, 2, host, 3)));
    SHOW(y, 8, shown(cublasGetVectorAsync(2, 4, x, 1, host + 1, 1, nullptr)));
    SHOW(y, 8, shown(cublasGetMatrix(2, 2, 4, x, 5, host, 4)));
    SHOW(y, 8, shown(cublasGetMatrixAsync(1, 2, 4, x, 2, host + 6, 1, nullptr)));
}

static void device_scalars() {
    Array<float> x(3), y(7), scalars(1);
    Array<int> at(1);
    ASK(cublasSetPointerMode(h, CUBLAS_POINTER_MODE_DEVICE));
    SHOW(y, 4, cublasSaxpy(h, 3, scalars, x, 1, y, 1));
    SHOW(y, 4, cublasSscal(h, 3, scalars + 1, y, 1));
    SHOW(y, 5, cublasSgemm(h, N, N, 2, 2, 3, scalars, x, 2, x, 3, scalars + 1, y, 2));
    y.reset({NAN});
    SHOW(y, 5, cublasSgemm(h, N, N, 2, 2, 3, scalars, x, 2, x, 3, scalars + 4, y, 2));
    SHOW(scalars, 2, cublasSdot(h, 5, x, 1, y, 1, scalars));
    SHOW(scalars, 2, cublasSdot(h, 0, x, 1, y, 1, scalars));
    SHOW(scalars, 2, cublasSasum(h, 5, x, 1, scalars + 1));
    SHOW(at, 2, cublasIsamax(h, 5, x, 1, at));
    ASK(cublasSetPointerMode(h, CUBLAS_POINTER_MODE_HOST));
    SHOW(scalars, 2, cublasSdot(h, 5, x, 1, y, 1, scalars));
}

static void graphs() {
    Array<float> x(3), y(7);
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    cudaGraphNode_t node;
    cudaGraphNodeType type;
    size_t count = 1;
    float alpha = 2, sum = 0;
    cudaStreamCreate(&stream);
    ASK(cublasSetStream(h, stream));
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    ASK(cublasSaxpy(h, 3, &alpha, x, 1, y, 1));
    ASK(cudaStreamEndCapture(stream, &graph));
    ASK(RESULT(cudaGraphGetNodes(graph, &node, &count), count));
    ASK(RESULT(cudaGraphNodeGetType(node, &type), type));
    alpha = 100;
    SHOW(y, 4, cudaGraphInstantiate(&ready, graph));
    SHOW(y, 4, cudaGraphLaunch(ready, stream) + cudaGraphLaunch(ready, stream));
    cudaGraphExecDestroy(ready);
    cudaGraphDestroy(graph);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    ASK(cublasSdot(h, 3, x, 1, y, 1, &sum));
    ASK(cudaStreamEndCapture(stream, &graph));
    ASK(cublasSetStream(h, nullptr));
    cudaStreamDestroy(stream);
}

int main(int, char** arguments) {
    cublasCreate(&h);
    ask_about({{"float vectors", vectors<float>}, {"double vectors", vectors<double>},
               {"float sums", sums<float>}, {"double sums", sums<double>},
               {"float gemv", matrix_and_vectors<float>}, {"double gemv", matrix_and_vectors<double>},
               {"float matrices", matrices<float>}, {"double matrices", matrices<double>},
               {"float batches", batches<float>}, {"double batches", batches<double>},
               {"halves", halves}, {"types", types}, {"rounding", rounding}, {"copies", copies},
               {"device scalars", device_scalars}, {"graphs", graphs}},
              arguments[1]);
    return cublasDestroy(h);
}
