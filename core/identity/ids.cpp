#include "core/identity/ids.h"

#include "core/digest/digest.h"

#include <QRegularExpression>
#include <QtEndian>

#include <format>

namespace cebag {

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
    static const QRegularExpression form(R"(\Aimg-[0-9a-f]{24}\z)");
    return text.starts_with("img-") && QString::fromStdString(text).contains(form);
}

bool isPassageId(const std::string& text) {
    static const QRegularExpression form(R"(\Atext-[0-9a-f]{24}\z)");
    return text.starts_with("text-") && QString::fromStdString(text).contains(form);
}

bool isCaseId(const std::string& text) {
    static const QRegularExpression form(R"(\Acase-[0-9a-f]{16}\z)");
    return text.starts_with("case-") && QString::fromStdString(text).contains(form);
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
