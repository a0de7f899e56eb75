#include "core/tables/workbook.h"

#include "core/tables/formats.h"
#include "core/tables/tally.h"

#include <QBuffer>
#include <QDateTime>
#include <QRegularExpression>
#include <QTimeZone>

#include <algorithm>
#include <cmath>
#include <format>
#include <map>

namespace cebag::tables {

namespace {

using namespace Qt::StringLiterals;

/// By its local name, since the strict and the transitional format differ in their namespaces.
QString attribute(const QXmlStreamReader& xml, QStringView name) {
    for (const QXmlStreamAttribute& candidate : xml.attributes()) {
        if (candidate.name() == name) {
            return candidate.value().toString();
        }
    }
    return {};
}

/// What XML cannot hold is written as in "_x000D_".
std::string withoutXmlEscapes(QString text) {
    for (qsizetype at = text.indexOf(u"_x"); at >= 0; at = text.indexOf(u"_x", at + 1)) {
        bool isHex = false;
        const char16_t code = QStringView(text).mid(at + 2, 4).toUShort(&isHex, 16);
        if (isHex && at + 6 < text.size() && text[at + 6] == u'_') {
            text.replace(at, 7, QChar(code));
        }
    }
    return text.toStdString();
}

/// The text in the element at hand, whether plain or in runs, less formulas and phonetic guides.
QString textWithin(QXmlStreamReader& xml) {
    QString text;
    for (int depth = 1; depth > 0 && !xml.hasError();) {
        if (!xml.readNextStartElement()) {
            --depth;
        } else if (xml.name() == u"t" || xml.name() == u"v") {
            text += xml.readElementText();
        } else if (xml.name() == u"is" || xml.name() == u"r") {
            ++depth;
        } else {
            xml.skipCurrentElement();
        }
    }
    return text;
}

} // namespace

Workbook::Workbook(const File& file, std::stop_token stop)
    : path_(file.path()), stop_(std::move(stop)) {
    if (!file.readStart(2).starts_with("PK")) {
        throw damaged();
    }
    parts_ = filesInZip(file);
    std::map<QString, std::string> worksheets;
    read("xl/_rels/workbook.xml.rels", [&](QXmlStreamReader& xml) {
        const QString type = attribute(xml, u"Type");
        const std::string part =
            ("/xl" / std::filesystem::path(attribute(xml, u"Target").toStdString()))
                .lexically_normal()
                .relative_path()
                .generic_string();
        if (type.endsWith(u"/worksheet")) {
            worksheets[attribute(xml, u"Id")] = part;
        } else if (type.endsWith(u"/sharedStrings") && strings_.empty()) {
            readSharedStrings(part);
        } else if (type.endsWith(u"/styles") && styles_.empty()) {
            readStyles(part);
        }
        return true;
    });
    read("xl/workbook.xml", [&](QXmlStreamReader& xml) {
        if (xml.name() == u"workbookPr") {
            const QString flag = attribute(xml, u"date1904");
            datesFrom1904_ = datesFrom1904_ || flag == u"1" || flag == u"true";
        } else if (xml.name() == u"sheet" &&
                   !attribute(xml, u"state").endsWith(u"hidden", Qt::CaseInsensitive)) {
            if (const auto sheet = worksheets.extract(attribute(xml, u"id"))) {
                sheets_.push_back({attribute(xml, u"name").toStdString(), sheet.mapped()});
            }
        }
        return true;
    });
}

Error Workbook::damaged() const {
    return {std::format("{} is not an XLSX workbook, or is damaged or needs a password.",
                        path_.string()),
            "Open it in a spreadsheet, and save it as XLSX without a password, or as CSV UTF-8."};
}

void Workbook::read(const std::string& part,
                    const std::function<bool(QXmlStreamReader&)>& onElement) const {
    const auto found = std::ranges::find(parts_, path_ / part, &File::path);
    if (found == parts_.end()) {
        throw damaged();
    }
    const std::string bytes = found->read(textLimit);
    // From a device, the reader decodes a piece at a time.
    QBuffer buffer;
    buffer.setData(QByteArray::fromRawData(bytes.data(), std::ssize(bytes)));
    buffer.open(QIODevice::ReadOnly);
    QXmlStreamReader xml(&buffer);
    while (!xml.atEnd()) {
        if (xml.readNext() == QXmlStreamReader::StartElement && !onElement(xml)) {
            return;
        }
    }
    if (xml.hasError()) {
        throw damaged();
    }
}

void Workbook::readSharedStrings(const std::string& part) {
    Tally tally(File(path_), stop_);
    read(part, [&](QXmlStreamReader& xml) {
        if (xml.name() == u"si") {
            tally.addCells(1);
            strings_.push_back(withoutXmlEscapes(textWithin(xml)));
        }
        return true;
    });
}

void Workbook::readStyles(const std::string& part) {
    // The numbers below 164 are built in.
    std::map<int, Style> formats{{9, Style::Percent}, {10, Style::Percent}, {14, Style::Date},
                                 {15, Style::Date},   {16, Style::Date},    {17, Style::Date},
                                 {22, Style::Date}};
    static const QRegularExpression literals(uR"("[^"]*"|\[[^\]]*\]|[\\_*].)"_s);
    bool inCellStyles = false;
    read(part, [&](QXmlStreamReader& xml) {
        const int format = attribute(xml, u"numFmtId").toInt();
        if (xml.name() == u"numFmt") {
            const QString code = attribute(xml, u"formatCode").remove(literals).toLower();
            if (code.contains(u'%')) {
                formats[format] = Style::Percent;
            } else if (code.contains(u'y') || code.contains(u'd')) {
                formats[format] = Style::Date;
            }
        } else if (xml.name() == u"cellXfs" || xml.name() == u"cellStyleXfs") {
            inCellStyles = xml.name() == u"cellXfs";
        } else if (xml.name() == u"xf" && inCellStyles) {
            styles_.push_back(formats[format]);
        }
        return true;
    });
}

std::string Workbook::shown(double number, std::size_t style) const {
    const Style kind = style < styles_.size() ? styles_[style] : Style::Plain;
    if (kind == Style::Percent) {
        return std::format("{:.15g}%", number * 100);
    }
    if (kind == Style::Date && number >= 0 && number < 3e6) {
        const QDate epoch = datesFrom1904_ ? QDate(1904, 1, 1) : QDate(1899, 12, 30);
        const QDateTime time =
            epoch.startOfDay(QTimeZone::UTC).addSecs(std::llround(number * 86400));
        return time.toString(number == std::trunc(number) ? u"yyyy-MM-dd" : u"yyyy-MM-dd HH:mm:ss")
            .toStdString();
    }
    return numberText(number);
}

std::string Workbook::cell(QXmlStreamReader& xml) const {
    const QXmlStreamAttributes attributes = xml.attributes();
    const QStringView type = attributes.value(u"t");
    const QString text = textWithin(xml);
    if (text.isEmpty()) {
        return {};
    }
    if (type == u"b") {
        return text == u"0" ? "FALSE" : "TRUE";
    }
    bool isNumber = false;
    if (type == u"s") {
        const std::size_t index = text.toUInt(&isNumber);
        if (!isNumber || index >= strings_.size()) {
            throw damaged();
        }
        return strings_[index];
    }
    const double number = type.isEmpty() || type == u"n" ? text.toDouble(&isNumber) : 0;
    if (!isNumber) {
        return withoutXmlEscapes(text);
    }
    // A long id has more digits than a double keeps.
    const bool isLongInteger =
        text.size() > 15 && std::ranges::all_of(text, [](QChar digit) { return digit.isDigit(); });
    return isLongInteger ? text.toStdString() : shown(number, attributes.value(u"s").toUInt());
}

} // namespace cebag::tables
