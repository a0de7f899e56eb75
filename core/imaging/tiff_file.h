#pragma once

#include "core/imaging/decoders.h"

#include <tiffio.h>

#include <memory>

namespace cebag {

/// The first page of a TIFF in memory, opened so that libtiff prints nothing. Private to this
/// folder.
class TiffFile {
public:
    static constexpr std::int64_t bufferLimit = 1'000'000'000; ///< In bytes.

    explicit TiffFile(const EncodedImage& file);
    TiffFile(const TiffFile&) = delete;
    TiffFile& operator=(const TiffFile&) = delete;

    TIFF* handle() const { return tiff_.get(); }

    /// The field's value, or the standard's default. `T` must be the type that libtiff gives it.
    template <typename T>
    T field(std::uint32_t tag, T absent = 0) const {
        TIFFGetFieldDefaulted(handle(), tag, &absent);
        return absent;
    }

    /// Throws if a read failed, or if its codec complained of the data and went on with blanks.
    void check(bool succeeded) const;

    /// What libtiff's callbacks share.
    struct State {
        std::string_view bytes;
        std::uint64_t position = 0;
        bool lostData = false;
    };

private:
    const EncodedImage* file_;
    State state_;
    std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_{nullptr, TIFFClose};
};

} // namespace cebag
