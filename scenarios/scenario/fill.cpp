#include "scenarios/scenario/fill.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>

#include "scenarios/scenario/host_scope.hpp"
#include "sim/base/host_size.hpp"

namespace warpchalk {
namespace {

// The standard fixes its engines' numbers, but not its distributions' or its shuffle's.
class FillScope final : public NameScope {
public:
    FillScope(const FillRequest& request, NameScope& host)
        : shape_(request.shape), host_(host), random_(request.seed) {}

    void move_to(u64 element) { element_ = element; }

    // Along an axis counted from the fastest; 0 where the shape has none such.
    u64 coordinate(std::size_t axis) const {
        if (axis >= shape_.size()) return 0;
        u64 index = element_;
        for (std::size_t faster = 0; faster < axis; ++faster) index /= shape_[shape_.size() - 1 - faster];
        return index % shape_[shape_.size() - 1 - axis];
    }

    Value look_up(const ExpressionNode& node) override {
        const std::string_view word = node.word;
        if (node.kind == ExpressionNode::Kind::call) return word == "random" ? random(node) : permutation();
        if (word == "i") return static_cast<s64>(element_);
        if (word == "col") return static_cast<s64>(coordinate(0));
        if (word == "row") return static_cast<s64>(coordinate(1));
        if (word == "layer") return static_cast<s64>(coordinate(2));
        return host_.look_up(node);
    }

private:
    Value random(const ExpressionNode& call) {
        if (call.operands.size() == 1) throw ValueError("random takes no arguments, or the least and the most");
        const Value least = call.operands.empty() ? Value{0.0} : evaluate(call.operands[0], *this);
        const Value most = call.operands.empty() ? Value{1.0} : evaluate(call.operands[1], *this);
        const Value width = apply_binary("-", most, least);
        if (as_number(width) < 0) throw ValueError("random takes the least first, and then the most");
        if (const auto* whole = std::get_if<s64>(&width))
            return as_integer(least) + static_cast<s64>(random_() % (static_cast<u64>(*whole) + 1));
        // With 24 bits, random() stays below 1 as a float.
        return as_number(least) + as_number(width) * static_cast<f64>(random_() >> 40U) * 0x1p-24;
    }

    Value permutation() {
        if (order_.empty()) {
            order_.resize(host_size(element_count(shape_)));
            std::iota(order_.begin(), order_.end(), 0U);
            for (std::size_t left = order_.size(); left > 1; --left)
                std::swap(order_[left - 1], order_[random_() % left]);
        }
        return s64{order_[element_]};
    }

    const std::vector<u64>& shape_;
    NameScope& host_;
    std::mt19937_64 random_;
    std::vector<u32> order_;
    u64 element_ = 0;
};

// A matrix may be written as a list of rows; then each axis repeats by itself.
const Initialiser& listed_element(const Initialiser& list, std::size_t axes, u64 element, const FillScope& scope) {
    if (axes < 2 || list.items.front().kind != Initialiser::Kind::list) return list.items[element % list.items.size()];
    const Initialiser* item = &list;
    for (; axes > 0 && item->kind == Initialiser::Kind::list; --axes)
        item = &item->items[scope.coordinate(axes - 1) % item->items.size()];
    return *item;
}

bool is_same_for_all(const Initialiser& fill) {
    return fill.kind == Initialiser::Kind::expression && !fill.expression.varies();
}

}  // namespace

Vocabulary with_fill_names(Vocabulary vocabulary) {
    vocabulary.names.insert(vocabulary.names.end(), {"i", "row", "col", "layer"});
    vocabulary.functions = {{"random", 0, 2}, {"permutation", 0, 0}};
    return vocabulary;
}

std::vector<std::byte> filled_bytes(const FillRequest& request, NameScope& host, const PlacedBuffers& buffers) {
    const auto& [name, fill, type, shape, seed] = request;
    const u64 count = element_count(shape);
    std::vector<std::byte> bytes(host_size(count * type.size));
    FillScope scope(request, host);
    const Encoder encoder(scope, buffers);
    const bool repeats = is_same_for_all(fill);
    for (u64 element = 0; element < count; ++element) {
        const std::span<std::byte> place = std::span(bytes).subspan(element * type.size, type.size);
        scope.move_to(element);
        if (repeats && element > 0) {
            std::memcpy(place.data(), bytes.data(), type.size);
        } else if (fill.kind == Initialiser::Kind::list) {
            encoder.write(listed_element(fill, shape.size(), element, scope), type, place, name);
        } else if (fill.kind == Initialiser::Kind::fields || !type.fields.empty()) {
            encoder.write(fill, type, place, name);
        } else {
            with_value(fill.expression, scope, [&](const Value& value) {
                const auto* list = std::get_if<NumberList>(&value);
                encoder.write(list != nullptr ? simplest_value((**list)[element % (*list)->size()]) : value,
                              request.type, place, request.name);
            });
        }
    }
    return bytes;
}

}  // namespace warpchalk
