#include "core/imaging/dicom/display.h"
#include "core/imaging/dicom/lookup_table.h"
#include "core/imaging/matrix.h"

namespace cebag::dicom {

namespace {

cv::Mat rgbOfPalette(const cv::Mat& indices, const Item& dataSet, bool isSigned) {
    std::vector<cv::Mat> planes;
    std::uint16_t brightest = 0;
    for (int channel = 0; channel < 3; ++channel) {
        const auto after = [&](const DcmTagKey& red) {
            return dataSet[DcmTagKey(red.getGroup(),
                                     static_cast<Uint16>(red.getElement() + channel))];
        };
        const Element descriptor = after(DCM_RedPaletteColorLookupTableDescriptor);
        const Element data = after(DCM_RedPaletteColorLookupTableData);
        const std::optional<LookupTable> table =
            data.bytes.empty()
                ? segmentedTableOf(descriptor, after(DCM_SegmentedRedPaletteColorLookupTableData),
                                   isSigned)
                : tableOf(descriptor, data, isSigned);
        if (!table) {
            throw damaged("its palette is incomplete");
        }
        brightest = std::max(brightest, std::ranges::max(table->entries));
        planes.push_back(table->apply(indices));
    }
    cv::Mat rgb;
    cv::merge(planes, rgb);
    // Many palettes declare 16 bits and use 8.
    rgb.convertTo(rgb, CV_8U, brightest > 255 ? 1.0 / 257 : 1);
    return rgb;
}

/// By ITU-R BT.601, whose partial range leaves room at both ends.
cv::Mat rgbOfYbr(const cv::Mat& ybr, bool partial, int bits) {
    const double step = std::ldexp(1, bits - 8);
    const double luma = partial ? 255.0 / 219 : 1;
    const double chroma = partial ? 255.0 / 224 : 1;
    const cv::Matx33d mix = cv::Matx33d(1, 0, 1.402, 1, -0.344136, -0.714136, 1, 1.772, 0) *
                            cv::Matx33d::diag({luma, chroma, chroma});
    const cv::Vec3d offset = mix * cv::Vec3d(partial ? 16 : 0, 128, 128) * -step;
    cv::Mat affine;
    cv::hconcat(mix, offset, affine);
    cv::Mat rgb;
    cv::transform(ybr, rgb, affine);
    return rgb;
}

} // namespace

Image colourImage(const StoredFrame& stored, const PixelFormat& format, const Item& dataSet) {
    if (stored.colours == Colours::Palette) {
        return imageOf(rgbOfPalette(stored.values, dataSet, format.isSigned));
    }
    cv::Mat values = stored.values;
    if (values.depth() != CV_8U && values.depth() != CV_16U) {
        values.convertTo(values, CV_32F);
    }
    Image image =
        imageOf(stored.colours == Colours::Rgb
                    ? values
                    : rgbOfYbr(values, stored.colours == Colours::YbrPartial, format.bitsStored));
    if (format.bitsStored != 8) {
        image.window = Window::between(0, std::ldexp(1, format.bitsStored) - 1);
    }
    return image;
}

} // namespace cebag::dicom
