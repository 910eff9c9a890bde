#include "scenarios/site/orders.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "scenarios/scenario/preview.hpp"
#include "scenarios/scenario/recorder/device_code.hpp"
#include "scenarios/scenario/recorder/program_input.hpp"
#include "scenarios/site/kernel_json.hpp"
#include "sim/base/terminal_text.hpp"
#include "sim/base/text_file.hpp"
#include "sim/base/wording.hpp"
#include "sim/format/chalk_chunks.hpp"
#include "sim/format/chalk_file.hpp"
#include "sim/model/machine.hpp"

namespace warpchalk::site {
namespace {

using Json = nlohmann::json;
using OrderWords = std::vector<std::string>;

// A page outlives a release of its server.
constexpr int order_format = 1;
constexpr int most_order_parts = 4096;
constexpr std::size_t most_order_words = 256;
constexpr std::size_t longest_order_word = 4096;
constexpr std::size_t longest_file_name = 200;
constexpr int http_ok = 200;

// A compiler may quote half a character.
std::string json_text(const Json& value) {
    return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void check_order_size(const char* what, u64 bytes, u64 most) {
    if (bytes > most)
        throw Unsupported(
            fmt::format("The {} is larger than the server's limit of {} KiB.", what, with_commas(most >> 10U)));
}

void check_order_words(const char* what, const OrderWords& words) {
    const auto is_unfit = [](const std::string& word) {
        return word.size() > longest_order_word || word.find('\0') != std::string::npos;
    };
    if (words.size() > most_order_words || std::ranges::any_of(words, is_unfit))
        throw Unsupported(fmt::format("The server takes at most {} {}, each of at most {} characters of text.",
                                      most_order_words, what, with_commas(longest_order_word)));
}

void check_file_name(const std::string& name) {
    const auto is_barred = [](const std::filesystem::path& part) {
        return part.empty() || part == "/" || part.native().starts_with('.') || part.native().starts_with('-');
    };
    const auto is_control = [](char letter) { return static_cast<u8>(letter) < ' '; };
    if (name.empty() || name.size() > longest_file_name || std::ranges::any_of(name, is_control) ||
        std::ranges::any_of(std::filesystem::path(name), is_barred))
        throw InputError(fmt::format(
            "Rename the file '{}'. A name has at most {} characters, and starts with no dot, dash or slash.",
            shortened(printable(name), longest_file_name), longest_file_name));
}

void check_order(const KernelOrder& order) {
    u64 bytes = order.request.source.text.size();
    if (order.scenario.empty()) check_file_name(order.request.source.name);
    for (const SourceFile& header : order.request.headers) {
        check_file_name(header.name);
        bytes += header.text.size();
    }
    check_order_size("kernel", bytes, most_kernel_bytes);
    check_order_words("macros", order.request.options.defines);
    check_order_words("names", order.request.names);
}

void check_order(const ProgramOrder& order) {
    if (order.files.size() > most_program_files)
        throw Unsupported(fmt::format("The program has more than the server's limit of {} files.", most_program_files));
    u64 bytes = 0;
    std::set<std::filesystem::path> names;
    for (const SourceFile& file : order.files) {
        check_file_name(file.name);
        if (!names.insert(file.name).second) throw InputError(fmt::format("Two files are named {}.", file.name));
        bytes += file.text.size();
    }
    for (const std::filesystem::path& name : names)
        for (std::filesystem::path above = name.parent_path(); !above.empty(); above = above.parent_path())
            if (names.contains(above)) throw InputError(fmt::format("{} is both a file and a folder.", above.native()));
    check_order_size("program", bytes, most_program_bytes);
    check_order_words("macros", order.defines);
    check_order_words("arguments", order.arguments);
    machine_named(order.settings.machine);
}

template <class Read>
auto read_order(std::string_view text, Read read) {
    // Parsed, a long row of brackets would take a hundred times its size.
    const auto count_part = [parts = 0](int, Json::parse_event_t, const Json&) mutable {
        if (++parts > most_order_parts) throw Unsupported("The request has more parts than the server takes.");
        return true;
    };
    try {
        const Json fields = Json::parse(text, count_part);
        if (fields.at("format") != order_format)
            throw InputError("This page is from another release than the server. Load the page again.");
        auto order = read(fields);
        check_order(order);
        return order;
    } catch (const Json::exception&) {
        throw InputError("The server cannot read this request.");
    }
}

// What is not UTF-8 goes as if it were Latin-1, so that every byte arrives.
Json file_json(const SourceFile& file) {
    if (is_utf8_text(file.text)) return {{"name", file.name}, {"text", file.text}};
    std::string widened;
    for (const char letter : file.text) {
        const u8 byte = static_cast<u8>(letter);
        if (byte >= 0x80) widened += static_cast<char>(0xc0 | byte >> 6);
        widened += byte >= 0x80 ? static_cast<char>(byte & 0xbf) : letter;
    }
    return {{"name", file.name}, {"bytes", widened}};
}

SourceFile file_from(const Json& fields) {
    SourceFile file{.name = fields.at("name"), .text = fields.value("text", "")};
    int high = 0;
    for (const char letter : fields.value("bytes", "")) {
        const u8 byte = static_cast<u8>(letter);
        if (byte < 0xc0) file.text += static_cast<char>(byte < 0x80 ? byte : high | (byte & 0x3f));
        high = byte << 6;
    }
    return file;
}

Json failure_json(const std::exception_ptr& failure) {
    const auto plain = [](const char* kind, const char* message) { return Json{{"kind", kind}, {"message", message}}; };
    try {
        std::rethrow_exception(failure);
    } catch (const SourceError& error) {
        return {{"kind", "source"}, {"message", error.what()}, {"diagnostics", error.diagnostics()}};
    } catch (const UnknownName& error) {
        return {{"kind", "name"}, {"message", error.what()}, {"index", error.index}};
    } catch (const TryLater& error) {
        return plain("later", error.what());
    } catch (const InputError& error) {
        return plain("input", error.what());
    } catch (const Unsupported& error) {
        return plain("unsupported", error.what());
    } catch (const std::bad_alloc&) {
        return plain("unsupported", "It needs more memory than the server has.");
    } catch (const std::exception&) {
        return plain("later", "The server failed. This is no fault of your code.");  // `what` may name its files.
    }
}

std::exception_ptr failure_from(const Json& fields) {
    const std::string kind = fields.at("kind");
    const std::string message = fields.at("message");
    if (kind == "source")
        return std::make_exception_ptr(SourceError(message, fields.at("diagnostics").get<std::vector<Diagnostic>>()));
    if (kind == "name") return std::make_exception_ptr(UnknownName(fields.at("index"), message));
    if (kind == "later") return std::make_exception_ptr(TryLater(message));
    if (kind == "unsupported") return std::make_exception_ptr(Unsupported(message));
    return std::make_exception_ptr(InputError(message));
}

// What is not ours comes from a proxy, or from a network's login page.
[[noreturn]] void refuse_foreign_answer(int status) {
    constexpr int too_large = 413;
    if (status == too_large) throw Unsupported("The request is larger than the server's limit.");
    if (status == 0 || status == http_ok) throw TryLater("The server cannot be reached.");
    throw TryLater(fmt::format("The server cannot be reached (error {}).", status));
}

}  // namespace

std::shared_ptr<const CompiledKernel> KernelAnswer::compiled() const {
    if (failure) std::rethrow_exception(failure);
    return kernel;
}

std::string encode_offer(const Offer& offer) {
    return json_text({{"compiles", offer.compiles}, {"lack", offer.lack}});
}

Offer decode_offer(std::string_view text) {
    try {
        const Json fields = Json::parse(text);
        return {fields.at("compiles"), fields.at("lack")};
    } catch (const Json::exception&) {
        throw InputError(fmt::format("The site's {} is damaged.", offer_path));
    }
}

ProgramOrder program_order(const Scenario& scenario, const KnobValues& knobs, const Settings& settings) {
    return {.scenario = scenario.name,
            .files = {{.name = scenario.source.name, .text = edited_source(scenario, knobs)}},
            .arguments = program_arguments(scenario, knobs),
            .defines = with_knob_macros(scenario, knobs, {}).defines,
            .settings = settings,
            .no_device = has_no_device(scenario, knobs)};
}

std::string encode_order(const KernelOrder& order) {
    check_order(order);
    const KernelRequest& request = order.request;
    Json headers = Json::object();
    for (const SourceFile& header : request.headers) headers[header.name] = header.text;
    return json_text({{"format", order_format},
                      {"scenario", order.scenario},
                      {"name", request.source.name},
                      {"source", request.source.text},
                      {"headers", std::move(headers)},
                      {"device_only", request.device_only},
                      {"build", name_of(request.build)},
                      {"defines", request.options.defines},
                      {"names", request.names}});
}

KernelOrder decode_kernel_order(std::string_view text) {
    return read_order(text, [](const Json& fields) {
        KernelOrder order{fields.at("scenario"),
                          {.source = {.name = fields.value("name", ""), .text = fields.at("source")},
                           .build = build_named(fields.value("build", "as-written")),
                           .options = {.defines = fields.value("defines", OrderWords{})},
                           .names = fields.value("names", OrderWords{}),
                           .device_only = fields.value("device_only", false)}};
        for (const auto& [name, header] : fields.value("headers", std::map<std::string, std::string>{}))
            order.request.headers.push_back({name, name, header});
        // A lesson's headers are the server's to give.
        if (!order.scenario.empty()) order.request.headers.clear();
        return order;
    });
}

std::string encode_order(const ProgramOrder& order) {
    check_order(order);
    Json files = Json::array();
    for (const SourceFile& file : order.files) files.push_back(file_json(file));
    const Settings& settings = order.settings;
    return json_text({{"format", order_format},
                      {"scenario", order.scenario},
                      {"files", std::move(files)},
                      {"arguments", order.arguments},
                      {"defines", order.defines},
                      {"machine", settings.machine},
                      {"build", name_of(settings.build)},
                      {"schedule", name_of(settings.schedule)},
                      {"seed", settings.seed},
                      {"checks", name_of(settings.checks)},
                      {"no_device", order.no_device}});
}

ProgramOrder decode_program_order(std::string_view text) {
    return read_order(text, [](const Json& fields) {
        ProgramOrder order{.scenario = fields.value("scenario", ""),
                           .arguments = fields.value("arguments", OrderWords{}),
                           .defines = fields.value("defines", OrderWords{}),
                           .settings = {.machine = fields.value("machine", Settings{}.machine),
                                        .build = build_named(fields.value("build", "as-written")),
                                        .schedule = schedule_named(fields.value("schedule", "in-order")),
                                        .seed = fields.value("seed", Settings{}.seed),
                                        .checks = checks_named(fields.value("checks", "all"))},
                           .no_device = fields.value("no_device", false)};
        for (const Json& file : fields.at("files")) order.files.push_back(file_from(file));
        return order;
    });
}

std::string encode_answer(const KernelAnswer& answer) {
    Json fields{{"obstacle", answer.obstacle}};
    if (answer.failure)
        fields["error"] = failure_json(answer.failure);
    else
        fields["kernel"] = *answer.kernel;
    return json_text(fields);
}

std::string encode_failure(const std::exception_ptr& failure) {
    return encode_answer({.failure = failure});
}

KernelAnswer decode_kernel_answer(int status, std::string_view body) {
    KernelAnswer answer;
    try {
        const Json fields = Json::parse(body);
        answer.obstacle = fields.at("obstacle");
        if (fields.contains("error"))
            answer.failure = failure_from(fields.at("error"));
        else
            answer.kernel = std::make_shared<const CompiledKernel>(fields.at("kernel").get<CompiledKernel>());
    } catch (const Json::exception&) {
        refuse_foreign_answer(status);
    }
    if (status != http_ok) answer.compiled();
    return answer;
}

Recording decode_program_answer(int status, std::string_view body) {
    if (status != http_ok || body.starts_with('{')) decode_kernel_answer(status, body).compiled();
    if (!body.starts_with(chalk::signature)) refuse_foreign_answer(status);
    return parse_chalk(body, "the server's answer").recording;
}

}  // namespace warpchalk::site
