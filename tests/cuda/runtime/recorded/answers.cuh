// Prints each expression beside its value, so that a recorded answer reads as a row of a table.
#pragma once

#include <cstdio>
#include <cstring>
#include <initializer_list>

template <typename Ask>
void print_answer(Ask ask) {
    printf(" %lld", (long long)ask());
    cudaGetLastError();
}

#define ASK(...) (printf("%s:", #__VA_ARGS__), print_answer([&] { return __VA_ARGS__; }), printf("\n"))

// One row, with an answer for each of the values in parentheses.
#define LIST(...) __VA_ARGS__
#define ASK_EACH(name, values, ...) ASK_ROW(#__VA_ARGS__ " for " #name " in " #values, name, values, __VA_ARGS__)
#define ASK_ROW(title, name, values, ...)                                    \
    do {                                                                     \
        printf("%s:", title);                                                \
        for (long long name : std::initializer_list<long long>{LIST values}) \
            print_answer([&] { return __VA_ARGS__; });                       \
        printf("\n");                                                        \
    } while (false)

// What a call gave back, or else its error, negated.
#define RESULT(call, value) ([&] { const cudaError_t error = call; return error ? -(long long)error : (long long)(value); }())

constexpr long long KiB = 1 << 10, MiB = 1 << 20, GiB = 1 << 30;

struct Topic {
    const char* name;
    void (*ask)();
};

// All topics, or the one that the program's argument names.
inline int ask_about(std::initializer_list<Topic> topics, const char* only) {
    for (const Topic& topic : topics) {
        if (only != nullptr && strcmp(only, topic.name) != 0) continue;
        printf("== %s\n", topic.name);
        topic.ask();
        ASK(cudaDeviceSynchronize());
    }
    return 0;
}
