// A host function hands a stream's result to a new thread, which uses it before the function returns.
#include <pthread.h>

#include <cstdio>

__global__ void produce(int* out) { *out = 7; }

void* consume(void* result) {
#ifdef LOCKS
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
#endif
    printf("got %d\n", *static_cast<int*>(result));
    return nullptr;
}

void hand_over(void* result) {
    pthread_t thread;
    pthread_create(&thread, nullptr, consume, result);
    pthread_join(thread, nullptr);
}

int main() {
    int* result;
    cudaStream_t stream;
    cudaMallocHost(&result, sizeof(int));
    cudaStreamCreate(&stream);
    produce<<<1, 1, 0, stream>>>(result);
    cudaLaunchHostFunc(stream, hand_over, result);
    cudaStreamSynchronize(stream);
    cudaStreamDestroy(stream);
    cudaFreeHost(result);
}
