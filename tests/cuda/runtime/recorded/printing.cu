// Formats of printf in a kernel, and when its text appears.
#include <unistd.h>

#include "answers.cuh"

__managed__ int returned;

template <typename... Values>
__global__ void print(const char* format, Values... values) { returned = printf(format, values...); }

static char* managed_text(const char* text) {
    static char* next = nullptr;
    if (next == nullptr) cudaMallocManaged(&next, 1 << 16);
    char* const copy = strcpy(next, text);
    next += strlen(text) + 1;
    return copy;
}

// The format, what it prints, and what printf returns.
template <typename... Values>
static void show(const char* format, Values... values) {
    printf("%s -> [", format);
    print<<<1, 1>>>(managed_text(format), values...);
    cudaDeviceSynchronize();
    printf("] %d\n", returned);
}

// Formats for which a GPU prints what happens to lie in the host's registers are left out.
static void lengths() {
    for (const char* format : {"%zu", "%zd", "%td", "%jd", "%Lf", "%5zu", "%d %zu", "%ld %d", "%lld %d", "%lu %d", "%lx %d", "%hd %d %d", "%hu %d", "%hx %d", "%hc %d", "%lp %d", "%hp %d"})
        show(format, 0x200018041ll, 7, 8);
    for (const char* format : {"%hhd", "%hhd %d %d", "%hhu %d", "%02hhx %d", "a%hhd %d", "%d %hhd %d", "abcdefghijklmnopqrstuvwxyz %hhd %hhd %hhd", "%hhd %hhd %hhd %d %d %d"})
        show(format, 300, 7, 8, 9, 10, 11);
    for (const char* format : {"%lf %d", "%hf %d", "%le %d", "%lg %d", "%la %d"}) show(format, 1.5, 7);
}

static void fields() {
    for (const char* format : {"%*d %d", "%-*d %d", "%0*d %d", "%.*d", "%*.*d", "%*.3d %d", "%5.*d", "%*5d", "%5*d %d", "%*c %d", "%*hd %d"}) show(format, 5, 65, 7, 8);
    show("%*d|", -5, 7);
    show("%*f %d", 10, 1.5, 7);
    show("%*ld %d", 10, 15ll, 7);
    show("%*s %d", 5, managed_text("ab"), 7);
    show("%.*s", 1, managed_text("ab"), 7);
    for (const char* format : {"%+d", "% d", "%#x", "%#o", "%-5d|", "%05d", "%+-5d|", "%--5d|", "%5-d|", "%.d", "%.5d", "%.-5d", "%5.3.2d", "%'d", "%1$d", "%i", "%X", "%100d", "%00005d", "%5 d"}) show(format, 42, 7);
    for (const char* format : {"%.0f", "%#.0f", "%10.3e", "%G", "%a", "%F", "%+08.2f", "%.30f"}) show(format, 1.5);
    for (const char* format : {"%s", "%5s|", "%-5s|", "%.1s", "%05s", "%.0s|", "%hs"}) show(format, managed_text("ab"));
    for (const char* format : {"%s", "%8s|", "%.3s|", "%.5s|", "%.6s|", "%p", "%8p|", "%.2p"}) show(format, nullptr);
    for (const char* format : {"%p", "%10p|", "%-10p|", "%010p", "%.8p", "%+p", "%#p"}) show(format, (void*)0x1234);
}

static void oddities() {
    for (const char* format : {"", "%", "a%", "%5", "%l", "%%", "%%%d", "%%d", "%5% %d", "% % %d", "%l% %d", "%-%d %d", "%z%d %d", "%y %d", "%b", "%D %d", "100% done %d", "100%! %d", "%d"}) show(format, 7, 8, 9, 10);
    show("%d %d", 0x100000002ll, 7);
    show("%d %f", 1, 1.5);
    show("%c%c", 'a', 256 + 'b');
    show("%d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d", 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32);
    show("%d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d.", 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34);
}

__global__ void speak() { printf(" kernel"); }
__global__ void quiet() {}

// Whether the kernel's text comes out before the call returns. After cudaMemset or cudaEventRecord, that varies.
#define AFTER(...) (printf("%s:", #__VA_ARGS__), speak<<<1, 1>>>(), usleep(20000), __VA_ARGS__, printf(" host"), cudaDeviceSynchronize(), printf("\n"))

static void moments() {
    int *device, *pinned, *spare, host = 0;
    cudaEvent_t event;
    cudaStream_t stream;
    cudaMalloc(&device, 8);
    cudaMemset(device, 0, 8);
    cudaMallocHost(&pinned, 4);
    cudaEventCreate(&event);
    cudaStreamCreate(&stream);
    quiet<<<1, 1>>>();
    AFTER(cudaGetLastError());
    AFTER(quiet<<<1, 1>>>());
    AFTER(cudaStreamSynchronize(0));
    AFTER(cudaStreamSynchronize(stream));
    AFTER(cudaEventRecord(event), cudaEventSynchronize(event));
    AFTER(cudaMemcpy(&host, device, 4, cudaMemcpyDeviceToHost));
    AFTER(cudaMemcpy(device, &host, 4, cudaMemcpyHostToDevice));
    AFTER(cudaMemcpy(device, device + 1, 4, cudaMemcpyDeviceToDevice));
    AFTER(cudaMalloc(&spare, 4));
    AFTER(cudaFree(spare));
    AFTER(cudaFree(nullptr));
    AFTER(cudaFreeHost(pinned));
}

int main(int, char** arguments) {
    return ask_about({{"lengths", lengths}, {"fields", fields}, {"oddities", oddities}, {"moments", moments}}, arguments[1]);
}
