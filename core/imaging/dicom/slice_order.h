#pragma once

#include "core/imaging/dicom/instance.h"

namespace cebag::dicom {

/// Orders a series for scrolling. Parallel frames form a stack, which runs along its normal; equal
/// or unknown positions go by instance number, UID and frame. Stacks follow each other as they were
/// acquired, with localisers last. A stack that was swept several times gives one sweep after
/// another, if its headers tell them apart.
std::vector<Slice> orderedSlices(std::span<const Instance> instances);

} // namespace cebag::dicom
