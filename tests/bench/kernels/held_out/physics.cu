// Simulations: bodies that attract each other, random walks, a 3D stencil, and rays that meet spheres.
#include "../timer.cuh"

template <class Real, bool fast>
__device__ void attract(float4 own, float4 other, Real& ax, Real& ay, Real& az) {
    const Real x = other.x - own.x, y = other.y - own.y, z = other.z - own.z, squared = x * x + y * y + z * z + Real(0.01);
    const Real inverse = fast ? rsqrt(squared) : 1 / sqrt(squared), pull = other.w * inverse * inverse * inverse;
    ax += pull * x, ay += pull * y, az += pull * z;
}

template <class Real, bool fast>
__global__ void bodies(const float4* places, float4* pulls, int n) {
    const float4 own = places[thread_index()];
    Real ax = 0, ay = 0, az = 0;
    for (int j = 0; j < n; ++j) attract<Real, fast>(own, places[j], ax, ay, az);
    pulls[thread_index()] = make_float4(ax, ay, az, 0);
}

__global__ void bodies_in_tiles(const float4* places, float4* pulls, int n) {
    __shared__ float4 tile[128];
    const float4 own = places[thread_index()];
    float ax = 0, ay = 0, az = 0;
    for (int first = 0; first < n; first += 128) {
        tile[threadIdx.x] = places[first + threadIdx.x];
        __syncthreads();
        for (const float4& other : tile) attract<float, true>(own, other, ax, ay, az);
        __syncthreads();
    }
    pulls[thread_index()] = make_float4(ax, ay, az, 0);
}

__device__ float uniform(unsigned& state) {
    state ^= state << 13, state ^= state >> 17, state ^= state << 5;
    return ((state >> 8) + 1) / 16777216.0f;
}

__global__ void throw_darts(unsigned long long* hits, int darts) {
    unsigned state = hashed(thread_index() + 1), own = 0;
    for (int i = 0; i < darts; ++i) {
        const float x = uniform(state), y = uniform(state);
        own += x * x + y * y <= 1;
    }
    atomicAdd(hits, own);
}

__global__ void walk_prices(float* payoffs, int steps) {
    unsigned state = hashed(thread_index() + 1);
    float price = 100, sum = 0;
    for (int i = 0; i < steps; ++i) {
        const float normal = sqrtf(-2 * logf(uniform(state))) * cospif(2 * uniform(state));
        sum += price *= expf(0.0002f + 0.02f * normal);
    }
    payoffs[thread_index()] = fmaxf(sum / steps - 100, 0);
}

__global__ void walk_until_out(int* steps, float edge) {
    unsigned state = hashed(thread_index() + 1);
    int taken = 0;
    for (float x = 0; fabsf(x) < edge; ++taken) x += uniform(state) < 0.5f ? -1 : 1;
    steps[thread_index()] = taken;
}

constexpr int side = 192;

template <bool transposed>
__global__ void heat(const float* in, float* out) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, z = blockIdx.z * blockDim.z + threadIdx.z;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (min(x, min(y, z)) == 0 || max(x, max(y, z)) == side - 1) return;
    const int i = transposed ? (x * side + y) * side + z : (z * side + y) * side + x;
    out[i] = 0.4f * in[i] + 0.1f * (in[i - 1] + in[i + 1] + in[i - side] + in[i + side] + in[i - side * side] + in[i + side * side]);
}

__global__ void heat_by_columns(const float* in, float* out) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (min(x, y) == 0 || max(x, y) == side - 1) return;
    int i = (side + y) * side + x;
    float below = in[i - side * side], here = in[i];
    for (int z = 1; z < side - 1; ++z, i += side * side) {
        const float above = in[i + side * side];
        out[i] = 0.4f * here + 0.1f * (in[i - 1] + in[i + 1] + in[i - side] + in[i + side] + below + above);
        below = here, here = above;
    }
}

__global__ void heat_in_tiles(const float* in, float* out) {
    __shared__ float tile[8][8][8];
    const int tx = threadIdx.x, ty = threadIdx.y, tz = threadIdx.z;
    const int x = blockIdx.x * 6 + tx, y = blockIdx.y * 6 + ty, z = blockIdx.z * 6 + tz, i = (z * side + y) * side + x;
    if (max(x, max(y, z)) < side) tile[tz][ty][tx] = in[i];
    __syncthreads();
    if (min(tx, min(ty, tz)) == 0 || max(tx, max(ty, tz)) == 7 || max(x, max(y, z)) >= side - 1) return;
    out[i] = 0.4f * tile[tz][ty][tx] + 0.1f * (tile[tz][ty][tx - 1] + tile[tz][ty][tx + 1] + tile[tz][ty - 1][tx] + tile[tz][ty + 1][tx] +
                                               tile[tz - 1][ty][tx] + tile[tz + 1][ty][tx]);
}

struct Sphere {
    float x, y, z, radius, shade;
};
constexpr int sphere_count = 48;
__constant__ Sphere constant_spheres[sphere_count];

template <bool from_constants>
__global__ void cast_rays(const Sphere* spheres, float* picture, int n, int count) {
    const int px = blockIdx.x * blockDim.x + threadIdx.x, py = blockIdx.y * blockDim.y + threadIdx.y;
    float nearest = -1, shade = 0;
    for (int s = 0; s < count; ++s) {
        const Sphere& sphere = from_constants ? constant_spheres[s] : spheres[s];
        const float x = px - sphere.x * n, y = py - sphere.y * n, radius = sphere.radius * n / 8;
        if (x * x + y * y >= radius * radius) continue;
        const float height = sqrtf(radius * radius - x * x - y * y);
        if (sphere.z * n + height > nearest) nearest = sphere.z * n + height, shade = sphere.shade * height / radius;
    }
    picture[py * n + px] = shade;
}

int main() {
    constexpr int n = 2048, cells = side * side * side;
    float *in = fractions(cells), *out = zeros(cells);
    float4 *places = reinterpret_cast<float4*>(in), *pulls = reinterpret_cast<float4*>(out);
    timed("bodies.divide", [&] { bodies<float, false><<<n / 128, 128>>>(places, pulls, n); });
    timed("bodies.rsqrt", [&] { bodies<float, true><<<n / 128, 128>>>(places, pulls, n); });
    timed("bodies.tiles", [&] { bodies_in_tiles<<<n / 128, 128>>>(places, pulls, n); });
    timed("bodies.double", [&] { bodies<double, true><<<n / 128, 128>>>(places, pulls, n); });
    unsigned long long* hits = zeros<unsigned long long>(1);
    timed("darts.many_threads", [&] { throw_darts<<<8192, 256>>>(hits, 8); });
    timed("darts.few_threads", [&] { throw_darts<<<32, 256>>>(hits, 2048); });
    timed("walks.prices", [&] { walk_prices<<<512, 256>>>(out, 64); });
    timed("walks.until_out", [&] { walk_until_out<<<512, 256>>>(reinterpret_cast<int*>(out), 8); });
    timed("heat.cells", [&] { heat<false><<<dim3(side / 32, side / 4, side / 2), dim3(32, 4, 2)>>>(in, out); });
    timed("heat.transposed", [&] { heat<true><<<dim3(side / 8, side / 8, side / 8), dim3(8, 8, 8)>>>(in, out); });
    timed("heat.columns", [&] { heat_by_columns<<<dim3(side / 32, side / 4), dim3(32, 4)>>>(in, out); });
    timed("heat.tiles", [&] { heat_in_tiles<<<dim3(side / 6, side / 6, side / 6), dim3(8, 8, 8)>>>(in, out); });
    succeed(cudaMemcpyToSymbol(constant_spheres, in, sizeof constant_spheres, 0, cudaMemcpyDeviceToDevice));
    const Sphere* spheres = reinterpret_cast<Sphere*>(in);
    timed("rays.global", [&] { cast_rays<false><<<dim3(48, 48), dim3(16, 16)>>>(spheres, out, 768, sphere_count); });
    timed("rays.constant", [&] { cast_rays<true><<<dim3(48, 48), dim3(16, 16)>>>(spheres, out, 768, sphere_count); });
    free_arrays();
}
