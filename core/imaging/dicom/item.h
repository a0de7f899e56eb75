#pragma once

#include <dcmtk/dcmdata/dcdeftag.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace cebag::dicom {

struct Encoding {
    bool implicitVr = false;
    bool bigEndian = false;
    int depth = 0; ///< How many sequences lie around it.
};

/// The number that `bytes` start with. There must be enough of them.
template <typename Number>
Number numberIn(std::string_view bytes, bool bigEndian = false) {
    std::array<char, sizeof(Number)> copy{};
    bytes.copy(copy.data(), copy.size());
    if (bigEndian != (std::endian::native == std::endian::big)) {
        std::ranges::reverse(copy);
    }
    return std::bit_cast<Number>(copy);
}

class Item;

/// An element as it lies in its file, which must outlive it. One that is absent reads as empty.
/// The caller knows its type, so nothing here needs the data dictionary.
struct Element {
    std::uint32_t key = 0; ///< The group, then the element.
    std::string_view vr;   ///< Empty if it is implicit.
    std::string_view bytes;
    Encoding encoding;
    bool undefinedLength = false;

    /// Without its padding, and still in the file's character set.
    std::string_view text() const;
    /// Decimal or integer strings. Empty unless all are finite numbers, and fit in 16 kB.
    std::vector<double> numbers() const;
    std::optional<double> number() const;

    /// Binary numbers.
    template <typename Number>
    std::vector<Number> values() const {
        std::vector<Number> result(bytes.size() / sizeof(Number));
        for (std::size_t i = 0; i < result.size(); ++i) {
            result[i] = numberIn<Number>(bytes.substr(i * sizeof(Number)), encoding.bigEndian);
        }
        return result;
    }
    template <typename Number>
    std::optional<Number> value() const {
        return bytes.size() < sizeof(Number)
                   ? std::nullopt
                   : std::optional(numberIn<Number>(bytes, encoding.bigEndian));
    }

    /// A sequence is parsed only here, so a broken one harms only those who need it.
    std::vector<Item> items() const;
    /// An empty item if there is none.
    Item firstItem() const;
};

/// A data set, or an item of a sequence. It is cheap to copy.
class Item {
public:
    Item() = default;
    explicit Item(std::vector<Element> elements);

    Element operator[](const DcmTagKey& key) const;
    std::span<const Element> elements() const;

private:
    std::shared_ptr<const std::vector<Element>> elements_;
};

/// The values of a string that has several, each without its padding.
std::vector<std::string_view> valuesIn(std::string_view text);

} // namespace cebag::dicom
