// One value of each type, for caches and for widgets' state, so that each stays private to the file that uses it.
#pragma once

#include <map>
#include <memory>
#include <typeindex>

namespace warpchalk::gui {

// Each value is default-constructed on first use, and stays where it is.
class TypeMap {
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

}  // namespace warpchalk::gui
