#pragma once

#include <cstdint>
#include <string>
#include <vector>

/// DCMTK's global state, and what it knows of the standard's names.
namespace cebag::dicom {

/// Takes DCMTK's log away from stderr, and registers its codecs. Call it before anything that may
/// log; any thread may, any number of times.
void prepareToolkit();

/// What DCMTK has warned of on this thread since the last call.
std::vector<std::string> takeToolkitWarnings();

struct DictionaryEntry {
    std::string name; ///< "Patient Name"; empty if it is unknown.
    std::string vr;
    bool followsPixelSign = false; ///< It is SS rather than US if the pixels are signed.
};

/// `creator` is that of a private element's block.
DictionaryEntry lookUp(std::uint32_t key, const std::string& creator);

/// "CT Image Storage". Empty unless the standard defines the UID.
std::string nameOfUid(const std::string& uid);

} // namespace cebag::dicom
