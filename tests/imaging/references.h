#pragma once

#include "core/domain/bytes.h"
#include "core/imaging/raster.h"
#include "tests/support/support.h"

#include <QCryptographicHash>

namespace cebag::test {

/// The bytes of a file that imaging_references.py made: "decode/grey.png".
inline std::string imageBytes(const std::string& name) {
    return readFile(reference("imaging/" + name), 100'000'000);
}

inline Image decoded(const std::string& bytes) {
    return readImage({"scan 7", [&] { return bytes; }});
}

/// The SHA-256 of the samples as they lie in memory, so their type counts too.
template <typename Sample>
std::string digestOf(const std::vector<Sample>& samples) {
    const QByteArrayView bytes(std::as_bytes(std::span(samples)));
    return QCryptographicHash::hash(bytes, QCryptographicHash::Sha256).toHex().toStdString();
}

inline std::string digestOf(const Image& image) {
    return std::visit([](const auto& samples) { return digestOf(samples); }, image.samples);
}

} // namespace cebag::test
