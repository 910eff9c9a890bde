// Numerical methods: tridiagonal systems, elimination, potentials on a grid, relaxation, and particles in cells.
#include "../timer.cuh"

constexpr int unknowns = 64;

template <bool interleaved>
__global__ void tridiagonal(const float* right, float* x, float* scratch, int systems) {
    const auto at = [&](int i) { return interleaved ? i * systems + thread_index() : thread_index() * unknowns + i; };
    float c = 0, d = 0;
    for (int i = 0; i < unknowns; ++i) {
        const float pivot = 4 - c;
        scratch[at(i)] = c = 1 / pivot;
        x[at(i)] = d = (right[at(i)] - d) / pivot;
    }
    for (int i = unknowns - 2; i >= 0; --i) x[at(i)] = d = x[at(i)] - scratch[at(i)] * d;
}

__global__ void eliminate_by_row(float* matrix, int n) {
    const int row = thread_index() + 1;
    if (row >= n) return;
    const float factor = matrix[row * n] / matrix[0];
    for (int column = 1; column < n; ++column) matrix[row * n + column] -= factor * matrix[column];
}

__global__ void eliminate_by_element(float* matrix, int n) {
    const int column = thread_index() + 1, row = blockIdx.y * blockDim.y + threadIdx.y + 1;
    if (row < n && column < n) matrix[row * n + column] -= matrix[row * n] / matrix[0] * matrix[column];
}

constexpr int atom_count = 256, points = 256;
__constant__ float4 atoms[atom_count];

template <int each>
__global__ void potential(float* grid, int count) {
    const int first = blockIdx.x * blockDim.x * each + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float sums[each] = {};
    for (int a = 0; a < count; ++a) {
        const float dy = y * 0.01f - atoms[a].y, rest = dy * dy + atoms[a].z * atoms[a].z;
        for (int k = 0; k < each; ++k) {
            const float dx = (first + k * blockDim.x) * 0.01f - atoms[a].x;
            sums[k] += atoms[a].w * rsqrtf(dx * dx + rest);
        }
    }
    for (int k = 0; k < each; ++k) grid[y * points + first + k * blockDim.x] = sums[k];
}

template <bool all_lanes>
__global__ void relax_colour(float* u, int n, int colour) {
    const int y = blockIdx.y * blockDim.y + threadIdx.y, x = all_lanes ? 2 * thread_index() + (y + colour) % 2 : thread_index();
    if (x == 0 || y == 0 || x == n - 1 || y == n - 1 || (x + y) % 2 != colour) return;
    const int i = y * n + x;
    u[i] += 1.5f * ((u[i - 1] + u[i + 1] + u[i - n] + u[i + n]) / 4 - u[i]);
}

__global__ void deposit(const float* xs, const float* ys, float* density, int cells) {
    const float x = xs[thread_index()] * (cells - 2), y = ys[thread_index()] * (cells - 2), a = x - floorf(x), b = y - floorf(y);
    float* corner = density + static_cast<int>(y) * cells + static_cast<int>(x);
    atomicAdd(corner, (1 - a) * (1 - b));
    atomicAdd(corner + 1, a * (1 - b));
    atomicAdd(corner + cells, (1 - a) * b);
    atomicAdd(corner + cells + 1, a * b);
}

int main() {
    constexpr int systems = 16384, n = 2048, particles = 1 << 18;
    float *a = fractions(n * n), *out = zeros(n * n / 4), *scratch = zeros(n * n / 4);
    timed("tridiagonal.by_system", [&] { tridiagonal<false><<<systems / 128, 128>>>(a, out, scratch, systems); });
    timed("tridiagonal.interleaved", [&] { tridiagonal<true><<<systems / 128, 128>>>(a, out, scratch, systems); });
    float* matrix = fractions(n * n / 4);
    timed("eliminate.row", [&] { eliminate_by_row<<<n / 2 / 128, 128>>>(matrix, n / 2); });
    timed("eliminate.element", [&] { eliminate_by_element<<<dim3(n / 2 / 16, n / 2 / 16), dim3(16, 16)>>>(matrix, n / 2); });
    succeed(cudaMemcpyToSymbol(atoms, a, sizeof atoms, 0, cudaMemcpyDeviceToDevice));
    timed("potential.one_point", [&] { potential<1><<<dim3(points / 16, points / 8), dim3(16, 8)>>>(out, atom_count); });
    timed("potential.four_points", [&] { potential<4><<<dim3(points / 64, points / 8), dim3(16, 8)>>>(out, atom_count); });
    timed("deposit.32_cells", [&] { deposit<<<particles / 256, 256>>>(a, a + particles, out, 32); });
    timed("deposit.1024_cells", [&] { deposit<<<particles / 256, 256>>>(a, a + particles, out, 1024); });
    timed("relax.half_the_lanes", [&] { relax_colour<false><<<dim3(n / 32, n / 8), dim3(32, 8)>>>(a, n, 0); });
    timed("relax.all_lanes", [&] { relax_colour<true><<<dim3(n / 64, n / 8), dim3(32, 8)>>>(a, n, 0); });
    free_arrays();
}
