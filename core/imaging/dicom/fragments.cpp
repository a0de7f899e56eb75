#include "core/imaging/dicom/fragments.h"

#include "core/domain/bytes.h"
#include "core/imaging/dicom/flaw.h"

namespace cebag::dicom {

namespace {

using namespace std::string_view_literals;

constexpr std::size_t fragmentLimit = 1'000'000;
constexpr std::size_t headSize = 8;

bool opensCodestream(std::string_view bytes) {
    return bytes.starts_with("\xFF\xD8\xFF") || bytes.starts_with("\xFF\x4F\xFF\x51") ||
           bytes.starts_with("\0\0\0\x0CjP"sv);
}

} // namespace

Fragments::Fragments(Contents& contents, std::uintmax_t offset, int frames) : contents_(&contents) {
    std::vector<std::pair<Fragment, bool>> found;
    // A file that lacks only the last delimiter has lost no pixels.
    while (offset != contents.size()) {
        const std::string bytes = contents.read(offset, 2 * headSize);
        const Parser::Head head = Parser(bytes).readHead({.implicitVr = true});
        if (head.key == sequenceEndKey) {
            break;
        }
        offset += headSize;
        if (head.key != itemKey || !head.length || *head.length > contents.size() - offset) {
            throw damaged("a part of its compressed pixels is missing");
        }
        if (found.size() > fragmentLimit) {
            throw overLimit("pixels in over the limit of a million fragments");
        }
        found.push_back(
            {{offset, *head.length}, opensCodestream(std::string_view(bytes).substr(headSize))});
        offset += *head.length;
    }
    // The first item is a table of offsets. It may be empty or wrong, so frames are told by their
    // starts.
    const bool oneEach = std::ssize(found) == frames + 1;
    for (std::size_t i = 1; i < found.size(); ++i) {
        const auto& [fragment, opens] = found[i];
        if (frames_.empty() || oneEach || (opens && frames > 1)) {
            frames_.emplace_back();
        }
        frames_.back().push_back(fragment);
    }
    if (std::ssize(frames_) < frames) {
        throw damaged("it has fewer frames than its header says");
    }
}

std::string Fragments::read(int frame) const {
    std::string bytes;
    for (const Fragment& fragment : frames_.at(frame)) {
        if (bytes.size() + fragment.size > imageFileLimit) {
            throw overLimit("a frame over the limit of " + formatBytes(imageFileLimit));
        }
        bytes += contents_->read(fragment.offset, fragment.size);
    }
    return bytes;
}

} // namespace cebag::dicom
