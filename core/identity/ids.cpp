#include "core/identity/ids.h"

#include "core/digest/digest.h"

#include <QtEndian>

#include <format>

namespace cebag {

namespace {

bool hasForm(const std::string& text, std::string_view prefix, std::size_t hexDigits) {
    return text.size() == prefix.size() + hexDigits && text.starts_with(prefix) &&
           text.find_first_not_of("0123456789abcdef", prefix.size()) == std::string::npos;
}

} // namespace

std::string imageId(const Image& image) {
    Digest hash;
    hash.add(std::format("{} {} {}\n", image.width, image.height, image.channels));
    // As little-endian floats, so that the type in which a decoder keeps them does not matter.
    std::vector<float> row(static_cast<std::size_t>(image.width) * image.channels);
    std::visit(
        [&](const auto& samples) {
            for (auto start = samples.begin(); start != samples.end(); start += std::ssize(row)) {
                std::copy_n(start, row.size(), row.begin());
                qToLittleEndian<float>(row.data(), std::ssize(row), row.data());
                hash.add(row);
            }
        },
        image.samples);
    return "img-" + hash.finish().substr(0, 24);
}

bool isImageId(const std::string& text) {
    return hasForm(text, "img-", 24);
}

bool isPassageId(const std::string& text) {
    return hasForm(text, "text-", 24);
}

bool isCaseId(const std::string& text) {
    return hasForm(text, "case-", 16);
}

std::string digestOf(std::span<const std::string> parts) {
    Digest hash;
    for (const std::string& part : parts) {
        hash.add(std::format("{}:{}", part.size(), part));
    }
    return hash.finish();
}

std::string passageId(const std::string& text) {
    return text.empty() ? "" : "text-" + digestOf({&text, 1}).substr(0, 24);
}

std::string caseId(std::span<const std::string> parts) {
    return "case-" + digestOf(parts).substr(0, 16);
}

} // namespace cebag
