#include "gui/web/remote.hpp"

#include <fmt/format.h>

#include <deque>

#include "gui/model/editing/edits.hpp"
#include "gui/shell/platform_parts.hpp"
#include "gui/web/host.hpp"
#include "gui/web/programs.hpp"
#include "scenarios/bare/lone_source.hpp"
#include "scenarios/grading/marker/marker.hpp"
#include "scenarios/scenario/recorder/program_input.hpp"
#include "scenarios/scenario/recorder/recorder.hpp"
#include "scenarios/scenario/recorder/timed_file.hpp"
#include "scenarios/site/site_files.hpp"
#include "sim/base/text_file.hpp"
#include "sim/compiled/file_kind.hpp"
#include "sim/format/chalk_file.hpp"

namespace warpchalk::gui {
namespace {

// An order that takes longer has been lost on the way.
constexpr int kernel_patience_seconds = 30;
constexpr int program_patience_seconds = 300;

bool own_code_is_held = false;

// The latest few, so that a knob, a mark or Back asks for nothing twice.
template <typename Value, std::size_t Most>
class RecentAnswers {
public:
    Value get(const std::string& key, const auto& make) {
        for (const auto& [known, value] : answers_)
            if (known == key) return value;
        answers_.emplace_front(key, make());
        if (answers_.size() > Most) answers_.pop_back();
        return answers_.front().second;
    }

private:
    std::deque<std::pair<std::string, Value>> answers_;
};

// Empty if a server compiles.
const std::string& compiler_lack() {
    static const std::string lack = []() -> std::string {
        const std::optional<std::string> text = site_file(site::offer_path);
        const site::Offer offer = text ? site::decode_offer(*text) : site::Offer{};
        if (offer.compiles || !offer.lack.empty()) return offer.lack;
        return "This site has no compiler. To run or mark your own code, use a link from \"warpchalk serve\", or "
               "warpchalk on your own computer.";
    }();
    return lack;
}

template <typename Order>
auto order_from_server(const char* route, int patience, const Order& order, bool is_own, const auto& decode) {
    if (!compiler_lack().empty()) throw NoCompiler(compiler_lack());
    if (is_own && own_code_is_held) throw NoCompiler("You stopped it.");
    const Js answer = host().call<Js>("post", std::string(route), site::encode_order(order), patience);
    try {
        return decode(answer["status"].as<int>(), answer["body"].as<std::string>());
    } catch (const site::TryLater& refusal) {
        host().call<void>("retryLater");
        throw NoCompiler(fmt::format("{} The page keeps trying.", refusal.what()));
    }
}

bool is_edited(const Scenario& scenario) {
    return scenario.source.text != read_text_file(scenario.source.path);
}

std::optional<std::string> compiled_ahead(const Scenario& scenario, const std::string& path) {
    if (is_edited(scenario)) return std::nullopt;
    try {
        return site_file(path);
    } catch (const InputError&) {
        if (!compiler_lack().empty()) throw;
        return std::nullopt;  // The order that follows fails too, and is tried again.
    }
}

site::KernelAnswer kernel_answer(const Scenario& scenario, const KernelRequest& request) {
    static RecentAnswers<site::KernelAnswer, 128> recent;
    const std::string path = site::kernel_path(scenario, request);
    return recent.get(path, [&] {
        if (const std::optional<std::string> bytes = compiled_ahead(scenario, path))
            return site::KernelAnswer{std::make_shared<const CompiledKernel>(site::decode_kernel(*bytes))};
        return order_from_server(site::kernel_route, kernel_patience_seconds, site::KernelOrder{scenario.name, request},
                                 is_edited(scenario), [](int status, std::string_view body) {
                                     site::KernelAnswer answer = site::decode_kernel_answer(status, body);
                                     answer.compiled();
                                     return answer;
                                 });
    });
}

class SiteCompiler final : public KernelCompiler {
public:
    enum class Purpose : u8 { running, marking };

    SiteCompiler(const Scenario& scenario, Purpose purpose) : scenario_(scenario), purpose_(purpose) {}

    std::shared_ptr<const CompiledKernel> compile(const KernelRequest& request) const override {
        const site::KernelAnswer answer = kernel_answer(scenario_, request);
        if (purpose_ == Purpose::marking && !answer.obstacle.empty()) throw InputError(answer.obstacle);
        return answer.kernel;
    }

private:
    const Scenario& scenario_;
    Purpose purpose_;
};

// For a file of the user's own that has no main(). Its headers go up with it.
class OwnFileCompiler final : public KernelCompiler {
public:
    explicit OwnFileCompiler(const Target& target) : files_(program_files(target)) {}

    std::shared_ptr<const CompiledKernel> compile(const KernelRequest& request) const override {
        static RecentAnswers<site::KernelAnswer, 32> recent;
        site::KernelOrder order{"", request};
        for (const SourceFile& file : files_)
            if (kind_of_file(file.name) == FileKind::header) order.request.headers.push_back(file);
        const auto ask = [&] {
            return order_from_server(site::kernel_route, kernel_patience_seconds, order, true,
                                     site::decode_kernel_answer);
        };
        return recent.get(site::encode_order(order), ask).compiled();
    }

private:
    Sources files_;
};

Recording run_on_server(const site::ProgramOrder& order, bool is_own) {
    static RecentAnswers<Recording, 4> recent;
    return recent.get(site::encode_order(order), [&] {
        return order_from_server(site::program_route, program_patience_seconds, order, is_own,
                                 site::decode_program_answer);
    });
}

// Whether the host's own code would have been given the same results.
bool runs_alike(const Settings& one, const Settings& other) {
    return one.machine == other.machine && one.schedule == other.schedule &&
           (one.schedule != Schedule::shuffled || one.seed == other.seed);
}

Recording lesson_program(const Scenario& scenario, const KnobValues& knobs, const Settings& settings,
                         const CompileOptions& options) {
    const auto bytes = compiled_ahead(scenario, site::program_path(scenario, knobs, settings.build, options));
    std::optional<Recording> ahead;
    if (bytes) ahead = parse_chalk(*bytes, scenario.name).recording;
    if (ahead && runs_alike(ahead->settings, settings)) return std::move(*ahead);
    site::ProgramOrder order = site::program_order(scenario, knobs, settings);
    order.defines.insert(order.defines.end(), options.defines.begin(), options.defines.end());
    try {
        Recording recording = run_on_server(order, is_edited(scenario));
        recording.title = scenario.title;
        return recording;
    } catch (const NoCompiler& absence) {
        if (!ahead) throw;
        ahead->unchecked.push_back(
            {"what the host's code does and prints with these settings",
             fmt::format("The host's output is from a run on {}, {}. {}", ahead->settings.machine,
                         name_of(ahead->settings.schedule), absence.what())});
        return std::move(*ahead);
    }
}

Recording record_in_page(const Scenario& scenario, const KnobValues& knobs, const Settings& settings,
                         const CompileOptions& options = {}, const RunControl& /*control*/ = {}) {
    if (!scenario.program)
        return record_kernels(scenario, knobs, settings, options,
                              SiteCompiler(scenario, SiteCompiler::Purpose::running));
    Recording recording = lesson_program(scenario, knobs, settings, options);
    recording.settings = settings;
    return recording;
}

std::optional<TimedRun> timed_on_site(const Scenario& scenario, const KnobValues& knobs, const std::string& machine,
                                      const CompileOptions& options, const RunControl& /*control*/) {
    if (scenario.guess) return std::nullopt;
    const auto bytes = compiled_ahead(scenario, site::timed_path(scenario, knobs, machine, options));
    return bytes ? std::optional(decode_timed_run(*bytes)) : std::nullopt;
}

// One that fails as it is opened is opened unbuilt, and fails again once there is a source to show the errors in.
Recording own_program(const Target& target, const KnobValues& knobs, const Settings& settings) {
    static std::pair<std::string, std::exception_ptr> untold;
    const site::ProgramOrder order{
        .files = program_files(target),
        .arguments = target.scenario ? program_arguments(*target.scenario, knobs) : target.program->arguments,
        .settings = settings};
    const std::string asked = site::encode_order(order);
    if (const auto [failed, failure] = std::exchange(untold, {}); failed == asked) std::rethrow_exception(failure);
    try {
        guess_in_page(target);  // If that failed as the program was loaded, this is where it can be told.
        Recording recording = run_on_server(order, true);
        recording.settings = settings;
        return recording;
    } catch (const std::runtime_error&) {
        if (target.recording || !target.compile.unsaved.empty()) throw;
        untold = {asked, std::current_exception()};
        Sources code = order.files;
        std::erase_if(code, [](const SourceFile& file) { return kind_of_file(file.name) == FileKind::other; });
        return unbuilt_program(target.program->title(), code, settings);
    }
}

std::shared_ptr<const Recording> recording_in_page(Target& target, const KnobValues& knobs, Settings settings) {
    if (target.program && target.scenario && !target.scenario->program) {
        target.announce("Compiling " + target.scenario->name);
        return std::make_shared<const Recording>(
            record_kernels(*target.scenario, knobs, settings, target.compile, OwnFileCompiler(target)));
    }
    if (target.scenario && !target.program) {
        target.announce((is_edited(*target.scenario) ? "Compiling " : "Loading ") + target.scenario->name);
        return std::make_shared<const Recording>(record_in_page(*target.scenario, knobs, settings, target.compile));
    }
    if (!target.program) return recording_under(target.recording, std::move(settings));
    target.announce("The server is building and running your program");
    return target.recording = std::make_shared<const Recording>(own_program(target, knobs, settings));
}

grading::Marks marks_in_page(const grading::Exercise& exercise, const std::string& source) {
    if (!compiler_lack().empty()) throw NoCompiler(compiler_lack());
    Scenario solved = exercise.scenario;
    solved.source.text = source;
    const SiteCompiler compiler(solved, SiteCompiler::Purpose::marking);
    static RecentAnswers<std::vector<grading::Outputs>, 1> recent;
    const auto answers = recent.get(solved.folder, [&] { return grading::right_answers(exercise, compiler); });
    return grading::mark_source(exercise, answers, solved.source, compiler);
}

}  // namespace

std::shared_ptr<const Scenario> guess_in_page(const Target& target) {
    if (target.program->files.size() != 1) return nullptr;
    auto guessed = guessed_scenario({target.program->files.front(), target.compile}, OwnFileCompiler(target));
    return guessed ? std::make_shared<const Scenario>(std::move(*guessed)) : nullptr;
}

std::optional<std::string> site_file(const std::string& path) {
    const Js answer = host().call<Js>("fetch", path);
    if (answer.isString()) throw InputError(answer.as<std::string>());
    return answer.isNull() ? std::nullopt : std::optional(answer.as<std::string>());
}

Toolchain web_toolchain() {
    return {.record = recording_in_page,
            .compile_only = [](auto&, auto&, Build) { throw NoCompiler("A server builds a program only to run it."); },
            .work_out =
                [](auto& scenario, auto& prediction, auto& control) {
                    return work_out(scenario, prediction, record_in_page, control, timed_on_site);
                },
            .timed_ahead = timed_on_site,
            .mark = marks_in_page,
            .is_source = is_program_code,
            .is_header = [](const std::string& path) { return kind_of_file(path) == FileKind::header; },
            .is_remote = true,
            .lack = compiler_lack()};
}

void hold_own_code(bool held) {
    own_code_is_held = held;
}

}  // namespace warpchalk::gui
