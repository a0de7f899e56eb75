#include "core/imaging/dicom/item.h"

#include "core/imaging/dicom/parser.h"

#include <charconv>
#include <cmath>

namespace cebag::dicom {

namespace {

/// In bytes. Some lists are read once for each frame, so a vast one would take hours.
constexpr std::size_t numbersLimit = 16384;

std::string_view unpadded(std::string_view text) {
    constexpr std::string_view padding(" \0", 2);
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(padding)));
    return text.substr(0, text.find_last_not_of(padding) + 1);
}

} // namespace

std::vector<std::string_view> valuesIn(std::string_view text) {
    std::vector<std::string_view> values;
    constexpr std::size_t valueLimit = 1'000'000;
    for (std::size_t start = 0; start < text.size() && values.size() < valueLimit;) {
        const std::size_t end = std::min(text.size(), text.find('\\', start));
        values.push_back(unpadded(text.substr(start, end - start)));
        start = end + 1;
    }
    return values;
}

std::string_view Element::text() const {
    return unpadded(bytes);
}

std::vector<double> Element::numbers() const {
    if (bytes.size() > numbersLimit) {
        return {};
    }
    std::vector<double> result;
    for (std::string_view digits : valuesIn(text())) {
        digits.remove_prefix(digits.starts_with('+') ? 1 : 0);
        const char* end = std::to_address(digits.end());
        const auto read =
            std::from_chars(std::to_address(digits.begin()), end, result.emplace_back());
        if (read.ec != std::errc() || read.ptr != end || !std::isfinite(result.back())) {
            return {};
        }
    }
    return result;
}

std::optional<double> Element::number() const {
    const std::vector<double> all = numbers();
    return all.empty() ? std::nullopt : std::optional(all.front());
}

std::vector<Item> Element::items() const {
    return Parser(bytes).readItems(encoding);
}

Item Element::firstItem() const {
    const std::vector<Item> all = items();
    return all.empty() ? Item() : all.front();
}

Item::Item(std::vector<Element> elements) {
    if (!std::ranges::is_sorted(elements, {}, &Element::key)) {
        std::ranges::stable_sort(elements, {}, &Element::key);
    }
    elements_ = std::make_shared<const std::vector<Element>>(std::move(elements));
}

Element Item::operator[](const DcmTagKey& key) const {
    const std::span<const Element> all = elements();
    const auto found = std::ranges::lower_bound(all, key.hash(), {}, &Element::key);
    return found == all.end() || found->key != key.hash() ? Element() : *found;
}

std::span<const Element> Item::elements() const {
    return elements_ ? *elements_ : std::span<const Element>();
}

} // namespace cebag::dicom
