// What the worker's script does for us: `Host` in page/protocol.ts.
#pragma once

#include <emscripten/val.h>

namespace warpchalk::gui {

using Js = emscripten::val;

inline Js host() {
    return Js::module_property("host");
}

// From names and values in turn.
template <typename... Rest>
Js js_object(const char* name, const auto& value, const Rest&... rest) {
    Js object = Js::object();
    if constexpr (sizeof...(rest) > 0) object = js_object(rest...);
    object.set(name, value);
    return object;
}

Js js_list(const auto& items, const auto& convert) {
    Js list = Js::array();
    for (const auto& item : items) list.call<void>("push", convert(item));
    return list;
}

}  // namespace warpchalk::gui
