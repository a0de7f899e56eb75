#include "core/imaging/dicom/inflate.h"

#include "core/domain/bytes.h"
#include "core/imaging/dicom/flaw.h"

#define ZLIB_CONST
#include <zlib.h>

#include <memory>
#include <vector>

namespace cebag::dicom {

std::string inflated(std::string_view deflated, std::size_t limit) {
    z_stream stream{.next_in = reinterpret_cast<const Bytef*>(std::to_address(deflated.begin())),
                    .avail_in = static_cast<uInt>(deflated.size())};
    if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) {
        throw std::bad_alloc();
    }
    const std::unique_ptr<z_stream, int (*)(z_streamp)> owner(&stream, inflateEnd);
    std::string whole;
    std::vector<char> piece(65536);
    for (int status = Z_OK; status != Z_STREAM_END;) {
        stream.next_out = reinterpret_cast<Bytef*>(piece.data());
        stream.avail_out = static_cast<uInt>(piece.size());
        status = inflate(&stream, Z_NO_FLUSH);
        if (status != Z_OK && status != Z_STREAM_END) {
            throw damaged("its deflated data does not expand");
        }
        if (stream.total_out > limit) {
            throw overLimit("deflated data that expands past the limit of " + formatBytes(limit));
        }
        whole.append(piece.data(), piece.size() - stream.avail_out);
    }
    return whole;
}

} // namespace cebag::dicom
