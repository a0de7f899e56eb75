#include "core/documents/formats.h"

#include <QRegularExpression>

namespace cebag::documents {

namespace {

using namespace Qt::StringLiterals;

/// What is struck out or commented out is not what the document says.
QString withoutMarkup(QString text) {
    static const QRegularExpression unsaid(
        uR"((?s)\A---\n.*?\n---\n|<!--.*?(?:-->|\z)|~~[^~\n]++~~|!\[[^\[\]\n]*+\]\([^()\n]*+\))"_s);
    static const QRegularExpression link(uR"(\[([^\[\]\n]++)\]\((?![^()\n]*doi)[^()\n]*+\))"_s);
    static const QRegularExpression marks(
        uR"((?m)\*\*|__|`+|(?<![\w*])[*_](?=\pL)|(?<=[\pL.])[*_](?![\w*])|^> (?!\d)|^[-|:= ]{3,}+$)"_s);
    return text.remove(u'\r').remove(unsaid).replace(link, uR"(\1)"_s).remove(marks);
}

} // namespace

Document readMarkdown(const std::string& text) {
    static const QRegularExpression heading(uR"(^(#{1,6})\s+(.*)$)"_s);
    Document document{std::vector<Section>(1)};
    QStringList headings;
    for (const QString& line : withoutMarkup(QString::fromStdString(text)).split(u'\n')) {
        const QRegularExpressionMatch match = heading.match(line);
        if (!match.hasMatch()) {
            document.sections.back().text += line.toStdString() + '\n';
            continue;
        }
        headings.resize(match.capturedLength(1) - 1);
        headings.append(match.captured(2).trimmed());
        QStringList named = headings;
        named.removeAll(QString());
        document.sections.push_back({.title = named.join(u", "_s).toStdString()});
    }
    return document;
}

} // namespace cebag::documents
