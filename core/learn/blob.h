#pragma once

#include <QByteArray>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <span>
#include <stdexcept>

/// Long lists of numbers in JSON, as little-endian bytes in base 64.
namespace cebag::learn {

/// What a stored model's parts must hold to. Its reader says that the file is damaged.
inline void require(bool holds) {
    if (!holds) {
        throw std::invalid_argument("A stored model's parts do not fit together.");
    }
}

template <typename Number>
std::string blobOf(std::span<const Number> numbers) {
    return QByteArray::fromRawData(reinterpret_cast<const char*>(numbers.data()),
                                   static_cast<qsizetype>(numbers.size_bytes()))
        .toBase64()
        .toStdString();
}

template <typename Number>
std::vector<Number> numbersIn(const nlohmann::json& blob) {
    const auto bytes = QByteArray::fromBase64Encoding(QByteArray::fromStdString(blob),
                                                      QByteArray::AbortOnBase64DecodingErrors);
    const auto size = static_cast<std::size_t>(bytes.decoded.size());
    require(static_cast<bool>(bytes) && size % sizeof(Number) == 0);
    std::vector<Number> numbers(size / sizeof(Number));
    std::ranges::copy(bytes.decoded, reinterpret_cast<char*>(numbers.data()));
    return numbers;
}

} // namespace cebag::learn
