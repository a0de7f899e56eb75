#include "core/imaging/tiff_file.h"

#include <algorithm>
#include <cstdarg>
#include <cstdio>

namespace cebag {

namespace {

TiffFile::State& stateOf(void* handle) {
    return *static_cast<TiffFile::State*>(handle);
}

tmsize_t readBytes(thandle_t handle, void* into, tmsize_t wanted) {
    TiffFile::State& state = stateOf(handle);
    const std::size_t count =
        state.bytes.copy(static_cast<char*>(into), static_cast<std::size_t>(wanted),
                         std::min<std::uint64_t>(state.position, state.bytes.size()));
    state.position += count;
    return static_cast<tmsize_t>(count);
}

toff_t sizeOf(thandle_t handle) {
    return stateOf(handle).bytes.size();
}

toff_t seek(thandle_t handle, toff_t offset, int origin) {
    std::uint64_t& position = stateOf(handle).position;
    if (origin != SEEK_CUR) {
        position = origin == SEEK_END ? sizeOf(handle) : 0;
    }
    return position += offset;
}

/// Returning 1 keeps a message from libtiff's own handler, which prints it.
int onError(TIFF* /*tiff*/, void* handle, const char* /*module*/, const char* /*format*/,
            va_list /*arguments*/) {
    stateOf(handle).lostData = true;
    return 1;
}

/// Most warnings are about tags. These codecs also report damaged pixels as one.
int onWarning(TIFF* /*tiff*/, void* handle, const char* module, const char* /*format*/,
              va_list /*arguments*/) {
    const std::string_view codec = module ? module : "";
    if (codec == "JPEGLib" || codec == "PackBitsDecode" || codec.starts_with("Fax")) {
        stateOf(handle).lostData = true;
    }
    return 1;
}

} // namespace

TiffFile::TiffFile(const EncodedImage& file) : file_(&file), state_{file.bytes} {
    const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(
        TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
    if (!options) {
        throw std::bad_alloc();
    }
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), onError, &state_);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), onWarning, &state_);
    TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), bufferLimit);
    tiff_.reset(TIFFClientOpenExt(
        "", "rm", &state_, readBytes, [](thandle_t, void*, tmsize_t) { return tmsize_t{0}; }, seek,
        [](thandle_t) { return 0; }, sizeOf, nullptr, nullptr, options.get()));
    state_.lostData = false; // If it opened, the errors were in tags that it can do without.
    check(tiff_ != nullptr);
}

void TiffFile::check(bool succeeded) const {
    if (!succeeded || state_.lostData) {
        throw file_->damaged();
    }
}

} // namespace cebag
