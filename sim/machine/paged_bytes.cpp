#include "sim/machine/paged_bytes.hpp"

#include <algorithm>
#include <cstring>

#include "sim/base/aligned_bytes.hpp"

namespace warpchalk {

PagedBytes::PagedBytes(Address address, u64 size, std::byte* borrowed)
    : owned_(borrowed == nullptr ? address % AlignedBytes::alignment + size : 0),
      data_(borrowed == nullptr ? owned_.as<std::byte>() + address % AlignedBytes::alignment : borrowed),
      size_(size) {
    changed_.resize((size + page_bytes - 1) / page_bytes, borrowed == nullptr ? 0 : 1);
}

u64 PagedBytes::size_of_page(u64 page) const {
    return std::min(page_bytes, size_ - page * page_bytes);
}

PagedBytes::Snapshot PagedBytes::snapshot() {
    if (unchanged_ && std::ranges::find(changed_, 1) == changed_.end()) return unchanged_;
    auto pages = unchanged_ ? *unchanged_ : std::vector<std::shared_ptr<const Page>>(changed_.size());
    for (u64 page = 0; page < changed_.size(); ++page) {
        if (changed_[page] == 0) continue;
        const std::byte* begin = data_ + page * page_bytes;
        pages[page] = std::make_shared<const Page>(begin, begin + size_of_page(page));
        changed_[page] = 0;
    }
    unchanged_ = std::make_shared<const decltype(pages)>(std::move(pages));
    return unchanged_;
}

void PagedBytes::restore(const Snapshot& snapshot) {
    for (u64 page = 0; page < changed_.size(); ++page) {
        const Page* wanted = (*snapshot)[page].get();
        const Page* held = unchanged_ ? (*unchanged_)[page].get() : nullptr;
        if (changed_[page] == 0 && held == wanted) continue;
        if (wanted != nullptr) {
            std::memcpy(data_ + page * page_bytes, wanted->data(), wanted->size());
        } else {
            std::memset(data_ + page * page_bytes, 0, size_of_page(page));
        }
        changed_[page] = 0;
    }
    unchanged_ = snapshot;
}

}  // namespace warpchalk
