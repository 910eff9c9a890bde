#pragma once

#include <cstdio>
#include <vector>

inline int expectations = 0;
inline int failures = 0;

inline void expect(bool holds, const char* text, int line) {
    ++expectations;
    if (holds) return;
    ++failures;
    printf("line %d: %s (%s)\n", line, text, cudaGetErrorName(cudaGetLastError()));
}
#define EXPECT(...) expect((__VA_ARGS__), #__VA_ARGS__, __LINE__)
#define OK(...) EXPECT((__VA_ARGS__) == cudaSuccess)

inline int verdict() {
    printf("%d of %d hold\n", expectations - failures, expectations);
    return failures;
}

template <class T>
std::vector<T> fetch(const T* device, size_t count) {
    std::vector<T> host(count);
    OK(cudaMemcpy(host.data(), device, count * sizeof(T), cudaMemcpyDeviceToHost));
    return host;
}
