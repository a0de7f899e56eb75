#pragma once

#include "core/domain/bitmap.h"

#include <QImage>
#include <QString>

#include <string_view>

namespace cebag::ui {

inline QString qString(std::string_view utf8) {
    return QString::fromUtf8(utf8.data(), static_cast<qsizetype>(utf8.size()));
}

QImage qImage(Bitmap bitmap);

/// Rich text that shows `text` as it is. Qt guesses the format of tooltips, so they all need it.
QString literally(const QString& text);

/// With a true minus sign, and with `plus` a sign either way.
QString formatNumber(double value, int decimals, bool plus = false);

/// A log-probability as a percentage that never rounds to 0 or to 100.
QString formatProbability(double logp);

} // namespace cebag::ui
