#include "core/imaging/tags.h"

#include "core/domain/bytes.h"
#include "core/imaging/dicom/character_sets.h"
#include "core/imaging/dicom/dicom_file.h"
#include "core/imaging/dicom/flaw.h"
#include "core/imaging/dicom/technical_tags.h"
#include "core/imaging/dicom/toolkit.h"
#include "core/imaging/formats.h"

#include <map>

namespace cebag {

namespace {

using namespace dicom;

constexpr std::size_t tagLimit = 1'000'000;
constexpr std::size_t shownNumbers = 16;
constexpr std::size_t shownBytes = 1024;

std::string numberOf(std::uint32_t key) {
    return std::format("({:04X},{:04X})", key >> 16U, key & 0xFFFFU);
}

template <typename Number>
std::string numbersIn(Element element) {
    const std::size_t count = element.bytes.size() / sizeof(Number);
    element.bytes = element.bytes.substr(0, shownNumbers * sizeof(Number));
    std::string text;
    for (const Number number : element.values<Number>()) {
        text += std::format("{}{}", text.empty() ? "" : "\\", number);
    }
    return count > shownNumbers ? std::format("{}… ({} values)", text, count) : text;
}

std::string keysIn(Element element) {
    element.bytes = element.bytes.substr(0, shownNumbers * 4);
    const std::vector<std::uint16_t> halves = element.values<std::uint16_t>();
    std::string text;
    for (std::size_t i = 0; i + 1 < halves.size(); i += 2) {
        text += (i == 0 ? "" : "\\") + numberOf(std::uint32_t{halves[i]} << 16U | halves[i + 1]);
    }
    return text;
}

std::string valueOf(const Element& element, std::string_view vr, std::string_view characterSets) {
    static const std::map<std::string_view, std::string (*)(Element)> binary{
        {"US", numbersIn<std::uint16_t>},
        {"SS", numbersIn<std::int16_t>},
        {"UL", numbersIn<std::uint32_t>},
        {"SL", numbersIn<std::int32_t>},
        {"UV", numbersIn<std::uint64_t>},
        {"SV", numbersIn<std::int64_t>},
        {"FL", numbersIn<float>},
        {"FD", numbersIn<double>},
        {"AT", keysIn}};
    if (const auto found = binary.find(vr); found != binary.end()) {
        return found->second(element);
    }
    const std::string_view text = element.text();
    const bool legible = std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
    if (vr.starts_with('O') || vr == "SQ" || (vr == "UN" && !legible)) {
        return formatBytes(element.bytes.size());
    }
    std::string value = utf8Of(text.substr(0, shownBytes), characterSets);
    if (text.size() > shownBytes) {
        return std::format("{}… ({})", value, formatBytes(text.size()));
    }
    const std::string name = vr == "UI" ? nameOfUid(value) : "";
    return name.empty() ? value : std::format("{} ({})", value, name);
}

/// What an item inherits from those around it.
struct Scope {
    std::string_view characterSets;
    bool isPrivate = false;
    bool signedPixels = false;
};

class Lister {
public:
    void append(const Item& item, Scope scope, std::vector<Tag>& tags) {
        if (const std::string_view own = item[DCM_SpecificCharacterSet].text(); !own.empty()) {
            scope.characterSets = own;
        }
        scope.signedPixels |= item[DCM_PixelRepresentation].value<std::uint16_t>() == 1;
        count_ += item.elements().size() + 1;
        if (count_ > tagLimit) {
            throw overLimit("over the limit of a million elements");
        }
        std::map<std::uint32_t, std::string> creators;
        for (const Element& element : item.elements()) {
            // Element xx of a private group names the owner of its elements xx00 to xxFF.
            const std::uint32_t group = element.key & 0xFFFF'0000U;
            const std::uint32_t number = element.key & 0xFFFFU;
            if (isPrivate(element) && number >= 0x10 && number <= 0xFF) {
                creators[element.key] = element.text().substr(0, 64);
            }
            tags.push_back(tagOf(element, creators[group | number >> 8U], scope));
        }
    }

private:
    static bool isPrivate(const Element& element) { return (element.key >> 16U) % 2 == 1; }

    Tag tagOf(const Element& element, const std::string& creator, Scope scope) {
        const DictionaryEntry entry = lookUp(element.key, creator);
        scope.isPrivate |= isPrivate(element);
        Tag tag{numberOf(element.key), entry.name, std::string(element.vr)};
        if (tag.name.empty()) {
            tag.name = isPrivate(element) ? "Private" : "Unknown";
        }
        if (tag.vr.empty() || tag.vr == "UN") {
            tag.vr = entry.followsPixelSign && scope.signedPixels ? "SS" : entry.vr;
        }
        if (tag.vr == "SQ" || (tag.vr == "UN" && element.undefinedLength)) {
            // One that is broken is shown by its size, so that the rest can still be read.
            if (const auto items = attempt([&] { return element.items(); }); items.ok()) {
                return withItems(std::move(tag), items.value(), scope);
            }
        }
        tag.value = valueOf(element, tag.vr, scope.characterSets);
        tag.identifying = scope.isPrivate || !isTechnical(element, entry.vr);
        return tag;
    }

    Tag withItems(Tag tag, const std::vector<Item>& items, const Scope& scope) {
        tag.value = std::format("{} item{}", items.size(), items.size() == 1 ? "" : "s");
        tag.identifying = scope.isPrivate;
        for (const Item& item : items) {
            Tag child{.name = std::format("Item {}", tag.children.size() + 1),
                      .identifying = scope.isPrivate};
            append(item, scope, child.children);
            tag.children.push_back(std::move(child));
        }
        return tag;
    }

    std::size_t count_ = 0;
};

} // namespace

std::vector<Tag> readTags(const ImageSource& source) {
    std::unique_ptr<Contents> contents = contentsOf(source);
    std::string start = contents->read(0, startSize);
    if (formatOf(start) != Format::Dicom) {
        return {};
    }
    return naming(source.name, [&] {
        const DicomFile file(std::move(contents), std::move(start));
        std::vector<Tag> tags;
        Lister lister;
        lister.append(file.meta(), {}, tags);
        lister.append(file.dataSet(), {}, tags);
        if (const auto& pixels = file.pixels()) {
            const DictionaryEntry entry = lookUp(pixels->key, "");
            tags.push_back({numberOf(pixels->key), entry.name,
                            pixels->vr.empty() ? entry.vr : std::string(pixels->vr),
                            pixels->length ? formatBytes(*pixels->length) : "Compressed", false});
        }
        return tags;
    });
}

} // namespace cebag
