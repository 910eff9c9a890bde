#include "cli/serve/shelf.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "cli/serve/gzip.hpp"
#include "sim/base/digest.hpp"

namespace warpchalk::serve {
namespace {

std::string media_type(const std::string& path) {
    static const std::map<std::string, std::string> types{{".html", "text/html; charset=utf-8"},
                                                          {".css", "text/css; charset=utf-8"},
                                                          {".js", "text/javascript; charset=utf-8"},
                                                          {".txt", "text/plain; charset=utf-8"},
                                                          {".json", "application/json"},
                                                          {".webmanifest", "application/manifest+json"},
                                                          {".wasm", "application/wasm"},
                                                          {".svg", "image/svg+xml"},
                                                          {".png", "image/png"},
                                                          {".ttf", "font/ttf"},
                                                          {".woff2", "font/woff2"}};
    const auto known = types.find(std::filesystem::path(path).extension());
    return known != types.end() ? known->second : "application/octet-stream";
}

}  // namespace

void Shelf::add(grading::FolderContents files) {
    constexpr int effort = 6;
    for (auto& [path, bytes] : files) {
        if (const std::lock_guard lock(mutex_); files_.contains(path)) continue;
        File file{.tag = fmt::format("\"{:016x}\"", Digest().add(std::as_bytes(std::span(bytes))).value())};
        if (std::string packed = gzipped(bytes, effort); packed.size() < bytes.size() * 9 / 10)
            file.packed = std::make_shared<const std::string>(std::move(packed));
        file.plain = std::make_shared<const std::string>(std::move(bytes));
        const std::lock_guard lock(mutex_);
        files_.emplace(path, std::move(file));
    }
}

void Shelf::note_complete() {
    const std::lock_guard lock(mutex_);
    is_complete_ = true;
    completed_.notify_all();
}

Shelf::File Shelf::find(const Call& call, const std::string& path, bool waits) {
    std::unique_lock lock(mutex_);
    // Not for one file alone, since a list may come before what it names.
    const bool is_awaited = waits && !files_.contains(path);
    while (is_awaited && !is_complete_ && !call.is_abandoned()) completed_.wait_for(lock, std::chrono::seconds(1));
    const auto found = files_.find(path);
    if (found == files_.end()) throw Refusal(Status::not_found, "The site has no such file.");
    return found->second;
}

Reply Shelf::fetch(const Call& call, const std::string& path, bool waits) {
    const File file = find(call, path, waits);
    // Names stay the same from one release to the next, so a browser asks each time whether its copy will do.
    Reply reply{.headers = {{"ETag", "W/" + file.tag}, {"Cache-Control", "no-cache"}, {"Vary", "Accept-Encoding"}}};
    if (call.header("if-none-match").find(file.tag) != std::string::npos) {
        reply.status = Status::not_modified;
        return reply;
    }
    reply.type = media_type(path);
    reply.body = file.packed && accepts_gzip(call) ? file.packed : file.plain;
    if (reply.body == file.packed) reply.headers["Content-Encoding"] = "gzip";
    return reply;
}

}  // namespace warpchalk::serve
