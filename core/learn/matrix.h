#pragma once

#include <Eigen/Core>

#include <cstdint>

/// Private to this folder, as are the headers that include it. A case is a column.
namespace cebag::learn {

using Eigen::Index;
using Matrix = Eigen::MatrixXf;
using Vector = Eigen::VectorXf;

/// SplitMix64's last step: the same on every machine, as a stored model needs.
constexpr std::uint64_t scrambled(std::uint64_t value) {
    value = (value ^ (value >> 30U)) * 0xBF58476D1CE4E5B9U;
    value = (value ^ (value >> 27U)) * 0x94D049BB133111EBU;
    return value ^ (value >> 31U);
}

} // namespace cebag::learn
