// What the toolchain refuses, what the cache notices, and what `warpchalk nvcc` writes.
#include "tests/cli/user.hpp"

using namespace warpchalk::testing;

TEST_CASE("what ptxas refuses is refused, on its line") {
    const auto [text, place, words] = GENERATE(table<std::string, std::string, std::string>({
        {"__device__ int f(int);\n__global__ void k(int* p) { *p = f(1); }", "k.cu:2:", "-rdc=true"},
        {"\n__global__ void k(int* p) { __shared__ int s[20000]; s[*p] = 1; *p = s[p[1]]; }",
         "k.cu:2:", "too much shared data"},
        {"__constant__ int c[20000];\n__global__ void k(int* p) { *p = c[*p]; }",
         "k.cu:", "too much global constant data"},
    }));
    const User user;
    user.write("k.cu", text + "\nint main() {}\n");
    CHECK_THAT(user.run("warpchalk check k.cu --build as-written", 2).err,
               ContainsSubstring(place + " error: ptxas") && ContainsSubstring(words));
}

TEST_CASE("what nvlink refuses is refused, and the older executable is kept") {
    const User user;
    user.write("k.cu", "__device__ int f(int);\n__global__ void k(int* p) { *p = f(1); }\nint main() {}\n");
    user.write("app", "older");
    CHECK_THAT(user.run("warpchalk nvcc -G -rdc=true k.cu -o app", 2).err,
               ContainsSubstring("k.cu:2: error: nvlink: Undefined reference"));
    user.run("warpchalk nvcc -G -dc k.cu && warpchalk nvcc -lib k.o -o libk.a", 0);
    for (const char* command : {"warpchalk nvcc k.o -o app", "warpchalk nvcc -dlink k.o -o app", "warpchalk check k.o"})
        CHECK_THAT(user.run(command, 2).err, ContainsSubstring("Undefined reference"));
    user.write("host.cpp", "void missing();\nint main() { missing(); }\n");
    user.run("warpchalk nvcc host.cpp -o app", 2);
    user.run("warpchalk nvcc -lib absent.o -o app", 2);
    CHECK(user.read("app") == "older");
}

TEST_CASE("the cache never gives a stale program") {
    struct Row {
        std::string top;  // It defines N, which is printed.
        std::string before;
        std::string change;
        std::string flags;
    };
    const Row row = GENERATE(values<Row>({
        {"#if __has_include(\"n.h\")\n#include \"n.h\"\n#else\n#define N 1\n#endif", ":", "echo '#define N 2' > n.h"},
        {"#if __has_include(<flag>)\n#define N 1\n#else\n#define N 2\n#endif", "touch a/flag", "rm a/flag", "-I a"},
        {"#define HAS(x) __has_include(x)\n#if HAS(\"flag\")\n#define N 2\n#else\n#define N 1\n#endif", ":",
         "touch flag"},
        {"#include <n.h>", "echo '#define N 1' > b/n.h", "echo '#define N 2' > a/n.h",
         "'--nvcc=-Xcompiler -isystem,a,-isystem,b'"},
        {"#include \"a/h.h\"", "echo '#include \"n.h\"' > a/h.h; echo '#define N 1' > b/n.h",
         "echo '#define N 2' > a/n.h", "-I b"},
        {"#include <errno.h>\n#ifndef N\n#define N 1\n#endif", ":", "echo '#define N 2' > a/errno.h", "-I a"},
        {"#include \"n.h\"", "echo '#define N 1' > n.h; touch -r main.cpp n.h",
         "echo '#define N 2' > n.h; touch -r main.cpp n.h"},
        {"asm(\".data; n: .incbin \\\"n.bin\\\"; .text\");\nextern char n;\n#define N (n - '0')", "echo 1 > n.bin",
         "echo 2 > n.bin"},
        {"#define N (__DATE__[10] - '0')", "echo 31536000 > now", "echo 63072000 > now"},
        {"extern int n;\n#define N n", "echo 'int n = 1;' > n.c; warpchalk nvcc -lib n.c -o a/n.a",
         "echo 'int n = 2;' > n.c; warpchalk nvcc -lib n.c -o a/n.a", "'--nvcc=-La -l:n.a'"},
    }));
    CAPTURE(row.top);
    const User user;
    user.write("main.cpp",
               row.top + "\nextern \"C\" int printf(const char*, ...);\nint main() { printf(\"%d\", N); }\n");
    user.run("mkdir a b; echo 0 > now; " + row.before, 0);
    const std::string check = "SOURCE_DATE_EPOCH=$(cat now) warpchalk check main.cpp " + row.flags;
    CHECK(user.run(check, 0).out == "1");
    user.run(row.change, 0);
    CHECK(user.run(check, 0).out == "2");
}

TEST_CASE("a cache whose entries were cut short is filled again") {
    const User user;
    user.write("main.cpp", "#include <cstdio>\nint main() { puts(\"ran\"); }\n");
    const std::string check = "XDG_CACHE_HOME=$PWD/cache warpchalk check main.cpp";
    user.run(check, 0);
    for (const char* entries : {"-perm -u+x", "-name '*.o'", "-name '*.headers'"})
        CHECK(user.run(std::string("find cache -type f ") + entries + " | xargs truncate -s 0; " + check, 0).out ==
              "ran\n");
    CHECK_THAT(user.run(check + " '--nvcc=-Xlinker --version'", 2).err, ContainsSubstring("made no program"));
}

TEST_CASE("no output takes the place of a source, an input or another output") {
    const User user;
    user.write("main.cpp", "#include \"table.inc\"\nint main() {}\n");
    user.run(
        "echo '// kept' | tee other.cu table.inc data.txt; echo -O2 > flags; ln -s other.cu link; "
        "warpchalk nvcc -c main.cpp && warpchalk nvcc main.o -o app && warpchalk check app --record run.chalk",
        0);
    const std::string before = user.run("cksum *", 0).out;
    for (const std::string command : {"nvcc main.cpp -o main.cpp",
                                      "nvcc main.cpp -o other.cu",
                                      "nvcc main.cpp -o link",
                                      "nvcc main.o -o ./main.o",
                                      "nvcc main.cpp -o table.inc",
                                      "nvcc -E main.cpp -o table.inc",
                                      "nvcc -c main.cpp -MD -MF other.cu",
                                      "nvcc -c main.cpp -MD -MF x -o x",
                                      "nvcc -optf flags main.cpp -o flags",
                                      "nvcc -clean main.cpp -o other.cu",
                                      "check app --json app",
                                      "check main.cpp --record app",
                                      "check main.o --json main.o",
                                      "check app --json link",
                                      "check app --json x --record ./x",
                                      "check main.cpp --json table.inc",
                                      "check app --json data.txt -- data.txt",
                                      "trace app --record data.txt < data.txt",
                                      "check run.chalk --record run.chalk",
                                      "compare app --json x --record x",
                                      "export threads -o x.png --record x.png"}) {
        CHECK_THAT(user.run("warpchalk " + command, 2).err,
                   ContainsSubstring("be lost") || ContainsSubstring("not be written"));
    }
    CHECK(user.run("cksum *", 0).out == before);
    user.run("warpchalk nvcc -E main.cpp -o whole.cpp && warpchalk nvcc -E main.cpp -o whole.cpp", 0);
}

TEST_CASE("warpchalk nvcc makes what each goal asks for") {
    const User user;
    user.write("k.cu", "__global__ void k(int* p) { *p = N; }\nint main(int count, char**) { return count; }\n");
    user.write("outer", "-optf inner");
    user.write("inner", "-DN=1");
    const std::string nvcc = "warpchalk nvcc k.cu -optf outer ";
    CHECK_THAT(user.run(nvcc + "-dryrun -Ofc=max", 0).err,
               ContainsSubstring("-Ofc max") && ContainsSubstring("-o a.out"));
    CHECK_THAT(user.run(nvcc + "-dryrun -nonsense", 2).err, ContainsSubstring("Unknown option '-nonsense'"));
    CHECK(user.run("ls", 0).out == "inner\nk.cu\nouter\n");
    CHECK_THAT(user.run(nvcc + "-G -Xptxas -v,-O3 -Wl,-rpath,a:b -run -run-args x,y", 3).err,
               ContainsSubstring("registers"));
    user.run("grep -q a:b a.out && " + nvcc + "-clean && test ! -e a.out", 0);
    user.run("mkdir kept; " + nvcc + "-cubin -arch=sm_80 -keep -keep-dir kept -time times.csv", 0);
    CHECK(user.read("k.cubin").starts_with("\177ELF"));
    CHECK_THAT(user.read("kept/k.ptx"), ContainsSubstring(".target sm_80"));
    CHECK_THAT(user.read("times.csv"), ContainsSubstring("ptxas"));
    CHECK_THAT(user.run("warpchalk nvcc k.cubin", 3).err, ContainsSubstring("k.cubin cannot be built"));
}
