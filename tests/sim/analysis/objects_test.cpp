#include <catch2/catch_test_macros.hpp>

#include "tests/sim/analysis/verdicts.hpp"

using namespace warpchalk;
using namespace warpchalk::testing;

namespace {

// Code for one warp, with the types that these tests share.
Suspect in_one_warp(std::string name, std::string body, std::string kind = "", std::vector<std::string> says = {},
                    const std::string& helpers = "") {
    return {std::move(name),
            std::move(body),
            std::move(kind),
            std::move(says),
            "grid = 1, block = 32",
            48,
            "struct Box { int low[3], high[3]; };\nstruct Pair { char tag; int a, b; };\n" + helpers};
}

const std::string tile = "__shared__ int s[5][8];\ns[t / 8][t % 8] = t;\nif (t < 8) s[4][t] = 0;\n__syncthreads();\n";

}  // namespace

TEST_CASE("an index that leaves its row is out of bounds", "[objects]") {
    const std::string kind = "out-of-bounds";
    check_in_both_builds({
        in_one_warp("one too far", tile + "out[t] = s[t / 8][t % 8 + 1]; //!", kind,
                    {"reads s[0][8], but the row s[0] has 8 ints", "where s[1][0] lies", "4 threads", "one too far"}),
        in_one_warp("before it", tile + "out[t] = s[t / 8 + 1][t % 8 - 1]; //!", kind, {"s[1][-1]", "neighbour"}),
        in_one_warp("by a constant", "const int W = 8;\n" + tile + "out[t] = s[t / 8][W]; //!", kind, {"s[0][8]"}),
        in_one_warp("along row 0", tile + "out[t] = s[0][t]; //!", kind, {"from 8 to 31", "use a pointer"}),
        in_one_warp("swapped", "__shared__ int s[8][4];\ns[t / 8][t % 8] = t; //!", kind,
                    {"writes s[0][4]", "swapped"}),
        in_one_warp(
            "and then race or stay unset",
            "__shared__ int s[5][8];\ns[t / 8][t % 8 + 1] = t; //!\nif (t < 4) s[t][0] = -1;\n__syncthreads();\n"
            "out[t] = s[t / 8][t % 8 + 1];",
            kind, {"likewise", "`race`"}),
        in_one_warp("in the middle", "__shared__ char c[4][3][4];\nc[0][t / 4][t % 4] = 1; //!", kind, {"c[0][3][0]"}),
        in_one_warp("of a local array", "int a[3][2] = {};\na[0][t % 3] = 1; //!\nout[t] = a[1][0];", kind,
                    {"a[0][2]"}),
        in_one_warp("of a constant", "out[t] = table[0][t % 4]; //!", kind, {"table[0][3]"},
                    "__constant__ int table[2][3] = {};"),
        in_one_warp("through a pointer to rows", "auto rows = (const int(*)[4])in;\nout[t] = rows[t % 4][t / 4]; //!",
                    kind, {"rows[0][4]", "where in[4] lies"}),
        in_one_warp("of a parameter", tile + "out[t] = at(s, t);", kind, {"m[1][8]"},
                    "__device__ int at(int m[][8], int j) {\nreturn m[1][j]; //!\n}"),
        in_one_warp("for an atomic", tile + "atomicAdd(&s[0][t % 9], 1); //!", kind, {"uses s[0][8]"}),
        in_one_warp("in a template, a macro and a lambda", "out[t] = get<4>(t);", kind, {"g[1][4]"},
                    "#define G(r, c) g[r][c]\ntemplate <int N> __device__ int get(int j) {\nint g[N][N] = {};\n"
                    "auto f = [&](int c) {\nreturn G(1, c); //!\n};\nreturn f(j % 5);\n}"),
    });
}

TEST_CASE("an index that leaves its field is out of bounds", "[objects]") {
    const std::string kind = "out-of-bounds";
    check_in_both_builds({
        in_one_warp("in an array of structs", "const Box* b = (const Box*)in;\nout[t] = b[t % 4].low[t / 8]; //!", kind,
                    {"b[0].low[3], but b[0].low has 3 ints"}),
        in_one_warp("the last", "const Box* b = (const Box*)in;\nout[t] = b->high[t % 4]; //!", kind, {"b->high[3]"}),
        in_one_warp("shared", "__shared__ Box b;\nif (t < 4) b.low[t] = t; //!", kind, {"writes b.low[3]"}),
        in_one_warp("shared, in rows", "__shared__ Pair p[4][2];\np[0][t % 3].b = t; //!", kind, {"p[0][2].b"}),
        in_one_warp("local", "Box b = {};\nfor (int j = 0; j <= 3; ++j)\nb.low[j] = t; //!\nout[t] = b.high[0];", kind),
        in_one_warp(
            "in a method", "Stack s;\nfor (int j = 0; j < 3; ++j) s.push(j);\nout[t] = s.size;", kind,
            {"items[2], but items has 2 ints"},
            "struct Stack {\n__device__ void push(int v) {\nitems[size++] = v; //!\n}\nint items[2], size = 0;\n};"),
        in_one_warp("behind a pointer field", "View v{(const Box*)in};\nout[t] = v.box->low[t % 4]; //!", kind,
                    {"v.box->low[3]"}, "struct View { const Box* box; };"),
        in_one_warp("a local array, by a constant", "int a[2] = {t, t};\nPair p = {};\nout[t] = a[2] + p.a; //!", kind,
                    {"a[2]"}),
        in_one_warp("a local array, in a callee", "int a[2];\nPair p = {};\nfill(a, 3);\nout[t] = a[0] + p.a;", kind,
                    {"a[2]"}, "__device__ void fill(int* p, int n) {\nfor (int j = 0; j < n; ++j) p[j] = j; //!\n}"),
    });
}

TEST_CASE("flat pointers may go through rows and fields", "[objects]") {
    check_in_both_builds({
        in_one_warp("rows", tile + "int* flat = &s[0][0];\nint* row = s[t / 16];\n"
                                   "int v = flat[t] + s[0][t % 8];\nv += row[t % 16] + s[t / 16][t % 8];\n"
                                   "v += *(row + t % 16) + s[t / 16][t % 8];\nv += ((int*)s)[t] + s[0][t % 8];\n"
                                   "v += (&s[0][0])[t] + s[0][t % 8];\nv += *(s[t / 16] + t % 16) + s[t / 16][t % 8];\n"
                                   "for (int* p = s[t / 8]; p != &s[t / 8][8]; ++p) v += *p;\n"
                                   "v += t % 8 < 7 ? s[t / 8][t % 8 + 1] : s[t / 8 + 1][0];\nout[t] = v;"),
        in_one_warp("vectors",
                    "__shared__ __align__(16) int s[32][2];\ns[t][0] = s[t][1] = t;\n__syncthreads();\n"
                    "out[t] = reinterpret_cast<int4*>(&s[t & 30][0])->w + reinterpret_cast<int4&>(s[t & 30][0]).z;"),
        in_one_warp(
            "fields",
            "const Box* b = (const Box*)in;\nconst List* l = (const List*)in;\nconst Word* w = (const Word*)in;\n"
            "int v = ((const int*)b)[t] + b->low[t % 3];\nv += l->items[t];\nv += w->all[t % 8] + w->few[t % 2];\n"
            "const int* p = b->low;\nout[t] = v + p[t % 6];",
            "", {}, "struct List { int size, items[1]; };\nunion Word { int few[2], all[8]; };"),
    });
}

TEST_CASE("a pointer to a local that is gone is a use after free", "[objects]") {
    const std::string kind = "use-after-free";
    check_in_both_builds({
        in_one_warp("returned", "int* p = pair(t);\nout[t] = p[1]; //!", kind,
                    {"reads v[1]", "pair, which has returned"},
                    "__device__ int* pair(int x) { int v[2] = {x, x}; int* p = v; return p; }"),
        in_one_warp("stored for the caller", "int* p;\nkeep(&p, t);\n*p = 1; //!", kind, {"writes v"},
                    "__device__ void keep(int** p, int x) { int v = x; *p = &v; }"),
        in_one_warp("inlined", "int* p = pair(t);\nout[t] = p[1]; //!", kind, {"v[1]"},
                    "__device__ __forceinline__ int* pair(int x) {\nint v[2] = {x, x};\nint* p = v;\nreturn p;\n}"),
        in_one_warp("after its block",
                    "const int* p = in;\nif (t > 3) {\nint v[2] = {t, t};\np = v;\n}\nout[t] = p[1]; //!", kind,
                    {"block that declares it", "28 threads"}),
        in_one_warp("alive", "for (int j = 0; j < 2; ++j) {\nint v[2] = {t, j};\nout[t] += sum(v, 3) + make(t).a;\n}",
                    "", {},
                    "__device__ int sum(const int* p, int d) {\nint own[2] = {p[0], p[1]};\n"
                    "return d ? sum(own, d - 1) + p[0] : own[1];\n}\n"
                    "__device__ Pair make(int x) {\nif (x) {\nPair p = {0, x, x};\nreturn p;\n}\nreturn {};\n}"),
    });
}

TEST_CASE("a local without a value is reported once it is used", "[objects]") {
    const std::string kind = "uninitialized";
    check_in_both_builds({
        in_one_warp("a sum", "int sum;\nfor (int j = 0; j < n; ++j)\nsum += in[j]; //!\nout[t] = sum;", kind,
                    {"reads sum, but has not given it a value", "`int sum = 0;`", "ends up here"}),
        in_one_warp("never set", "float w;\nout[t] = w; //!", kind, {"reads w"}),
        in_one_warp("never set, but added to", "float w;\nw += t; //!\nout[t] = w;", kind, {"reads w"}),
        in_one_warp("never set, but an index", "int j;\nout[j + t] = 1; //!", kind, {"reads j"}),
        in_one_warp("never set, but tested", "bool found;\nif (found) out[t] = 1; //!", kind, {"reads found"}),
        in_one_warp("a loop's counter", "for (int j; j < n; ++j) //!\nout[t] = 1;", kind, {"reads j"}),
        in_one_warp("set by some", "int v;\nif (t < 30) v = in[t];\nout[t] = v; //!", kind, {"threads 30 and 31"}),
        in_one_warp("a maximum",
                    "int best;\nfor (int j = 0; j < n; ++j)\nif (in[j] > best) //!\nbest = in[j];\nout[t] = best;",
                    kind),
        in_one_warp("a pointer", "int* p;\nif (n < 0) p = out;\n*p = 1; //!", kind, {"reads p", "nullptr"}),
        in_one_warp("for an atomic", "int c;\nif (t) c = 1;\natomicAdd(out, c); //!", kind, {"reads c"}),
        in_one_warp("printed", "int c;\nif (t) c = 1;\nprintf(\"%d\", c); //!", kind),
        in_one_warp("an array", "int a[4];\na[t % 4]++; //!\nout[t] = a[t % 4];", kind, {"a[0]", "`= {}`"}),
        in_one_warp("its end", "int a[4];\nfor (int j = 0; j < 3; ++j) a[j] = j;\nout[t] = a[t % 4]; //!", kind,
                    {"a[3]", "Only a part"}),
        in_one_warp("a field", "Pair p;\np.a = t;\nout[t] = p.b; //!", kind, {"p.b"}),
        in_one_warp("a field of a result", "Pair q = make(t);\nout[t] = q.b;", kind, {"p.b"},
                    "__device__ Pair make(int x) {\nPair p;\np.a = x;\nreturn p; //!\n}"),
        in_one_warp(
            "a half",
            "__half sum;\nfor (int j = 0; j < n; ++j)\nsum += __int2half_rn(j); //!\nout[t] = __half2int_rn(sum);",
            kind, {"reads sum"}, "#include <cuda_fp16.h>"),
        in_one_warp("by reference", "int sum;\nadd(sum, t);\nout[t] = sum;", kind, {"reads sum"},
                    "__device__ void add(int& s, int x) {\ns += x; //!\n}"),
        in_one_warp("left by an earlier call", "out[t] = pick(0);\nout[t] += pick(1);", kind, {"a[1]"},
                    "__device__ int pick(int j) {\nint a[2];\na[0] = 1;\nif (!j) a[1] = 1;\nreturn a[j]; //!\n}"),
    });
}

TEST_CASE("a local without a value may be moved about", "[objects]") {
    check_in_both_builds({
        in_one_warp("scalars",
                    "int v, w, u;\nif (t == 0) v = in[3];\nv = __shfl_sync(~0u, v, 0);\nif (t < 9) w = t;\n"
                    "int twice = 2 * w;\nfor (int j = 0; j < n; ++j) u = j;\nout[t] = v + u + (t < 9 ? twice : 0);"),
        in_one_warp("on ways that are not taken",
                    "float a, b, c, before;\nif (n < 0) out[t] = a * 2;\nout[t] = n < 0 ? b * 2 : 0;\nif (n < 0) {\n"
                    "out[t] = c * 2;\n}\nfor (int j = 0; j < 3; ++j) {\nif (j > 0) {\nout[t] += before * 2;\n}\nbefore "
                    "= j;\n}\n"
                    "int lane;\nasm(\"mov.u32 %0, %%laneid;\" : \"=r\"(lane));\nout[t] += lane + 1;"),
        in_one_warp(
            "structs",
            "Pair p;\np.a = t;\nPair q = p;\nif (t < 4) ((Pair*)raw)[t] = q;\nBits b;\nb.low = 1;\nb.high = 2;\n"
            "float s, c;\nsincosf(t, &s, &c);\nint e;\nmemcpy(&e, in, 4);\nint3 v;\nv.x = 1;\n"
            "out[t] = q.a + b.high + s + c + e + first(v);",
            "", {}, "struct Bits { int low : 4, high : 4; };\n__device__ int first(int3 v) { return v.x; }"),
    });
}
