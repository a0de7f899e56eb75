#include "core/imaging/dicom/lookup_table.h"

namespace cebag::dicom {

namespace {

using Entries = std::vector<std::uint16_t>;

Entries entriesIn(const Element& data, bool asBytes) {
    if (!asBytes) {
        return data.values<std::uint16_t>();
    }
    const std::vector<std::uint8_t> bytes = data.values<std::uint8_t>();
    return {bytes.begin(), bytes.end()};
}

/// `read` gets the number of entries and their bits.
template <typename Read>
std::optional<LookupTable> described(const Element& descriptor, bool isSigned, const Read& read) {
    const Entries fields = descriptor.values<std::uint16_t>();
    if (fields.size() != 3) {
        return std::nullopt;
    }
    const std::size_t size = fields[0] == 0 ? 65536 : fields[0];
    LookupTable table{isSigned || descriptor.vr == "SS" ? static_cast<std::int16_t>(fields[1])
                                                        : int{fields[1]},
                      fields[2], read(size, fields[2])};
    if (table.entries.size() < size) {
        return std::nullopt;
    }
    table.entries.resize(size);
    return table;
}

/// Follows PS3.3 C.7.9.2. A flaw ends the table early.
class Segments {
public:
    Segments(Entries data, bool inBytes, std::size_t size)
        : data_(std::move(data)), inBytes_(inBytes), size_(size) {}

    Entries expand() && {
        expandFrom(0, data_.size(), true);
        return std::move(entries_);
    }

private:
    enum Type { Discrete, Linear, Indirect };

    bool expandFrom(std::size_t next, std::size_t segments, bool mayJump) {
        for (; segments > 0 && entries_.size() < size_; --segments) {
            if (next + 2 >= data_.size() || data_[next + 1] == 0) {
                return false;
            }
            const int type = data_[next];
            const std::size_t length = data_[next + 1];
            const std::span<const std::uint16_t> rest = std::span(data_).subspan(next + 2);
            const std::size_t offsetSize = inBytes_ ? 4 : 2;
            if (type == Discrete && length <= rest.size()) {
                std::ranges::copy(rest.first(length), std::back_inserter(entries_));
                next += 2 + length;
            } else if (type == Linear && !entries_.empty()) {
                addRamp(rest.front(), length);
                next += 3;
            } else if (type == Indirect && mayJump && offsetSize <= rest.size() &&
                       expandFrom(indexAt(rest.first(offsetSize)), length, false)) {
                next += 2 + offsetSize;
            } else {
                return false;
            }
        }
        return true;
    }

    void addRamp(double to, std::size_t length) {
        const double from = entries_.back();
        for (std::size_t step = 1; step <= length; ++step) {
            entries_.push_back(cv::saturate_cast<std::uint16_t>(
                std::lerp(from, to, static_cast<double>(step) / static_cast<double>(length))));
        }
    }

    /// The offset is in bytes, and its lowest part comes first.
    std::size_t indexAt(std::span<const std::uint16_t> parts) const {
        std::size_t offset = 0;
        for (std::size_t i = 0; i < parts.size(); ++i) {
            offset |= std::size_t{parts[i]} << (i * (inBytes_ ? 8 : 16));
        }
        return inBytes_ ? offset : offset / 2;
    }

    Entries data_;
    bool inBytes_;
    std::size_t size_;
    Entries entries_;
};

} // namespace

cv::Mat LookupTable::apply(const cv::Mat& values) const {
    cv::Mat_<int> indices;
    values.convertTo(indices, CV_32S);
    cv::Mat result(values.size(), CV_16U);
    const int last = first + static_cast<int>(entries.size()) - 1;
    std::ranges::transform(
        std::span(indices[0], indices.total()), result.ptr<std::uint16_t>(),
        [&](int value) { return entries[std::clamp(value, first, last) - first]; });
    return result;
}

std::optional<LookupTable> tableOf(const Element& descriptor, const Element& data, bool isSigned) {
    // Entries of 8 bits come both packed and one to a word, which only the length tells apart.
    return described(descriptor, isSigned, [&](std::size_t size, int bits) {
        return entriesIn(data, bits <= 8 && data.bytes.size() < 2 * size);
    });
}

std::optional<LookupTable> segmentedTableOf(const Element& descriptor, const Element& data,
                                            bool isSigned) {
    return described(descriptor, isSigned, [&](std::size_t size, int bits) {
        return Segments(entriesIn(data, bits <= 8), bits <= 8, size).expand();
    });
}

} // namespace cebag::dicom
