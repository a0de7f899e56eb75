#include "core/tables/formats.h"
#include "core/tables/tally.h"

#include <QStringDecoder>

#include <cmath>
#include <format>

namespace cebag {

std::string readText(const File& file, bool glance) {
    const std::string bytes = glance ? file.readStart(1 << 20) : file.read(tables::textLimit);
    QStringDecoder decoder(QStringDecoder::encodingForData(bytes).value_or(QStringDecoder::Utf8),
                           QStringDecoder::Flag::Stateless);
    const QString text = decoder(bytes);
    if (!glance && (decoder.hasError() || !text.isValidUtf16() || text.contains(QChar::Null))) {
        throw Error(std::format("{} is not UTF-8 text, nor UTF-16 with a byte-order mark, or it "
                                "holds a NUL character.",
                                file.path().string()),
                    "Save it as UTF-8. In Excel, that is the file type 'CSV UTF-8'.");
    }
    return text.toStdString();
}

std::string tables::numberText(double number) {
    if (std::isnan(number)) {
        return {};
    }
    const bool whole = number == std::trunc(number) && std::abs(number) < 1e21;
    return whole ? std::format("{:.0f}", number) : std::format("{}", number);
}

} // namespace cebag
