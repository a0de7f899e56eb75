#include "ui/figures/convert.h"

#include "core/report/wording.h"

#include <cmath>

namespace cebag::ui {

QImage qImage(Bitmap bitmap) {
    auto* owned = new Bitmap(std::move(bitmap));
    return {owned->pixels.data(),
            owned->width,
            owned->height,
            qsizetype{owned->width} * owned->channels,
            owned->channels == 1 ? QImage::Format_Grayscale8 : QImage::Format_RGB888,
            [](void* pixels) { delete static_cast<Bitmap*>(pixels); },
            owned};
}

QString literally(const QString& text) {
    return "<span style='white-space: pre-wrap'>" + text.toHtmlEscaped() + "</span>";
}

QString formatNumber(double value, int decimals, bool plus) {
    return qString(decimal(value, decimals, plus));
}

QString formatProbability(double logp) {
    const double percent = 100 * std::exp(logp);
    if (percent < 0.05) {
        return "<0.1%";
    }
    if (percent >= 99.5) {
        return ">99%";
    }
    return formatNumber(percent, percent < 0.95 ? 1 : 0) + '%';
}

} // namespace cebag::ui
