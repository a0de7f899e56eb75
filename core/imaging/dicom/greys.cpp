#include "core/imaging/dicom/display.h"
#include "core/imaging/dicom/geometry.h"
#include "core/imaging/dicom/lookup_table.h"
#include "core/imaging/matrix.h"

namespace cebag::dicom {

namespace {

struct Range {
    double low = 0;
    double high = 0;
};

bool isSigned(const cv::Mat& stored) {
    return stored.depth() == CV_8S || stored.depth() == CV_16S || stored.depth() == CV_32S;
}

/// As 8 or 16 bits without a sign if they fit, and otherwise as floats.
cv::Mat inUnits(const cv::Mat& stored, const Item& transform) {
    if (const Item item = transform[DCM_ModalityLUTSequence].firstItem();
        !item.elements().empty()) {
        const std::optional<LookupTable> table =
            tableOf(item[DCM_LUTDescriptor], item[DCM_LUTData], isSigned(stored));
        if (!table) {
            throw damaged("its modality table is incomplete");
        }
        return table->apply(stored);
    }
    const double declared = transform[DCM_RescaleSlope].number().value_or(0);
    const double slope = declared == 0 ? 1 : declared;
    const double intercept = transform[DCM_RescaleIntercept].number().value_or(0);
    if (slope == 1 && intercept == 0 && (stored.depth() == CV_8U || stored.depth() == CV_16U)) {
        return stored;
    }
    cv::Mat values;
    stored.convertTo(values, CV_32F, slope, intercept);
    return values;
}

template <typename Number>
std::optional<Range> paddingAs(const Element& value, const Element& limit) {
    const std::optional<Number> first = value.value<Number>();
    if (!first) {
        return std::nullopt;
    }
    const Number last = limit.value<Number>().value_or(*first);
    return Range{static_cast<double>(std::min(*first, last)),
                 static_cast<double>(std::max(*first, last))};
}

/// The stored values that fill the frame around what was imaged.
std::optional<Range> paddingOf(const cv::Mat& stored, const Item& dataSet) {
    if (stored.depth() == CV_32F) {
        return paddingAs<float>(dataSet[DCM_FloatPixelPaddingValue],
                                dataSet[DCM_FloatPixelPaddingRangeLimit]);
    }
    if (stored.depth() == CV_64F) {
        return paddingAs<double>(dataSet[DCM_DoubleFloatPixelPaddingValue],
                                 dataSet[DCM_DoubleFloatPixelPaddingRangeLimit]);
    }
    return (isSigned(stored) ? paddingAs<std::int16_t>
                             : paddingAs<std::uint16_t>)(dataSet[DCM_PixelPaddingValue],
                                                         dataSet[DCM_PixelPaddingRangeLimit]);
}

/// Measures what was imaged. Parametric maps mark the rest as not a number, which becomes the
/// lowest value.
Range measureAndMend(cv::Mat& values, const cv::Mat& stored, const Item& dataSet) {
    cv::Mat finite(values.size(), CV_8U, cv::Scalar(255));
    if (values.depth() == CV_32F) {
        cv::finiteMask(values, finite);
    }
    cv::Mat imaged;
    if (const std::optional<Range> padding = paddingOf(stored, dataSet)) {
        cv::Mat numbers;
        stored.convertTo(numbers, CV_32F);
        cv::inRange(numbers, padding->low, padding->high, imaged);
        imaged = finite & ~imaged;
    }
    Range range;
    if (cv::hasNonZero(finite)) {
        cv::minMaxLoc(values, &range.low, &range.high, nullptr, nullptr,
                      !imaged.empty() && cv::hasNonZero(imaged) ? imaged : finite);
    }
    values.setTo(range.low, ~finite);
    return range;
}

std::optional<Window> tableWindow(const Item& voi, bool signedValues) {
    const Item item = voi[DCM_VOILUTSequence].firstItem();
    const Element descriptor = item[DCM_LUTDescriptor];
    const std::optional<LookupTable> table =
        tableOf(descriptor, item[DCM_LUTData], signedValues && descriptor.vr != "US");
    if (!table) {
        return std::nullopt;
    }
    // A table that declares 16 bits and uses 12 would give a nearly black image.
    const int used = std::max<int>(std::bit_width(std::ranges::max(table->entries)), 1);
    const int bits = table->bits >= used && table->bits < used + 4 ? table->bits : used;
    std::vector<std::uint8_t> greys;
    cv::Mat(table->entries).reshape(1, 1).convertTo(greys, CV_8U, 255 / (std::ldexp(1, bits) - 1));
    Window window =
        Window::between(table->first, table->first + static_cast<double>(greys.size()) - 1);
    window.curve = Window::Curve::Table;
    window.table = std::make_shared<const std::vector<std::uint8_t>>(std::move(greys));
    return window;
}

Window::Curve curveOf(std::string_view function, double width, const Range& range) {
    if (function == "SIGMOID") {
        return Window::Curve::Sigmoid;
    }
    // The linear function is for whole numbers. It would turn a map of fractions into a threshold.
    const bool fractions =
        width < 1 || (width == 1 && range.high - range.low < 1 && range.high > range.low);
    return function == "LINEAR_EXACT" || fractions ? Window::Curve::Exact : Window::Curve::Linear;
}

/// The first of the file's own that shows any of the image, else the measured range.
Window windowOf(const Item& voi, const Range& range, bool signedValues) {
    const auto showsData = [&](const Window& window) {
        return window.width > 0 && window.level - window.width / 2 <= range.high &&
               window.level + window.width / 2 >= range.low;
    };
    if (const std::optional<Window> table = tableWindow(voi, signedValues);
        table && showsData(*table)) {
        return *table;
    }
    const std::vector<double> widths = voi[DCM_WindowWidth].numbers();
    const std::vector<double> levels = voi[DCM_WindowCenter].numbers();
    for (std::size_t i = 0; i < std::min(widths.size(), levels.size()); ++i) {
        Window window{widths[i], levels[i],
                      curveOf(voi[DCM_VOILUTFunction].text(), widths[i], range)};
        if (showsData(window)) {
            return window;
        }
    }
    return Window::between(range.low, range.high);
}

/// Only known terms are passed on, since the element is free text.
std::string unitOf(const Item& transform, const Item& dataSet) {
    constexpr auto units =
        std::to_array<std::pair<std::string_view, std::string_view>>({{"HU", "HU"},
                                                                      {"MGML", "mg/ml"},
                                                                      {"PCT", "%"},
                                                                      {"BQML", "Bq/ml"},
                                                                      {"GML", "g/ml"},
                                                                      {"CNTS", "counts"}});
    std::string_view term = transform[DCM_RescaleType].text();
    const std::string_view modality = dataSet[DCM_Modality].text();
    if (modality == "PT") {
        term = dataSet[DCM_Units].text();
    } else if (modality == "CT" && term.empty() && transform[DCM_RescaleIntercept].number() &&
               !isLocaliser(dataSet)) {
        term = "HU";
    }
    const auto* unit =
        std::ranges::find_if(units, [&](const auto& known) { return known.first == term; });
    return unit == units.end() ? "" : std::string(unit->second);
}

} // namespace

Image greyImage(const cv::Mat& stored, const FunctionalGroups& groups, int frame) {
    const Item& dataSet = groups.dataSet();
    const Item transform = groups.find(frame, DCM_PixelValueTransformationSequence);
    cv::Mat values = inUnits(stored, transform);
    const Range range = measureAndMend(values, stored, dataSet);

    Image image = imageOf(values);
    const bool signedValues =
        values.depth() == CV_32F &&
        (isSigned(stored) || transform[DCM_RescaleIntercept].number().value_or(0) < 0);
    image.window = windowOf(groups.find(frame, DCM_FrameVOILUTSequence), range, signedValues);
    // Radiographs say the same thing in both ways.
    image.inverted = dataSet[DCM_PhotometricInterpretation].text() == "MONOCHROME1" ||
                     dataSet[DCM_PresentationLUTShape].text() == "INVERSE";
    image.unit = unitOf(transform, dataSet);
    return image;
}

} // namespace cebag::dicom
