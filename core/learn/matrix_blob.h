#pragma once

#include "core/learn/blob.h"
#include "core/learn/matrix.h"

namespace cebag::learn {

/// `Stored` is float, or for a matrix that has been rounded to it, bfloat16.
template <typename Stored = float>
std::string blobOf(const Matrix& matrix) {
    const std::vector<Stored> stored(matrix.data(), matrix.data() + matrix.size());
    return blobOf(std::span(stored));
}

template <typename Stored = float>
Matrix matrixIn(const nlohmann::json& blob, Index rows) {
    const std::vector<Stored> numbers = numbersIn<Stored>(blob);
    require(rows > 0 && std::ssize(numbers) % rows == 0);
    Matrix matrix = Eigen::MatrixX<Stored>::Map(numbers.data(), rows, std::ssize(numbers) / rows)
                        .template cast<float>();
    require(matrix.allFinite());
    return matrix;
}

} // namespace cebag::learn
