// What a program's timers show. Each bound holds however slow or busy this computer is: the model's times only add to
// the host's own, and the simulator takes far longer than both.
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstring>
#include <ctime>
#include <functional>
#include <future>
#include <mutex>
#include <string>
#include <thread>

#include "self_checking/expect.cuh"

using namespace std::chrono;

template <class Clock = steady_clock>
double now() { return duration<double>(Clock::now().time_since_epoch()).count(); }

double real_now() {
    timespec time;
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

__global__ void add_one(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] += 1; }

__global__ void wait_for(volatile int* flag) { while (*flag == 0) {} }

__global__ void toil(unsigned* words) {
    unsigned word = threadIdx.x;
    for (int turn = 0; turn < 100; ++turn) word = word * 3 + atomicAdd(&words[word % 1024], 1);
}

__global__ void spin(long long cycles) { for (const long long start = clock64(); clock64() - start < cycles;) {} }

constexpr size_t bytes = 16 << 20;
constexpr double least_copy = bytes / 64e9;  // At the peak of PCIe 5.
char *device, *pinned;

void copy() { OK(cudaMemcpyAsync(device, pinned, bytes, cudaMemcpyHostToDevice)); }

// It takes the simulator at least that long, and a GPU next to nothing.
void keep_simulator_busy(double seconds) {
    for (const double start = real_now(); real_now() - start < seconds;) toil<<<64, 256>>>((unsigned*)device);
    OK(cudaDeviceSynchronize());
}

double between_events(const std::function<void()>& work) {
    cudaEvent_t start, stop;
    OK(cudaEventCreate(&start));
    OK(cudaEventCreate(&stop));
    OK(cudaEventRecord(start));
    work();
    OK(cudaEventRecord(stop));
    while (cudaEventQuery(stop) == cudaErrorNotReady) {}
    float milliseconds = 0;
    OK(cudaEventElapsedTime(&milliseconds, start, stop));
    return milliseconds * 1e-3;
}

void every_clock() {
    const std::function<double()> clocks[] = {
        now<steady_clock>, now<system_clock>,
        [] { timeval time; gettimeofday(&time, nullptr); return time.tv_sec + time.tv_usec * 1e-6; },
        [] { timespec time; timespec_get(&time, TIME_UTC); return time.tv_sec + time.tv_nsec * 1e-9; },
        [] { return double(clock()) / CLOCKS_PER_SEC; },
        [] { timespec time; clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time); return time.tv_sec + time.tv_nsec * 1e-9; },
    };
    std::vector<double> starts;
    for (const auto& clock : clocks) starts.push_back(clock());
    const double real_start = real_now();
    keep_simulator_busy(0.3);
    copy();
    OK(cudaDeviceSynchronize());
    const double real = real_now() - real_start;
    for (size_t each = 0; each < starts.size(); ++each) {
        const double shown = clocks[each]() - starts[each];
        EXPECT(shown > least_copy && shown < real / 2);
    }
    EXPECT(std::abs(time(nullptr) - now<system_clock>()) < 2);
}

void events() {
    EXPECT(between_events(copy) > least_copy);
    EXPECT(between_events([] { spin<<<1, 1>>>(100'000'000); }) > 0.05);
    EXPECT(between_events([] { usleep(5000); }) > 0.004);
    EXPECT(between_events([] { OK(cudaLaunchHostFunc(0, [](void*) { usleep(5000); }, nullptr)); }) > 0.005);
}

void managed_memory() {
    float* x;
    OK(cudaMallocManaged(&x, bytes / 4));
    std::memset(x, 0, bytes / 4);
    const auto kernel = [&] { add_one<<<bytes / 4096, 256>>>(x); };
    for (int round = 0; round < 2; ++round) {
        EXPECT(between_events(kernel) > least_copy / 4);
        const double start = now();
        for (size_t at = 0; at < bytes / 16; at += 1024) EXPECT(x[at] == round + 1);
        EXPECT(now() - start > least_copy / 4);
    }
    OK(cudaFree(x));
}

// The program's clock is far behind this computer's by now, and falls further behind meanwhile.
void waits() {
    std::mutex mutex;
    std::condition_variable never;
    std::timed_mutex held;
    held.lock();
    sem_t empty;
    sem_init(&empty, 0, 0);
    const auto length = 20ms;
    const std::function<void()> ways[] = {
        [&] { std::this_thread::sleep_for(length); },
        [&] { std::this_thread::sleep_until(system_clock::now() + length); },
        [&] { usleep(20'000); },
        [&] { std::unique_lock lock(mutex); EXPECT(!never.wait_for(lock, length, [] { return false; })); },
        [&] { std::promise<int> kept; EXPECT(kept.get_future().wait_for(length) == std::future_status::timeout); },
        [&] { EXPECT(!held.try_lock_until(system_clock::now() + length)); },
        [&] {
            timespec until;
            clock_gettime(CLOCK_REALTIME, &until);
            until.tv_nsec += 20'000'000;
            until = {until.tv_sec + until.tv_nsec / 1'000'000'000, until.tv_nsec % 1'000'000'000};
            EXPECT(sem_timedwait(&empty, &until) == -1 && errno == ETIMEDOUT);
        },
        [&] { for (const double start = now(); now() - start < 0.02;) {} },
    };
    std::vector<std::future<double>> taken;
    for (const auto& way : ways)
        taken.push_back(std::async(std::launch::async, [&] {
            const double start = now();
            way();
            return now() - start;
        }));
    keep_simulator_busy(0.1);
    for (auto& each : taken) EXPECT(each.get() > 0.0199);
    held.unlock();
}

void never_back() {
    std::atomic<double> latest = 0;
    std::atomic<int> steps_back = 0;
    const auto read = [&] {
        for (int turn = 0; turn < 2000; ++turn) {
            const double before = latest, time = now();
            steps_back += time < before;
            latest = time;
            if (turn % 100 == 0) cudaMemset(device, 0, 1024), cudaDeviceSynchronize();
        }
    };
    std::thread first(read), second(read);
    first.join();
    second.join();
    EXPECT(steps_back == 0);
}

void polling() {
    int* flag;
    OK(cudaMallocHost(&flag, sizeof *flag));
    *flag = 0;
    wait_for<<<1, 1>>>(flag);
    for (const double start = now(); now() - start < 0.02;) cudaStreamQuery(0);
    std::thread later([&] { usleep(20'000), *(volatile int*)flag = 1; });
    while (cudaStreamQuery(0) == cudaErrorNotReady) {}
    later.join();
    for (const double start = now(); now() - start < 0.002;) cudaStreamQuery(0);
    OK(cudaFreeHost(flag));
}

void in_a_fork() {
    const double start = now();
    if (fork() == 0) {
        usleep(1000);
        _exit(now() - start > 0.00099 ? 0 : 1);
    }
    int status = 1;
    wait(&status);
    EXPECT(status == 0);
}

int main(int argc, char** argv) {
    const std::string mode = argc > 1 ? argv[1] : "";
    OK(cudaMalloc(&device, bytes));
    OK(cudaMemset(device, 0, 4096));
    OK(cudaMallocHost(&pinned, bytes));
    std::memset(pinned, 0, bytes);
    if (mode == "real") {
        const double start = now();
        EXPECT(between_events([] { keep_simulator_busy(0.05); }) >= 0.05);
        EXPECT(now() - start >= 0.05);
    } else if (mode == "seed") {
        srand(time(nullptr));
        copy();
        srand(time(nullptr));
    } else if (mode == "managed") {
        managed_memory();
    } else {
        for (const auto part : {every_clock, events, waits, never_back, polling, in_a_fork}) part();
    }
    OK(cudaFreeHost(pinned));
    OK(cudaFree(device));
    return verdict();
}
