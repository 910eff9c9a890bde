#include "scenarios/standalone/standalone.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "scenarios/scenario/launch/record.hpp"
#include "scenarios/scenario/preview.hpp"
#include "scenarios/scenario/recorder/program_input.hpp"
#include "scenarios/standalone/device_text.hpp"
#include "scenarios/standalone/host_writer.hpp"
#include "sim/base/digest.hpp"
#include "sim/base/files.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/shell_words.hpp"
#include "sim/source/directives.hpp"

namespace warpchalk {
namespace standalone {
namespace {

constexpr const char* check_macro_text =
    R"(// Any call of the CUDA runtime can fail, and says so only by what it returns.
#define {}(call) \
  do {{ \
    cudaError_t call_status = (call); \
    if (call_status != cudaSuccess) {{ \
      fprintf(stderr, "line %d: %s\n", __LINE__, cudaGetErrorString(call_status)); \
      exit(EXIT_FAILURE); \
    }} \
  }} while (0)

)";

// It draws as FillScope does.
constexpr const char* random_type_text = R"(// The same numbers on every computer.
struct {0} {{
  std::mt19937_64 engine;
  std::vector<long> order;

  explicit {0}(unsigned long long seed) : engine(seed) {{}}
  double real(double least = 0, double most = 1) {{ return least + (most - least) * (engine() >> 40) / (1 << 24); }}
  long whole(long least, long most) {{ return least + engine() % (most - least + 1); }}
  // The number that lands at `place` when 0 to count - 1 are shuffled.
  long shuffled(long place, long count) {{
    if (order.empty()) {{
      for (long next = 0; next < count; ++next) order.push_back(next);
      for (long left = count; left > 1; --left) std::swap(order[left - 1], order[engine() % left]);
    }}
    return order[place];
  }}
}};

)";

bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

// Whatever the text is, it stays in the comment.
std::string comment(std::string text) {
    std::ranges::replace_if(text, [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
    text.erase(text.find_last_not_of(" \t\\") + 1);
    return text.empty() ? "//\n" : "// " + text + '\n';
}

bool hides_device(const StandaloneRequest& request) {
    const std::optional<ProgramPlan>& program = request.scenario.program;
    HostScope scope(request.scenario, request.knobs);
    return program && program->no_device.given() && evaluate_integer(program->no_device, scope) != 0;
}

// `flags` are those that nvcc needs, and `arguments` the program's own.
std::string heading_comment(const StandaloneRequest& request, std::vector<std::string> flags,
                            const std::vector<std::string>& arguments = {}) {
    const Scenario& scenario = request.scenario;
    std::string text = comment(scenario.title);
    if (!scenario.summary.empty()) text += comment(scenario.summary);
    std::vector<std::string> knobs;
    const KnobValues values = completed(scenario.knobs, request.knobs);
    knobs.reserve(scenario.knobs.size());
    for (const Knob& knob : scenario.knobs) knobs.push_back(knob.name + " = " + knob_text(values.at(knob.name)));
    if (!knobs.empty()) text += comment("Made with " + joined(knobs) + ".");

    flags.insert(flags.end(), request.options.flags.begin(), request.options.flags.end());
    std::string flag_words;
    for (const std::string& flag : flags) flag_words += shell_word(flag) + " ";
    std::string argument_words;
    for (const std::string& argument : arguments) argument_words += " " + shell_word(argument);
    const std::string file = shell_word(request.file_name);
    const std::string program = shell_word(request.file_name.substr(0, request.file_name.rfind('.')));
    const Settings& settings = request.settings;
    std::string check = "warpchalk check " + file;
    if (settings.machine != Settings{}.machine) check += " --machine " + settings.machine;
    if (settings.build == Build::as_written) check += " --build as-written";
    if (hides_device(request)) check += " --no-device";
    if (!flags.empty()) check += " --nvcc=" + shell_word(joined(flags, " "));
    return text + comment("") +
           comment(fmt::format("With a GPU:  nvcc -arch=native {0}{1} -o {2} && ./{2}{3}", flag_words, file, program,
                               argument_words)) +
           comment("Without one: " + check + (arguments.empty() ? "" : " --" + argument_words));
}

// NVRTC knows printf, assert and the mathematical functions without them.
std::string include_lines(const std::string& source, const std::string& host) {
    const std::string all = source + host;
    std::string text;
    const auto include = [&](bool needed, std::string_view header) {
        if (needed && !contains(source, fmt::format("<{}>", header))) text += fmt::format("#include <{}>\n", header);
    };
    include(contains(host, "std::min") || contains(host, "std::max") || contains(host, "std::count"), "algorithm");
    include(contains(all, "assert("), "cassert");
    include(true, "cmath");
    include(contains(all, "_t"), "cstdint");
    include(true, "cstdio");
    include(true, "cstdlib");
    include(contains(host, "mt19937"), "random");
    include(contains(host, "std::vector"), "vector");
    include(contains(host, "half>"), "cuda_fp16.h");
    include(contains(host, "bfloat16>"), "cuda_bf16.h");
    return text;
}

// A scenario is C++20, and nvcc starts from C++17.
bool needs_newer_standard(const StandaloneRequest& request) {
    if (std::ranges::any_of(request.options.flags, [](const std::string& flag) { return contains(flag, "-std"); }))
        return false;
    CompileOptions older = request.options;
    older.flags.emplace_back("--std=c++17");
    HostScope scope(request.scenario, request.knobs);
    try {
        const DeviceCode compiled(request.scenario, scope, request.settings, older, LocalCompiler(request.scenario));
        return false;
    } catch (const InputError&) {
        return true;
    }
}

std::string spaced(const std::string& part) {
    return part.empty() ? part : part + '\n';
}

std::string kernel_program(const StandaloneRequest& request) {
    const std::string source = source_with_headers(request);
    HostWriter out(request, source);
    write_inputs(out);
    write_launches(out);
    write_results(out);
    const std::string body = out.body();
    // Before the user's macros, which could change its words.
    const std::string helpers =
        contains(body, out.random_type + " ") ? fmt::format(random_type_text, out.random_type) : "";
    std::vector<std::string> flags;
    if (needs_newer_standard(request)) flags.emplace_back("-std=c++20");
    if (!launch_lines_in(source).empty()) flags.emplace_back("-rdc=true");
    return fmt::format("{}\n{}\n{}{}{}{}\nint main() {{\n{}}}\n", heading_comment(request, flags),
                       include_lines(source, helpers + body), fmt::format(check_macro_text, out.check_macro), helpers,
                       spaced(inspect::define_lines(out.defines())), source, body);
}

std::string whole_program(const StandaloneRequest& request) {
    const KnobValues knobs = completed(request.scenario.knobs, request.knobs);
    const std::vector<std::string> arguments = program_arguments(request.scenario, knobs);
    const std::vector<std::string> defines = with_knob_macros(request.scenario, knobs, request.options).defines;
    return fmt::format("{}\n{}{}", heading_comment(request, {}, arguments), spaced(inspect::define_lines(defines)),
                       source_with_headers(request));
}

// The last line tells an export that is as we wrote it from one that someone has worked on.
std::string closing_line(std::string_view text) {
    return fmt::format("// Exported by warpchalk ({:08x})\n",
                       static_cast<u32>(Digest().add(std::as_bytes(std::span(text))).value()));
}

}  // namespace
}  // namespace standalone

std::string standalone_program(const StandaloneRequest& request) {
    const std::string text =
        (request.scenario.program ? standalone::whole_program(request) : standalone::kernel_program(request)) + '\n';
    return text + standalone::closing_line(text);
}

void require_replaceable_program(const std::string& path) {
    if (!path_exists(path)) return;
    const std::string old = read_file(path, u64{1} << 30);
    const std::size_t rest = old.size() - std::min(old.size(), standalone::closing_line("").size());
    if (old.empty() || old.ends_with(standalone::closing_line(std::string_view(old).substr(0, rest)))) return;
    throw InputError(fmt::format("{} holds someone's work, so it will not be replaced. Choose another name.", path));
}

}  // namespace warpchalk
