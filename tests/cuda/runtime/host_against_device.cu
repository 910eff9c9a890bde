// Each case is chosen by its name. Those that are correct print what they find and return 0; in each of the others, the
// line of the finding ends in a comment with the case's name.
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda/atomic>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#define EXPECT(condition) ((condition) || (printf("line %d is not so\n", __LINE__), exit(9), false))

using Flag = cuda::atomic_ref<int, cuda::thread_scope_system>;

__managed__ int tally;
static int in_statics[64];

__global__ void fill(int* out, int n, int stride) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) out[i * stride] = i + 1;
}
__global__ void count() { atomicAdd(&tally, 1); }
__global__ void spell(char* text) { text[threadIdx.x] = threadIdx.x < 31 ? 'a' : 0; }
__global__ void use(const int* in, int* out, int at) {
    if (in[at] == 0) *out = 1;  // unset
}
__global__ void publish(int* data, volatile int* done) {
    *data = 7;
    __threadfence_system();
    *done = 1;
}
__global__ void echo(int* box, int rounds) {
    for (int round = 1; round <= rounds; ++round) {
        while (Flag(box[0]).load(cuda::memory_order_acquire) != round) {  // waits
        }
        box[3] = box[2] * 2;
        Flag(box[1]).store(round, cuda::memory_order_release);
    }
}
__global__ void count_tries(volatile int* flag, long long most, int* seen) {
    long long tries = 0;
    while (*flag == 0 && tries < most) ++tries;
    *seen = tries < most;
}
__global__ void rally(int* ball, int side) {
    for (int hit = side; hit < 6; hit += 2) {
        while (atomicAdd(ball, 0) != hit) {
        }
        atomicExch(ball, hit + 1);
    }
}

int* managed(size_t n) {
    int* p;
    cudaMallocManaged(&p, n * sizeof(int));
    return p;
}
int* pinned(size_t n) {
    int* p;
    cudaMallocHost(&p, n * sizeof(int));
    return p;
}
int* cleared(int* p, size_t n) { return static_cast<int*>(memset(p, 0, n * sizeof(int))); }
int* registered(int* p, size_t n) { return cudaHostRegister(cleared(p, n), n * sizeof(int), 0), p; }

constexpr int large = 1 << 18;
std::string chosen;
int* device;
cudaStream_t one, two;

bool is(const char* name) { return chosen == name; }

void download(int* to, int n) { cudaMemcpyAsync(to, device, n * sizeof(int), cudaMemcpyDeviceToHost, one); }
void upload(int* from, int n) { cudaMemcpyAsync(device, from, n * sizeof(int), cudaMemcpyHostToDevice, one); }

int races() {
    int on_stack[64];
    std::vector<int> copy(large);
    int* p = is("heap") || is("refill-registered") ? registered(new int[64], 64)
             : is("static")                        ? registered(in_statics, 64)
             : is("stack")                         ? registered(on_stack, 64)
                                                   : cleared(pinned(large), large);
    const int file = open("/dev/zero", O_RDWR);
    if (is("variable")) count<<<1, 4>>>();
    if (is("variable")) printf("%d\n", tally);  // variable
    if (is("printf")) spell<<<1, 32>>>((char*)p);
    if (is("printf")) printf("<%s>\n", (char*)p);  // printf
    if (is("memcpy") || is("write") || is("thread")) download(p + large / 2, 1);
    if (is("memcpy")) memcpy(copy.data(), p, copy.size() * sizeof(int));  // memcpy
    if (is("write")) EXPECT(write(file, p, large * 4) == large * 4);      // write
    if (is("thread")) std::thread([&] { copy[0] = p[large / 2]; }).join();  // thread
    if (is("heap") || is("static") || is("stack")) download(p, 64);
    if (is("heap")) printf("%d\n", p[63]);    // heap
    if (is("static")) printf("%d\n", p[63]);  // static
    if (is("stack")) printf("%d\n", p[63]);   // stack
    if (is("refill") || is("refill-registered") || is("read") || is("last-byte")) upload(p, 64);
    if (is("refill")) memset(p, 1, copy.size() / 4096);  // refill
    if (is("refill-registered")) p[5] = 1;               // refill-registered
    if (is("read")) EXPECT(read(file, p, 16) == 16);     // read
    if (is("last-byte")) ((char*)p)[255] = 1;            // last-byte
    if (is("callback")) download(p, 1);
    if (is("callback")) cudaLaunchHostFunc(two, [](void* q) { printf("%d\n", *(int*)q); }, p);  // callback
    cudaDeviceSynchronize();
    return copy[0] < 0;
}

void unset() {
    int* p = is("unset-pinned") || is("unset-upload") ? pinned(large) : managed(large);
    const int filled = is("unset-last") ? large - 1 : is("unset-half") ? large / 2 : 10;
    for (int i = 0; i < filled; ++i) p[i] = 0;
    EXPECT(p[large - 1] == 0);
    if (is("unset-upload")) upload(p, 64), p = device;
    use<<<1, 1, 0, one>>>(p, managed(1), is("unset-half") ? large * 3 / 4 : filled);
    cudaDeviceSynchronize();
}

// The host has the odd elements, and the bytes that follow.
void share_pages(int* p, int n) {
    fill<<<2, 64, 0, one>>>(p, n / 2 - 32, 2);
    std::vector<std::thread> threads;
    for (int first : {1, 3}) threads.emplace_back([=] {
        for (int i = first; i < n - 64; i += 4) p[i] = -i;
    });
    for (std::thread& thread : threads) thread.join();
    int sum = 0;
    for (int i = 1; i < n - 64; i += 2) sum += p[i];
    EXPECT(sum < 0);
    char* text = (char*)(p + n - 64);
    snprintf(text, 9, "%s", chosen.c_str());
    printf("%s %zu\n", text, strlen(text));
    fflush(stdout);
    cudaStreamSynchronize(one);
    for (int i = 0; i < n - 64; ++i) EXPECT(p[i] == (i % 2 ? -i : i / 2 + 1));
}

void use_files(int* p) {
    const std::vector<int> zeros(large);
    std::ofstream("zeros", std::ios::binary).write((const char*)zeros.data(), large * 4);
    FILE* stream = fopen("zeros", "rb");
    EXPECT(fread(p + 1, 4, large - 1, stream) == large - 1);
    use<<<1, 1, 0, one>>>(p, device, large - 1);
    download(p, 1);
    const int file = open("zeros", O_RDWR);
    const iovec part{p + 1, 400};
    EXPECT(read(file, p + 1, 400) == 400 && write(file, p + 1, 400) == 400);
    EXPECT(readv(file, &part, 1) == 400 && writev(file, &part, 1) == 400);
    EXPECT(fstat(file, (struct stat*)(p + 2)) == 0 && access(strcpy((char*)(p + 1), "zeros"), R_OK) == 0);
    EXPECT(std::ofstream("copy", std::ios::binary).write((const char*)(p + 1), 40000).flush());
    cudaStreamSynchronize(one);
}

void beside() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    signal(SIGSEGV, [](int) { _exit(8); });
    int on_stack[256];
    share_pages(managed(8192), 8192);
    share_pages(registered(new int[256], 256), 256);
    share_pages(registered(on_stack, 256), 256);
    cudaHostUnregister(on_stack);
    use_files(managed(large));
    use_files(pinned(large));
    use_files(registered(new int[large], large));

    char* text = (char*)pinned(32);
    spell<<<1, 32>>>(text + 3);
    strcpy(text, chosen.c_str() + chosen.size() - 2);
    memset(text + 35, 'b', chosen.size());
    printf("<%s>\n", text);
    cudaDeviceSynchronize();

    int* p = cleared(managed(2), 2);
    publish<<<1, 1>>>(p, p + 1);
    while (*(volatile int*)(p + 1) == 0) {
    }
    EXPECT(p[0] == 7);
    cudaDeviceSynchronize();
}

void talk(int* box) {
    cudaEvent_t done;
    cudaEventCreate(&done);
    int *after = cleared(pinned(2), 2), staged = 5;
    echo<<<1, 1, 0, one>>>(box, 3);
    cudaMemcpyAsync(device, &staged, 4, cudaMemcpyHostToDevice, one);
    staged = 6;
    cudaEventRecord(done, one);
    cudaStreamWaitEvent(two, done);
    cudaMemcpyAsync(after, device, 4, cudaMemcpyDeviceToHost, two);
    cudaLaunchHostFunc(two, [](void* q) { ((int*)q)[1] = *(int*)q + 1; }, after);
    for (int round = 1; round <= 3; ++round) {
        EXPECT(cudaEventQuery(done) == cudaErrorNotReady && cudaStreamQuery(two) == cudaErrorNotReady);
        EXPECT(cudaGetLastError() == cudaSuccess);
        box[2] = round * 10;
        Flag(box[0]).store(round, cuda::memory_order_release);
        while (Flag(box[1]).load(cuda::memory_order_acquire) != round) {
        }
        EXPECT(box[3] == round * 20);
    }
    cudaStreamSynchronize(two);
    EXPECT(after[0] == 5 && after[1] == 6);
}

void waits() {
    talk(cleared(pinned(4), 4));
    talk(cleared(managed(4), 4));
    talk(registered(new int[4], 4));

    int* p = cleared(managed(2), 2);
    count_tries<<<1, 1>>>(p, 20000, p + 1);
    cudaDeviceSynchronize();
    EXPECT(p[1] == 0);
    count_tries<<<1, 1>>>(p, 1ll << 60, p + 1);
    *(volatile int*)p = 1;
    cudaDeviceSynchronize();
    EXPECT(p[1] == 1);

    int* box = cleared(pinned(4), 4);
    echo<<<1, 1>>>(box, 1);
    std::thread helper([=] { usleep(300'000), Flag(box[0]).store(1); });
    cudaDeviceSynchronize();
    helper.join();

    const int go = 1;
    cudaMemset(device, 0, 16);
    cudaDeviceSynchronize();
    echo<<<1, 1, 0, one>>>(device, 1);
    cudaMemcpyAsync(device, &go, 4, cudaMemcpyHostToDevice, two);
    cudaDeviceSynchronize();

    cudaMemset(device, 0, 4);
    cudaDeviceSynchronize();
    rally<<<1, 1, 0, one>>>(device, 1);
    rally<<<1, 1, 0, two>>>(device, 0);
    cudaDeviceSynchronize();
    cudaMemcpy(p, device, 4, cudaMemcpyDeviceToHost);
    EXPECT(*p == 6);

    cudaEvent_t mark;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaEventCreate(&mark);
    cudaStreamBeginCapture(one, cudaStreamCaptureModeGlobal);
    cudaMemsetAsync(device, 0, 4, one);
    cudaEventRecord(mark, one);
    cudaStreamWaitEvent(two, mark);
    rally<<<1, 1, 0, one>>>(device, 1);
    rally<<<1, 1, 0, two>>>(device, 0);
    cudaEventRecord(mark, two);
    cudaStreamWaitEvent(one, mark);
    cudaMemcpyAsync(p + 1, device, 4, cudaMemcpyDefault, one);
    cudaStreamEndCapture(one, &graph);
    cudaGraphInstantiate(&executable, graph);
    for (int launch = 0; launch < 2; ++launch) cudaGraphLaunch(executable, one);
    cudaStreamSynchronize(one);
    EXPECT(p[1] == 6);
}

void deadlock() {
    int* box = cleared(pinned(4), 4);
    cudaMemset(device, 0, 16);
    cudaDeviceSynchronize();
    echo<<<1, 1, 0, one>>>(is("signal-behind") ? device : box, 1);
    if (is("signal-behind")) fill<<<1, 1, 0, one>>>(device, 1, 1);
    if (is("never-told")) return;
    if (is("told-after-join")) std::thread([] { cudaDeviceSynchronize(); }).join();
    cudaDeviceSynchronize();
    Flag(box[0]).store(1);
}

int main(int, char** arguments) {
    chosen = arguments[1];
    cudaMalloc(&device, 1024);
    cudaMemset(device, 0, 1024);
    cudaStreamCreateWithFlags(&one, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&two, cudaStreamNonBlocking);
    cudaDeviceSynchronize();
    if (is("beside")) return beside(), 0;
    if (is("waits")) return waits(), 0;
    if (chosen.rfind("unset", 0) == 0) return unset(), 0;
    if (chosen.find("told") != std::string::npos || is("signal-behind")) return deadlock(), 0;
    return races();
}
