// Pictures and grids: grey levels, edges, the game of life, a rotation, and the Mandelbrot set.
#include "../timer.cuh"

using Byte = unsigned char;
constexpr int side = 2048;

__global__ void grey_bytes(const Byte* rgb, Byte* grey) {
    const int i = thread_index();
    grey[i] = 0.21f * rgb[3 * i] + 0.72f * rgb[3 * i + 1] + 0.07f * rgb[3 * i + 2];
}

__global__ void grey_doubles(const Byte* rgb, Byte* grey) {
    const int i = thread_index();
    grey[i] = 0.21 * rgb[3 * i] + 0.72 * rgb[3 * i + 1] + 0.07 * rgb[3 * i + 2];
}

__global__ void sobel(const Byte* in, Byte* out) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x == 0 || y == 0 || x == side - 1 || y == side - 1) return;
    const Byte* p = in + y * side + x;
    const int gx = p[1 - side] + 2 * p[1] + p[1 + side] - p[-1 - side] - 2 * p[-1] - p[side - 1];
    const int gy = p[side - 1] + 2 * p[side] + p[side + 1] - p[-side - 1] - 2 * p[-side] - p[1 - side];
    out[y * side + x] = min(255, static_cast<int>(sqrtf(gx * gx + gy * gy)));
}

__global__ void life(const int* in, int* out, int n) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int around = -in[y * n + x];
    for (int dy = -1; dy <= 1; ++dy)
        for (int dx = -1; dx <= 1; ++dx) around += in[(y + dy + n) % n * n + (x + dx + n) % n];
    out[y * n + x] = around == 3 || (around == 2 && in[y * n + x]);
}

__global__ void rotate(const float* in, float* out, float c, float s) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    const float u = x - side / 2, v = y - side / 2;
    const int from_x = c * u - s * v + side / 2, from_y = s * u + c * v + side / 2;
    out[y * side + x] = from_x >= 0 && from_x < side && from_y >= 0 && from_y < side ? in[from_y * side + from_x] : 0;
}

template <class Real>
__global__ void mandelbrot(int* out, int n, int most) {
    const int px = blockIdx.x * blockDim.x + threadIdx.x, py = blockIdx.y * blockDim.y + threadIdx.y;
    const Real cx = Real(3) * px / n - 2, cy = Real(3) * py / n - Real(1.5);
    Real x = 0, y = 0;
    int steps = 0;
    for (; steps < most && x * x + y * y < 4; ++steps) {
        const Real next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
    }
    out[py * n + px] = steps;
}

int main() {
    constexpr int pixels = side * side;
    Byte *rgb = integers<Byte>(3 * pixels, 256), *grey = zeros<Byte>(pixels);
    timed("grey.floats", [&] { grey_bytes<<<pixels / 256, 256>>>(rgb, grey); });
    timed("grey.doubles", [&] { grey_doubles<<<pixels / 256, 256>>>(rgb, grey); });
    timed("sobel.16x16", [&] { sobel<<<dim3(side / 16, side / 16), dim3(16, 16)>>>(rgb, grey); });
    timed("sobel.4x64", [&] { sobel<<<dim3(side / 4, side / 64), dim3(4, 64)>>>(rgb, grey); });
    int *cells = integers(pixels / 4, 2), *next = zeros<int>(pixels / 4);
    timed("life.32x8", [&] { life<<<dim3(32, 128), dim3(32, 8)>>>(cells, next, 1024); });
    timed("life.32x32", [&] { life<<<dim3(32, 32), dim3(32, 32)>>>(cells, next, 1024); });
    float *in = fractions(pixels), *out = zeros(pixels);
    timed("rotate.10_degrees", [&] { rotate<<<dim3(side / 32, side / 8), dim3(32, 8)>>>(in, out, 0.985f, 0.174f); });
    timed("rotate.80_degrees_by_rows", [&] { rotate<<<dim3(side / 256, side), 256>>>(in, out, 0.174f, 0.985f); });
    timed("mandelbrot.float", [&] { mandelbrot<float><<<dim3(48, 48), dim3(16, 16)>>>(next, 768, 256); });
    timed("mandelbrot.double", [&] { mandelbrot<double><<<dim3(48, 48), dim3(16, 16)>>>(next, 768, 256); });
    free_arrays();
}
