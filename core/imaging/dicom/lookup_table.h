#pragma once

#include "core/imaging/dicom/item.h"

#include <opencv2/core.hpp>

namespace cebag::dicom {

/// A modality, VOI or palette table.
struct LookupTable {
    int first = 0; ///< The value of the first entry. Those outside the table get the nearest.
    int bits = 0;  ///< As declared, which is often wrong.
    std::vector<std::uint16_t> entries; ///< Never empty.

    /// 16-bit entries for one channel of integers.
    cv::Mat apply(const cv::Mat& values) const;
};

/// Empty if the table is absent or incomplete. `isSigned` is that of the values that it takes.
std::optional<LookupTable> tableOf(const Element& descriptor, const Element& data, bool isSigned);
/// The same for a palette that is stored as segments.
std::optional<LookupTable> segmentedTableOf(const Element& descriptor, const Element& data,
                                            bool isSigned);

} // namespace cebag::dicom
