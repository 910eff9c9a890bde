// What each object carries for our runtime, in a section of its own, so that an executable needs no other file.
// The linker puts the objects' bundles one after another.
#pragma once

#include <fmt/format.h>

#include <charconv>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/source.hpp"

namespace warpchalk::nvcc {

inline constexpr const char* bundle_section = ".warpchalk";
// Relocatable objects call this in place of the function that nvcc's device link would write for each.
inline constexpr const char* register_relocatable_symbol = "__warpchalkRegisterRelocatable";

struct SourceBundle {
    std::string folder;  // Where it was compiled: the start of the paths in its PTX, and in no other's.
    std::string debug_ptx;
    std::string own_fatbinary;  // The user's build, if the object is built as written without their -G.
    Sources sources;
    std::vector<std::string> defines;

    // Each string is its length, a colon and its bytes.
    std::string encode() const {
        std::string bytes;
        const auto put = [&](std::string_view text) { bytes += fmt::format("{}:{}", text.size(), text); };
        put(folder);
        put(debug_ptx);
        put(std::to_string(defines.size()));
        for (const std::string& define : defines) put(define);
        put(std::to_string(sources.size() + 1));
        for (const SourceFile& source : sources) {
            put(source.name);
            put(source.path);
            put(source.text);
        }
        // As a last file, with no name.
        for (const std::string& part : {std::string(), std::string(), own_fatbinary}) put(part);
        return bytes;
    }

    // Stops at the first that is damaged.
    static std::vector<SourceBundle> decode(std::string_view bytes) {
        bool sound = true;
        const auto take = [&] {
            std::size_t size = 0;
            const char* colon = std::from_chars(bytes.data(), bytes.data() + bytes.size(), size).ptr;
            bytes.remove_prefix(static_cast<std::size_t>(colon - bytes.data()));
            sound = sound && bytes.starts_with(':') && size < bytes.size();
            if (!sound) return std::string{};
            std::string text{bytes.substr(1, size)};
            bytes.remove_prefix(size + 1);
            return text;
        };
        const auto take_count = [&] {
            const std::string text = take();
            std::size_t count = 0;
            std::from_chars(text.data(), text.data() + text.size(), count);
            sound = sound && count <= bytes.size();
            return sound ? count : 0;
        };
        std::vector<SourceBundle> bundles;
        while (sound && !bytes.empty()) {
            SourceBundle bundle{.folder = take(), .debug_ptx = take()};
            for (std::size_t left = take_count(); left > 0; --left) bundle.defines.push_back(take());
            for (std::size_t left = take_count(); left > 0; --left) {
                bundle.sources.push_back({take(), take(), take(), bundle.defines});
            }
            if (!bundle.sources.empty() && bundle.sources.back().name.empty()) {
                bundle.own_fatbinary = std::move(bundle.sources.back().text);
                bundle.sources.pop_back();
            }
            if (sound) bundles.push_back(std::move(bundle));
        }
        return bundles;
    }
};

}  // namespace warpchalk::nvcc
