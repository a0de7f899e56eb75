#pragma once

#include "core/domain/error.h"

#include <format>
#include <string_view>

/// Everything in this folder is private to core/imaging.
namespace cebag::dicom {

/// What is wrong with a file. Its cause lacks the subject, which naming() supplies. It never quotes
/// the file's text, which may identify a patient.
class Flaw : public Error {
public:
    using Error::Error;
};

inline Flaw damaged(std::string_view how) {
    return {std::format("is a DICOM file that is damaged or cut short: {}.", how),
            "Copy or export it again."};
}

/// `feature` follows "with".
inline Flaw unsupported(std::string_view feature) {
    return {std::format("is a DICOM file with {}, which cannot be read.", feature),
            "Export it uncompressed, or as a PNG."};
}

/// `excess` follows "has".
inline Flaw overLimit(std::string_view excess) {
    return {std::format("has {}.", excess), "Check that it is whole, or export a part of it."};
}

template <typename Work>
auto naming(std::string_view file, const Work& work) {
    try {
        return work();
    } catch (const Flaw& flaw) {
        throw Error(std::format("{} {}", file, flaw.cause()), flaw.nextStep());
    }
}

} // namespace cebag::dicom
