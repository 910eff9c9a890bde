// An unchanging value, or none, that copies share. Its type need only be declared, which keeps its header out of
// code that merely passes it on. The file that defines the type instantiates this.
#pragma once

#include <memory>

namespace warpchalk {

template <class T>
struct Shared : std::shared_ptr<const T> {
    // By value.
    bool operator==(const Shared& other) const;
};

}  // namespace warpchalk
