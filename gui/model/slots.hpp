// Holders of one value of each type, so that a feature keeps its state in a struct of its own.
#pragma once

#include <any>
#include <map>
#include <memory>
#include <typeindex>

namespace warpchalk::gui {

// Each value is default-constructed on first use, and stays where it is.
class Slots {
public:
    template <typename T>
    T& get() {
        std::shared_ptr<void>& slot = values_[typeid(T)];
        if (!slot) slot = std::make_shared<T>();
        return *static_cast<T*>(slot.get());
    }

private:
    std::map<std::type_index, std::shared_ptr<void>> values_;
};

// These are copied with their holder. A type may have `void on_new_run()`, to drop what belonged to the old run, and
// `static constexpr bool outlives_target = true`, to be kept when another lesson or file is opened.
class Features {
public:
    template <typename T>
    T& get() {
        Entry& entry = entries_[typeid(T)];
        if (!entry.value.has_value()) {
            entry.value.emplace<T>();
            if constexpr (requires { T::outlives_target; }) entry.outlives_target = T::outlives_target;
            if constexpr (requires(T value) { value.on_new_run(); })
                entry.on_new_run = [](std::any& value) { std::any_cast<T&>(value).on_new_run(); };
        }
        return std::any_cast<T&>(entry.value);
    }

    template <typename T>
    const T& get() const {
        static const T unused{};
        const auto found = entries_.find(typeid(T));
        return found == entries_.end() ? unused : std::any_cast<const T&>(found->second.value);
    }

    void on_new_run() {
        for (auto& [type, entry] : entries_)
            if (entry.on_new_run != nullptr) entry.on_new_run(entry.value);
    }

    void inherit(const Features& earlier) {
        for (const auto& [type, entry] : earlier.entries_)
            if (entry.outlives_target) entries_[type] = entry;
    }

private:
    struct Entry {
        std::any value;
        bool outlives_target = false;
        void (*on_new_run)(std::any&) = nullptr;
    };

    std::map<std::type_index, Entry> entries_;
};

}  // namespace warpchalk::gui
