#include "tests/serve/classroom.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <atomic>
#include <filesystem>
#include <fstream>
#include <thread>

#include "cuda/toolchain/toolkit.hpp"
#include "sim/base/files.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::testing {
namespace {

void check_keeps_secrets(const std::string& answer, const std::string& order, const std::string& folder) {
    CHECK_THAT(answer, !ContainsSubstring("swordfish"));
    const std::string toolkit_folder = std::filesystem::path(toolkit().nvcc).parent_path().parent_path();
    for (const std::string& path : {folder, toolkit_folder, std::string(WARPCHALK_BUILD)})
        if (path != "/usr" && order.find(path) == std::string::npos) CHECK_THAT(answer, !ContainsSubstring(path));
}

}  // namespace

Classroom::Classroom(std::vector<std::string> options) : options_(std::move(options)) {
    folder.write("installed/share/warpchalk/page/index.html", "<!doctype html>" + std::string(2000, ' '));
    folder.write("installed/share/warpchalk/page/offline.js", "");
    folder.write("private/secret.h", "#error swordfish\n");
    const ShellResult made = run("mkdir tmp installed/bin && ln -s '" WARPCHALK_BUILD
                                 "/lib' installed/lib && "
                                 "cp '" WARPCHALK_BUILD
                                 "/bin/warpchalk' installed/bin && "
                                 "warpchalk new hw --exercise && echo '// swordfish' >> hw/reference.cu && "
                                 "echo '# swordfish' >> hw/private.toml && mkdir demo && cp hw/scenario.toml demo");
    REQUIRE(made.status == 0);
    folder.write("demo/factor.h", "#define FACTOR 2\n");
    folder.write("demo/notes.h", "#error swordfish\n");
    folder.write("demo/kernel.cu", std::string("#include \"factor.h\"\n") + scale_kernel);
    start();
}

ShellResult Classroom::run(const std::string& command) const {
    return run_shell(folder, "export PATH=\"$PWD/installed/bin:$PATH\" XDG_DATA_HOME=\"$PWD/data\"; " + command);
}

void Classroom::start() {
    const MemoryFile printed;
    Command command{.arguments = {folder.path() + "/installed/bin/warpchalk", "serve", "./hw", "./demo", "threads",
                                  "--jobs", "2", "--port", port},
                    .folder = folder.path(),
                    .environment = {"TMPDIR=" + folder.path() + "/tmp", "XDG_DATA_HOME=" + folder.path() + "/data",
                                    "WARPCHALK_TOKEN", "WARPCHALK_PATH", "PASSWORD=swordfish"},
                    .output = printed.descriptor(),
                    .errors = printed.descriptor()};
    command.arguments.insert(command.arguments.end(), options_.begin(), options_.end());
    server_.emplace(command);
    comes_true([&] { return server_->wait_for(0) || printed.contents().find("Ctrl-C") != std::string::npos; });
    const std::string text = printed.contents();
    INFO(text);
    REQUIRE(text.starts_with("http"));
    link = split_lines(text).front();
    const std::size_t at = text.find("127.0.0.1:");
    REQUIRE(at != std::string::npos);
    port = words_between(text.substr(at), ":/\n").at(1);
    port = std::to_string(std::stoi(port));
}

void Classroom::stop(int signal) {
    server_->send_signal(signal);
    server_->wait();
}

serve::Descriptor Classroom::send(HttpRequest request) const {
    serve::Descriptor connection(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const sockaddr_in address{AF_INET, htons(static_cast<u16>(std::stoi(port))), {htonl(INADDR_LOOPBACK)}};
    if (connect(connection.number(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
        throw std::runtime_error("the server does not listen");
    if (!request.path.starts_with('/')) request.path.insert(0, link.substr(link.find('/', link.find("//") + 2)));
    request.headers.insert({{"Host", "127.0.0.1:" + port},
                            {"Connection", "close"},
                            {"Content-Length", std::to_string(request.body.size())}});
    std::string text = fmt::format("{} {} HTTP/1.1\r\n", request.method, request.path);
    for (const auto& [name, value] : request.headers) text += fmt::format("{}: {}\r\n", name, value);
    write_all(connection.number(), text + "\r\n" + request.body);
    return connection;
}

HttpReply Classroom::ask(HttpRequest request) const {
    const serve::Descriptor connection = send(std::move(request));
    std::string text;
    const auto is_whole = [&] {
        const std::size_t length = text.find("Content-Length: ");
        const std::size_t end = text.find("\r\n\r\n");
        return end != std::string::npos && text.size() >= end + 4 + std::stoul(text.substr(length + 16, 12));
    };
    std::array<char, 65536> bytes{};
    for (ssize_t count = 0; !is_whole() && (count = read(connection.number(), bytes.data(), bytes.size())) > 0;)
        text.append(bytes.data(), static_cast<std::size_t>(count));
    const std::size_t end = text.find("\r\n\r\n");
    if (end == std::string::npos) return {};
    return {std::stoi(text.substr(text.find(' '), 4)), text.substr(0, end + 2), text.substr(end + 4)};
}

HttpReply Classroom::order(const char* route, const std::string& body) const {
    HttpReply reply = ask(post(route, body));
    check_keeps_secrets(reply.body, body, folder.path());
    return reply;
}

site::KernelAnswer Classroom::compile(const std::string& scenario, const std::string& source) const {
    const HttpReply reply = order(site::kernel_route, kernel_order(scenario, source));
    return site::decode_kernel_answer(reply.status, reply.body);
}

Recording Classroom::run_program(const site::ProgramOrder& program) const {
    const std::string body = site::encode_order(program);
    const HttpReply reply = order(site::program_route, body);
    Recording recording = site::decode_program_answer(reply.status, reply.body);
    std::string text = recording.title + printed_in(recording);
    for (const HostEvent& event : recording.events) {
        if (const auto* source = std::get_if<host::AddSource>(&event.action))
            text += source->file.name + source->file.path + source->file.text;
        if (const auto* loaded = std::get_if<host::LoadProgram>(&event.action))
            for (const ModuleImage& image : loaded->modules) text += image.ptx + image.debug_ptx;
    }
    check_keeps_secrets(text, body, folder.path());
    return recording;
}

std::size_t Classroom::processes() const {
    std::size_t count = 0;
    std::error_code ended;
    for (const auto& entry : std::filesystem::directory_iterator("/proc", ended))
        count += std::filesystem::read_symlink(entry.path() / "exe", ended).native().starts_with(folder.path());
    return count;
}

const Classroom& shared_classroom() {
    static const Classroom classroom;
    return classroom;
}

HttpRequest post(const char* route, std::string body) {
    static std::atomic<int> pages;
    return {"POST",
            route,
            {{"Content-Type", "application/json"}, {"Warpchalk-Client", std::to_string(++pages)}},
            std::move(body)};
}

std::string kernel_order(const std::string& scenario, const std::string& source) {
    return site::encode_order(site::KernelOrder{scenario, {.source = {.text = source}, .names = {"scale"}}});
}

std::string printed_in(const Recording& recording) {
    std::string text;
    for (const HostEvent& event : recording.events)
        if (const auto* output = std::get_if<host::Output>(&event.action)) text += output->text;
    return text;
}

bool comes_true(const std::function<bool()>& condition, int seconds) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(seconds);
    for (; !condition(); std::this_thread::sleep_for(std::chrono::milliseconds(20)))
        if (std::chrono::steady_clock::now() > deadline) return false;
    return true;
}

}  // namespace warpchalk::testing
