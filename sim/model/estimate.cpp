#include "sim/model/estimate.hpp"

namespace warpchalk {

template <class T>
bool Shared<T>::operator==(const Shared& other) const {
    return this->get() == other.get() || (*this && other && **this == *other);
}

template struct Shared<KernelEstimate>;
template struct Shared<Timeline>;

}  // namespace warpchalk
