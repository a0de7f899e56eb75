#include "core/imaging/dicom/parser.h"

#include "core/imaging/dicom/flaw.h"

namespace cebag::dicom {

namespace {

constexpr int depthLimit = 64;
constexpr std::size_t elementLimit = 100'000;
constexpr std::size_t itemLimit = 1'000'000;
constexpr std::uint32_t delimiterGroup = 0xFFFE;

enum class LengthField : std::uint8_t { None, Short, Long };

LengthField lengthFieldOf(std::string_view vr) {
    static constexpr auto fields = [] {
        std::array<std::array<LengthField, 26>, 26> table{};
        const auto fill = [&](std::string_view names, LengthField field) {
            for (std::size_t i = 0; i < names.size(); i += 3) {
                table.at(names[i] - 'A').at(names[i + 1] - 'A') = field;
            }
        };
        fill("AE AS AT CS DA DS DT FD FL IS LO LT PN SH SL SS ST TM UI UL US", LengthField::Short);
        fill("OB OD OF OL OV OW SQ SV UC UN UR UT UV", LengthField::Long);
        return table;
    }();
    const auto isLetter = [](char c) { return c >= 'A' && c <= 'Z'; };
    return vr.size() == 2 && isLetter(vr[0]) && isLetter(vr[1]) ? fields[vr[0] - 'A'][vr[1] - 'A']
                                                                : LengthField::None;
}

std::uint32_t keyIn(std::string_view bytes, bool bigEndian) {
    return std::uint32_t{numberIn<std::uint16_t>(bytes, bigEndian)} << 16U |
           numberIn<std::uint16_t>(bytes.substr(2), bigEndian);
}

Encoding deeper(Encoding encoding) {
    if (++encoding.depth > depthLimit) {
        throw overLimit(std::format("sequences nested over the limit of {} deep", depthLimit));
    }
    return encoding;
}

/// False at the delimiter that ends a sequence.
bool opensItem(const Parser::Head& head) {
    if (head.key != itemKey && head.key != sequenceEndKey) {
        throw damaged("a sequence holds something other than items");
    }
    return head.key == itemKey;
}

} // namespace

bool isVr(std::string_view letters) {
    return lengthFieldOf(letters) != LengthField::None;
}

Parser::Parser(std::string_view bytes, Extend extend) : bytes_(bytes), extend_(std::move(extend)) {}

std::string_view Parser::peek(std::size_t count) {
    if (count > bytes_.size() - position_ && extend_) {
        bytes_ = extend_(position_ + count);
    }
    return bytes_.substr(position_, count);
}

std::string_view Parser::take(std::size_t count) {
    const std::string_view taken = peek(count);
    if (taken.size() < count) {
        throw damaged("an element runs past its end");
    }
    position_ += count;
    return taken;
}

Parser::Head Parser::readHead(const Encoding& encoding) {
    const std::string_view bytes = take(8);
    Head head{keyIn(bytes, encoding.bigEndian)};
    // Some writers slip into implicit VR for an element or two, so the letters decide.
    const LengthField field = encoding.implicitVr || head.key >> 16U == delimiterGroup
                                  ? LengthField::None
                                  : lengthFieldOf(bytes.substr(4, 2));
    if (field != LengthField::None) {
        head.vr = bytes.substr(4, 2);
    }
    const std::uint32_t length =
        field == LengthField::Short
            ? numberIn<std::uint16_t>(bytes.substr(6), encoding.bigEndian)
            : numberIn<std::uint32_t>(field == LengthField::Long ? take(4) : bytes.substr(4),
                                      encoding.bigEndian);
    if (length != 0xFFFF'FFFF) {
        head.length = length;
    }
    return head;
}

Element Parser::readElement(Encoding encoding) {
    const Head head = readHead(encoding);
    if (head.vr == "UN") {
        encoding.bigEndian = false; // Whoever did not know the type could not swap the bytes.
    }
    if (head.length) {
        return {head.key, head.vr, take(*head.length), encoding};
    }
    const std::size_t start = position_;
    skipDelimitedItems(encoding);
    return {head.key, head.vr, bytes_.substr(start, position_ - start), encoding, true};
}

Item Parser::readElements(Encoding encoding, bool (*stopsAt)(std::uint32_t key)) {
    if (const std::string_view first = peek(6); first.size() == 6 && !isVr(first.substr(4))) {
        encoding.implicitVr = true;
    }
    std::vector<Element> elements;
    for (std::string_view next = peek(4); !next.empty(); next = peek(4)) {
        if (next.size() == 4 && stopsAt(keyIn(next, encoding.bigEndian))) {
            break;
        }
        if (elements.size() == elementLimit) {
            throw overLimit(
                std::format("over the limit of {} elements in one data set", elementLimit));
        }
        elements.push_back(readElement(encoding));
    }
    return Item(std::move(elements));
}

Item Parser::readDelimitedItem(const Encoding& encoding) {
    Item item =
        readElements(encoding, [](std::uint32_t key) { return key >> 16U == delimiterGroup; });
    // Some writers end the last item with the sequence's delimiter alone.
    if (const std::string_view next = peek(4);
        next.size() < 4 || keyIn(next, encoding.bigEndian) == itemEndKey) {
        take(8);
    }
    return item;
}

void Parser::skipDelimitedItems(Encoding encoding) {
    encoding = deeper(encoding);
    for (Head head = readHead(encoding); opensItem(head); head = readHead(encoding)) {
        if (head.length) {
            take(*head.length); // It may be no data set: an icon's pixels are wrapped in items too.
        } else {
            readDelimitedItem(encoding);
        }
    }
}

std::vector<Item> Parser::readItems(Encoding encoding) {
    std::vector<Item> items;
    while (!peek(1).empty()) {
        const Head head = readHead(encoding);
        if (!opensItem(head)) {
            break;
        }
        if (items.size() == itemLimit) {
            throw overLimit("over the limit of a million items in one sequence");
        }
        items.push_back(head.length
                            ? Parser(take(*head.length))
                                  .readElements(deeper(encoding),
                                                [](std::uint32_t key) { return key == itemEndKey; })
                            : readDelimitedItem(deeper(encoding)));
    }
    return items;
}

} // namespace cebag::dicom
