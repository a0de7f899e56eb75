#pragma once

#include "core/imaging/dicom/item.h"

#include <functional>

namespace cebag::dicom {

inline constexpr std::uint32_t itemKey = 0xFFFE'E000;
inline constexpr std::uint32_t itemEndKey = 0xFFFE'E00D;
inline constexpr std::uint32_t sequenceEndKey = 0xFFFE'E0DD;

/// Whether these are the two letters of a value representation.
bool isVr(std::string_view letters);

/// Splits bytes into elements, without copying them. Throws a Flaw if they do not fit.
///
/// DCMTK's parser is not used because it recurses without limit, so that a small file overflows the
/// stack, and because it builds an object under a global lock for each element, which makes
/// indexing several times slower.
class Parser {
public:
    /// Returns the bytes from the start, to `end` at least if there are so many. Those that it
    /// returned before must stay valid.
    using Extend = std::function<std::string_view(std::size_t end)>;

    /// What comes before a value.
    struct Head {
        std::uint32_t key = 0;
        std::string_view vr;
        std::optional<std::uint32_t> length; ///< Empty if the value runs to a delimiter.
    };

    explicit Parser(std::string_view bytes, Extend extend = {});

    std::size_t position() const { return position_; }
    /// The next bytes; fewer at the end.
    std::string_view peek(std::size_t count);
    std::string_view take(std::size_t count);
    Head readHead(const Encoding& encoding);

    /// Reads to the end, or up to the first element whose key `stopsAt`.
    Item readElements(Encoding encoding, bool (*stopsAt)(std::uint32_t key));
    /// Reads the value of a sequence that lies in a data set of this encoding.
    std::vector<Item> readItems(Encoding encoding);

private:
    Element readElement(Encoding encoding);
    Item readDelimitedItem(const Encoding& encoding);
    void skipDelimitedItems(Encoding encoding);

    std::string_view bytes_;
    Extend extend_;
    std::size_t position_ = 0;
};

} // namespace cebag::dicom
