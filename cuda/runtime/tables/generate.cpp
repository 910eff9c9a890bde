// Run by the build, linked to the toolkit's libcudart. Writes its error texts, and a stand-in for each of the
// functions named in the arguments, which a definition of ours overrides.
#include <cuda_runtime_api.h>

#include <cstdio>
#include <string>
#include <string_view>

namespace {

void write_error_texts(std::FILE* out) {
    const auto write = [&](int code, cudaError_t error) {
        std::fprintf(out, "    {%d, \"%s\", R\"text(%s)text\"},\n", code, cudaGetErrorName(error),
                     cudaGetErrorString(error));
    };
    const auto no_such_error = static_cast<cudaError_t>(cudaErrorApiFailureBase + 1);
    std::fputs("const warpchalk::runtime::ErrorText warpchalk::runtime::error_texts[] = {\n", out);
    for (int code = 0; code <= cudaErrorApiFailureBase; ++code) {
        const auto error = static_cast<cudaError_t>(code);
        if (std::string_view{cudaGetErrorName(error)} != cudaGetErrorName(no_such_error)) write(code, error);
    }
    write(-1, no_such_error);
    std::fputs("};\n", out);
}

void write_stand_in(std::FILE* out, const std::string& name) {
    if (!name.ends_with("_ptsz") && !name.ends_with("_ptds")) {
        std::fprintf(out,
                     "extern \"C\" [[gnu::weak]] void %1$s() {"
                     " warpchalk::runtime::refuse_entry_point(\"%1$s\"); }\n",
                     name.c_str());
        return;
    }
    // The twin for per-thread default streams notes that they are in use, and jumps on with its arguments untouched.
    std::fprintf(out,
                 "asm(\".pushsection .text; .globl %1$s; .type %1$s, @function; %1$s:"
                 " movb $1, warpchalk_per_thread_streams(%%rip); jmp %2$s@PLT; .popsection\");\n",
                 name.c_str(), name.substr(0, name.rfind('_')).c_str());
}

}  // namespace

int main(int count, char** arguments) {
    std::FILE* out = count > 1 ? std::fopen(arguments[1], "w") : nullptr;
    if (out == nullptr) return 1;
    std::fputs("#include \"cuda/runtime/api/generated.hpp\"\n", out);
    write_error_texts(out);
    for (int index = 2; index < count; ++index) write_stand_in(out, arguments[index]);
    return std::fclose(out) == 0 ? 0 : 1;
}
