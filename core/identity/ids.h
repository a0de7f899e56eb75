#pragma once

#include "core/imaging/image.h"

#include <span>
#include <string>

/// Names for a user's images and cases that say nothing about whose they are.
namespace cebag {

/// "img-" and 24 hex digits of a hash of its size and values. It is the same under any file name,
/// tags, window or lossless compression.
std::string imageId(const Image& image);

bool isImageId(const std::string& text);

/// "text-" and 24 hex digits of its hash; empty for no text.
std::string passageId(const std::string& text);

bool isPassageId(const std::string& text);

/// The SHA-256, in hex, of all the parts.
std::string digestOf(std::span<const std::string> parts);

/// "case-" and 16 hex digits of a hash of all the parts.
std::string caseId(std::span<const std::string> parts);

bool isCaseId(const std::string& text);

} // namespace cebag
